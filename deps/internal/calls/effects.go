package calls

import (
	"math"
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// sideEffects says what each routine may store into, without regard to the order of its statements
// (Cooper and Kennedy, "Interprocedural side-effect analysis in linear time", 1988).
//
//	SUBROUTINE OUTER(A, N)         SUBROUTINE INNER(X, N)        X is defined, and so is A;
//	CALL INNER(A, N)               X(N) = 0                      neither N is
type sideEffects struct {
	// defined holds the dummy arguments that their routine may define, and
	// stored the global storage that each routine may define by name.
	defined map[*ir.Var]bool
	stored  map[*ir.Routine][]Extent
	// touched holds the variables that are assigned, or passed by reference.
	touched map[*ir.Var]bool
	// lent lists the global storage whose address some code may keep.
	lent []Extent
}

func (g *Graph) findSideEffects() {
	g.effects = sideEffects{
		defined: map[*ir.Var]bool{},
		stored:  map[*ir.Routine][]Extent{},
		touched: map[*ir.Var]bool{},
	}
	for _, file := range g.files {
		g.noteAddresses(file.Globals)
	}
	touchArgument := func(call *ir.Call, i int) (defines bool) {
		if v := syntax.RootVar(call.Args[i]); v != nil {
			g.effects.touched[v] = true
		}
		return false // that is found next, once the callees' own stores are known
	}
	for r := range g.routines {
		g.noteAddresses(r.Vars)
		syntax.VisitTargets(r.Body, func(target ir.Expr) { g.define(r, syntax.RootVar(target)) }, touchArgument)
	}
	g.untilStable(g.defineArguments)
}

func (g *Graph) noteAddresses(vars []*ir.Var) {
	for _, v := range vars {
		if v.Reachable && v.Storage != nil {
			g.effects.defined[v] = true
			g.lend(v)
		}
		if v.Intent == ir.IntentOut {
			g.effects.defined[v] = true
		}
	}
}

func (g *Graph) lend(v *ir.Var) {
	if syntax.IsGlobal(v) {
		g.effects.lent = withExtent(g.effects.lent, g.ExtentOf(v))
	}
}

func withExtent(extents []Extent, e Extent) []Extent {
	if slices.Contains(extents, e) {
		return extents
	}
	return append(extents, e)
}

// define notes that r may store into v, and reports whether that is news about a dummy argument.
func (g *Graph) define(r *ir.Routine, v *ir.Var) (isNews bool) {
	if !syntax.HasStorage(v) {
		return false
	}
	e := &g.effects
	if syntax.IsGlobal(v) {
		e.stored[r] = withExtent(e.stored[r], g.ExtentOf(v))
	}
	isNews = syntax.IsDummy(v) && !e.defined[v]
	e.defined[v] = true
	e.touched[v] = true
	return isNews
}

func (g *Graph) defineArguments(caller *ir.Routine, call *ir.Call) (isNews bool) {
	if !call.ByReference {
		return false
	}
	callees := g.definitions(syntax.CalleeName(call), nil)
	for i, arg := range call.Args {
		v := syntax.RootVar(arg)
		if g.mayDefine(callees, call, i) && g.define(caller, v) {
			isNews = true
		}
		g.noteOverrun(call, v, i)
	}
	return isNews
}

// noteOverrun allows for old code that passes the first member of a block as an
// array, to have all the members set or read.
func (g *Graph) noteOverrun(call *ir.Call, v *ir.Var, i int) {
	takesArray := func(e entryPoint) bool {
		return i < len(e.params) && e.params[i] != nil && !e.params[i].Type.IsScalar()
	}
	name := syntax.CalleeName(call)
	isMember := syntax.IsGlobal(v) && v.Type.IsScalar()
	if isMember && name != nil && slices.ContainsFunc(g.entryPointsNamed(name), takesArray) {
		rest := g.ExtentOf(v)
		rest.End = math.MaxInt64
		g.effects.lent = withExtent(g.effects.lent, rest)
	}
}

// mayDefine reports whether one of callees may store into an argument passed by reference.
func (g *Graph) mayDefine(callees []*ir.Routine, call *ir.Call, i int) bool {
	if isReadOnly(call, i) {
		return false
	}
	if r, at := g.EntryOf(call); r != nil {
		return !syntax.IsDummy(at.Params[i]) || g.effects.defined[at.Params[i]]
	}
	return len(callees) == 0 || slices.ContainsFunc(callees, func(r *ir.Routine) bool {
		return misfits(r, call) || !syntax.IsDummy(r.Params[i]) || g.effects.defined[r.Params[i]]
	})
}

// isReadOnly reports whether the callee's interface forbids a store into an argument and all that it leads to.
func isReadOnly(call *ir.Call, i int) bool {
	if call.Interface == nil || i >= len(call.Interface.Params) || call.Interface.Params[i] == nil {
		return false
	}
	param := call.Interface.Params[i]
	isCopied := syntax.HasStorage(param) && param.Storage.Class == ir.Automatic
	leadsOn := param.Pointer || !call.Interface.Pure && syntax.HoldsPointer(param.Type)
	return (param.Intent == ir.IntentIn || isCopied) && !leadsOn
}

// IsTouched reports whether anything may assign a variable by name.
func (g *Graph) IsTouched(v *ir.Var) bool { return g.effects.touched[v] }

// IsLent reports whether some code may keep an address in a piece of global storage.
func (g *Graph) IsLent(storage Extent) bool {
	return slices.ContainsFunc(g.effects.lent, storage.Meets)
}

// MayDefineArg reports whether a call may store into an argument passed by reference.
func (view *View) MayDefineArg(call *ir.Call, i int) bool {
	callees := view.Callees(call)
	if view.mayDefine(callees, call, i) {
		return true
	}
	if r, _ := view.EntryOf(call); r != nil {
		callees = []*ir.Routine{r}
	}
	view.RelyOnReach(callees)
	return false
}

// MayStore reports whether a routine, or one that it calls, may assign global
// storage other than through a dummy argument.
func (view *View) MayStore(r *ir.Routine, storage Extent) bool {
	if view.TraitsOf(r).MayRunAnything() || view.IsLent(storage) {
		return true
	}
	if view.searchesForStores[storage] == nil {
		stores := func(r *ir.Routine) bool { return slices.ContainsFunc(view.effects.stored[r], storage.Meets) }
		view.searchesForStores[storage] = view.NewSearch(stores)
	}
	return view.searchesForStores[storage].FindsFrom(r)
}
