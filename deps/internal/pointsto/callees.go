package pointsto

import (
	"github.com/restructure/restructure/parse/ir"
)

// A callee that walks a list or a tree has pointers with no path from its caller's variables.
// One path stands for all of those: it leads to whatever the routine's callees can reach.

var calleesRoot = ir.NewVar("the pointers of callees", ir.PointerTo(ir.UnknownType), ir.Automatic)

// InCallees returns the path of any pointer that a routine's callees may hold.
func InCallees() Path { return ValueOf(calleesRoot) }

// reachOfCallees returns a place in each block that a variable of some callee is, or leads to.
func (in *instance) reachOfCallees() (places []*place) {
	seen := map[*block]bool{}
	add := func(found ...*place) {
		for _, at := range found {
			if !seen[at.block] {
				seen[at.block] = true
				places = append(places, at)
			}
		}
	}
	view := in.graph.ViewFrom(in.file) // the solver's own views are not for concurrent use
	var callees []*ir.Routine
	for _, call := range view.OutlineOf(in.routine).Calls {
		callees = append(callees, view.Callees(call)...)
	}
	for callee := range view.Reach(callees...) {
		if len(in.instances[callee]) == 0 {
			add(in.unknown)
		}
		for _, other := range in.instances[callee] {
			for _, n := range other.registers {
				add(n.places...)
			}
			for _, b := range other.locals {
				add(&place{block: b})
			}
			for _, v := range view.OutlineOf(callee).LastingVars {
				if b := other.existingBlock(v); b != nil {
					add(&place{block: b})
				}
			}
		}
	}
	for i := 0; i < len(places); i++ {
		for _, c := range places[i].block.written {
			add(c.places...)
		}
	}
	return places
}
