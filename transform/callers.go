package transform

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/version"
	"github.com/restructure/restructure/transform/tuning"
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
	if p.runsOnThreads(threadedCalls{p.routine, p.hasOpenNest()}) {
		return p.routine.Name + " is only called from threaded loops"
	}
	if p.isRowHelper() {
		return p.routine.Name + " works on one row at a time, and a second version would keep it from being inlined"
	}
	return ""
}

// isRowHelper reports whether the routine is a short loop that the compiler copies into its callers' loops, which pass
// it one row after another. Rows are seldom long enough for threads, and short ones would pay for a call each.
func (p *planner) isRowHelper() bool {
	if p.MinWork == 0 || len(p.all) != 1 || !p.cost.IsInlined(p.routine) {
		return false
	}
	calls := p.program.CallersInSight(p.routine)
	isOther := func(call deps.Call) bool { return p.program.FileOf(call.Caller) != p.file || !passesRow(call) }
	return len(calls) > 0 && !slices.ContainsFunc(calls, isOther)
}

// passesRow reports whether a call passes an address that it computes from the index of a loop around it.
func passesRow(call deps.Call) bool {
	var stepped []*ir.Var
	for _, s := range statementsAround(call) {
		switch s := s.(type) {
		case *ir.Loop:
			stepped = append(stepped, s.Index)
		case *ir.While:
			stepped = append(stepped, ir.AssignedVars(s.Post)...)
		}
	}
	return slices.ContainsFunc(call.Expr.Args, func(arg ir.Expr) bool {
		isAddress := arg.Type().Kind == ir.Pointer || call.Expr.ByReference && isStartOfColumn(arg)
		return isAddress && ir.MentionsAny(arg, stepped)
	})
}

// hasNestOfAnySize reports whether a routine has one loop in another, neither of a constant length. It may then work on
// a whole block of a grid, and its callers' loop over the blocks may have a single iteration.
func hasNestOfAnySize(r *ir.Routine) bool {
	return ir.ContainsStmt(r.Body, func(outer ir.Stmt) bool {
		return hasAnyLength(outer) && ir.ContainsStmt(ir.BodyOf(outer), hasAnyLength)
	})
}

// hasAnyLength reports whether s is a loop whose number of iterations only the run knows.
func hasAnyLength(s ir.Stmt) bool {
	loop, ok := s.(*ir.Loop)
	if !ok {
		return ir.IsLoop(s)
	}
	return !ir.IsConstant(loop.Lo) || !ir.IsConstant(loop.Hi)
}

// threadedCalls asks about the calls of a routine.
type threadedCalls struct {
	routine *ir.Routine
	// needsLength is set if only the threaded loops of a constant length count.
	needsLength bool
}

// runsOnThreads reports whether every call of a routine is made from a threaded
// loop. A wrong answer costs time, never correctness, so nothing relies on it.
func (u *filePlanner) runsOnThreads(q threadedCalls) bool {
	if known, asked := u.threaded[q]; asked {
		return known
	}
	u.threaded[q] = false // for a recursive call
	r := q.routine
	calls := u.program.Callers(r)
	if calls == nil && u.servesEarlierRun(r, 0) {
		calls = u.program.CallersInSight(r)
	}
	calls = u.withoutColdCalls(calls)
	isSerial := func(call deps.Call) bool { return !u.isOnThreads(call, q.needsLength) }
	u.threaded[q] = len(calls) > 0 && !slices.ContainsFunc(calls, isSerial)
	return u.threaded[q]
}

// withoutColdCalls drops the calls from routines in which a plan has measured next to no time.
func (u *filePlanner) withoutColdCalls(calls []deps.Call) []deps.Call {
	return slices.DeleteFunc(slices.Clone(calls), func(call deps.Call) bool {
		return u.Plan != nil && listingOf(u.Plan, u.program.FileOf(call.Caller), call.Caller) == nil
	})
}

// alwaysPassed returns a plan's entry for a loop if its guard was measured, and never failed; or nil.
func (p *planner) alwaysPassed(loop ir.Stmt) *tuning.Loop {
	if p.Plan == nil {
		return nil
	}
	entry := p.matched(p.routine).entries[loop]
	if entry == nil || entry.GuardTested == 0 || entry.GuardPassed < entry.GuardTested {
		return nil
	}
	return entry
}

