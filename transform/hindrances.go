package transform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
	"github.com/restructure/restructure/transform/tuning"
)

// This file lists what keeps a counted loop serial, and chooses the hint for each.

// hindrances says what keeps a loop serial.
func (p *planner) hindrances(c *candidate) (reasons []Reason) {
	n := c.nest
	untried := &trial{n: n, facts: n.Facts}
	switch steps, isSteps := asSteps(n); {
	case c.isOfArrays():
		reasons = blockers(untried)
	case c.report.Verdict == Serial && slices.Contains(c.report.Actions, version.Threads):
		// A pipeline or a new order has found the threads that a hint would be for.
		reasons = withoutHints(blockers(untried))
	case isSteps:
		return append([]Reason{steps}, withoutHints(obstacleReasons(n))...)
	case hasWatchedAssertions(c.report):
		reasons = withoutHints(blockers(untried))
	case hasWatchedDependence(c.report):
		reasons = blockers(untried)
	default:
		t := tryAssertions(n)
		reasons = blockers(t)
		refused := t.refusedCopies()
		for _, refusal := range refused {
			n.Refuse(refusal.Var, "even with assertions, "+refusal.Message, refusal.Hint)
		}
		if t.isWorthAdvising() && !t.facts.IsBlocked() && len(refused) == 0 {
			c.report.Assertions = t.lines()
		}
	}
	for _, refusal := range n.Effort.Refusals {
		reason := plainReason(refusal.Message, refusal.Hint)
		if refusal.Var != nil {
			reason.Variable = refusal.Var.Name
			reason.Hint.Format = cmp.Or(p.whoKeepsInOrder(n, refusal.Var), refusal.Hint)
		}
		reasons = append(reasons, reason)
	}
	if len(reasons) == 0 {
		reasons = append(reasons, whyNoVersion(n))
	}
	return reasons
}

// whoKeepsInOrder returns the hint for a reduction that the command line would allow to be reordered, or "".
func (p *planner) whoKeepsInOrder(n *pass.Nest, v *ir.Var) string {
	isHeldBack := func(r deps.Reduction) bool {
		return r.Var == v && n.Roundoff < r.Roundoff && r.Roundoff <= p.filePlanner.Roundoff
	}
	if !slices.ContainsFunc(n.Facts.Reductions, isHeldBack) {
		return ""
	}
	if h := p.roundoffHint(n.Loop); h != nil {
		return "allow that by removing " + cite(h)
	}
	return "allow that by removing in-order from the plan's choice for this nest"
}

// hasWatchedAssertions reports whether a watched run has found the assertions that the loop needs.
func hasWatchedAssertions(r *LoopReport) bool {
	return r.Measured != nil && r.Measured.Watch != nil && len(r.Measured.Watch.Assertions) > 0
}

// hasWatchedDependence reports whether a watched run has shown that to assert independence would be wrong.
func hasWatchedDependence(r *LoopReport) bool {
	return r.Measured != nil && r.Measured.Watch != nil && r.Measured.Watch.Finding == tuning.FoundDependence
}

// blockers lists the obstacles and the dependences of a loop, each with an edit or with the trial's assertions.
func blockers(t *trial) []Reason {
	n, advises := t.n, t.isWorthAdvising()
	reasons := obstacleReasons(n)
	if advises {
		for i := range reasons {
			reasons[i].Hint.Format += "; or, " + t.hint()
		}
	}
	// What no assertion removes is listed however many others there are.
	listed := slices.Clone(n.Facts.Carried[:min(len(n.Facts.Carried), maxReasons)])
	for _, d := range slices.Concat(n.Facts.Carried, t.uncovered) {
		if !t.removes(d) && !holdsLike(listed, d) && len(listed) < 2*maxReasons && len(t.assertions) > 0 {
			listed = append(listed, d)
		}
	}
	for _, d := range listed {
		reason := dependenceReason(d)
		switch {
		case !t.removes(d):
			reason.Hint = Phrase{Format: editFor(n, d)}
		case advises:
			reason.Hint = Phrase{Format: t.hint()}
		default:
			reason.Hint = Phrase{Format: "an assertion could rule this out, once the others are gone"}
		}
		reasons = append(reasons, reason)
	}
	return reasons
}

func withoutHints(reasons []Reason) []Reason {
	for i := range reasons {
		reasons[i].Hint = Phrase{}
	}
	return reasons
}

