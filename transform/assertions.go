package transform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/pass"
)

// This file finds the assertions that would free a serial loop. They are tried on the analysis before they are
// advised, so none is advised that would be overruled by a proof, or is there already.
//
//	DO J = 1, M                                 C*$* ASSERT PRIVATE (W(length))
//	   CALL FFT(N, A(1,IP(J)), W)       =>      C*$* ASSERT PERMUTATION (IP)

// trial is the outcome of supposing assertions on a loop.
type trial struct {
	n *pass.Nest
	// assertions are those that the analysis used, and facts what it found with them.
	assertions []*ir.Hint
	facts      *deps.Loop
}

// maxRounds bounds the analyses of one trial.
const maxRounds = 4

func tryAssertions(n *pass.Nest) *trial {
	t := &trial{n: n, facts: n.Facts}
	for range maxRounds {
		more := t.wanted()
		if len(more) == 0 {
			break
		}
		t.assertions = append(t.assertions, more...)
		t.facts = n.Site.Suppose(t.assertions)
	}
	t.assertions = slices.DeleteFunc(t.assertions, func(h *ir.Hint) bool { return !slices.Contains(t.facts.Trusts, h) })
	return t
}

func holdsLike(list []*deps.Dependence, d *deps.Dependence) bool {
	return slices.ContainsFunc(list, func(other *deps.Dependence) bool { return other.Var == d.Var })
}

// wanted returns the assertions to try next. The one that says most comes last.
func (t *trial) wanted() (more []*ir.Hint) {
	want := func(h *ir.Hint) {
		isSame := func(other *ir.Hint) bool { return other.Kind == h.Kind && slices.Equal(other.Vars, h.Vars) }
		if !slices.ContainsFunc(t.assertions, isSame) && !slices.ContainsFunc(more, isSame) {
			h.Scope = t.n.Loop.Span
			more = append(more, h)
		}
	}
	if len(t.facts.Obstacles) > 0 {
		if !slices.ContainsFunc(t.facts.Obstacles, t.isBeyondVouching) {
			want(&ir.Hint{Kind: ir.ConcurrentCalls})
		}
		return more
	}
	for _, d := range t.facts.Carried {
		if h := t.naming(d); h != nil {
			want(h)
		}
	}
	if more == nil && slices.ContainsFunc(t.facts.Carried, t.mayBeFeared) {
		want(&ir.Hint{Kind: ir.Concurrent})
	}
	return more
}

// isBeyondVouching reports whether an obstacle is anything but a call that the user may know more about than we do.
func (t *trial) isBeyondVouching(o deps.Obstacle) bool {
	call, isCall := o.Expr.(*ir.Call)
	if !isCall || o.Cause != deps.UnknownCall {
		return true
	}
	culprit, gap := t.n.Program.FirstGap(call)
	kind := libraryKindOf(culprit, gap)
	return kind != nil && kind.hasState
}

// mayRemove reports whether it is worth trying an assertion on a dependence.
func (t *trial) mayRemove(d *deps.Dependence) bool {
	return t.naming(d) != nil || t.mayBeFeared(d) && d.Usage().Proved == nil
}

// mayBeFeared reports whether a dependence may be no more than a lack of proof.
func (t *trial) mayBeFeared(d *deps.Dependence) bool {
	// A constant distance is the mark of a recurrence, unless two iterations allow no other.
	isRecurrence := constantDistance(d) > 0 && t.n.Levels()[0].Known != 2
	return d.Aliased || !d.IsOnScalar() && !isRecurrence && !staysPut(t.n, d)
}

// naming returns an assertion about one array that may remove a dependence, or nil.
func (t *trial) naming(d *deps.Dependence) *ir.Hint {
	if d.Aliased || d.IsOnScalar() {
		return nil
	}
	if index := indexArray(d.Source.Expr); index != nil && ir.Same(d.Source.Expr, d.Sink.Expr) {
		return &ir.Hint{Kind: ir.Permutation, Vars: []*ir.Var{index}}
	}
	if !staysPut(t.n, d) || d.Usage().NeverSet {
		return nil
	}
	may, needsLength := t.facts.MayAssertPrivate(d)
	if !may {
		return nil
	}
	h := &ir.Hint{Kind: ir.Private, Vars: []*ir.Var{d.Var}, Lengths: []ir.Expr{nil}}
	if needsLength {
		h.Lengths[0] = ir.NewInt(typicalTrips, ir.Int32) // any length will do for the trial
	}
	return h
}

// indexArray returns IP for A(IP(I)), or nil.
func indexArray(e ir.Expr) *ir.Var {
	if element, ok := e.(*ir.Index); ok {
		for _, subscript := range element.Subs {
			if inner, ok := ir.Bare(subscript).(*ir.Index); ok && len(inner.Subs) == 1 {
				return ir.VarOf(ir.Bare(inner.Base))
			}
		}
	}
	return nil
}

