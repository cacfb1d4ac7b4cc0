package worth

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file adds up the work of statements, with that of the routines that they call.

// callOperations is a statement with a call, without the callee's work.
const callOperations = 5

// workOf returns that of one run of a statement. loop is the innermost one around it, or nil.
func (r *reading) workOf(s, loop ir.Stmt) (w work) {
	if known, asked := r.works[s]; asked {
		return known
	}
	if s.At().Generated && (ir.Is[*ir.If](s) || ir.Is[*ir.Block](s)) {
		// Only the fallback counts, so that a second run leaves alone what the first did.
		r.works[s] = r.workOfList(fallbackIn(s), loop, -1)
		return r.works[s]
	}
	ir.Exprs(s, func(e ir.Expr) { w = append(w, r.workOfExpression(e)...) })
	if ir.IsSimple(s) {
		return w
	}
	ir.Bodies(s, func(body []ir.Stmt) {
		switch {
		case ir.IsLoop(s):
			w = append(w, r.workOfList(body, s, -1).repeated(r.tripsOf(s))...)
		case ir.Is[*ir.Block](s) || ir.Is[*ir.OpenMP](s):
			w = append(w, r.workOfList(body, loop, -1)...)
		default:
			w = append(w, r.workOfList(body, loop, -1).optional()...)
		}
	})
	r.works[s] = w.collected()
	return r.works[s]
}

// fallbackIn returns what a statement of an earlier run does where its guard fails.
func fallbackIn(s ir.Stmt) (fallback []ir.Stmt) {
	switch s := s.(type) {
	case *ir.Block:
		for _, inner := range s.Body {
			fallback = append(fallback, fallbackIn(inner)...)
		}
		return fallback
	case *ir.If:
		if negation, ok := ir.Bare(s.Cond).(*ir.Unary); ok && negation.Op == ir.Not && len(s.Else) == 0 {
			return s.Then
		}
		if _, isOnlyCopy := ir.Only[*ir.OpenMP](s.Then); isOnlyCopy && len(s.Else) == 0 {
			return s.Then
		}
		if tier, ok := ir.Only[*ir.If](s.Else); ok && tier.Chained {
			return fallbackIn(tier)
		}
		return s.Else
	}
	return []ir.Stmt{s}
}

func (r *reading) workOfExpression(e ir.Expr) work {
	calls := ir.CallsIn([]ir.Stmt{&ir.Eval{X: e}})
	operations := float64(callOperations)
	if len(calls) == 0 {
		operations = max(r.model.Of(e), 0.5)
	}
	w := work{{once, operations, operations}}
	for _, call := range calls {
		called := r.workOfRoutine(r.program.Callee(call))
		for _, target := range r.targetsOf(call) {
			called = slices.Concat(called, r.workOfRoutine(target).optional())
		}
		for _, t := range called {
			w = append(w, r.atCall(t, call))
		}
	}
	return w
}

// mostRead is the loops and branches that the gauges of all files may read in callees. Each has an equal share, and
// beyond it a call dwarfs nothing.
const mostRead = 100_000

// workOfRoutine returns that of one call, in terms of the parameters. The routine may be nil.
func (g *Gauge) workOfRoutine(routine *ir.Routine) work {
	if _, asked := g.routineWorks[routine]; !asked && routine != nil {
		g.routineWorks[routine] = work{{count: g.named(routine), possible: outerSteps}} // for a recursive call
		if len(g.works) < mostRead/len(g.program.Files()) {
			g.routineWorks[routine] = g.read(routine).workOfList(routine.Body, nil, -1)
		}
	}
	return g.routineWorks[routine]
}

// workOfList returns the work of a list, given that control gets to the statement at a position, unless that is -1.
func (r *reading) workOfList(list []ir.Stmt, loop ir.Stmt, reached int) (w work) {
	skippedUntil := 0
	for i, s := range list {
		own := r.workOf(s, loop)
		if i < skippedUntil {
			own = own.optional()
		}
		w = append(w, own...)
		if end := i + 1 + skips(s, list[i+1:], loop); end > max(i+1, skippedUntil) && !(i < reached && reached < end) {
			skippedUntil = end
		}
	}
	return w.collected()
}

// workBeside returns the work of the list that holds a place, given that control gets there.
func (r *reading) workBeside(at place) work {
	if _, asked := r.besides[at.stmt()]; !asked {
		r.besides[at.stmt()] = r.workOfList(at.list, at.loop, at.position)
	}
	return r.besides[at.stmt()]
}

// skips returns how many of the statements after s it may jump over. To leave a loop is not to skip a part of it.
func skips(s ir.Stmt, after []ir.Stmt, loop ir.Stmt) (most int) {
	own := []ir.Stmt{s}
	if loop == nil && ir.ContainsStmt(own, ir.IsStmt[*ir.Return]) {
		return len(after)
	}
	for _, target := range ir.Escapes(own) {
		places := func(later ir.Stmt) bool {
			place, ok := later.(*ir.LabelDef)
			return ok && place.Label == target
		}
		distance := slices.IndexFunc(after, places)
		if distance < 0 && (loop == nil || target == continuationOf(loop)) {
			distance = len(after)
		}
		most = max(most, distance)
	}
	return most
}

// continuationOf returns the label that ends an iteration of a loop, which may be nil.
func continuationOf(loop ir.Stmt) *ir.Label {
	switch loop := loop.(type) {
	case *ir.Loop:
		return loop.Next
	case *ir.While:
		return loop.Next
	}
	return loop.(*ir.Cycle).Head
}
