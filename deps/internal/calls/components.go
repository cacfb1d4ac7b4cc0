package calls

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// The routines that lead to each other all reach the same code. Taken as one, they make the call graph acyclic, so
// that a question about all that a routine reaches is answered from its callees' answers, and each call is looked at
// once (Tarjan, "Depth-first search and linear graph algorithms", 1972).
//
//	MAIN -> SORT <-> SPLIT -> SWAP       =>       {MAIN} -> {SORT, SPLIT} -> {SWAP}

// component is a strongly connected component of the call graph.
type component struct {
	routines []*ir.Routine
	// below lists the other components that they call.
	below  []*component
	traits Traits
	// isRelied is set once the view relies on all that the component reaches.
	isRelied bool
}

func (view *View) componentOf(r *ir.Routine) *component {
	if view.components[r] == nil {
		finder := componentFinder{View: view, position: map[*ir.Routine]int{}}
		finder.visit(r)
	}
	return view.components[r]
}

type componentFinder struct {
	*View
	// stack holds the routines that have been visited and have no component yet, and position where each is in it.
	stack    []*ir.Routine
	position map[*ir.Routine]int
}

// visit returns the lowest position in the stack that a routine leads back to.
func (f *componentFinder) visit(r *ir.Routine) (lowest int) {
	own := len(f.stack)
	f.stack = append(f.stack, r)
	f.position[r] = own
	lowest = own
	for _, callee := range f.successors(r) {
		if f.components[callee] != nil {
			continue
		}
		back, isOnStack := f.position[callee]
		if !isOnStack {
			back = f.visit(callee)
		}
		lowest = min(lowest, back)
	}
	if lowest == own {
		f.addComponent(slices.Clone(f.stack[own:]))
		f.stack = f.stack[:own]
	}
	return lowest
}

func (view *View) addComponent(routines []*ir.Routine) {
	c := &component{routines: routines}
	for _, r := range routines {
		view.components[r] = c
	}
	listed := map[*component]bool{c: true}
	for _, r := range routines {
		c.traits.add(view.ownTraits(r))
		for _, callee := range view.successors(r) {
			if other := view.components[callee]; !listed[other] {
				listed[other] = true
				c.below = append(c.below, other)
				c.traits.add(other.traits)
			}
		}
	}
}

// CallsItself reports whether a routine names itself, or one that leads back to it.
func (view *View) CallsItself(r *ir.Routine) bool {
	leadsBack := func(callee *ir.Routine) bool { return view.componentOf(callee) == view.componentOf(r) }
	return slices.ContainsFunc(view.outlines[r].Calls, func(call *ir.Call) bool {
		return slices.ContainsFunc(view.Callees(call), leadsBack)
	})
}

// Search looks among the routines that one leads to for any with some property. It remembers its answers.
type Search struct {
	view  *View
	holds func(*ir.Routine) bool
	found map[*component]bool
}

// NewSearch returns a search for the routines that satisfy holds.
func (view *View) NewSearch(holds func(*ir.Routine) bool) *Search {
	return &Search{view: view, holds: holds, found: map[*component]bool{}}
}

// FindsFrom reports whether the property holds for r, or for a routine that it leads to.
func (s *Search) FindsFrom(r *ir.Routine) bool { return s.findsIn(s.view.componentOf(r)) }

func (s *Search) findsIn(c *component) bool {
	found, asked := s.found[c]
	if !asked {
		found = slices.ContainsFunc(c.routines, s.holds) || slices.ContainsFunc(c.below, s.findsIn)
		s.found[c] = found
	}
	return found
}

// CycleOf returns the routines that lead to r, and that r leads to, with r itself.
func (view *View) CycleOf(r *ir.Routine) []*ir.Routine { return view.componentOf(r).routines }
