package transform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// This file puts a [cure] into words.

// explain returns all the reasons of a loop, given those why it cannot be counted, for its obstacles, and for what the
// passes have refused.
func (c *cure) explain(uncounted, obstacles, refusals []Reason) []Reason {
	variables := c.variableReasons()
	// A refusal that has no hint only repeats a dependence on the same variable.
	refusals = slices.DeleteFunc(refusals, func(r Reason) bool {
		isOnSame := func(other Reason) bool { return other.Variable == r.Variable }
		return r.Hint.Format == "" && r.Variable != "" && slices.ContainsFunc(variables, isOnSame)
	})
	for _, refusal := range c.refused {
		if slices.ContainsFunc(refusals, func(r Reason) bool { return r.Message.Format == refusal.Message }) {
			continue
		}
		reason := plainReason(refusal.Message, refusal.Hint)
		if refusal.Var != nil {
			reason.Variable = refusal.Var.Name
		}
		refusals = append(refusals, reason)
	}
	if c.voucher != nil {
		return withNoteOnSeveral(slices.Concat(uncounted, c.vouchedFor(obstacles), refusals))
	}
	reasons := slices.Concat(uncounted, obstacles, variables, refusals)
	// Each hint for a loop that is partly hidden may be in vain, so fewer are worth trying.
	changes, most := countHints(reasons), maxChanges
	if c.outlook == hidden {
		most /= 2
	}
	switch {
	case c.outlook == pointless:
		return concluding(reasons, "the loop computes nothing that threads could share")
	case c.outlook == incurable || changes > most || slices.ContainsFunc(refusals, c.isFinal):
		hint := "no assertion or simple edit is known to free the loop"
		if leadsToLoops(c.n) {
			hint += "; threads belong in the loops inside"
		}
		return concluding(reasons, hint)
	case c.outlook == hidden:
		return append(reasons, plainReason("the analysis cannot see all of the loop, so more may show later", ""))
	}
	return withNoteOnSeveral(reasons)
}

// isFinal reports whether a refusal is of a reduction that nothing would allow to be reordered.
func (c *cure) isFinal(refusal Reason) bool {
	isRefused := func(r deps.Reduction) bool { return r.Var.Name == refusal.Variable }
	return refusal.Hint.Format == "" && c.trial != nil && slices.ContainsFunc(c.trial.facts.Reductions, isRefused)
}

// concluding gives some reasons one hint, in place of their own.
func concluding(reasons []Reason, hint string) []Reason {
	if len(reasons) > 0 {
		withoutHints(reasons)[len(reasons)-1].Hint.Format = hint
	}
	return reasons
}

// vouchedFor advises assertions about the calls, and keeps the edits too where those alone would do.
func (c *cure) vouchedFor(obstacles []Reason) []Reason {
	editsWould := c.outlook == hidden || c.outlook == cured && len(c.edits) == 0 && len(c.asserted) == 0
	for i := range obstacles {
		if editsWould {
			obstacles[i].Hint.Format += "; or, " + c.voucher.hint()
		} else {
			obstacles[i].Hint = Phrase{Format: c.voucher.hint()}
		}
	}
	return obstacles
}

// variableReasons names the dependences, with the hints for them.
func (c *cure) variableReasons() (reasons []Reason) {
	if c.outlook == incurable {
		return dependenceReasons(c.stubborn)
	}
	for _, e := range c.edits {
		reason := dependenceReason(plainest(e.on))
		reason.Hint = Phrase{Format: e.hint}
		reasons = append(reasons, reason)
	}
	for _, reason := range dependenceReasons(c.asserted) {
		reason.Hint = Phrase{Format: c.trial.hint()}
		reasons = append(reasons, reason)
	}
	return reasons
}

// dependenceReasons describes the first few of some dependences, and names the variables of the others.
func dependenceReasons(list []*deps.Dependence) (reasons []Reason) {
	const mostNames = 12
	var others []string
	for i, d := range list {
		if i < maxReasons {
			reasons = append(reasons, dependenceReason(plainest(d)))
		} else if d.Var != nil && !holdsLike(list[:i], d) {
			others = append(others, d.Var.Name)
		}
	}
	if len(others) == 0 {
		return reasons
	}
	names := strings.Join(others[:min(len(others), mostNames)], ", ")
	message := "iterations may also depend on each other through " + names
	if len(others) > mostNames {
		message += fmt.Sprintf(" and %d more", len(others)-mostNames)
	}
	return append(reasons, plainReason(message, ""))
}

// plainest prefers, among the dependences on a variable, one that is proved to one that is only feared.
func plainest(d *deps.Dependence) *deps.Dependence { return cmp.Or(d.Usage().Proved, d) }

func withNoteOnSeveral(reasons []Reason) []Reason {
	if countHints(reasons) > 1 {
		return append(reasons, plainReason("it takes all of these hints together to free the loop", ""))
	}
	return reasons
}

// countHints counts those that differ in more than a routine's name.
func countHints(reasons []Reason) int {
	var hints []string
	for _, r := range reasons {
		if r.Hint.Format != "" {
			hints = ir.AppendNew(hints, r.Hint.Format)
		}
	}
	return len(hints)
}
