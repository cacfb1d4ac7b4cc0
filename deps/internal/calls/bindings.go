package calls

import (
	"bytes"
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// bindings says which storage the calls in sight give a second name
// (Cooper and Kennedy, "Fast interprocedural alias analysis", 1989).
//
//	COMMON /C/ W(9)                SUBROUTINE ADD(X, Y, Z)       X and Y are a pair,
//	CALL ADD(A, A(2), W)                                         and Z may be /C/
type bindings struct {
	// storage maps a dummy argument to the lasting storage that it may be.
	storage map[*ir.Var][]Extent
	// pairs holds the dummy arguments that one call makes overlap, both ways round.
	pairs map[[2]*ir.Var]bool
	// routines holds those with a dummy argument of either kind.
	routines map[*ir.Routine]bool
}

func (g *Graph) findBindings() {
	g.bindings = bindings{
		storage:  map[*ir.Var][]Extent{},
		pairs:    map[[2]*ir.Var]bool{},
		routines: map[*ir.Routine]bool{},
	}
	g.untilStable(func(_ *ir.Routine, call *ir.Call) (isNews bool) {
		for _, callee := range g.entryPoints(call) {
			if g.bind(callee, call) {
				g.bindings.routines[callee.routine] = true
				isNews = true
			}
		}
		return isNews
	})
}

// entryPoints returns where a call may go. For a call by name, the arguments need not fit.
func (g *Graph) entryPoints(call *ir.Call) []entryPoint {
	if name := syntax.CalleeName(call); name != nil {
		return g.entryPointsNamed(name)
	}
	var all []entryPoint
	for _, name := range g.passed {
		all = append(all, g.entryPointsNamed(name)...)
	}
	return slices.DeleteFunc(all, func(e entryPoint) bool { return len(e.params) != len(call.Args) })
}

func (g *Graph) entryPointsNamed(name *ir.RoutineRef) (all []entryPoint) {
	for _, r := range g.definitions(name, nil) {
		all = append(all, entryPoint{routine: r, params: r.Params})
	}
	return append(all, g.entries[name.Symbol]...)
}

// bind notes the aliases that one call makes, and reports whether any is new.
func (g *Graph) bind(callee entryPoint, call *ir.Call) (isNews bool) {
	earlier := inherited(callee.routine)
	for i, arg := range call.Args[:min(len(call.Args), len(callee.params))] {
		dummy, actual := callee.params[i], actualVar(call, arg)
		if !syntax.HasStorage(actual) {
			continue
		}
		if !syntax.IsDummy(dummy) {
			if call.ByReference && dummy != nil && dummy.Type.Kind == ir.Pointer {
				g.lend(actual)
			}
			continue
		}
		this := binding{dummy, actual, arg}
		if g.bindStorage(dummy, actual, callee.routine) {
			isNews = true
		}
		for _, other := range earlier {
			if pair := [2]*ir.Var{dummy, other.dummy}; !g.bindings.pairs[pair] && g.overlap(this, other) {
				g.bindings.pairs[pair] = true
				g.bindings.pairs[[2]*ir.Var{other.dummy, dummy}] = true
				isNews = true
			}
		}
		earlier = append(earlier, this)
	}
	return isNews
}

// inherited returns the dummy arguments that a contained routine, or one that it calls, may take from its host.
// Every call passes those too, unwritten.
func inherited(callee *ir.Routine) (passed []binding) {
	if callee.Host == nil {
		return nil
	}
	for _, v := range callee.Host.Vars {
		if syntax.IsDummy(v) && v.Reachable {
			passed = append(passed, binding{v, v, ir.NewRef(v)})
		}
	}
	return passed
}

// binding is one argument of a call, and the variable that it is a part of.
type binding struct {
	dummy, actual *ir.Var
	arg           ir.Expr
}

// overlap reports whether a call may give two dummy arguments the same storage. Where an assumed shape gets a
// section, the caller is taken to have chosen that as the standard demands.
func (g *Graph) overlap(a, b binding) bool {
	isChosen := func(x binding) bool { return syntax.IsAssumedShape(x.dummy) && ir.Is[*ir.Index](x.arg) }
	if isChosen(a) && isChosen(b) && !bytes.Equal(a.arg.At().Span.Text(), b.arg.At().Span.Text()) {
		return false
	}
	return g.meet(a.actual, b.actual) && !areOtherMembers(a.arg, b.arg) &&
		!areOtherMembers(selected(a.arg), selected(b.arg))
}

// selected returns the designator that e is a part of, under no name of ASSOCIATE.
func selected(e ir.Expr) ir.Expr {
	if v := syntax.RootVar(e); v != nil && syntax.IsDesignator(v.Selector) {
		return selected(v.Selector)
	}
	return e
}

// areOtherMembers reports whether two designators lie in different components of one variable.
func areOtherMembers(a, b ir.Expr) bool {
	if syntax.RootVar(a) != syntax.RootVar(b) {
		return false
	}
	isOther := func(e ir.Expr) bool { return !ir.Is[*ir.Member](e) }
	x, y := slices.DeleteFunc(ir.Path(a), isOther), slices.DeleteFunc(ir.Path(b), isOther)
	precedes := func(f, g *ir.Field) bool {
		if f.Allocatable || f.Pointer {
			return f.Offset < g.Offset
		}
		return f.Type.Size > 0 && f.Offset+f.Type.Size <= g.Offset
	}
	for i := range min(len(x), len(y)) {
		if f, g := x[i].(*ir.Member).Field, y[i].(*ir.Member).Field; f.Name != g.Name {
			return precedes(f, g) || precedes(g, f)
		}
	}
	return false
}

// bindStorage notes that a dummy argument may be whatever lasting storage its actual argument may be.
func (g *Graph) bindStorage(dummy, actual *ir.Var, callee *ir.Routine) (isNews bool) {
	storage := g.bindings.storage
	places := storage[actual]
	if class := actual.Storage.Class; class != ir.Automatic && class != ir.Reference {
		places = []Extent{g.ExtentOf(actual)}
	} else if callee.Host != nil && actual.Reachable && slices.Contains(callee.Host.Vars, actual) {
		places = append(slices.Clip(places), g.ExtentOf(actual))
	}
	known := len(storage[dummy])
	for _, place := range places {
		storage[dummy] = withExtent(storage[dummy], place)
	}
	return len(storage[dummy]) > known
}

// meet reports whether two variables of one routine may share storage.
func (g *Graph) meet(a, b *ir.Var) bool {
	if a == b || a.Storage == b.Storage && g.ExtentOf(a).Meets(g.ExtentOf(b)) {
		return true
	}
	return syntax.IsDummy(a) && g.Binds(a, b) || syntax.IsDummy(b) && g.Binds(b, a)
}

// actualVar returns the variable whose storage an argument passes. In a call from
// C, a pointer stands for what it points to.
func actualVar(call *ir.Call, arg ir.Expr) (v *ir.Var) {
	if call.ByReference {
		if syntax.IsDesignator(arg) {
			return syntax.RootVar(selected(arg))
		}
		return nil
	}
	ir.Contains(arg, func(e ir.Expr) bool {
		if address, ok := e.(*ir.AddressOf); ok {
			v = syntax.RootVar(address.X)
		} else if kind := e.Type().Kind; kind == ir.Pointer || kind == ir.Array {
			v = ir.VarOf(e)
		}
		return v != nil
	})
	return v
}

// GetsAliases reports whether some call gives a routine two names for one object.
func (g *Graph) GetsAliases(r *ir.Routine) bool { return g.bindings.routines[r] }

// Binds reports whether some call makes a dummy argument share storage with another variable.
func (g *Graph) Binds(dummy, other *ir.Var) bool {
	if g.bindings.pairs[[2]*ir.Var{dummy, other}] {
		return true
	}
	return len(g.bindings.storage[dummy]) > 0 && g.MayStandFor(dummy, g.ExtentOf(other))
}

// MayStandFor reports whether some call passes a part of lasting storage for a dummy argument.
func (g *Graph) MayStandFor(dummy *ir.Var, storage Extent) bool {
	return slices.ContainsFunc(g.bindings.storage[dummy], storage.Meets)
}