// whyNoVersion is for a loop in which the analysis finds no fault, and that no pass could give threads as a whole.
func whyNoVersion(n *pass.Nest) Reason {
	if len(n.Facts.Elements) > 0 {
		const stores = "iterations store into %s in turn, and no rewrite frees the loop of that"
		return Reason{Message: version.Phrasef(stores, n.Facts.Elements[0].Refs[0])}
	}
	var sums []string
	for _, r := range n.Facts.Reductions {
		if r.Bounds != nil {
			sums = append(sums, r.Var.Name)
		}
	}
	if sums != nil {
		return plainReason("iterations may update the same elements of "+strings.Join(sums, ", ")+
			", so that part stays on one thread", "")
	}
	message := "the loop needs a rewrite that its text does not allow"
	if len(n.Disable) > 0 {
		message += ", or a pass that is switched off"
	}
	return plainReason(message, "")
}

// placeOf says where a statement stands, for a remark on another one.
func placeOf(s, from ir.Stmt) string {
	span := s.At().Span
	if from != nil && span.Source != nil && span.Source != from.At().Span.Source {
		return fmt.Sprint(span.Source.Path, ":", span.Line())
	}
	return fmt.Sprint("line ", span.Line())
}

// dependenceReason names the two references that conflict.
func dependenceReason(d *deps.Dependence) Reason {
	source, sink := referenceTo(d.Source), referenceTo(d.Sink)
	reason := Reason{Lines: lines(source.Stmt, sink.Stmt), References: []Reference{source, sink}}
	reason.Distance = constantDistance(d)
	first, second := d.Origins()
	source.Text = describeIn(d, d.Source, first)
	sink.Text = describeIn(d, d.Sink, second)
	if d.Var != nil {
		reason.Variable = d.Var.Name
	}
	when := "in an earlier iteration"
	switch {
	case d.Aliased:
		when = "in another iteration, since the two may overlap"
	case reason.Distance == 1:
		when = "one iteration earlier"
	case reason.Distance > 1:
		when = fmt.Sprintf("%d iterations earlier", reason.Distance)
	}
	if !d.Aliased {
		reason.Direction = d.Direction()
	}
	does, did := "read", "reads"
	if sink.Write {
		does = "overwrite"
	}
	if source.Write {
		did = "writes"
	}
	reason.Message = Phrase{
		Format: fmt.Sprintf("%s may %s what %s %s %s", sink.Text.Format, does, source.Text.Format, did, when),
		Args:   slices.Concat(sink.Text.Args, source.Text.Args),
	}
	return reason
}

// describeIn is describe for a message. It names the variable that a call touches, and the callee's own subscripts.
func describeIn(d *deps.Dependence, r deps.Reference, origin deps.Origin) Phrase {
	if r.Call == nil {
		return describe(r)
	}
	what := version.Phrasef("%s", r.Expr)
	if r.Expr == ir.Expr(r.Call) {
		if d.Var == nil || d.Aliased {
			return describe(r)
		}
		what = Phrase{Format: d.Var.Name}
	}
	if origin.Call == nil || origin.Expr == nil || origin.Stmt == nil || !isQuotable(origin.Expr) {
		if r.Expr != ir.Expr(r.Call) {
			return describe(r)
		}
		return version.Phrasef(what.Format+", below the call of %s,", r.Call.Callee)
	}
	where := " in %s (" + placeOf(origin.Stmt, r.Stmt) + ")"
	text, inner := string(origin.Expr.At().Span.Text()), ir.LeadingVar(origin.Expr)
	isWhole := r.Expr == ir.Expr(r.Call) || ir.VarOf(r.Expr) == d.Var
	if isWhole && inner != nil && d.Var != nil && inner.Name == d.Var.Name {
		return version.Phrasef(text+where, origin.Call.Callee)
	}
	return Phrase{Format: what.Format + ", used as " + text + where + ",", Args: append(what.Args, origin.Call.Callee)}
}

// isQuotable reports whether a reference has text of its own that fits into a [Phrase].
func isQuotable(e ir.Expr) bool {
	if !e.At().HasText() || ir.Is[*ir.Call](e) {
		return false
	}
	text := string(e.At().Span.Text())
	return !strings.Contains(text, "\n") && !strings.Contains(text, "%s")
}

func describe(r deps.Reference) Phrase {
	switch {
	case r.Call != nil && r.Expr != ir.Expr(r.Call):
		return version.Phrasef("%s, passed to %s,", r.Expr, r.Call.Callee)
	case r.Call != nil:
		return version.Phrasef("the call of %s", r.Call.Callee)
	case r.Expr == nil:
		return Phrase{Format: "a statement"}
	}
	return version.Phrasef("%s", r.Expr)
}
