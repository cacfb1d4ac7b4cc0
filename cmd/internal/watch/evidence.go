package watch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/tuning"
)

// This file says what the log of a loop means.

func (s *session) judge(l *subject, log *loopLog) *tuning.Watch {
	w := &tuning.Watch{Runs: log.runs, Iterations: log.iterations, Complete: log.isComplete}
	conflicts := s.conflictsOf(l, log)
	for _, kind := range []int{flow, anti, leftover} {
		for _, c := range conflicts {
			// The analysis gives a scalar its last value.
			if c.kind == kind && !l.isHandled(c) && !(kind == leftover && c.own.isScalar()) {
				l.describe(w, c)
				return w
			}
		}
	}
	if log.mostTrips < 2 {
		w.Finding = tuning.FoundUnknown
		w.Message = "the loop was watched, but no run of it reached a second iteration"
		if !log.isComplete {
			w.Message = "the loop was not watched for long enough: a limit came before its second iteration"
		}
		return w
	}
	w.Finding = tuning.FoundNone
	w.Message = "no iteration read what another wrote, in " + extentOf(log)
	var reduced, reused []string
	for _, c := range conflicts {
		switch {
		case l.isHandled(c) && slices.Contains(l.reduced, c.own.Var):
			reduced = ir.AppendNew(reduced, c.name)
		case c.own == nil || !c.own.isScalar():
			reused = ir.AppendNew(reused, c.name)
		}
	}
	if len(reduced) > 0 {
		w.Message += ", but for accumulating into " + prose(reduced)
	}
	if len(reused) > 0 {
		w.Message += "; they reuse " + prose(reused) + " as work space"
	}
	unseen := s.unseenBy(l, log)
	if len(unseen) > 0 {
		w.Message += "; not watched: " + prose(unseen)
	}
	t := &trial{session: s, loop: l, log: log, conflicts: conflicts, seesAll: len(unseen) == 0}
	t.advise(w)
	return w
}

// describe reports a dependence.
func (l *subject) describe(w *tuning.Watch, c *conflict) {
	w.Finding = tuning.FoundDependence
	w.Variable = c.name
	w.Accesses = []tuning.Access{
		{Path: c.source.path, Line: int64(c.source.line), Iteration: c.earlier, Write: c.kind != anti},
		{Path: c.sink.path, Line: int64(c.sink.line), Iteration: c.later, Write: c.kind == anti},
	}
	source, sink := l.cite(c.source), l.cite(c.sink)
	switch c.kind {
	case flow:
		const format = "iteration %d read from %s, on %s, what iteration %d wrote on %s"
		w.Message = fmt.Sprintf(format, c.later, c.name, sink, c.earlier, source)
	case anti:
		const format = "iteration %d overwrote in %s, on %s, what iteration %d read on %s"
		w.Message = fmt.Sprintf(format, c.later, c.name, sink, c.earlier, source)
	case leftover:
		const format = "iterations overwrite each other in %s, and %s later read what iteration %d, not the last, " +
			"wrote on %s"
		w.Message = fmt.Sprintf(format, c.name, sink, c.earlier, source)
	}
	if c.run > 1 {
		w.Message += fmt.Sprintf(", in run %d of the loop", c.run)
	}
}

// cite names a line, with its routine and its file if they are not the loop's.
func (l *subject) cite(p *place) string {
	text := fmt.Sprint("line ", p.line)
	if path, _ := l.stmt.At().Span.Presumed(); p.path != path {
		text += " of " + p.path
	}
	if p.routine != nil && p.routine != l.routine && p.routine.Name != "" {
		text += " (in " + p.routine.Name + ")"
	}
	return text
}

// extentOf says how much of the loop was watched.
func extentOf(log *loopLog) string {
	switch {
	case log.isComplete && log.runs == 1:
		return fmt.Sprintf("all %d iterations", log.iterations)
	case log.isComplete:
		return fmt.Sprintf("all %d iterations of its %d runs", log.iterations, log.runs)
	case log.runs == 1:
		return fmt.Sprintf("the first %d iterations (no more were watched)", log.iterations)
	}
	return fmt.Sprintf("the first %d iterations, of %d runs (no more were watched)", log.iterations, log.runs)
}

// prose lists a few names in a sentence.
func prose(names []string) string {
	const most = 6
	if len(names) > most {
		names = append(names[:most-1:most-1], fmt.Sprint(len(names)-most+1, " more"))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return names[0]
}

var (
	// harmless routines have no source, but the run time follows them, or they do not return.
	harmless = strings.Fields("malloc calloc realloc free memcpy memmove memset exit abort __assert_fail")
	// inLibrary lists the intrinsics that gfortran leaves to its library, which has no hooks.
	inLibrary = strings.Fields("matmul cshift eoshift pack unpack spread reshape findloc")
)

// unseenBy lists what the loop, or a routine that it ran, may have done without the run time's knowledge.
func (s *session) unseenBy(l *subject, log *loopLog) (unseen []string) {
	code := l.list()
	for _, at := range log.routines {
		if r := s.places.ofCall(at).routine; r != nil {
			code = append(code, r.Body...)
		}
	}
	note := func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.RoutineRef:
			if !s.defines(e) && !slices.Contains(harmless, e.Symbol) {
				unseen = ir.AppendNew(unseen, e.Name)
			}
		case *ir.Intrinsic:
			if slices.Contains(inLibrary, e.Name) {
				unseen = ir.AppendNew(unseen, e.Name)
			}
		case *ir.OpaqueExpr:
			if slices.Contains(inLibrary, strings.ToLower(e.Function)) {
				unseen = ir.AppendNew(unseen, e.Function)
			}
		}
		return true
	}
	ir.WalkWritten(code, func(stmt ir.Stmt) bool {
		if ir.Is[*ir.IO](stmt) {
			unseen = ir.AppendNew(unseen, "input and output")
		}
		ir.Exprs(stmt, func(e ir.Expr) { ir.Inspect(e, note) })
		return true
	})
	if slices.ContainsFunc(ir.CallsIn(code), func(call *ir.Call) bool { return calleeOf(call) == "" }) {
		for _, value := range s.routineValues() {
			note(value)
		}
	}
	slices.Sort(unseen)
	return unseen
}

func (s *session) defines(name *ir.RoutineRef) bool {
	return s.linked.IsEntry(name) || slices.ContainsFunc(s.files, func(file *ir.File) bool {
		return slices.ContainsFunc(file.Routines, func(r *ir.Routine) bool { return r.Symbol == name.Symbol })
	})
}

// routineValues lists the routines that the program names without calling them, and so may call through a pointer.
func (s *session) routineValues() (values []ir.Expr) {
	callees := map[ir.Expr]bool{}
	for _, file := range s.files {
		for _, r := range file.Routines {
			ir.WalkExprs(r.Body, func(e ir.Expr) bool {
				if call, ok := e.(*ir.Call); ok {
					callees[call.Callee] = true
				} else if ir.Is[*ir.RoutineRef](e) && !callees[e] {
					values = append(values, e)
				}
				return true
			})
		}
	}
	return values
}
