package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file takes the ways to end the program out of a loop's obstacles, for code that will keep them in order.
//
//	IF (K .LT. 0) THEN
//	   PRINT *, 'bad', K        =>        reads K if K < 0, and goes on only if K >= 0
//	   STOP

// WithOrderedExits returns the site as it is seen if each assert that fails in the loop's own text, and each arm of
// an IF there that ends the program, waits for all earlier iterations.
func (s *Site) WithOrderedExits() *Site {
	return s.seenThrough(func(r *routineFacts) { r.ordersExits = true })
}

// WithAssertsAnywhere returns the site as it is seen if an assert in a callee may abort the program from any thread.
func (s *Site) WithAssertsAnywhere() *Site {
	return s.seenThrough(func(r *routineFacts) { r.skip(nil, true) })
}

// AssertsInCallee reports whether a routine that the loop calls may stop the program, and has an assert.
func (l *Loop) AssertsInCallee() (asserts bool) {
	l.ask(func(p *prover) {
		isAssert := func(s ir.Stmt) bool { return syntax.Asserted(s) != nil }
		var stopping []*ir.Routine
		for _, a := range p.summary.accesses {
			if a.effect == Stops && a.isInCall() && p.file.Language == ir.C {
				stopping = ir.AppendNew(stopping, p.Callees(a.call)...)
			}
		}
		for r := range p.Reach(stopping...) {
			asserts = asserts || ir.ContainsStmt(r.Body, isAssert)
		}
	})
	return asserts
}

// WithAllExitsOrdered is [Site.WithOrderedExits] for the exits in the loop's callees too.
func (s *Site) WithAllExitsOrdered() *Site {
	return s.seenThrough(func(r *routineFacts) {
		r.skip(nil, false) // for facts of the callees that are this view's own
		r.ordersExits, r.ordersAllExits = true, true
	})
}

// Asserted returns the condition of a statement that is C's assert, or nil.
func Asserted(s ir.Stmt) ir.Expr { return syntax.Asserted(s) }

// LastWords returns the statements at the end of a routine that print and stop, if an earlier one may return.
//
//	IF (HOLDS) RETURN
//	PRINT *, WHAT            =>        the PRINT and the STOP
//	STOP
func (p *Program) LastWords(r *ir.Routine) []ir.Stmt {
	start := len(r.Body)
	for ; start > 0; start-- {
		s := ir.AsWritten(r.Body[start-1])
		if !ir.Is[*ir.IO](s) && !ir.Is[*ir.Stop](s) && !ir.Is[*ir.Eval](s) && !ir.Is[*ir.Assign](s) {
			break
		}
	}
	if !ir.ContainsStmt(r.Body[:start], ir.IsStmt[*ir.Return]) || !p.EndsProgram(r.Body[start:]) {
		return nil
	}
	return r.Body[start:]
}

// routineBody walks all the statements of the routine.
func (w *walker) routineBody() {
	var last []ir.Stmt
	if w.ordersAllExits {
		last = w.LastWords(w.code)
	}
	w.list(w.code.Body[:len(w.code.Body)-len(last)])
	if last != nil {
		w.exit(last)
	}
}

// ifStatement walks both arms of an IF.
func (w *walker) ifStatement(s *ir.If) {
	if w.discards(s) {
		return
	}
	if w.skips(s) {
		w.read(s.Cond)
		w.list(s.Else)
		return
	}
	arm := func(list []ir.Stmt, outcome bool) func() {
		return func() {
			switch {
			case w.meansNoMemory(s.Cond, outcome) && w.EndsProgram(list):
			case w.ordersExits && w.EndsProgram(list):
				w.exit(list)
			default:
				w.list(list)
			}
		}
	}
	w.branch(w.truth(s.Cond), arm(s.Then, true), arm(s.Else, false))
}

// assertion steps over an assert whose failure is no obstacle. It reports whether the statement is one.
func (w *walker) assertion(s ir.Stmt) bool {
	cond := syntax.Asserted(s)
	switch {
	case cond == nil || ir.HasEffects(cond):
		return false
	case w.meansNoMemory(cond, false):
		w.read(cond)
	case w.ordersExits || w.skipsAsserts():
		w.require(w.truth(cond))
	default:
		return false
	}
	return true
}

// exit walks statements that end the program, and keeps only what they do to variables.
func (w *walker) exit(list []ir.Stmt) {
	first, wasExiting := len(w.accesses), w.isExiting
	w.isExiting = true
	w.list(list)
	w.isExiting = wasExiting
	isLastWords := func(a *access) bool { return a.effect == InputOutput || a.effect == Stops }
	w.accesses = append(w.accesses[:first], slices.DeleteFunc(w.accesses[first:], isLastWords)...)
	w.unreachable = true
}

// report steps over a call, on the way to an exit, that only prints. It reports whether the call is one.
func (w *walker) report(call *ir.Call) bool {
	if !w.isExiting || !w.OnlyReports(call) {
		return false
	}
	for _, arg := range call.Args {
		if t := arg.Type(); t.Kind == ir.Pointer && t.Elem.Kind != ir.Struct {
			w.record(location{origin: w.value(arg), t: t.Elem}.somewhere(), false, arg)
		} else {
			w.read(arg)
		}
	}
	return true
}
