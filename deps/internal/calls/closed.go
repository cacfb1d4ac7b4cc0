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
	running *Reach
	// escaped lists the routines that may be called at times that no call shows, and escaping is what they may run.
	escaped  []*ir.Routine
	escaping *Reach
}

// IsClosed reports whether the whole program is in sight.
func (view *View) IsClosed() bool {
	c := view.closure
	if c.running == nil {
		c.find()
	}
	return !c.running.Open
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
		c.running = &Reach{Open: true}
		return
	}
	for _, name := range view.passed {
		c.escaped = append(c.escaped, view.DefinitionsOf(name)...)
	}
	c.escaping = view.ReachFrom(c.escaped...)
	c.running = view.ReachFrom(slices.Concat(view.preferOwn(mains), c.escaped)...)
	c.running.Open = c.running.Open || slices.ContainsFunc(view.passed, view.isUnknown)
}

// Escaping returns the routines of a closed program that may run at times that no call shows.
func (view *View) Escaping() []*ir.Routine { return view.closure.escaping.Routines }

// RelyOnCallers notes that a fact holds only while the program has no other calls or statements.
func (view *View) RelyOnCallers() {
	if running := view.closure.running; !running.isRelied {
		running.isRelied = true
		view.RelyOn(running.Routines...)
	}
}

// Callers returns all the calls of a routine, or nil if there may be others.
func (view *View) Callers(r *ir.Routine) []Call {
	c, calls := view.closure, view.sites.of[r]
	if view.IsClosed() && !slices.Contains(c.escaped, r) && !syntax.IsMain(r) {
		neverRuns := func(call Call) bool { return !c.running.Has(call.Caller) || !c.running.Has(r) }
		return slices.DeleteFunc(slices.Clone(calls), neverRuns)
	}
	if r.Private && !r.Escapes && !view.sites.miscalled[r] && !syntax.HasEntry(r) {
		return calls
	}
	return nil
}

// SeesAllCallers reports whether every way to call a Fortran routine, and so every overlap of its arguments, is in
// sight.
func (view *View) SeesAllCallers(r *ir.Routine) bool {
	if !view.IsClosed() || !view.closure.running.Has(r) {
		return false
	}
	// What C passes may be any pointer.
	isFromC := func(call Call) bool { return view.FileOf(call.Caller).Language == ir.C }
	return !slices.ContainsFunc(view.closure.running.Routines, func(callee *ir.Routine) bool {
		return view.FileOf(callee).Language == ir.Fortran && slices.ContainsFunc(view.sites.of[callee], isFromC)
	})
}
