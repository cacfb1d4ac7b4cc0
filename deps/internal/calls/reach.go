package calls

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// Reach is what may run once some routines are called.
type Reach struct {
	// Routines is in breadth-first order.
	Routines []*ir.Routine
	// Size counts their statements.
	Size int
	// Open is set if code that cannot be seen, and that may name global storage, may run too.
	Open bool
	// Indirect is set if a routine is called through a variable.
	Indirect bool
	// HasLastingScalar is set if any of the routines has a scalar that outlives its calls.
	HasLastingScalar bool
	// Transfers is set if any has an input or output statement.
	Transfers bool

	has      map[*ir.Routine]bool
	isRelied bool
}

// Has reports whether a routine is among those that may run.
func (reach *Reach) Has(r *ir.Routine) bool { return reach.has[r] }

func (reach *Reach) add(routines []*ir.Routine) {
	for _, r := range routines {
		if !reach.has[r] {
			reach.has[r] = true
			reach.Routines = append(reach.Routines, r)
		}
	}
}

// ReachFrom returns what may run once any of roots is called.
func (view *View) ReachFrom(roots ...*ir.Routine) *Reach {
	reach := &Reach{has: map[*ir.Routine]bool{}}
	reach.add(roots)
	for i := 0; i < len(reach.Routines); i++ {
		o := view.outlines[reach.Routines[i]]
		reach.Size += o.Size
		reach.Open = reach.Open || o.isOpaque
		reach.HasLastingScalar = reach.HasLastingScalar || o.HasLastingScalar
		reach.Transfers = reach.Transfers || o.transfers
		for _, call := range o.Calls {
			reach.Indirect = reach.Indirect || syntax.CalleeName(call) == nil
			reach.Open = reach.Open || view.leavesSight(call)
			reach.add(view.Callees(call))
		}
		for _, name := range o.passed {
			reach.Open = reach.Open || view.isUnknown(name)
			reach.add(view.DefinitionsOf(name))
		}
	}
	return reach
}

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

// ReachOf is ReachFrom for one routine, and remembers its answers.
func (view *View) ReachOf(r *ir.Routine) *Reach {
	if view.reaches[r] == nil {
		view.reaches[r] = view.ReachFrom(r)
	}
	return view.reaches[r]
}

// LeadsToIndirect reports whether a routine, or one that it calls, makes a call through a variable.
func (view *View) LeadsToIndirect(r *ir.Routine) bool {
	return view.hasIndirectCall && view.ReachOf(r).Indirect
}

// CallsItself reports whether a routine names itself, or one that leads back to it.
func (view *View) CallsItself(r *ir.Routine) bool {
	leadsBack := func(callee *ir.Routine) bool { return view.ReachOf(callee).Has(r) }
	return slices.ContainsFunc(view.outlines[r].Calls, func(call *ir.Call) bool {
		return slices.ContainsFunc(view.Callees(call), leadsBack)
	})
}
