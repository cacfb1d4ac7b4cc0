package watch

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

// This file looks for assertions that were true of a run and give the loop threads. It pastes each candidate into a
// copy of the source, and asks the planner.

// trial is the search for one loop, whose run showed no dependence.
type trial struct {
	*session
	loop      *subject
	log       *loopLog
	conflicts []*conflict
	// seesAll is set if the loop ran nothing that was not watched.
	seesAll bool
}

// claim is a set of assertions.
type claim struct {
	// private lists work arrays. With hasLengths, those of unknown size are given the length that was seen.
	private    []*variable
	hasLengths bool
	// independent holds the lines that vouch for the other arrays, and calls says whether one vouches for the calls.
	independent []string
	calls       bool
}

// advise adds the least assertions that work, or says why there are none.
func (t *trial) advise(w *tuning.Watch) {
	for _, c := range t.claims() {
		if t.IsOver != nil && t.IsOver() {
			w.Hint = "no time was left to look for an assertion; `restructure tune --budget` gives more"
			return
		}
		if !t.accepts(c) {
			continue
		}
		for _, v := range c.private {
			fewer := c
			fewer.private = slices.DeleteFunc(slices.Clone(c.private), func(other *variable) bool { return other == v })
			if t.accepts(fewer) {
				c = fewer
			}
		}
		if w.Assertions = t.lines(c); w.Assertions != nil {
			w.Hint = t.hintFor(c)
		}
		return
	}
	if !t.loop.isCounted || !t.seesAll || len(t.loop.feared) == 0 && !t.loop.hasUnknownCalls {
		return // assertions are not what the loop lacks, and the report's own hints say what is
	}
	w.Hint = "no assertion that was true of this run gives the loop threads"
	if span := t.loop.stmt.At().Span; bytes.ContainsAny(span.Source.Text[lineStart(span):span.Start], "(){};") {
		w.Hint = "an assertion can only stand above a loop that starts its line"
	}
	var hidden []string
	for _, c := range t.conflicts {
		if t.isHidden(c) {
			hidden = ir.AppendNew(hidden, c.name)
		}
	}
	if len(hidden) > 0 {
		w.Hint += "; each thread would need its own " + prose(hidden) + ", as a local variable or an argument"
	}
}

// isHidden reports whether a callee reaches the variable of a conflict by a name of its own.
func (t *trial) isHidden(c *conflict) bool {
	if c.own == nil {
		return true
	}
	root := rootOf(targetAt(c.source))
	isNamedBelow := c.source.routine != t.loop.routine && root != nil && root.Storage != nil &&
		root.Storage.Class == ir.Global
	return isNamedBelow || !ir.IsNamedIn(t.loop.list(), c.own.Var) && c.own.Storage.Class != ir.Automatic
}

func (t *trial) hintFor(c claim) string {
	hint := "one run is no proof: if that holds for every input"
	if !t.log.isComplete {
		hint += " and every iteration"
	}
	if len(c.private) > 0 {
		var names []string
		for _, v := range c.private {
			names = append(names, v.Name)
		}
		hint += ", and nothing after the loop needs what any iteration but the last leaves in " + prose(names)
		if t.log.isCut {
			hint += " (which was not watched to the end)"
		}
		if c.hasLengths && slices.ContainsFunc(c.private, func(v *variable) bool { return t.lengthOf(v) != "" }) {
			hint += ", and the length, which is what this run touched, is always right"
		}
	}
	return fmt.Sprintf("%s, put this above line %d", hint, t.loop.stmt.At().Span.Line())
}

