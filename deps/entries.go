package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file gives each ENTRY of a Fortran routine a summary of its own, by a walk that starts there.

// entered returns the facts of the routine that a call enters at an ENTRY, or nil if it is no such call.
func (r *routineFacts) entered(call *ir.Call) *routineFacts {
	code, at := r.EntryOf(call)
	if code == nil || r.CallsItself(code) {
		return nil
	}
	if r.entries[at] == nil {
		facts := *r.routine(code)
		facts.entry = at
		facts.summary, facts.summarizing = nil, false
		r.entries[at] = &facts
	}
	return r.entries[at]
}

// parameters returns those of the routine, or of the ENTRY that the facts are about.
func (r *routineFacts) parameters() []*ir.Var {
	if r.entry != nil {
		return r.entry.Params
	}
	return r.code.Params
}

// isAbsent reports whether a variable is a dummy argument of other ways into the routine only.
func (r *routineFacts) isAbsent(v *ir.Var) bool {
	isOfHost := r.code.Host != nil && slices.Contains(r.code.Host.Vars, v)
	return syntax.IsDummy(v) && !isOfHost && !slices.Contains(r.parameters(), v)
}

// isSizedByAbsent reports whether a variable's bounds cannot be evaluated on this way into the routine.
func (r *routineFacts) isSizedByAbsent(v *ir.Var) (found bool) {
	syntax.VisitBounds(v.Type, func(size *ir.Var) { found = found || r.isAbsent(size) })
	return found
}

// usesAbsent reports whether an access counts on an argument of an earlier call, as some old programs do.
func (r *routineFacts) usesAbsent(a *access) bool {
	o := objectAt(a.base())
	if o == nil || !syntax.IsDummy(o.Vars[0]) {
		return false
	}
	return r.isAbsent(o.Vars[0]) || r.isSizedByAbsent(o.Vars[0])
}

// enter passes an ENTRY statement.
func (w *walker) enter(s *ir.Entry) {
	switch {
	case w.sites != nil:
		w.restart()
	case s == w.entry:
		w.state = state{}
	}
}
