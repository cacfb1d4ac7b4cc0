package fuse

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file finds the work arrays: those that a run may leave unwritten, since nothing else reads what it stores.

// Privacy says who else can see what a run stores in an array.
type Privacy uint8

const (
	// Shared arrays may be read by other code.
	Shared Privacy = iota
	// Lasting arrays are read by no other code, but may still hold the values when the run is reached again.
	Lasting
	// Fresh arrays are made anew before each time that it is.
	Fresh
)

func (f *fusion) findWorkArrays() {
	f.work = map[*ir.Var]bool{}
	for _, touch := range f.facts.Touches {
		if _, decided := f.work[touch.Var]; !decided && touch.Var != nil && touch.Write && touch.Rank == f.rank {
			f.work[touch.Var] = f.isWorkArray(touch.Var)
		}
	}
}

func (f *fusion) isWorkArray(v *ir.Var) bool {
	privacy := f.Privacy(v)
	if privacy == Shared {
		return false
	}
	// The original may run next time, and must not miss a value that this time did not store.
	return isCovered(f.facts, v, privacy == Fresh)
}

func isCovered(facts *deps.Sequence, v *ir.Var, guarded bool) bool {
	var checked []int
	for _, touch := range facts.Touches {
		if touch.Var == v && !slices.Contains(checked, touch.Storage) {
			checked = append(checked, touch.Storage)
			if !facts.IsCovered(touch.Storage, guarded) {
				return false
			}
		}
	}
	return true
}

func (f *fusion) isWork(touch *deps.Touch) bool { return f.work[touch.Var] }

// Surroundings is the code around a run.
type Surroundings struct {
	Program *deps.Program
	File    *ir.File
	Routine *ir.Routine
	Run     []ir.Stmt
	// Inlined lists the routines that the run calls, and Expansion is the run with their statements in place.
	Inlined   []*ir.Routine
	Expansion []ir.Stmt
	// Survey analyses neighbouring statements of a routine, which control enters only at the top. It may return nil.
	Survey func(*ir.Routine, []ir.Stmt) *deps.Sequence

	// inWrapper is set while the body of a routine that calls malloc is being looked at.
	inWrapper bool
}

// Privacy looks at every use of an array, or of the memory that a pointer owns, outside the run.
func (s Surroundings) Privacy(v *ir.Var) Privacy {
	if v.Storage == nil || len(v.Storage.Vars) > 1 || v.Unlistable || v.Reachable && !s.isOnlyPassed(v) ||
		slices.Contains(s.Routine.Params, v) || v == s.Routine.Result {
		return Shared
	}
	routines := []*ir.Routine{s.Routine}
	switch v.Storage.Class {
	case ir.Static:
		routines = s.File.Routines
	case ir.Automatic:
	default:
		return Shared
	}
	// The arms of an #if that were not read may use it too.
	isNamedIn := func(group ir.Conditional) bool {
		isAround := group.Span.Start <= v.Decl.Start && s.Routine.Span.End <= group.Span.End
		return !isAround && ir.WordCount(group.Span, v.Name) > 0
	}
	if slices.ContainsFunc(s.File.Conditionals, isNamedIn) || slices.ContainsFunc(v.Init, isAddress) {
		return Shared
	}
	for _, r := range routines {
		body := r.Body
		if s.Expansion != nil {
			isInRun := func(stmt ir.Stmt) bool { return slices.Contains(s.Run, stmt) }
			body = slices.Concat(except(body, isInRun), s.Expansion)
		}
		if r.Unreadable || !s.isPartOfRun(r) && (!s.isOnlySubscripted(body, v) || !s.readsOwnValues(r, r.Body, v)) {
			return Shared
		}
	}
	if v.Storage.Class == ir.Automatic && (v.Type.Kind == ir.Pointer || v.Type.Size == 0) && s.runsOnce() {
		return Fresh
	}
	return Lasting
}

// isOnlyPassed reports whether an array of C may have had its address taken just for the calls in the run. Any other
// use in a statement will be seen, so only initializers are left to rule out.
func (s Surroundings) isOnlyPassed(v *ir.Var) bool {
	vars := slices.Clone(s.File.Globals)
	for _, r := range s.File.Routines {
		vars = append(vars, r.Vars...)
	}
	pointsToIt := func(other *ir.Var) bool {
		return slices.ContainsFunc(other.Init, func(init ir.Initializer) bool { return ir.Mentions(init.Value, v) })
	}
	isPassed := s.Expansion != nil && s.File.Language == ir.C && v.Type.Kind == ir.Array
	return isPassed && !slices.ContainsFunc(vars, pointsToIt)
}

// isPartOfRun reports whether a routine is inlined in the run, and called from nowhere else.
func (s Surroundings) isPartOfRun(r *ir.Routine) bool {
	if !r.Private || !slices.Contains(s.Inlined, r) {
		return false
	}
	calls := s.Program.Callers(r)
	return len(calls) > 0 && all(calls, func(call deps.Call) bool {
		return ir.ContainsExpr(s.Run, func(e ir.Expr) bool { return e == ir.Expr(call.Expr) })
	})
}

