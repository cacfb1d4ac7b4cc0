package transform

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/version"
)

// threadHazards are the routines after which threads are no longer safe.
var threadHazards = []struct{ symbols, why string }{
	{"fork _gfortran_fork daemon", "the program calls fork, whose child would wait for threads that it does not have"},
	{"fesetround ieee_set_rounding_mode", "the program sets the rounding mode, which other threads would not follow"},
	{"fetestexcept fegetexceptflag ieee_get_flag",
		"the program tests floating-point flags, which other threads would keep to themselves"},
	{"fesetenv _mm_setcsr ieee_set_status ieee_set_modes ieee_set_underflow_mode ieee_set_halting_mode",
		"the program sets the floating-point environment, which other threads would not follow"},
}

// ThreadHazard says why a program may have no threads of ours, given a test for the routines that it calls; or is "".
func ThreadHazard(uses func(symbol string) bool) string {
	for _, hazard := range threadHazards {
		if slices.ContainsFunc(strings.Fields(hazard.symbols), uses) {
			return hazard.why
		}
	}
	return ""
}

// WhyNoThreads says why no loop of the routine is to get threads, if that is so.
func (p *planner) WhyNoThreads() string {
	if why := ThreadHazard(p.program.Uses); why != "" {
		return why
	}
	if p.runsOnThreads(p.routine) {
		return "its routine is only called from loops that have them"
	}
	return ""
}

// runsOnThreads reports whether every call of a routine is made from a threaded
// loop. A wrong answer costs time, never correctness, so nothing relies on it.
func (u *filePlanner) runsOnThreads(r *ir.Routine) bool {
	if known, asked := u.threaded[r]; asked {
		return known
	}
	u.threaded[r] = false // for a recursive call
	calls := u.program.Callers(r)
	u.threaded[r] = len(calls) > 0 && !slices.ContainsFunc(calls, func(call deps.Call) bool { return !u.isOnThreads(call) })
	return u.threaded[r]
}

func (u *filePlanner) isOnThreads(call deps.Call) bool {
	if u.runsOnThreads(call.Caller) {
		return true
	}
	var around []ir.Stmt
	ir.Walk(call.Caller.Body, func(s ir.Stmt) bool {
		inside := ir.ContainsExpr(ir.BodyOf(s), func(e ir.Expr) bool { return e == ir.Expr(call.Expr) })
		if inside && ir.IsLoop(s) {
			around = append(around, s)
		}
		return inside
	})
	if len(around) == 0 {
		return false
	}
	p := u.unitOf(u.program.FileOf(call.Caller)).planned(call.Caller)
	return slices.ContainsFunc(around, func(s ir.Stmt) bool {
		c := p.candidates[s]
		return c != nil && c.isAlwaysThreaded()
	})
}

// isAlwaysThreaded leaves out a loop behind a test of safety, which may well run serially.
func (c *candidate) isAlwaysThreaded() bool {
	return c.alwaysThreaded ||
		c.version != nil && c.version.Verdict == Parallel && slices.Contains(c.report.Actions, version.Threads)
}

// unitOf returns the work on a file of the program. That on another file is done only to see what it decides.
func (u *filePlanner) unitOf(file *ir.File) *filePlanner {
	if u.others[file] == nil {
		options := u.Options
		options.Trace = nil
		other := newFilePlanner(file, u.program.Peer(file), options)
		other.others, other.threaded = u.others, u.threaded
		u.others[file] = other
	}
	return u.others[file]
}
