package transform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

func plainReason(message, hint string) Reason {
	return Reason{Message: Phrase{Format: message}, Hint: Phrase{Format: hint}}
}

// maxReasons bounds the obstacles and dependences listed for one loop.
const maxReasons = 4

// explain fills in a loop's verdict and reasons, once its actions are known.
func (p *planner) explain(c *candidate) {
	r := c.report
	switch {
	case c.leftAlone != "":
		r.Reasons = []Reason{plainReason("the loop is left alone: "+c.leftAlone, "")}
		return
	case c.nest == nil:
		r.Reasons = []Reason{plainReason("the number of iterations is not known when the loop starts",
			"count with one variable that steps, once in each iteration, towards a bound that the loop does not change")}
		return
	}
	v := c.version
	if v != nil {
		r.Verdict = v.verdict
		conditions := v.conditions
		if requires := c.counted.requires; requires != nil {
			r.Verdict, conditions = min(r.Verdict, Conditional), append([]Phrase{{"%s", []ir.Expr{requires}}}, conditions...)
		}
		if r.Verdict == Conditional {
			r.Condition = joinConditions(conditions)
		}
		for _, d := range v.avoided[:min(len(v.avoided), maxReasons)] {
			reason := dependenceReason(d)
			reason.Hint = Phrase{Format: "a run-time test rules this out"}
			r.Reasons = append(r.Reasons, reason)
		}
	}
	if r.Verdict <= Partial {
		r.Reasons = append(r.Reasons, c.nest.hindrances()...)
	} else if len(r.Reasons) == 0 {
		r.Reasons = append(r.Reasons, plainReason(independence(v), ""))
	}
	if r.Reordered {
		r.Reasons = append(r.Reasons, plainReason("a floating-point reduction is reordered, so its last bits may differ", "--roundoff=0 keeps the order"))
	}
	if v != nil && !slices.Contains(r.Actions, "threads") && !slices.Contains(r.Actions, stripStep) {
		if c.idle.Message.Format == "" {
			c.idle = plainReason("a loop around it has them", "")
		}
		r.Reasons = append(r.Reasons, plainReason("no threads: "+c.idle.Message.Format, ""))
	}
}

func joinConditions(conditions []Phrase) (joined Phrase) {
	var tests ir.Expr
	var formats []string
	for _, condition := range conditions {
		if condition.Format == "%s" {
			tests = ir.Join(ir.AndThen, tests, condition.Args[0])
		} else {
			formats, joined.Args = append(formats, condition.Format), append(joined.Args, condition.Args...)
		}
	}
	if tests != nil {
		formats, joined.Args = append(formats, "%s"), append(joined.Args, tests)
	}
	joined.Format = strings.Join(formats, ", and ")
	return joined
}

func independence(v *version) string {
	var after []string
	list := func(vars []*ir.Var, treatment string) {
		var names []string
		for _, v := range declaredOnly(vars) {
			names = append(names, v.Name)
		}
		if len(names) > 0 {
			after = append(after, strings.Join(names, ", ")+" "+treatment)
		}
	}
	list(v.private, "private")
	list(v.reduced, "reduced")
	for _, action := range v.actions {
		if text := actionNotes[action]; text != "" {
			after = append(after, text)
		}
	}
	if len(after) == 0 {
		return "the iterations are independent"
	}
	return "the iterations are independent (" + strings.Join(after, "; ") + ")"
}

// hindrances says what keeps a loop serial.
func (n *nest) hindrances() (reasons []Reason) {
	for _, o := range n.facts.Obstacles[:min(len(n.facts.Obstacles), maxReasons)] {
		reasons = append(reasons, obstacleReason(o))
	}
	for _, d := range n.facts.Carried[:min(len(n.facts.Carried), maxReasons)] {
		reasons = append(reasons, dependenceReason(d))
	}
	if reasons = append(reasons, n.effort.refusals...); len(reasons) == 0 {
		reasons = append(reasons, plainReason("the loop needs a rewrite that is switched off, or that its text does not allow", ""))
	}
	return reasons
}