// except leaves some statements out of a list, at any depth.
func except(list []ir.Stmt, isLeftOut func(ir.Stmt) bool) []ir.Stmt {
	return build.ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) { return nil, isLeftOut(s) })
}

func isAddress(init ir.Initializer) bool {
	return init.Value.Type().Kind == ir.Pointer && !isNull(init.Value)
}

func isNull(e ir.Expr) bool {
	value, constant := ir.IntValue(unconverted(e))
	return constant && value == 0
}

// runsOnce reports whether one call of the routine reaches the run at most once.
func (s Surroundings) runsOnce() bool {
	jumps, start := ir.CountJumps(s.Routine.Body), s.Run[0].At().Span.Start
	return !ir.ContainsStmt(s.Routine.Body, func(around ir.Stmt) bool {
		place, isLabel := around.(*ir.LabelDef)
		if isLabel {
			return jumps[place.Label] > 0 && place.Span.Start <= start
		}
		repeats := ir.IsLoop(around) || ir.Is[*ir.Opaque](around) || ir.Is[*ir.OpenMP](around)
		return repeats && ir.HoldsStmt(ir.BodyOf(around), s.Run[0])
	})
}

// isOnlySubscripted reports whether list reaches an array by nothing but its elements' values. A pointer may also be
// given fresh memory, compared with null and freed, and an allocatable array allocated.
func (s Surroundings) isOnlySubscripted(list []ir.Stmt, v *ir.Var) bool {
	only := true
	var inspect func(e ir.Expr) bool
	inspect = func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Ref:
			only = only && e.Var != v
		case *ir.Index:
			if subs, ok := subscriptsOf(e, v); ok {
				for _, sub := range subs {
					ir.Inspect(sub, inspect)
				}
				return false
			}
		case *ir.Intrinsic:
			if ir.IsInquiry(e) && ir.VarOf(e.Args[0]) == v && e.Name != "associated" {
				return slices.ContainsFunc(e.Args[1:], func(arg ir.Expr) bool { return ir.Mentions(arg, v) })
			}
		case *ir.AddressOf, *ir.OpaqueExpr, *ir.BlockExpr:
			only = only && !ir.Mentions(e, v)
		case *ir.Call:
			passes := func(arg ir.Expr) bool { _, ok := subscriptsOf(arg, v); return ok }
			only = only && !(e.ByReference && slices.ContainsFunc(e.Args, passes))
		}
		return !isNullTest(e, v)
	}
	// An assignment that must allocate reads no more than the loops that stand for it where it need not.
	allocating := map[ir.Stmt]bool{}
	ir.Walk(list, func(stmt ir.Stmt) bool {
		if choice := counted.Reallocation(stmt); choice != nil {
			allocating[choice.Else[0]] = true
		}
		if allocating[stmt] {
			return false
		}
		_, isOpaque := stmt.(*ir.Opaque)
		for _, e := range s.usesIn(stmt, v) {
			ir.Inspect(e, inspect)
			only = only && !(isOpaque && ir.Mentions(e, v))
		}
		return only
	})
	return only
}

// usesIn returns a statement's own expressions, less those that only manage the memory of v. It has a use of v itself
// where v gets memory that something else may reach.
func (s Surroundings) usesIn(stmt ir.Stmt, v *ir.Var) (uses []ir.Expr) {
	isOwn := func(value ir.Expr) bool {
		return v.Type.Kind == ir.Pointer && s.isFresh(value)
	}
	switch stmt := stmt.(type) {
	case *ir.Assign:
		if ir.VarOf(stmt.Target) == v && isOwn(stmt.Value) {
			return []ir.Expr{stmt.Value}
		}
	case *ir.Declare:
		i := slices.Index(stmt.Vars, v)
		if i >= 0 && i < len(stmt.Inits) && stmt.Inits[i] != nil && v.Type.Kind == ir.Pointer && !isOwn(stmt.Inits[i]) {
			return []ir.Expr{ir.NewRef(v)}
		}
	case *ir.If:
		if ir.VarOf(unconverted(stmt.Cond)) == v {
			return nil
		}
	case *ir.Opaque:
		if (stmt.What == "ALLOCATE" || stmt.What == "DEALLOCATE") && s.onlyAllocates(stmt, v) {
			return nil
		}
	}
	if !isRelease(s.Program, stmt) {
		ir.Exprs(stmt, func(e ir.Expr) { uses = append(uses, e) })
	}
	return uses
}

