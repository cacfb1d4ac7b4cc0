package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file follows the values of some arrays through a loop and its callees, whatever the order of the statements.
// If they never get into an integer or a test, the loop takes the same path, and touches the same elements, whatever
// those arrays hold.

// influence is the set of variables that the values may get into. A pointer stands for what it leads to.
type influence struct {
	*routineFacts
	reached map[*object]bool
	// results holds the functions that may return such a value.
	results map[*ir.Routine]bool
	// tables holds the mentions that lead only to elements which nothing writes.
	tables   map[ir.Expr]bool
	routines []*ir.Routine
	// hasGrown is set when one of those gains a member, and isDecisive when a value is seen to decide something.
	hasGrown, isDecisive bool
}

func (p *prover) newInfluence() *influence {
	return &influence{
		routineFacts: p.routineFacts,
		reached:      map[*object]bool{}, results: map[*ir.Routine]bool{}, tables: map[ir.Expr]bool{},
	}
}

// startAt adds a private array, unless its elements are of a kind that could be anything but data.
func (f *influence) startAt(private *Private) bool {
	f.reach(private.Var)
	f.spare(private.Parting)
	return private.Bounds != nil && isComparable(private.Var.Type.Elem)
}

func (f *influence) hasStart() bool { return len(f.reached) > 0 }

func (f *influence) spare(parting *Parting) {
	if parting == nil {
		return
	}
	for _, mention := range parting.Table {
		f.tables[mention] = true
	}
	for _, below := range parting.Passed {
		f.spare(below)
	}
}

func (f *influence) reach(v *ir.Var) {
	if syntax.HasStorage(v) && !f.reached[f.objectOf(v)] {
		f.reached[f.objectOf(v)] = true
		f.hasGrown = true
	}
}

func (f *influence) isReached(v *ir.Var) bool {
	return syntax.HasStorage(v) && f.reached[f.objectOf(v)]
}

// holds reports whether e may be one of the values, or lead to one.
func (f *influence) holds(e ir.Expr) (found bool) {
	ir.Inspect(e, func(x ir.Expr) bool {
		call, isCall := x.(*ir.Call)
		found = found || f.isReached(ir.VarOf(x)) && !f.tables[x] ||
			isCall && slices.ContainsFunc(f.Entered(call), func(r *ir.Routine) bool { return f.results[r] })
		return !found && !f.tables[x]
	})
	return found
}

// decides reports whether the values may get into an integer or a test.
func (f *influence) decides(body []ir.Stmt) bool {
	for f.hasGrown && !f.isDecisive {
		f.hasGrown = false
		f.follow(nil, body)
		for i := 0; i < len(f.routines); i++ {
			f.follow(f.routines[i], f.routines[i].Body)
		}
	}
	return f.isDecisive
}

func (f *influence) follow(routine *ir.Routine, body []ir.Stmt) {
	ir.Walk(body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			f.store(s.Target, s.Value)
		case *ir.Declare:
			for i, init := range s.Inits {
				if init != nil {
					f.store(ir.NewRef(s.Vars[i]), init)
				}
			}
		case *ir.Return:
			f.noteResult(routine, s.Value != nil && f.holds(s.Value))
		case *ir.If, *ir.While, *ir.Branch, *ir.Loop:
			ir.Exprs(s, f.test)
		case *ir.Entry:
			f.isDecisive = true // its parameters are not followed
		}
		ir.Exprs(s, func(e ir.Expr) { ir.Inspect(e, f.visit) })
		return !f.isDecisive
	})
	if routine != nil {
		f.noteResult(routine, f.isReached(routine.Result))
	}
}

func (f *influence) noteResult(routine *ir.Routine, isReached bool) {
	if isReached && !f.results[routine] {
		f.results[routine] = true
		f.hasGrown = true
	}
}

// test notes a use of e as a number that decides something.
func (f *influence) test(e ir.Expr) { f.isDecisive = f.isDecisive || e.Type().IsFloat() && f.holds(e) }

func (f *influence) store(target, value ir.Expr) {
	isAddress := syntax.HoldsPointer(target.Type())
	if (isAddress || !isWhole(target.Type())) && f.holds(value) {
		f.reach(firstVar(target))
	}
	if isAddress && f.holds(target) {
		f.reachThrough(value)
	}
}

// reachThrough adds the variables that an address may be derived from.
func (f *influence) reachThrough(address ir.Expr) {
	syntax.VisitVars(address, func(v *ir.Var) {
		if !isWhole(v.Type.Element()) {
			f.reach(v)
		}
	})
}

func isWhole(t *ir.Type) bool {
	return t.Kind == ir.Integer || t.Kind == ir.Logical || t.Kind == ir.Character
}

func (f *influence) visit(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Update:
		f.store(e.Target, e.Value)
	case *ir.Choice:
		f.test(e.Cond)
	case *ir.Call:
		f.call(e)
		return true
	}
	if isWhole(e.Type()) {
		ir.Operands(e, f.test)
		isPunned := syntax.IsDesignator(e) && !f.tables[e] && f.isReached(firstVar(e))
		f.isDecisive = f.isDecisive || isPunned
	}
	return true
}

func (f *influence) call(call *ir.Call) {
	callees := f.Entered(call)
	if len(callees) == 0 { // one of the library's, such as memcpy
		if slices.ContainsFunc(call.Args, f.holds) {
			f.isDecisive = f.isDecisive || isWhole(call.T)
			for _, arg := range call.Args {
				f.reachThrough(arg)
			}
		}
		return
	}
	for _, callee := range callees {
		f.hasGrown = f.hasGrown || !slices.Contains(f.routines, callee)
		f.routines = ir.AppendNew(f.routines, callee)
		for i, param := range callee.Params[:min(len(callee.Params), len(call.Args))] {
			f.pass(call, call.Args[i], param)
		}
	}
}

func (f *influence) pass(call *ir.Call, arg ir.Expr, param *ir.Var) {
	isPlainNumber := isWhole(arg.Type().Element())
	if f.holds(arg) && !isPlainNumber {
		f.reach(param)
	}
	switch {
	case !f.isReached(param) || f.tables[arg]:
	case call.ByReference && syntax.IsDesignator(arg):
		f.reach(firstVar(arg))
	case syntax.HoldsPointer(arg.Type()):
		f.reachThrough(arg)
	}
}
