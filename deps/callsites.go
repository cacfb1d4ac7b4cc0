package deps

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// callSites holds what the calls in a file say about the routines that they call.
type callSites struct {
	all map[*ir.Routine][]callSite
	// defined holds the dummy arguments that their routine may define.
	defined         map[*ir.Var]bool
	assignedStatics map[*object]bool
	// passed maps a dummy argument to the objects that it may be.
	passed map[*object][]*object
	// pairs holds the dummy arguments that one call makes overlap.
	pairs       map[[2]*object]bool
	overlapping map[*ir.Routine]bool
}

type callSite struct {
	caller *ir.Routine
	call   *ir.Call
}

// overlaps reports whether some call gives a routine two names for one object.
func (c *callSites) overlaps(r *ir.Routine) bool { return c.overlapping[r] }

// overlap reports whether a dummy argument may share storage with another object.
func (c *callSites) overlap(dummy, other *object) bool {
	return c.pairs[[2]*object{dummy, other}] || other.outlivesCalls() && slices.Contains(c.passed[dummy], other)
}

func (p *Program) callSites() *callSites {
	if p.calls != nil {
		return p.calls
	}
	c := &callSites{
		all: map[*ir.Routine][]callSite{}, defined: map[*ir.Var]bool{}, assignedStatics: map[*object]bool{},
		passed: map[*object][]*object{}, pairs: map[[2]*object]bool{}, overlapping: map[*ir.Routine]bool{},
	}
	p.calls = c
	for _, r := range p.file.Routines {
		ir.WalkExprs(r.Body, func(e ir.Expr) bool {
			if call, ok := e.(*ir.Call); ok && p.Callee(call) != nil {
				c.all[p.Callee(call)] = append(c.all[p.Callee(call)], callSite{r, call})
			}
			return true
		})
		for o := range p.assignedAnywhere(r) {
			c.assignedStatics[o] = true
			c.defined[o.vars[0]] = true
		}
	}
	for changed := true; changed; {
		changed = false
		for _, callee := range p.file.Routines {
			for _, site := range c.all[callee] {
				changed = site.call.ByReference && c.bind(p, callee, site.call) || changed
			}
		}
	}
	return c
}

// assignedAnywhere assumes that every argument of every call is defined.
func (p *Program) assignedAnywhere(r *ir.Routine) map[*object]bool {
	assigned := map[*object]bool{}
	definitions(r.Body, func(target ir.Expr) {
		if v := rootVar(target); v != nil && v.Storage != nil {
			assigned[p.objectOf(v)] = true
		}
	}, func(*ir.Call, int) bool { return true })
	return assigned
}

// bind notes the aliases that one call makes, and reports whether any is new
// (Cooper and Kennedy, "Fast interprocedural alias analysis", 1989).
func (c *callSites) bind(p *Program, callee *ir.Routine, call *ir.Call) (changed bool) {
	type pair struct{ dummy, actual *object }
	var bound []pair
	for i, arg := range call.Args {
		param := callee.Params[i]
		if !isDesignator(arg) || rootVar(arg) == nil || param == nil || param.Storage == nil || param.Storage.Class != ir.Reference {
			continue
		}
		dummy, actual := p.objectOf(param), p.objectOf(rootVar(arg))
		for _, o := range append([]*object{actual}, c.passed[actual]...) {
			if o.outlivesCalls() && !slices.Contains(c.passed[dummy], o) {
				c.passed[dummy], c.overlapping[callee], changed = append(c.passed[dummy], o), true, true
			}
		}
		for _, other := range bound {
			meet := actual == other.actual || c.overlap(actual, other.actual) || c.overlap(other.actual, actual)
			if meet && !c.pairs[[2]*object{dummy, other.dummy}] {
				c.pairs[[2]*object{dummy, other.dummy}], c.pairs[[2]*object{other.dummy, dummy}] = true, true
				c.overlapping[callee], changed = true, true
			}
		}
		bound = append(bound, pair{dummy, actual})
	}
	return changed
}
