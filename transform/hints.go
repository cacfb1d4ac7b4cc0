package transform

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file obeys the directives that choose among loops and set options. Those
// that assert facts are for package deps.

// hintWithin returns a hint of a kind on a loop or on one inside it, or nil.
func (p *planner) hintWithin(loop ir.Stmt, kind ir.HintKind, accept func(ir.Stmt, *ir.Hint) bool) (found *ir.Hint) {
	if len(p.routine.Hints) == 0 {
		return nil
	}
	ir.Walk([]ir.Stmt{loop}, func(s ir.Stmt) bool {
		if found == nil && ir.IsLoop(s) {
			if h := p.routine.Setting(s, kind); h != nil && accept(s, h) {
				found = h
			}
		}
		return found == nil
	})
	return found
}

// whyHintedAlone says which directive keeps a loop as it is, if any does.
func (p *planner) whyHintedAlone(loop ir.Stmt) string {
	h := p.hintWithin(loop, ir.KeepSerial, func(ir.Stmt, *ir.Hint) bool { return true })
	if h == nil {
		h = p.hintWithin(loop, ir.Optimize, func(_ ir.Stmt, h *ir.Hint) bool { return h.Value == 0 })
	}
	if h == nil {
		return ""
	}
	return cite(h) + " keeps it serial"
}

// denyingThreads returns the directive that keeps threads from a loop, or nil.
func (p *planner) denyingThreads(loop ir.Stmt) *ir.Hint {
	if h := p.routine.Setting(loop, ir.PreferSerial); h != nil {
		return h
	}
	if p.routine.Setting(loop, ir.PreferConcurrent) != nil {
		return nil
	}
	isAsserted := p.routine.Setting(loop, ir.Concurrent) != nil
	if h := p.routine.Setting(loop, ir.Concurrentize); h != nil && h.Value == 0 && !isAsserted {
		return h
	}
	own := loop.At().Span.Start
	return p.hintWithin(loop, ir.PreferConcurrent, func(inner ir.Stmt, _ *ir.Hint) bool {
		c := p.byPosition[inner.At().Span]
		if c == nil || inner.At().Span.Start <= own {
			return false
		}
		p.consider(c)
		return c.version != nil
	})
}

// roundoffHint returns the directive that sets a loop's level. The strictest in a nest holds for all of it.
func (p *planner) roundoffHint(loop ir.Stmt) *ir.Hint {
	strictest, level := p.routine.Setting(loop, ir.Roundoff), int64(p.Roundoff)
	if strictest != nil && (!strictest.OnlyLowers || strictest.Value < level) {
		level = strictest.Value
	} else {
		strictest = nil
	}
	p.hintWithin(loop, ir.Roundoff, func(_ ir.Stmt, h *ir.Hint) bool {
		if h.Value < level {
			strictest = h
			level = h.Value
		}
		return false
	})
	return strictest
}

// OptionsAt returns the options as the directives around a loop leave them.
func (p *planner) OptionsAt(loop ir.Stmt) pass.Options {
	options := pass.Options{
		Roundoff: p.Roundoff, MinWork: p.MinWork, Machine: p.machine(), Reproducible: p.Reproducible,
		NoParallel: p.NoParallel, Disable: p.Disable, Schedule: scheduleOf(*p.choice),
	}
	if len(p.routine.Hints) == 0 {
		return options
	}
	options.NoParallel = options.NoParallel || p.denyingThreads(loop) != nil
	if h := p.roundoffHint(loop); h != nil {
		options.Roundoff = int(h.Value)
	}
	if h := p.routine.Setting(loop, ir.MinConcurrent); h != nil {
		options.MinWork = max(h.Value, 1)
	}
	return options
}

// assertedVectors returns the version that a hint allows for vectors alone, or nil.
func assertedVectors(n *pass.Nest) *version.Version {
	lanes := *n
	lanes.Facts = n.Site.AnalyzeForLanes()
	if lanes.Facts == n.Facts {
		return nil
	}
	v := omp.Vectors(&lanes)
	if v != nil {
		v.Commits = append(v.Commits, func() { n.Effort.Trusts = ir.AppendNew(n.Effort.Trusts, lanes.Facts.Trusts...) })
	}
	return v
}

func cite(h *ir.Hint) string {
	if line := h.Span.Line(); line > 0 {
		return fmt.Sprintf("%s on line %d", h.Text, line)
	}
	return h.Text
}

// citeHints adds to a loop's reasons the directives that the decision followed.
func (p *planner) citeHints(c *candidate) {
	if c.nest == nil || len(p.routine.Hints) == 0 {
		return
	}
	r := c.report
	add := func(h *ir.Hint, message, hint string) {
		reason := plainReason(message, hint)
		if h.Span.Source == p.file.Source {
			reason.Lines = []int{h.Span.Line()}
		}
		r.Reasons = append(r.Reasons, reason)
	}
	if c.version != nil || len(r.Actions) > 0 {
		for _, h := range c.nest.Effort.Trusts {
			add(h, "this rests on the assertion "+cite(h)+", which is not checked",
				"if it is false, the answers may be wrong")
		}
	}
	if h := p.denyingThreads(c.stmt); h != nil && c.version != nil && !slices.Contains(r.Actions, version.Threads) {
		add(h, cite(h)+" keeps threads from this loop", "")
	}
	if h := p.roundoffHint(c.stmt); h != nil && len(c.nest.Facts.Reductions) > 0 {
		add(h, cite(h)+" sets the roundoff level here", "")
	}
	if h := p.routine.Setting(c.stmt, ir.MinConcurrent); h != nil && c.version != nil {
		add(h, cite(h)+" sets the least work for threads here", "")
	}
}