// isThreadedAsMeasured reports whether a loop has threads, and a plan has always seen them run many iterations.
func (p *planner) isThreadedAsMeasured(c *candidate) bool {
	const manyTrips = 8
	entry := p.alwaysPassed(c.stmt)
	return entry != nil && entry.Trips >= manyTrips && slices.Contains(c.report.Actions, version.Threads)
}

// servesEarlierRun reports whether all the calls in sight of a routine come from generated code. That may call
// OpenMP's library, and so leave open a program that was closed when it was written.
func (u *filePlanner) servesEarlierRun(r *ir.Routine, depth int) bool {
	const maxDepth = 4
	calls := u.program.CallersInSight(r)
	isOther := func(call deps.Call) bool {
		isGenerated := slices.ContainsFunc(statementsAround(call), func(s ir.Stmt) bool { return s.At().Generated })
		return !isGenerated && !u.servesEarlierRun(call.Caller, depth+1)
	}
	return depth < maxDepth && len(calls) > 0 && !slices.ContainsFunc(calls, isOther)
}

func (u *filePlanner) isOnThreads(call deps.Call, needsLength bool) bool {
	if u.runsOnThreads(threadedCalls{call.Caller, needsLength}) {
		return true
	}
	around := statementsAround(call)
	// A loop that an earlier run wrote without threads may run the last iteration of one that has them.
	isRest := func(s ir.Stmt) bool { return s.At().Generated && ir.ContainsStmt(call.Caller.Body, isThreadedAlready) }
	if slices.ContainsFunc(around, isThreadedAlready) || slices.ContainsFunc(around, isRest) {
		return true
	}
	if !slices.ContainsFunc(around, ir.IsLoop) {
		return false
	}
	p := u.plannerOf(u.program.FileOf(call.Caller)).planned(call.Caller)
	return slices.ContainsFunc(around, func(s ir.Stmt) bool {
		c := p.candidates[s]
		return c != nil && (c.isAlwaysThreaded() && !(needsLength && hasAnyLength(s)) || p.isThreadedAsMeasured(c))
	})
}

// statementsAround returns the compound statements that hold a call, from the outermost.
func statementsAround(call deps.Call) (around []ir.Stmt) {
	ir.Walk(call.Caller.Body, func(s ir.Stmt) bool {
		holds := ir.ContainsExpr(ir.BodyOf(s), func(e ir.Expr) bool { return e == ir.Expr(call.Expr) })
		if holds {
			around = append(around, s)
		}
		return holds
	})
	return around
}

// isThreadedAlready reports whether s is a parallel region, or what an earlier run made of a loop that it gave threads.
// The serial fallback counts too, as it did then.
func isThreadedAlready(s ir.Stmt) bool {
	startsTeam := func(s ir.Stmt) bool {
		directive, ok := s.(*ir.OpenMP)
		return ok && directive.StartsTeam()
	}
	return startsTeam(s) || s.At().Generated && ir.ContainsStmt([]ir.Stmt{s}, startsTeam)
}

// isAlwaysThreaded leaves out a loop behind a test of safety, which may well run serially.
func (c *candidate) isAlwaysThreaded() bool {
	return c.alwaysThreaded ||
		c.version != nil && c.version.Verdict == Parallel && slices.Contains(c.report.Actions, version.Threads)
}

// plannerOf returns the work on a file of the program. That on another file is done only to see what it decides.
func (u *filePlanner) plannerOf(file *ir.File) *filePlanner {
	if u.others[file] == nil {
		options := u.Options
		options.Trace = nil
		other := newFilePlanner(file, u.program.Peer(file), options)
		other.others = u.others
		other.threaded = u.threaded
		u.others[file] = other
	}
	return u.others[file]
}

// isStartOfColumn reports whether a Fortran argument is an element of a matrix. That of a vector is mostly a scalar.
func isStartOfColumn(arg ir.Expr) bool {
	element, ok := arg.(*ir.Index)
	return ok && len(element.Subs) > 1
}
