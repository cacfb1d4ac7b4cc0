package swp

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file interleaves sums, and holds what the other ways to shorten a recurrence share.

const maxWays = 8

func (b *body) shortenRecurrences() {
	b.interleaveSums()
	b.interleaveExtremes()
	switch {
	case b.Roundoff >= 3:
		b.collapse()
		b.backSubstitute()
	case b.Roundoff == 2 && b.Exceptions == ssa.Unheeded:
		b.foldScales()
	}
}

// isAddend reports whether a source is added, as it is, to the other terms of the result.
func isAddend(u use) bool {
	name := operation(u.user)
	switch name {
	case "madd", "nmsub":
		return u.at == 2
	case "sub", "subu", "dsubu":
		return u.at == 0
	}
	return slices.Contains([]string{"add", "addu", "addiu", "daddu", "daddiu"}, name)
}

// adderFor returns the addition of the type that an addend's user has.
func adderFor(n *node) *mir.Opcode {
	switch {
	case precision(n.Op) != "":
		return named("add", n)
	case strings.HasPrefix(n.Op.Name, "d"):
		return mir.Add
	}
	return mir.Named("addu")
}

// named returns the floating-point operation with the precision of n.
func named(name string, n *node) *mir.Opcode { return mir.Named(name + precision(n.Op)) }

func (b *body) prepare(op *mir.Opcode, sources ...mir.Reg) mir.Reg {
	in := mir.Inst{Op: op, Dst: b.NewReg(mir.Floats)}
	copy(in.Src[:], sources)
	b.setup = append(b.setup, in)
	return in.Dst
}

// isLimitedBy reports whether a recurrence takes longer than the loop's resources do.
func (b *body) isLimitedBy(latency, distance int) bool {
	cycles, _ := b.resourceBound(maxUnroll)
	return latency*maxUnroll > cycles*distance
}

// waysFor returns how many partial results hide the latency of a recurrence.
func (b *body) waysFor(latency int) int {
	ways := 1
	for ways < maxWays && b.isLimitedBy(latency, ways) {
		ways *= 2
	}
	return ways
}

// canRunAgain reports whether the original loop may start afresh when the pipelined one has ended:
// it may if it reads nothing that it stores.
func (b *body) canRunAgain() bool {
	insts := b.loop.Header.Insts
	return !slices.ContainsFunc(insts, func(store mir.Inst) bool {
		return store.IsStore() && slices.ContainsFunc(insts, func(load mir.Inst) bool {
			return load.IsLoad() && load.Access != nil && !load.Access.InOtherObject(store.Access) &&
				!load.Access.InOtherPart(store.Access, b.loop.Source)
		})
	})
}

// simple returns the node of a value that only the next iteration reads, or nil.
func (c *carried) simple() *node {
	if len(c.terms) != 1 || len(c.terms[0].before) != 1 {
		return nil
	}
	return c.terms[0].node
}

// interleave splits a simple value into partial results, of which the new ones start as first.
func (c *carried) interleave(ways int, first mir.Reg, uses map[*node][]use) {
	last := c.simple()
	for len(c.terms) < ways {
		last.before = append(last.before, first)
		c.terms = append(c.terms, operand{last, len(c.terms) + 1})
	}
	for _, u := range uses[last] {
		u.user.args[u.at].distance = ways
	}
}

// interleaveSums gives each sum that nothing else reads as many partial sums as keep the adders busy.
func (b *body) interleaveSums() {
	uses := b.uses()
	for i := range b.carried {
		c := &b.carried[i]
		if c.simple() == nil {
			continue
		}
		add, latency := b.sumOf(c.simple(), uses)
		ways := b.waysFor(latency)
		if ways == 1 || !b.mayReorder(add) {
			continue
		}
		zero := mir.Zero
		c.add = add
		if precision(add) != "" {
			zero = b.prepare(mir.Named("dmtc1"))
		}
		c.interleave(ways, zero, uses)
	}
}

// mayReorder reports whether the terms of a sum may be added in any order. Below roundoff 3 the original loop
// runs after all if one overflows; and partial sums in single precision can lose far more than the last bits.
func (b *body) mayReorder(add *mir.Opcode) bool {
	return precision(add) == "" || b.Roundoff >= 3 || b.Roundoff == 2 && precision(add) == ".d" && b.canRunAgain()
}

// sumOf follows a result round to itself, through additions and choices between them that nothing else reads.
// The latency is 0 if it is no such sum.
func (b *body) sumOf(last *node, uses map[*node][]use) (add *mir.Opcode, latency int) {
	// ready holds the operands that have the sum in them, and the cycles until each is known.
	ready := map[operand]int{{last, 1}: 0}
	for _, n := range b.nodes {
		var parts []int
		start := 0
		for i, arg := range n.args {
			if time, isPart := ready[arg]; isPart {
				parts = append(parts, i)
				start = max(start, time)
			}
		}
		switch {
		case parts == nil:
			continue
		case n != last && n.before != nil:
			return nil, 0
		case len(parts) == 1 && isAddend(use{n, parts[0]}) && (add == nil || add == adderFor(n)):
			add = adderFor(n)
		case !n.Op.IsTied || !slices.Equal(parts, []int{0, 2}):
			return nil, 0
		}
		ready[operand{node: n}] = start + b.Timings[n.Op.Class].Latency
	}
	if add == nil || slices.ContainsFunc(uses[last], func(u use) bool { return u.distance() != 1 }) {
		return nil, 0
	}
	return add, ready[operand{node: last}]
}
