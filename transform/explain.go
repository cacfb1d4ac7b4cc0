package transform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/version"
)

func plainReason(message, hint string) Reason {
	return Reason{Message: Phrase{Format: message}, Hint: Phrase{Format: hint}}
}

// ReasonKind lets a report shorten what it has said in other words.
type ReasonKind uint8

const (
	// Finding is every reason that is not of another kind.
	Finding ReasonKind = iota
	// Independent repeats that the loop is parallel.
	Independent
	// Idle says why a loop that could have threads has none.
	Idle
)

// Kind classifies the reason.
func (r Reason) Kind() ReasonKind { return r.kind }

// notThreaded says why a loop that could have threads was given none.
func notThreaded(why string) Reason {
	return Reason{kind: Idle, Message: Phrase{Format: "no threads: " + why}}
}

// maxReasons bounds the obstacles and dependences listed for one loop.
const maxReasons = 4

// explain fills in a loop's verdict and reasons, once its actions are known.
func (p *planner) explain(c *candidate) {
	r := c.report
	r.Excluded = c.leftAlone == excluded
	switch {
	case c.leftAlone != "":
		r.Reasons = []Reason{plainReason("the loop is left alone: "+c.leftAlone, "")}
		return
	case c.parts != nil && (c.version == nil || c.version.Verdict < Conditional):
		p.explainParts(c)
		r.Trips = 1
		return
	case c.nest == nil:
		r.Reasons = p.hindrancesUncounted(c)
		return
	}
	v := c.version
	if v != nil {
		r.Verdict = v.Verdict
		conditions := v.Conditions
		if requires := c.counted.Requires; requires != nil && c.arrayOf() == nil && !c.isSettled {
			r.Verdict = min(r.Verdict, Conditional)
			conditions = append([]Phrase{version.Phrasef("%s", requires)}, conditions...)
		}
		if r.Verdict == Conditional && c.isOfArrays() {
			r.Verdict = Parallel // by the rules of the language; the guard tests what programs are known to ignore
		}
		if r.Verdict == Conditional {
			r.Condition = joinConditions(conditions)
		}
		for _, d := range v.Avoided[:min(len(v.Avoided), maxReasons)] {
			reason := dependenceReason(d)
			reason.Hint = Phrase{Format: "a run-time test rules this out"}
			r.Reasons = append(r.Reasons, reason)
		}
	}
	if r.Trips = estimatedTrips(c.nest); c.arrayOf() != nil {
		r.Trips = 1 // its loops are inside it
	}
	if r.Guard != nil {
		r.LeastWork = float64(c.nest.MinWork)
	}
	if p.Graphs {
		r.Graph = edges(c.nest, r.Verdict)
	}
	if r.Verdict <= Partial {
		r.Reasons = append(r.Reasons, p.hindrances(c)...)
	} else if len(r.Reasons) == 0 {
		r.Reasons = append(r.Reasons, Reason{kind: Independent, Message: Phrase{Format: independence(v)}})
	}
	if c.isOfArrays() {
		dropHints(r.Reasons)
	}
	if r.Verdict > Partial && (c.isSettled || c.arrayOf() != nil && c.counted.Requires != nil) {
		r.Reasons = append(r.Reasons, plainReason("where an assignment must allocate, it runs as it is written", ""))
	}
	r.Reasons = append(r.Reasons, c.remarks...)
	if r.Reordered {
		const reordered = "a floating-point reduction is reordered, so its last bits may differ"
		r.Reasons = append(r.Reasons, plainReason(reordered, "--roundoff=0 keeps the order"))
	}
	if c.nest.Effort.WhyOrderKept != "" {
		r.Reasons = append(r.Reasons, plainReason("the nest keeps its loop order: "+c.nest.Effort.WhyOrderKept, ""))
	}
	if v != nil && !slices.Contains(r.Actions, version.Threads) && !slices.Contains(r.Actions, version.Strips) {
		r.Reasons = append(r.Reasons, notThreaded(cmp.Or(c.whyNotThreaded, p.whoHasThreads(c))))
	}
}

// whoHasThreads says where the threads went that a loop could have had.
func (p *planner) whoHasThreads(c *candidate) string {
	for _, other := range p.all {
		if !slices.Contains(other.report.Actions, version.Threads) || !other.holds(c) && !c.holds(other) {
			continue
		}
		p.analyse(other)
		switch index := other.report.Index; {
		case index != nil && other.holds(c):
			return "it is inside the threaded loop over " + index.Name
		case other.holds(c):
			return "it is inside a threaded statement"
		case index != nil:
			return "the loop over " + index.Name + " has the threads of this nest"
		default:
			return "an array statement inside it has the threads"
		}
	}
	return "the new code of its nest needs none here"
}

// holds reports whether another loop is inside this one.
func (c *candidate) holds(other *candidate) bool {
	return other.outer != nil && (other.outer == c || c.holds(other.outer))
}

func joinConditions(conditions []Phrase) (joined Phrase) {
	var tests ir.Expr
	var formats []string
	for _, condition := range conditions {
		if condition.Format == "%s" {
			tests = ir.Join(ir.AndThen, tests, condition.Args[0])
		} else {
			formats = append(formats, condition.Format)
			joined.Args = append(joined.Args, condition.Args...)
		}
	}
	if tests != nil {
		formats = append(formats, "%s")
		joined.Args = append(joined.Args, tests)
	}
	joined.Format = strings.Join(formats, ", and ")
	return joined
}

func independence(v *version.Version) string {
	const independent = "the iterations are independent"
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
	list(v.Private, "private")
	list(v.Reduced, "reduced")
	for _, action := range v.Actions {
		if text := actionNotes[action]; text != "" {
			after = append(after, text)
		}
	}
	if len(after) == 0 {
		return independent
	}
	return independent + " (" + strings.Join(after, "; ") + ")"
}

func lines(stmts ...ir.Stmt) (numbers []int) {
	for _, s := range stmts {
		if s != nil && s.At().Span.Line() > 0 {
			numbers = ir.AppendNew(numbers, s.At().Span.Line())
		}
	}
	slices.Sort(numbers)
	return numbers
}
