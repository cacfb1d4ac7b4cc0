package deps

import (
	"bytes"
	"math"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// callSites holds what the calls in a program say about the routines that they call.
type callSites struct {
	linked *Linked
	all    map[*ir.Routine][]Call
	// defined holds the dummy arguments that their routine may define (Cooper and
	// Kennedy, "Interprocedural side-effect analysis in linear time", 1988), and
	// stored the global storage that each routine may define by name.
	defined map[*ir.Var]bool
	stored  map[*ir.Routine][]extent
	// touched holds the variables that are assigned, or passed by reference.
	touched map[*ir.Var]bool
	// lent lists the global storage whose address some code may keep.
	lent []extent
	// passed maps a dummy argument to the lasting storage that it may be.
	passed map[*ir.Var][]extent
	// pairs holds the dummy arguments that one call makes overlap.
	pairs       map[[2]*ir.Var]bool
	overlapping map[*ir.Routine]bool
	// twice holds the routines that some call gives the same pointer twice, and
	// miscalled those that one gives too few or too many arguments.
	twice, miscalled map[*ir.Routine]bool
}

// way is a routine, entered at its start or at an ENTRY.
type way struct {
	routine *ir.Routine
	params  []*ir.Var
}

func (p *Program) callSites() *callSites { return p.linked.calls }

// overlaps reports whether some call gives a routine two names for one object.
func (c *callSites) overlaps(r *ir.Routine) bool { return c.overlapping[r] }

// overlap reports whether a dummy argument may share storage with another object.
func (c *callSites) overlap(dummy, other *object) bool {
	return slices.ContainsFunc(other.vars, func(v *ir.Var) bool { return c.binds(dummy.vars[0], v) })
}

func (c *callSites) binds(dummy, other *ir.Var) bool {
	return c.pairs[[2]*ir.Var{dummy, other}] || len(c.passed[dummy]) > 0 && slices.ContainsFunc(c.passed[dummy], c.linked.extentOf(other).meets)
}

// isTouched reports whether anything may assign an object by name.
func (c *callSites) isTouched(o *object) bool {
	return slices.ContainsFunc(o.vars, func(v *ir.Var) bool { return c.touched[v] })
}

func (l *Linked) findCallSites() *callSites {
	c := &callSites{
		linked: l, all: map[*ir.Routine][]Call{}, defined: map[*ir.Var]bool{}, stored: map[*ir.Routine][]extent{},
		touched: map[*ir.Var]bool{}, passed: map[*ir.Var][]extent{}, pairs: map[[2]*ir.Var]bool{}, overlapping: map[*ir.Routine]bool{},
		twice: map[*ir.Routine]bool{}, miscalled: map[*ir.Routine]bool{},
	}
	var routines []*ir.Routine
	for _, file := range l.files {
		routines = append(routines, file.Routines...)
		c.noteAddresses(file.Globals)
	}
	for _, r := range routines {
		c.noteAddresses(r.Vars)
		for _, call := range l.outlines[r].calls {
			c.note(r, call)
		}
		definitions(r.Body, func(target ir.Expr) { c.define(r, rootVar(target)) }, func(call *ir.Call, i int) bool {
			if v := rootVar(call.Args[i]); v != nil {
				c.touched[v] = true
			}
			return false
		})
	}
	for changed := true; changed; {
		changed = false
		for _, r := range routines {
			for _, call := range l.outlines[r].calls {
				changed = c.defineArguments(r, call) || changed
				for _, callee := range c.ways(call) {
					changed = c.bind(callee, call) || changed
				}
			}
		}
	}
	return c
}

func (c *callSites) note(caller *ir.Routine, call *ir.Call) {
	for _, callee := range c.linked.definitions(calleeName(call), nil) {
		if len(callee.Params) != len(call.Args) {
			c.miscalled[callee] = true
			continue
		}
		c.all[callee] = append(c.all[callee], Call{caller, call})
		for i, arg := range call.Args {
			repeats := func(other ir.Expr) bool { return bytes.Equal(other.At().Span.Text(), arg.At().Span.Text()) }
			c.twice[callee] = c.twice[callee] || arg.Type().Kind == ir.Pointer && slices.ContainsFunc(call.Args[:i], repeats)
		}
	}
}

// ways returns where a call may go, whether or not its arguments fit.
func (c *callSites) ways(call *ir.Call) (all []way) {
	names := []*ir.RoutineRef{calleeName(call)}
	if names[0] == nil {
		names = c.linked.passed
	}
	for _, name := range names {
		for _, r := range c.linked.definitions(name, nil) {
			all = append(all, way{r, r.Params})
		}
		all = append(all, c.linked.entries[name.Symbol]...)
	}
	if calleeName(call) == nil {
		return slices.DeleteFunc(all, func(w way) bool { return len(w.params) != len(call.Args) })
	}
	return all
}

func (c *callSites) noteAddresses(vars []*ir.Var) {
	for _, v := range vars {
		if v.Reachable && v.Storage != nil {
			c.defined[v] = true
			c.lend(v)
		}
	}
}

func (c *callSites) lend(v *ir.Var) {
	if e := c.linked.extentOf(v); v.Storage.Class == ir.Global && !slices.Contains(c.lent, e) {
		c.lent = append(c.lent, e)
	}
}

// define notes that r may store into v, and reports whether that is news about a dummy argument.
func (c *callSites) define(r *ir.Routine, v *ir.Var) bool {
	if v == nil || v.Storage == nil {
		return false
	}
	if e := c.linked.extentOf(v); v.Storage.Class == ir.Global && !slices.Contains(c.stored[r], e) {
		c.stored[r] = append(c.stored[r], e)
	}
	news := v.Storage.Class == ir.Reference && !c.defined[v]
	c.defined[v], c.touched[v] = true, true
	return news
}

func (c *callSites) defineArguments(caller *ir.Routine, call *ir.Call) (changed bool) {
	callees := c.linked.definitions(calleeName(call), nil)
	for i, arg := range call.Args {
		if call.ByReference && c.mayDefine(callees, call, i) {
			changed = c.define(caller, rootVar(arg)) || changed
		}
		if call.ByReference {
			c.overrun(callees, rootVar(arg), i)
		}
	}
	return changed
}

// overrun allows for old code that passes the first member of a block as an
// array, to have all the members set or read.
func (c *callSites) overrun(callees []*ir.Routine, v *ir.Var, i int) {
	takesArray := func(r *ir.Routine) bool {
		return i < len(r.Params) && r.Params[i] != nil && !r.Params[i].Type.IsScalar()
	}
	if v != nil && v.Storage != nil && v.Storage.Class == ir.Global && v.Type.IsScalar() && slices.ContainsFunc(callees, takesArray) {
		rest := c.linked.extentOf(v)
		if rest.end = math.MaxInt64; !slices.Contains(c.lent, rest) {
			c.lent = append(c.lent, rest)
		}
	}
}

// mayDefine reports whether one of callees may store into an argument passed by reference.
func (c *callSites) mayDefine(callees []*ir.Routine, call *ir.Call, i int) bool {
	return len(callees) == 0 || slices.ContainsFunc(callees, func(r *ir.Routine) bool {
		return r.Unreadable || len(r.Params) != len(call.Args) || !isDummy(r.Params[i]) || c.defined[r.Params[i]]
	})
}

func isDummy(v *ir.Var) bool { return v != nil && v.Storage != nil && v.Storage.Class == ir.Reference }

// bind notes the aliases that one call makes, and reports whether any is new
// (Cooper and Kennedy, "Fast interprocedural alias analysis", 1989).
func (c *callSites) bind(callee way, call *ir.Call) (changed bool) {
	type pair struct{ dummy, actual *ir.Var }
	var bound []pair
	for i, arg := range call.Args[:min(len(call.Args), len(callee.params))] {
		dummy, actual := callee.params[i], actualVar(call, arg)
		if actual == nil || actual.Storage == nil {
			continue
		}
		if !isDummy(dummy) {
			if call.ByReference && dummy != nil && dummy.Type.Kind == ir.Pointer {
				c.lend(actual)
			}
			continue
		}
		places := c.passed[actual]
		if class := actual.Storage.Class; class != ir.Automatic && class != ir.Reference {
			places = []extent{c.linked.extentOf(actual)}
		}
		for _, place := range places {
			if !slices.Contains(c.passed[dummy], place) {
				c.passed[dummy], c.overlapping[callee.routine], changed = append(c.passed[dummy], place), true, true
			}
		}
		for _, other := range bound {
			if !c.pairs[[2]*ir.Var{dummy, other.dummy}] && c.meet(actual, other.actual) {
				c.pairs[[2]*ir.Var{dummy, other.dummy}], c.pairs[[2]*ir.Var{other.dummy, dummy}] = true, true
				c.overlapping[callee.routine], changed = true, true
			}
		}
		bound = append(bound, pair{dummy, actual})
	}
	return changed
}

// meet reports whether two variables of one routine may share storage.
func (c *callSites) meet(a, b *ir.Var) bool {
	return a == b || a.Storage == b.Storage && c.linked.extentOf(a).meets(c.linked.extentOf(b)) || isDummy(a) && c.binds(a, b) || isDummy(b) && c.binds(b, a)
}

// actualVar returns the variable whose storage an argument passes. In a call from
// C, a pointer stands for what it points to.
func actualVar(call *ir.Call, arg ir.Expr) (v *ir.Var) {
	if call.ByReference {
		if isDesignator(arg) {
			return rootVar(arg)
		}
		return nil
	}
	ir.Contains(arg, func(e ir.Expr) bool {
		if address, ok := e.(*ir.AddressOf); ok {
			v = rootVar(address.X)
		} else if kind := e.Type().Kind; kind == ir.Pointer || kind == ir.Array {
			v = ir.VarOf(e)
		}
		return v != nil
	})
	return v
}

// MayHaveAlias reports whether a variable may share storage with another that its routine names, because one is a dummy argument.
func (p *Program) MayHaveAlias(r *ir.Routine, v *ir.Var) bool {
	c, found := p.callSites(), p.assumeAliasing || r.Admits(ir.ArgumentAliasing)
	if !found && c.overlaps(r) {
		ir.Vars(r.Body, func(other *ir.Var) {
			found = found || other != v && other.Storage != nil && (c.binds(v, other) || c.binds(other, v))
		})
	}
	return found
}
