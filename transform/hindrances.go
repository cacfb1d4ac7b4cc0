package transform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
	"github.com/restructure/restructure/transform/tuning"
)

// This file lists what keeps a loop serial. It gives hints only where a [cure] shows that they free the loop together.

// hindrances says what keeps a counted loop serial.
func (p *planner) hindrances(c *candidate) (reasons []Reason) {
	n := c.nest
	// A pipeline or a new order may have found the threads that a hint would be for.
	hasThreads := c.report.Verdict == Serial && slices.Contains(c.report.Actions, version.Threads)
	switch steps, isSteps := asSteps(n); {
	case c.isOfArrays() || hasThreads || !isSteps && hasWatchedAssertions(c.report):
		reasons = withoutHints(p.findings(n))
	case isSteps:
		reasons = append([]Reason{steps}, withoutHints(obstacleReasons(n))...)
	case isOnThreadsAlready(c.report):
		reasons = concluding(p.findings(n), onThreadsAlready)
	default:
		cure := findCure(n, watchedDependence(c.report), "")
		reasons = cure.explain(nil, obstacleReasons(n), p.refusals(n))
		c.report.Assertions = cure.sufficientAssertions()
	}
	if len(reasons) == 0 {
		reasons = append(reasons, whyNoVersion(n))
	}
	return reasons
}

// hindrancesUncounted says what keeps a loop from being counted, and what would keep it serial if it were.
func (p *planner) hindrancesUncounted(c *candidate) []Reason {
	own := p.whyUncounted(c.stmt)
	n := p.asIfCounted(c.stmt)
	if n == nil {
		return []Reason{own}
	}
	obstacles := obstacleReasons(n)
	if loop, ok := c.stmt.(*ir.While); !ok || p.forms.Diagnose(loop).Flaw == counted.NoTest {
		obstacles = obstacleReasons(n, deps.Leaves) // a count would take the place of the jumps
	}
	if steps, isSteps := asSteps(n); isSteps {
		own.Hint = Phrase{}
		return append([]Reason{own, steps}, withoutHints(obstacles)...)
	}
	if isOnThreadsAlready(c.report) {
		return concluding([]Reason{own}, onThreadsAlready)
	}
	cure := findCure(n, watchedDependence(c.report), own.Variable)
	return cure.explain([]Reason{own}, obstacles, nil)
}

// findings lists all that the analysis and the passes have against a loop.
func (p *planner) findings(n *pass.Nest) []Reason {
	return slices.Concat(obstacleReasons(n), dependenceReasons(withoutUntestedOverlap(n.Facts.Carried)), p.refusals(n))
}

// refusals returns the reasons, other than dependences, why the passes found no version.
func (p *planner) refusals(n *pass.Nest) (reasons []Reason) {
	for _, refusal := range n.Effort.Refusals {
		reason := plainReason(refusal.Message, refusal.Hint)
		if refusal.Var != nil {
			reason.Variable = refusal.Var.Name
			reason.Hint.Format = cmp.Or(p.whoKeepsInOrder(n, refusal.Var), refusal.Hint)
		}
		reasons = append(reasons, reason)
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

// watchedDependence returns the variable through which a watched run has shown iterations to depend, or "".
func watchedDependence(r *LoopReport) string {
	if r.Measured == nil || r.Measured.Watch == nil || r.Measured.Watch.Finding != tuning.FoundDependence {
		return ""
	}
	return r.Measured.Watch.Variable
}

// isOnThreadsAlready reports whether a run has spent nearly all of a loop's time on threads, inside it or around it.
func isOnThreadsAlready(r *LoopReport) bool {
	const nearlyAll = 0.9
	return r.Measured != nil && r.Measured.After > 0 && r.Measured.Threaded >= nearlyAll*r.Measured.After
}

const onThreadsAlready = "the loop needs no change: nearly all of its time is on threads already"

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
