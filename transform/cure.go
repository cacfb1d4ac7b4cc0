package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
)

// This file tries hints before they are given. It takes a serial loop's obstacles away, then each variable that an
// edit or an assertion would deal with, and analyses the rest again, until the loop is free or something is left that
// has no remedy.
//
//	DO I = 1, N
//	   PRINT *, I                       put it under a flag,
//	   A(IP(I)) = SIN(A(IP(I)))         and assert that IP is a permutation

// cure is a set of changes that free a loop together, or else what no change was found for.
type cure struct {
	n *pass.Nest
	// edits are the dependences that the user must edit away, and asserted those that the trial's assertions remove.
	edits    []edit
	asserted []*deps.Dependence
	trial    *trial
	// voucher, if set, holds assertions that free the loop as it stands, with its unknown calls.
	voucher *trial
	// refused says why the loop would get no threads, even after all that.
	refused []pass.Refusal
	// stubborn lists the dependences that are left if the search fails, the one without a remedy first.
	stubborn []*deps.Dependence
	outlook  outlook
}

type edit struct {
	on   *deps.Dependence
	hint string
}

// outlook is how the search for a cure has ended.
type outlook uint8

const (
	// cured loops were found to be free after the changes.
	cured outlook = iota
	// hidden loops have an obstacle behind which the analysis cannot look.
	hidden
	// incurable loops need more than a few simple changes.
	incurable
	// pointless loops have no work but for their obstacles.
	pointless
)

// maxChanges bounds the hints of one loop.
const maxChanges = 4

// findCure takes the names of a variable through which a run has shown a dependence, and of one that the caller has
// a hint for. Both may be "".
func findCure(n *pass.Nest, watched, control string) *cure {
	c := &cure{n: n}
	if len(n.Facts.Obstacles) == 0 {
		c.freeVariables(n, watched, control)
		return c
	}
	if t := tryAssertions(n); watched == "" && t.suffices() {
		if refused := t.refusals(); areRemediable(refused) {
			c.voucher, c.refused = t, refused
		}
	}
	hides := slices.ContainsFunc(n.Facts.Obstacles, c.hidesCode)
	switch rest := withoutObstacles(n); {
	case !hides && slices.ContainsFunc(n.Facts.Obstacles, c.isOnStream) && !computes(n):
		c.outlook = pointless
	case rest == nil && (!hides || watched != ""):
		c.outlook = incurable
	case rest == nil:
	default:
		c.freeVariables(rest, watched, control)
	}
	if c.outlook == cured && hides {
		c.outlook = hidden
	}
	return c
}

// withoutObstacles returns the nest as it would be then, or nil if that cannot be told.
func withoutObstacles(n *pass.Nest) *pass.Nest {
	// What a call through a variable does is most often the point of the loop.
	isIndirect := func(_ *ir.Call, gap deps.Gap) bool { return gap == deps.Indirect }
	if slices.ContainsFunc(n.Facts.Obstacles, func(o deps.Obstacle) bool { return leadsToGap(n, o, isIndirect) }) {
		return nil
	}
	site := n.Site.WithoutEffects()
	if site == nil || len(site.Analyze().Obstacles) > 0 {
		return nil
	}
	return n.For(pass.ForThreads).DerivedAt(site, n.Loop)
}

// freeVariables looks for the edits and assertions that a loop without obstacles needs.
func (c *cure) freeVariables(n *pass.Nest, watched, control string) {
	// What a run has shown cannot be asserted away, so it must be known which dependence that is.
	mayAssert := watched == "" || slices.ContainsFunc(n.Facts.Carried, isOn(watched))
	for round := 0; ; round++ {
		left := withoutUntestedOverlap(n.Facts.Carried)
		c.trial = &trial{n: n, facts: n.Facts}
		needEdits := slices.DeleteFunc(slices.Clone(left), func(d *deps.Dependence) bool {
			return mayAssert && !isOn(watched)(d) && !isOn(control)(d) && c.trial.mayRemove(d)
		})
		if len(needEdits) == 0 {
			c.trial = tryAssertions(n)
			c.asserted = left
			needEdits = withoutUntestedOverlap(c.trial.facts.Carried)
		}
		if len(needEdits) == 0 {
			break
		}
		if !c.addEdits(n, needEdits, watched, control) || round == maxChanges {
			c.giveUp(left)
			return
		}
		n = n.For(pass.ForThreads).DerivedAt(n.Site.Mended(needEdits), n.Loop)
	}
	switch {
	case !c.trial.suffices() || !mayAssert && len(c.edits) == 0:
		c.giveUp(nil)
	case c.voucher == nil:
		c.refused = c.trial.refusals()
		if !areRemediable(c.refused) {
			c.giveUp(c.asserted)
		}
	}
}

