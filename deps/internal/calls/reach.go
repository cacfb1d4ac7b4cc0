package calls

import (
	"iter"
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// successors returns the routines that a routine calls by name, or passes as values.
func (view *View) successors(r *ir.Routine) (all []*ir.Routine) {
	for _, call := range view.outlines[r].Calls {
		all = append(all, view.Callees(call)...)
	}
	for _, name := range view.outlines[r].passed {
		all = append(all, view.DefinitionsOf(name)...)
	}
	return all
}

// Reach yields the routines that may run once any of roots is called, nearest first.
// To ask one question of many routines, use a [Search].
func (view *View) Reach(roots ...*ir.Routine) iter.Seq[*ir.Routine] {
	return func(yield func(*ir.Routine) bool) {
		seen := map[*ir.Routine]bool{}
		for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
			r := queue[0]
			if seen[r] {
				continue
			}
			seen[r] = true
			if !yield(r) {
				return
			}
			queue = append(queue, view.successors(r)...)
		}
	}
}

// routineSet is the routines that [View.Reach] yields, in its order.
type routineSet struct {
	list []*ir.Routine
	has  map[*ir.Routine]bool
}

func (view *View) reachSet(roots ...*ir.Routine) *routineSet {
	set := &routineSet{list: slices.Collect(view.Reach(roots...)), has: map[*ir.Routine]bool{}}
	for _, r := range set.list {
		set.has[r] = true
	}
	return set
}

// RunsMoreThan reports whether a routine and all that it calls have more than a few statements.
func (view *View) RunsMoreThan(r *ir.Routine, statements int) bool {
	for reached := range view.Reach(r) {
		statements -= view.outlines[reached].Size
		if statements < 0 {
			return true
		}
	}
	return false
}

// LeadsTo reports whether target may run, through calls by name, once r is called.
func (view *View) LeadsTo(r, target *ir.Routine) bool {
	if view.searchesFor[target] == nil {
		view.searchesFor[target] = view.NewSearch(func(r *ir.Routine) bool { return r == target })
	}
	return view.searchesFor[target].FindsFrom(r)
}

// Traits says what a routine, or any that it leads to, may do.
type Traits struct {
	// Open is set if code that cannot be seen, and that may name global storage, may run.
	Open bool
	// Indirect is set if a routine is called through a variable.
	Indirect bool
	// Transfers is set if there is an input or output statement.
	Transfers bool
	// HasLastingScalar is set if there is a scalar that outlives its routine's calls.
	HasLastingScalar bool
}

// TraitsOf returns the traits of a routine together with all that it calls.
func (view *View) TraitsOf(r *ir.Routine) Traits { return view.componentOf(r).traits }

// MayRunAnything reports whether some of the code that may run is out of sight.
func (t Traits) MayRunAnything() bool { return t.Open || t.Indirect }

func (t *Traits) add(other Traits) {
	t.Open = t.Open || other.Open
	t.Indirect = t.Indirect || other.Indirect
	t.Transfers = t.Transfers || other.Transfers
	t.HasLastingScalar = t.HasLastingScalar || other.HasLastingScalar
}

func (view *View) ownTraits(r *ir.Routine) Traits {
	o := view.outlines[r]
	namesUnknown := slices.ContainsFunc(o.Calls, view.leavesSight) || slices.ContainsFunc(o.passed, view.isUnknown)
	return Traits{
		Open:             o.isOpaque || namesUnknown,
		Indirect:         slices.ContainsFunc(o.Calls, isIndirect),
		Transfers:        o.transfers,
		HasLastingScalar: o.hasLastingScalar,
	}
}

func isIndirect(call *ir.Call) bool { return syntax.CalleeName(call) == nil }

// leavesSight reports whether a call by name runs code that cannot be seen, and that may name global storage.
func (view *View) leavesSight(call *ir.Call) bool {
	name := syntax.CalleeName(call)
	return name != nil && len(view.Callees(call)) == 0 && !view.IsStandard(name) && !view.isSealed(call)
}

// isUnknown reports whether neither the files nor the standard library define a name.
func (view *View) isUnknown(name *ir.RoutineRef) bool {
	return len(view.DefinitionsOf(name)) == 0 && !view.IsStandard(name)
}

// isSealed reports whether a call runs a routine of [Graph.Seal], and gives it no global storage to remember.
func (g *Graph) isSealed(call *ir.Call) bool {
	mayBeGlobal := func(arg ir.Expr) bool {
		v := syntax.RootVar(arg)
		return syntax.HasStorage(v) && v.Storage.Class != ir.Automatic && v.Storage.Class != ir.Static
	}
	passesGlobal := call.ByReference && slices.ContainsFunc(call.Args, mayBeGlobal)
	return g.sealed[syntax.CalleeName(call).Symbol] && !passesGlobal
}