// claims lists the candidates, from the one that says least.
func (t *trial) claims() (claims []claim) {
	if !t.loop.isCounted {
		return nil
	}
	var private []*variable
	var reused []*ir.Var
	for _, c := range t.conflicts {
		if c.own != nil {
			reused = append(reused, c.own.Var)
		}
		if c.own != nil && !c.own.isScalar() && !t.loop.isHandled(c) {
			private = ir.AppendNew(private, c.own)
		}
	}
	says := transform.SpellingsFor(t.loop.File)
	vouchers := [][]string{nil, {says.Concurrent}}
	var innocent []string
	for _, v := range t.loop.feared {
		if v != nil && !slices.Contains(reused, v) && says.NoRecurrence != "" {
			innocent = ir.AppendNew(innocent, fmt.Sprintf(says.NoRecurrence, v.Name))
		}
	}
	if innocent != nil {
		vouchers = append(vouchers, innocent)
	}
	hasLength := slices.ContainsFunc(private, func(v *variable) bool { return t.lengthOf(v) != "" })
	for _, calls := range []bool{false, true} {
		if calls && (!t.seesAll || !t.loop.hasUnknownCalls) {
			break
		}
		for _, independent := range vouchers {
			claims = append(claims, claim{private, false, independent, calls})
			if hasLength {
				claims = append(claims, claim{private, true, independent, calls})
			}
		}
	}
	return claims
}

func (t *trial) lines(c claim) (lines []string) {
	says := transform.SpellingsFor(t.loop.File)
	for _, v := range c.private {
		item := v.Name
		if length := t.lengthOf(v); c.hasLengths && length != "" {
			item = fmt.Sprintf(says.Sized, v.Name, length)
		}
		lines = append(lines, fmt.Sprintf(says.Private, item))
	}
	lines = append(lines, c.independent...)
	if c.calls {
		lines = append(lines, says.ConcurrentCall)
	}
	return lines
}

// accepts reports whether a claim gives the loop threads, with a copy for each of all that the iterations shared.
func (t *trial) accepts(c claim) bool {
	loop := t.replan(t.lines(c))
	if loop == nil || loop.Verdict < transform.Conditional || !slices.Contains(loop.Actions, "threads") {
		return false
	}
	copied := ir.NamesOf(slices.Concat(loop.Private, loop.Reduced))
	return !slices.ContainsFunc(t.conflicts, func(shared *conflict) bool { return !t.isSafe(shared, c, copied) })
}

// isSafe reports whether a conflict can do no harm under a claim, given the variables that threads have copies of.
func (t *trial) isSafe(shared *conflict, c claim, copied []string) bool {
	v := shared.own
	switch {
	case slices.Contains(c.private, v) && shared.isBeyond:
		return false // the copy might not reach that far
	case !c.calls && (c.independent == nil || v != nil && v.isScalar()):
		return true // no assertion keeps it from the analysis
	case v == nil:
		return !c.calls && slices.Contains(copied, shared.name)
	case shared.kind == leftover:
		return false // a scalar that a call sets is taken from the last iteration
	case v.isScalar() && (v.traits&handled != 0 || slices.Contains(ir.AssignedVars(t.loop.list()), v.Var)):
		return true
	}
	return slices.Contains(copied, v.Name)
}

func lineStart(span ir.Span) int { return bytes.LastIndexByte(span.Source.Text[:span.Start], '\n') + 1 }

// replan returns the report on the loop with some lines above it, or nil.
func (t *trial) replan(lines []string) *transform.LoopReport {
	old, span := t.loop.File, t.loop.stmt.At().Span
	start := lineStart(span)
	var pasted []byte
	for _, line := range lines {
		pasted = fmt.Appendln(pasted, line)
	}
	text := old.Source.Text
	source := &ir.Source{Path: old.Source.Path, Text: slices.Concat(text[:start], pasted, text[start:])}
	file, err := parse.Read(source, old.Language, t.loop.Reading)
	if err != nil {
		return nil
	}
	file.Build = old.Build
	options, line := t.Deciding, span.Line()+len(lines)
	options.SkipReports = false
	options.Selection = transform.Selection{Only: []transform.Selector{{First: line, Last: line}}}
	others := slices.DeleteFunc(slices.Clone(t.files), func(other *ir.File) bool { return other == old })
	for _, r := range transform.RestructureProgram([]*ir.File{file}, others, options, nil)[0].Routines {
		for _, loop := range r.Loops {
			if at := loop.Stmt.At().Span; at.Source == source && at.Start == span.Start+len(pasted) {
				return loop
			}
		}
	}
	return nil
}
