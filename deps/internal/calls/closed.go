package calls

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// closure says whether a program is closed: its main program is given, and every call that this may
// lead to runs a given routine or a known one of the library. Only then are all
// the callers of a routine, and all the readers of global storage, in sight.
type closure struct {
	// root is the view of the file for which the question is asked.
	root *View
	// running is what the main program may run; nil until needed.
	running                               *routineSet
	isClosed, isRelied, callsFortranFromC bool
	// escaped lists the routines that may be called at times that no call shows, and escaping is what they may run.
	escaped  []*ir.Routine
	escaping []*ir.Routine
}

// IsClosed reports whether the whole program is in sight.
func (view *View) IsClosed() bool {
	c := view.closure
	if c.running == nil {
		c.find()
	}
	return c.isClosed
}

func (c *closure) find() {
	view := c.root
	var mains []*ir.Routine
	for r := range view.routines {
		if syntax.IsMain(r) {
			mains = append(mains, r)
		} else if r.Escapes {
			c.escaped = append(c.escaped, r)
		}
	}
	if len(mains) == 0 || view.isLibrary {
		c.running = &routineSet{}
		return
	}
	for _, name := range view.passed {
		c.escaped = append(c.escaped, view.DefinitionsOf(name)...)
	}
	roots := slices.Concat(view.preferOwn(mains), c.escaped)
	isOpen := func(r *ir.Routine) bool { return view.TraitsOf(r).Open }
	c.isClosed = !slices.ContainsFunc(roots, isOpen) && !slices.ContainsFunc(view.passed, view.isUnknown)
	c.running = view.reachSet(roots...)
	c.callsFortranFromC = slices.ContainsFunc(c.running.list, view.isFortranCalledFromC)
	c.escaping = slices.Collect(view.Reach(c.escaped...))
}

// Escaping returns the routines of a closed program that may run at times that no call shows.
func (view *View) Escaping() []*ir.Routine { return view.closure.escaping }

// RelyOnCallers notes that a fact holds only while the program has no other calls or statements.
func (view *View) RelyOnCallers() {
	if c := view.closure; !c.isRelied {
		c.isRelied = true
		view.RelyOn(c.running.list...)
	}
}

// Callers returns all the calls of a routine, or nil if there may be others.
func (view *View) Callers(r *ir.Routine) []Call {
	c, calls := view.closure, view.sites.of[r]
	if view.IsClosed() && !slices.Contains(c.escaped, r) && !syntax.IsMain(r) {
		neverRuns := func(call Call) bool { return !c.running.has[call.Caller] || !c.running.has[r] }
		return slices.DeleteFunc(slices.Clone(calls), neverRuns)
	}
	if r.Private && !r.Escapes && !view.sites.miscalled[r] && !syntax.HasEntry(r) {
		return calls
	}
	return nil
}

// CallersInSight returns the calls of a routine that can be seen. There may be others.
func (view *View) CallersInSight(r *ir.Routine) []Call { return view.sites.of[r] }

// SeesAllCallers reports whether every way to call a Fortran routine, and so every overlap of its arguments, is in
// sight.
func (view *View) SeesAllCallers(r *ir.Routine) bool {
	// What C passes may be any pointer.
	return view.IsClosed() && view.closure.running.has[r] && !view.closure.callsFortranFromC
}

func (g *Graph) isFortranCalledFromC(r *ir.Routine) bool {
	isFromC := func(call Call) bool { return g.FileOf(call.Caller).Language == ir.C }
	return g.FileOf(r).Language == ir.Fortran && slices.ContainsFunc(g.sites.of[r], isFromC)
}
