package pointsto

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// A callee that walks a list or a tree has pointers with no path from its caller's variables.
// One path stands for all of those: it leads to whatever the routine's callees can reach.

var calleesRoot = ir.NewVar("the pointers of callees", ir.PointerTo(ir.UnknownType), ir.Automatic)

// InCallees returns the path of any pointer that a routine's callees may hold.
func InCallees() Path { return ValueOf(calleesRoot) }

// maxReach bounds the routines and blocks that are looked at for one routine.
const maxReach = 2000

// reach is the blocks that the variables of a routine's callees are, or lead to.
type reach struct {
	blocks map[*block]bool
	list   []*block
	// hasExposed is set if code out of sight may point into one of them.
	hasExposed bool
	steps      int
}

// calleesMayMeet reports whether a pointer of some callee may be in the block of one of places.
func (in *instance) calleesMayMeet(places []*place) bool {
	r, outside := in.reachOfCallees(), in.unknown.block
	return r.steps > maxReach || slices.ContainsFunc(places, func(p *place) bool {
		return r.blocks[p.block] || p.block == outside && r.hasExposed || p.block.isExposed && r.blocks[outside]
	})
}

func (in *instance) reachOfCallees() *reach {
	if known, ok := in.reaches.Load(in.routine); ok {
		return known.(*reach)
	}
	r := &reach{blocks: map[*block]bool{}}
	view := in.graph.ViewFrom(in.file) // the solver's own views are not for concurrent use
	var callees []*ir.Routine
	for _, call := range view.OutlineOf(in.routine).Calls {
		callees = append(callees, view.Callees(call)...)
	}
	for callee := range view.Reach(callees...) {
		if r.steps > maxReach {
			break
		}
		if len(in.instances[callee]) == 0 {
			r.add(in.unknown.block)
		}
		for _, other := range in.instances[callee] {
			r.addVariables(other)
		}
	}
	for i := 0; i < len(r.list) && r.steps <= maxReach; i++ {
		for _, c := range r.list[i].written {
			r.addTargets(c.node)
		}
	}
	in.reaches.Store(in.routine, r)
	return r
}

func (r *reach) addVariables(callee *instance) {
	r.steps++
	for _, n := range callee.registers {
		r.addTargets(n)
	}
	for _, b := range callee.locals {
		r.add(b)
	}
	for _, v := range callee.graph.OutlineOf(callee.routine).LastingVars {
		if b := callee.existingBlock(v); b != nil {
			r.add(b)
		}
	}
}

func (r *reach) addTargets(n *node) {
	for _, p := range n.places {
		r.add(p.block)
	}
}

func (r *reach) add(b *block) {
	if !r.blocks[b] {
		r.blocks[b] = true
		r.list = append(r.list, b)
		r.hasExposed = r.hasExposed || b.isExposed
		r.steps++
	}
}
