package tune

import (
	"slices"

	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/cmd/internal/verify"
	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

// This file counts trips and guards, in two programs that are not timed.
//
//	CALL RSCOUNT(0, N)              CALL RSCOUNT(0, 0)
//	DO I = 1, N                     IF (N .GE. 1000) THEN
//	                                   CALL RSCOUNT(1, 0)

// census is a program with counters, and the way to read them.
type census struct {
	what    string
	variant *verify.Variant
	threads int
	read    func(counters []counter)
}

// count fills in the loops' counts. A program that does not build or end in time leaves them unknown.
func (s *session) count() error {
	if len(s.counted()) == 0 || s.costOfCounts() > s.left()/2 {
		return nil
	}
	all := slices.DeleteFunc([]*census{s.tripCensus(), s.guardCensus()}, func(c *census) bool { return c == nil })
	programs, failures := program.Each(all, func(c *census) (string, error) { return s.bench.Build(c.variant, timed) })
	for i, c := range all {
		if s.ctx.Err() != nil {
			break
		}
		if failures[i] != nil {
			s.progress("the %s stay unknown, since the program does not build with counters", c.what)
			continue
		}
		const slowest = 5
		got, recorded, err := s.execute(entrant(programs[i], c.threads, max(slowest*s.original.elapsed(), s.left()/8)))
		if err != nil {
			return err
		}
		if got.Failure() != "" {
			s.progress("the %s stay unknown, since the program with counters %s", c.what, got.Failure())
			continue
		}
		c.read(recorded.counters[:])
		s.progress("counted the %s", c.what)
	}
	return s.ctx.Err()
}

// counted lists the loops that can have a counter before them. Its number is twice their place in the list.
func (s *session) counted() []*loop {
	loops := slices.DeleteFunc(s.outline.loops(), func(l *loop) bool { return s.reports[l.stmt].Header == nil })
	return loops[:min(len(loops), mostCounters/2)]
}

// briefRun is the seconds of a loop's run beside which a call of OpenMP's library is no longer cheap.
const briefRun = 4e-6

// secondsIn returns the time that a run of the original spends in a loop.
func (s *session) secondsIn(l *loop) float64 {
	whole := s.original.profile()
	return s.original.elapsed().Seconds() * whole.within(l.extent).seconds() / max(whole.seconds(), tick)
}

func (s *session) tripCensus() *census {
	loops := s.counted()
	variant := s.variantWith(s.original, func(file *ir.File, r *transform.RoutineResult) *transform.RoutineResult {
		var edits []ir.Edit
		for i, l := range slices.Backward(loops) {
			if l.routine.Routine != r.Routine {
				continue
			}
			inside := 0
			for inside < len(edits) && l.span().Encloses(edits[inside].Old.At().Span) {
				inside++
			}
			text := &ir.Verbatim{Stmt: l.stmt, Edits: edits[:inside]}
			code := []ir.Stmt{counting(file, 2*i, s.reports[l.stmt].Header.Trips), text}
			edits = slices.Concat([]ir.Edit{{Old: l.stmt, New: code, Note: "counted"}}, edits[inside:])
		}
		return &transform.RoutineResult{Routine: r.Routine, Edits: edits}
	})
	return &census{"trips", variant, 1, func(counters []counter) {
		for i, l := range loops {
			c := counters[2*i]
			if c.Calls == 0 {
				continue
			}
			l.entry.Entries, l.entry.Trips = int64(c.Calls), tuning.Rounded(float64(c.Total)/float64(c.Calls))
			if s.secondsIn(l) >= briefRun*float64(c.Calls) {
				l.entry.Choice.Ways &^= tuning.TwoCopies
			}
		}
	}}
}

// guardCensus counts the guards of the cost model's choices. It returns nil if there are none.
func (s *session) guardCensus() *census {
	// guarded holds, for each pair of counters, the outermost loops of an edit.
	var guarded [][]*loop
	variant := s.variantWith(s.modelled, func(file *ir.File, r *transform.RoutineResult) *transform.RoutineResult {
		changed, earlier := *r, len(guarded)
		changed.Edits = slices.Clone(r.Edits)
		for i, edit := range r.Edits {
			loops := slices.DeleteFunc(s.outline.loops(), func(l *loop) bool {
				return !edit.Old.At().Span.Encloses(l.span()) || !s.isOutermostChange(l)
			})
			hasGuard := slices.ContainsFunc(loops, func(l *loop) bool { return s.reports[l.stmt].Guard != nil })
			if !hasGuard || len(guarded) == mostCounters/2 {
				continue
			}
			number := 2 * len(guarded)
			if code, found := whereGuardHolds(edit.New, counting(file, number+1, nil)); found {
				changed.Edits[i].New = slices.Concat([]ir.Stmt{counting(file, number, nil)}, code)
				changed.Edits[i].Note = "counted"
				guarded = append(guarded, loops)
			}
		}
		if len(guarded) == earlier {
			return r
		}
		return &changed
	})
	if guarded == nil {
		return nil
	}
	return &census{"guards", variant, s.Threads, func(counters []counter) {
		for i, loops := range guarded {
			for _, l := range loops {
				l.entry.GuardTested, l.entry.GuardPassed = int64(counters[2*i].Calls), int64(counters[2*i+1].Calls)
			}
		}
	}}
}

// whereGuardHolds adds a statement to an edit's code, to run where the fast path does. That is behind the last IF that
// has new loops, or is a directive with an IF clause. The stages of the guard come before it.
func whereGuardHolds(code []ir.Stmt, added ir.Stmt) (changed []ir.Stmt, found bool) {
	for i, s := range slices.Backward(code) {
		var replacement []ir.Stmt
		switch s := s.(type) {
		case *ir.Block:
			block := ir.Rebuild(s)
			if block.Body, found = whereGuardHolds(s.Body, added); found {
				replacement = []ir.Stmt{block}
			}
		case *ir.OpenMP:
			if k := slices.IndexFunc(s.Clauses, func(c ir.Clause) bool { return c.Name == "if" }); k >= 0 {
				replacement = append(build.When(s.Clauses[k].Arg, []ir.Stmt{added}), s)
			}
		case *ir.If:
			if isFastPath(s.Then) {
				choice := ir.Rebuild(s)
				choice.Then = slices.Concat([]ir.Stmt{added}, s.Then)
				if inner, hasClause := whereGuardHolds(s.Then, added); hasClause && ir.Is[*ir.OpenMP](s.Then[0]) {
					choice.Then = inner
				}
				choice.Short = false
				replacement = []ir.Stmt{choice}
			}
		}
		if replacement != nil {
			return slices.Concat(code[:i], replacement, code[i+1:]), true
		}
	}
	return code, false
}

func isFastPath(arm []ir.Stmt) bool {
	works := func(s ir.Stmt) bool { return ir.IsLoop(s) || ir.Is[*ir.OpenMP](s) || ir.Is[*ir.Eval](s) }
	isFallback := slices.ContainsFunc(arm, func(s ir.Stmt) bool { return ir.Is[*ir.Verbatim](s) })
	return !isFallback && ir.ContainsStmt(arm, works)
}

// counting returns the call that counts an event, with an amount that may be nil.
func counting(file *ir.File, number int, amount ir.Expr) ir.Stmt {
	wide := func(e ir.Expr) ir.Expr { return &ir.Convert{Typed: ir.Typed{T: ir.Int64}, X: e} }
	if amount == nil {
		amount = ir.NewInt(0, ir.Int32)
	}
	nothing := ir.Typed{T: &ir.Type{Kind: ir.Void}}
	callee := &ir.RoutineRef{Typed: nothing, Name: "rscount"}
	if file.Language == ir.C {
		callee.Name = "rscountc"
	}
	args := []ir.Expr{wide(ir.NewInt(int64(number), ir.Int32)), wide(amount)}
	return &ir.Eval{X: &ir.Call{Typed: nothing, Callee: callee, Args: args, ByReference: file.Language != ir.C}}
}

var declarations = map[ir.Language]string{ir.C: "void rscountc(__INT64_TYPE__, __INT64_TYPE__);\n"}

// variantWith returns the original or the modelled program, with other decisions about the routines that get counters.
func (s *session) variantWith(
	base *trial, decide func(*ir.File, *transform.RoutineResult) *transform.RoutineResult,
) *verify.Variant {
	texts := map[*ir.File][]byte{}
	for _, result := range s.modelled.variant.Results() {
		changed, hasCounter := &transform.Result{File: result.File}, false
		if base == s.modelled {
			changed.Borrowed, changed.Kernels = result.Borrowed, result.Kernels
		}
		for _, r := range result.Routines {
			decided := decide(result.File, r)
			changed.Routines = append(changed.Routines, decided)
			hasCounter = hasCounter || decided != r && decided.Edits != nil
		}
		if hasCounter {
			texts[result.File] = slices.Concat([]byte(declarations[result.File.Language]), emit.NumberedSource(changed))
		}
	}
	if s.compilesSlowly() {
		return s.bench.WithTexts(base.variant, texts, "-O1") // which compiles faster, and counts the same
	}
	return s.bench.WithTexts(base.variant, texts)
}