// addEdits reports whether there is an edit for each dependence, and not too many.
func (c *cure) addEdits(n *pass.Nest, list []*deps.Dependence, watched, control string) bool {
	for _, d := range slices.DeleteFunc(slices.Clone(list), isOn(control)) {
		hint := editFor(n, d, isOn(watched)(d))
		if hint == "" {
			c.stubborn = []*deps.Dependence{d}
			return false
		}
		c.edits = append(c.edits, edit{d, hint})
	}
	return len(c.edits) <= maxChanges
}

// giveUp lists what is in the way, some of which is left.
func (c *cure) giveUp(left []*deps.Dependence) {
	c.outlook = incurable
	var edited []*deps.Dependence
	for _, e := range c.edits {
		edited = append(edited, e.on)
	}
	for _, d := range slices.Concat(edited, left) {
		if !holdsLike(c.stubborn, d) {
			c.stubborn = append(c.stubborn, d)
		}
	}
}

func isOn(name string) func(*deps.Dependence) bool {
	return func(d *deps.Dependence) bool { return d.Var != nil && d.Var.Name == name }
}

// withoutUntestedOverlap drops the overlap that the analysis lists behind other dependences. It looks for a run-time
// test of that only in a loop that has none.
func withoutUntestedOverlap(carried []*deps.Dependence) []*deps.Dependence {
	if last := len(carried) - 1; last > 0 && carried[last].Aliased {
		return carried[:last]
	}
	return carried
}

// hidesCode reports whether an obstacle is, or leads to, code of the user's that the analysis does not follow.
func (c *cure) hidesCode(o deps.Obstacle) bool {
	if ir.Is[*ir.Call](o.Expr) && o.Cause == deps.UnknownCall {
		return leadsToGap(c.n, o, func(call *ir.Call, gap deps.Gap) bool { return libraryKindOf(call, gap) == nil })
	}
	return o.Cause != deps.InputOutput && o.Cause != deps.Stops && o.Cause != deps.Leaves
}

// leadsToGap reports whether an obstacle is a call that leads to one which has no summary, and passes a test.
func leadsToGap(n *pass.Nest, o deps.Obstacle, test func(*ir.Call, deps.Gap) bool) bool {
	call, isCall := o.Expr.(*ir.Call)
	if !isCall || o.Cause != deps.UnknownCall {
		return false
	}
	for culprit, gap := range n.Program.Gaps(call) {
		if test(culprit, gap) {
			return true
		}
	}
	return false
}

// isOnStream reports whether an obstacle reads or writes something that comes in order, such as a file.
func (c *cure) isOnStream(o deps.Obstacle) bool {
	call, isCall := o.Expr.(*ir.Call)
	if isCall && o.Cause == deps.UnknownCall {
		kind := libraryKindOf(c.n.Program.FirstGap(call))
		return kind != nil && kind.hasState
	}
	return o.Cause == deps.InputOutput
}

// computes reports whether a loop, or a routine below it, does arithmetic other than to count and to subscript.
func computes(n *pass.Nest) bool {
	isRealWork := func(e ir.Expr) bool {
		isOperation := ir.Is[*ir.Binary](e) || ir.Is[*ir.Intrinsic](e) || ir.Is[*ir.Call](e)
		return isOperation && e.Type().IsFloat()
	}
	storesResult := func(s ir.Stmt) bool {
		assign, ok := s.(*ir.Assign)
		if !ok {
			return false
		}
		operation, isBinary := ir.Bare(assign.Value).(*ir.Binary)
		if !isBinary {
			return false
		}
		_, byConstant := ir.Literal(operation.Y)
		return !byConstant || ir.VarOf(operation.X) == nil
	}
	return anyCodeOf(n, func(code []ir.Stmt) bool {
		return ir.ContainsExpr(code, isRealWork) || ir.ContainsStmt(code, storesResult)
	})
}

// sufficientAssertions returns the lines that free the loop with no other change, if there are such.
func (c *cure) sufficientAssertions() []string {
	switch {
	case len(c.refused) > 0:
		return nil
	case c.voucher != nil:
		return c.voucher.lines()
	case c.outlook == cured && len(c.edits) == 0 && len(c.n.Facts.Obstacles) == 0:
		return c.trial.lines()
	}
	return nil
}