// isFresh reports whether a pointer is null, or comes from malloc or from a routine that only passes that on.
func (s Surroundings) isFresh(pointer ir.Expr) bool {
	if isNull(pointer) || allocation(s.Program, pointer) != nil {
		return true
	}
	call, ok := unconverted(pointer).(*ir.Call)
	if !ok || s.inWrapper || s.Program.Callee(call) == nil {
		return false
	}
	wrapper := s.Program.Callee(call)
	if s.Program.FileOf(wrapper) != s.File {
		return false
	}
	s.inWrapper = true
	isReturn := func(stmt ir.Stmt) bool { return ir.Is[*ir.Return](stmt) }
	rest := except(wrapper.Body, isReturn)
	return !ir.ContainsStmt(wrapper.Body, func(stmt ir.Stmt) bool {
		exit, returns := stmt.(*ir.Return)
		if !returns || exit.Value != nil && s.isFresh(exit.Value) {
			return false
		}
		if exit.Value == nil {
			return true
		}
		v := ir.VarOf(unconverted(exit.Value))
		return v == nil || !isLocal(v) || slices.Contains(wrapper.Params, v) || !s.isOnlySubscripted(rest, v)
	})
}

// onlyAllocates reports whether an ALLOCATE reads nothing of an array.
func (s Surroundings) onlyAllocates(stmt *ir.Opaque, v *ir.Var) bool {
	return !slices.ContainsFunc(stmt.Operands, func(e ir.Expr) bool { return stmt.Copies && ir.Mentions(e, v) }) &&
		!slices.ContainsFunc(stmt.Operands, func(e ir.Expr) bool { return ir.Contains(e, readerOf(v)) })
}

func isNullTest(e ir.Expr, v *ir.Var) bool {
	isPointer := func(x ir.Expr) bool { return v.Type.Kind == ir.Pointer && ir.VarOf(unconverted(x)) == v }
	switch e := e.(type) {
	case *ir.Unary:
		return e.Op == ir.Not && isPointer(e.X)
	case *ir.Binary:
		return e.Op.IsComparison() && (isPointer(e.X) && isNull(e.Y) || isPointer(e.Y) && isNull(e.X))
	case *ir.Convert:
		return e.T.Kind == ir.Logical && isPointer(e.X)
	}
	return false
}

// subscriptsOf returns all the subscripts of e, if it is a number in the array v or in the memory that v points to.
func subscriptsOf(e ir.Expr, v *ir.Var) (subs []ir.Expr, ok bool) {
	if !e.Type().IsArithmetic() && e.Type().Kind != ir.Logical {
		return nil, false
	}
	for element, ok := e.(*ir.Index); ok; element, ok = ir.Bare(element.Base).(*ir.Index) {
		subs = append(subs, element.Subs...)
		if ir.VarOf(ir.Bare(element.Base)) == v {
			return subs, true
		}
		if element.Base.Type().Kind != ir.Array {
			break
		}
	}
	return nil, false
}

func readerOf(v *ir.Var) func(ir.Expr) bool {
	return func(e ir.Expr) bool { _, ok := subscriptsOf(e, v); return ok }
}

// readsOwnValues reports whether each read of v in list, outside the run, gets what other code than the run stored.
func (s Surroundings) readsOwnValues(r *ir.Routine, list []ir.Stmt, v *ir.Var) bool {
	if i := slices.Index(list, s.Run[0]); i >= 0 {
		return s.readsOwnValues(r, list[:i], v) && s.readsOwnValues(r, list[i+len(s.Run):], v)
	}
	uses := func(stmt ir.Stmt) bool { return ir.ContainsExpr([]ir.Stmt{stmt}, readerOf(v)) }
	for len(list) > 0 && !uses(list[0]) {
		list = list[1:]
	}
	for len(list) > 0 && !reads(list[len(list)-1:], v) {
		list = list[:len(list)-1]
	}
	if len(list) == 0 {
		return true
	}
	holdsRun := ir.HoldsStmt(list, s.Run[0])
	// A call could lead to the run between a store and a load.
	calls := ir.ContainsExpr(list, func(e ir.Expr) bool { return ir.Is[*ir.Call](e) })
	if !holdsRun && !calls && ir.IsSealed(list, ir.CountJumps(r.Body)) {
		if facts := s.Survey(r, list); facts != nil && isCovered(facts, v, false) {
			return true
		}
	}
	// Failing that, the statements that hold others may do better one by one.
	i := slices.IndexFunc(list, func(stmt ir.Stmt) bool { return ir.HoldsStmt([]ir.Stmt{stmt}, s.Run[0]) })
	if i < 0 && len(list) > 1 {
		return false
	}
	i = max(i, 0)
	own := !readsItself(list[i], v) && s.readsOwnValues(r, list[:i], v) && s.readsOwnValues(r, list[i+1:], v)
	ir.Bodies(list[i], func(body []ir.Stmt) { own = own && s.readsOwnValues(r, body, v) })
	return own
}

func reads(list []ir.Stmt, v *ir.Var) bool {
	return ir.ContainsStmt(list, func(s ir.Stmt) bool { return readsItself(s, v) })
}

// readsItself reports whether a statement's own expressions may load an element of v.
func readsItself(s ir.Stmt, v *ir.Var) (found bool) {
	loads := func(e ir.Expr) { found = found || ir.Contains(e, readerOf(v)) }
	if assignment, ok := s.(*ir.Assign); ok && !assignment.Compound {
		ir.Operands(assignment.Target, loads)
		loads(assignment.Value)
		return found
	}
	ir.Exprs(s, loads)
	return found
}