var obstacleTexts = map[deps.Cause][2]string{
	deps.InputOutput:   {"input and output must stay in order", "move it out of the loop, or under a flag that the loop does not change"},
	deps.Stops:         {"the loop may stop the program", "make the check in a loop of its own, beforehand"},
	deps.UnknownCall:   {"the effects of a call are unknown", "put the routine in this file, so that it can be analysed"},
	deps.Volatile:      {"volatile accesses must stay in order", "work on a copy that is not volatile"},
	deps.Unmodelled:    {"the loop holds a construct whose effects are not analysed", "write it with plain assignments and loops"},
	deps.Directive:     {"the loop holds an OpenMP directive", "remove the directive to have the whole nest considered"},
	deps.ThreadPrivate: {"the loop uses a variable of which each thread has its own copy", "copy the value to an ordinary variable before the loop"},
	deps.Leaves:        {"a jump may leave the loop early", "find the last iteration first, and then loop up to it"},
	deps.Tangled:       {"a jump goes into the loop, or back inside it without forming a loop", "use block IF and DO instead"},
	deps.Uncounted:     {"the index is not an integer that only the loop changes, or the bounds have side effects", "count with a local integer, between plain bounds"},
	deps.TooComplex:    {"the loop is too big or too deeply nested for the analysis", "move part of it into a routine of its own"},
}

func obstacleReason(o deps.Obstacle) Reason {
	reason := plainReason(obstacleTexts[o.Cause][0], obstacleTexts[o.Cause][1])
	if o.Stmt != nil {
		reason.Lines = lines(o.Stmt)
	}
	if call, ok := o.Expr.(*ir.Call); ok && o.Cause == deps.UnknownCall {
		reason.Message = Phrase{"the effects of calling %s are unknown", []ir.Expr{call.Callee}}
	} else if ok {
		reason.Message = Phrase{reason.Message.Format + ", in %s", []ir.Expr{call.Callee}}
	}
	return reason
}

func lines(stmts ...ir.Stmt) (numbers []int) {
	for _, s := range stmts {
		if s != nil && s.At().Span.Line() > 0 {
			numbers = appendNew(numbers, s.At().Span.Line())
		}
	}
	slices.Sort(numbers)
	return numbers
}

func dependenceReason(d *deps.Dependence) Reason {
	reason := Reason{Lines: lines(d.Source.Stmt, d.Sink.Stmt)}
	name := "the storage"
	if d.Var != nil {
		name, reason.Variable = d.Var.Name, d.Var.Name
	}
	source, sink := describe(d.Source), describe(d.Sink)
	verb := map[bool]string{false: "read", true: "write"}
	what, hint := "what "+source.Format+" "+verb[d.Source.Write]+"s", ""
	when := "in an earlier iteration"
	switch {
	case d.Aliased:
		when, hint = "in another iteration, since the two may overlap", "if they never do, declare the pointers restrict, or pass separate arrays"
	case d.Var != nil && d.Var.Type.IsScalar() && d.Var.Type.Kind != ir.Pointer:
		hint = "set " + name + " before each use in every iteration, or only accumulate into it"
	case d.Source.Write && !d.Sink.Write:
		hint = "if the new values are not needed, read from a copy of " + name
	case d.Source.Write:
		hint = "give each iteration its own elements of " + name
	default:
		hint = "write the results to another array than " + name
	}
	if !d.Aliased {
		if least, greatest := d.Distance(); least == greatest {
			reason.Distance, when = least, map[bool]string{true: "one iteration earlier", false: fmt.Sprintf("%d iterations earlier", least)}[least == 1]
		}
		reason.Direction = d.Direction()
	}
	reason.Message = Phrase{fmt.Sprintf("%s may %s %s %s", sink.Format, map[bool]string{false: "read", true: "overwrite"}[d.Sink.Write], what, when), append(sink.Args, source.Args...)}
	reason.Hint = Phrase{Format: hint}
	return reason
}

func describe(r deps.Reference) Phrase {
	switch {
	case r.Call != nil && r.Expr != ir.Expr(r.Call):
		return Phrase{"%s, passed to %s,", []ir.Expr{r.Expr, r.Call.Callee}}
	case r.Call != nil:
		return Phrase{"the call of %s", []ir.Expr{r.Call.Callee}}
	case r.Expr == nil:
		return Phrase{Format: "a statement"}
	}
	return Phrase{"%s", []ir.Expr{r.Expr}}
}