// suffices reports whether the assertions leave nothing in the way.
func (t *trial) suffices() bool { return !t.facts.IsBlocked() }

// refusals returns the reasons why the loop would still get no threads, though the assertions suffice. The pass stops
// at its first, so it is asked again without the variable of that.
func (t *trial) refusals() (all []pass.Refusal) {
	facts := *t.facts
	for len(all) <= maxChanges {
		asserted := t.n.For(pass.ForThreads)
		asserted.Facts = &facts
		if omp.Threads(asserted) != nil || len(asserted.Effort.Refusals) == 0 {
			break
		}
		refusal := asserted.Effort.Refusals[0]
		// Other passes see to the reductions.
		isSum := func(r deps.Reduction) bool { return r.Var == refusal.Var }
		if slices.ContainsFunc(facts.Reductions, isSum) {
			facts.Reductions = slices.DeleteFunc(slices.Clone(facts.Reductions), isSum)
			continue
		}
		all = append(all, refusal)
		i := slices.IndexFunc(facts.Private, func(p deps.Private) bool { return p.Var == refusal.Var })
		if i < 0 {
			break
		}
		// One refusal speaks for all that the callees name.
		isHidden := facts.Private[i].Hidden
		isSettled := func(p deps.Private) bool { return p.Var == refusal.Var || isHidden && p.Hidden }
		facts.Private = slices.DeleteFunc(slices.Clone(facts.Private), isSettled)
	}
	return all
}

// areRemediable reports whether a few changes would answer some refusals.
func areRemediable(refusals []pass.Refusal) bool {
	lacksHint := func(r pass.Refusal) bool { return r.Hint == "" }
	return len(refusals) <= maxChanges && !slices.ContainsFunc(refusals, lacksHint)
}

// hint advises all the assertions at once. Its premises are all that they say, which may be more than the loop needs.
func (t *trial) hint() string {
	var premises []string
	if t.has(ir.ConcurrentCalls) {
		premises = append(premises, "the calls may run in any order, and at the same time as the other iterations")
	}
	for _, name := range t.names(ir.Permutation) {
		premises = append(premises, name+" never repeats a value")
	}
	element := "an array element"
	if names := t.names(ir.Private); names != nil {
		premises = append(premises, "no iteration reads what another has stored in "+strings.Join(names, ", ")+
			", and nothing after the loop needs what any but the last has")
		element = "an element of any other array"
	}
	if t.has(ir.Concurrent) {
		premises = append(premises, "no iteration touches "+element+" that another one writes")
	}
	hint := fmt.Sprintf("if %s, put `%s` above line %d",
		strings.Join(premises, ", and "), strings.Join(t.lines(), "` and `"), t.n.Loop.Span.Line())
	if slices.ContainsFunc(t.assertions, hasLength) {
		hint += ", with each length filled in"
	}
	return hint
}

func hasLength(h *ir.Hint) bool { return h.Kind == ir.Private && h.Lengths[0] != nil }

func (t *trial) has(kind ir.HintKind) bool {
	return slices.ContainsFunc(t.assertions, func(h *ir.Hint) bool { return h.Kind == kind })
}

func (t *trial) names(kind ir.HintKind) (names []string) {
	for _, h := range t.assertions {
		if h.Kind == kind {
			names = append(names, h.Vars[0].Name)
		}
	}
	return names
}

// lines spells the assertions.
func (t *trial) lines() (lines []string) {
	says := SpellingsFor(t.n.File)
	if t.has(ir.ConcurrentCalls) {
		lines = append(lines, says.ConcurrentCall)
	}
	for _, name := range t.names(ir.Permutation) {
		lines = append(lines, fmt.Sprintf(says.Permutation, name))
	}
	for _, list := range t.privateLists(says) {
		lines = append(lines, fmt.Sprintf(says.Private, list))
	}
	if t.has(ir.Concurrent) {
		lines = append(lines, says.Concurrent)
	}
	return lines
}

// privateLists shares the private arrays out among as many lines as fixed form needs.
func (t *trial) privateLists(says Spellings) (lists []string) {
	const room = 40
	list := ""
	for _, h := range t.assertions {
		if h.Kind != ir.Private {
			continue
		}
		item := h.Vars[0].Name
		if hasLength(h) {
			item = fmt.Sprintf(says.Sized, item, "length")
		}
		if list != "" && len(list)+len(item) <= room {
			lists = lists[:len(lists)-1]
			item = list + ", " + item
		}
		list = item
		lists = append(lists, list)
	}
	return lists
}
