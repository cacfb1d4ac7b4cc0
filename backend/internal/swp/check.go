package swp

import (
	"fmt"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/transform/machine"
)

// This file checks the code that was written, by running it on the names of values.
// It takes nothing from the scheduler but what each instruction stands for. Dependences
// are those of the loop before unrolling, so iterations here are the source's own.

// event is an instance of a node of the original loop.
type event struct {
	*node
	iteration int
}

type moment struct{ cycle, serial int }

type checker struct {
	*expander
	issued map[event]moment
	holds  map[mir.Reg]instance
	busy   map[claim]int
	serial int
}

func (x *expander) check() error {
	c := &checker{expander: x, issued: map[event]moment{}, holds: map[mir.Reg]instance{}, busy: map[claim]int{}}
	if err := c.run(x.windup, 0, 0); err != nil {
		return err
	}
	passes := x.replications + x.stages + 1
	for p := range passes {
		if err := c.run(x.passes[p%x.replications], p/x.replications*x.replications, p*x.interval); err != nil {
			return err
		}
	}
	return c.dependences((x.stages + passes) * x.unroll)
}

// run goes through a block, whose iterations are later by shift than when it was written.
func (c *checker) run(block *mir.Block, shift, start int) error {
	for i := range block.Insts {
		in := &block.Insts[i]
		if i > 0 && in.Cycle < block.Insts[i-1].Cycle || in.Cycle > c.interval {
			return fmt.Errorf("%s is out of order", in.Op.Name)
		}
		for _, use := range c.Timings[in.Op.Class].Uses {
			for cycle := 0; cycle < use.Cycles && in.Cycle > 0; cycle++ {
				slot := claim{start + in.Cycle + cycle, use.Unit}
				if c.busy[slot]++; c.busy[slot] > c.Capacity[use.Unit] {
					return fmt.Errorf("cycle %d has too many %s", in.Cycle-1, machine.UnitNames[use.Unit])
				}
			}
		}
		if i >= len(c.steps[block]) {
			continue
		}
		at := c.steps[block][i]
		if at.iteration += shift; at.iteration >= 0 {
			if err := c.sources(in, at); err != nil {
				return err
			}
		}
		if c.holds[in.Dst], c.serial = at, c.serial+1; at.index < len(c.work()) && at.iteration >= 0 {
			c.issued[c.eventOf(at)] = moment{min(in.Cycle, 1) * (start + in.Cycle), c.serial}
		}
	}
	return nil
}

func (c *checker) eventOf(at instance) event {
	count := len(c.original.nodes)
	return event{c.original.nodes[at.index%count], at.iteration*c.unroll + at.index/count}
}

// sources checks that each register holds the value that the original loop has there.
func (c *checker) sources(in *mir.Inst, at instance) error {
	if at.index >= len(c.work()) {
		if c.holds[in.Src[0]] != (instance{at.node, at.iteration - 1}) {
			return fmt.Errorf("a pointer is lost from %v", in.Src[0])
		}
		return nil
	}
	e := c.eventOf(at)
	for i, arg := range e.args {
		held := c.holds[in.Src[i]]
		if arg.node != nil && (held.node == nil || held.index >= len(c.work()) || c.eventOf(held) != event{arg.node, e.iteration - arg.distance}) {
			return fmt.Errorf("%s finds another value in %v", in.Op.Name, in.Src[i])
		}
	}
	if held := c.holds[in.Src[0]]; e.pointer != nil &&
		(held.node != c.advances[e.pointer] || int64(held.iteration+1)*held.Imm+in.Imm != int64(e.iteration)*e.pointer.step+e.Imm) {
		return fmt.Errorf("%s has the wrong address", in.Op.Name)
	}
	if in.Op.IsTied && in.Dst != in.Src[2] {
		return fmt.Errorf("%s does not keep its old value", in.Op.Name)
	}
	return nil
}

func (c *checker) dependences(iterations int) error {
	for _, e := range c.original.edges() {
		for i := range iterations {
			later, ran := c.issued[event{e.to, i}]
			for d := e.distance; ran && d <= i && (d == e.distance || e.andLater && d < e.distance+c.unroll); d++ {
				earlier, ran := c.issued[event{e.from, i - d}]
				if !ran || earlier.serial >= later.serial || earlier.cycle > 0 && earlier.cycle+e.latency > later.cycle {
					return fmt.Errorf("%s comes too soon after %s", e.to.Op.Name, e.from.Op.Name)
				}
			}
		}
	}
	return nil
}
