package deps

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file takes a programmer's word where the analysis has no proof either
// way. A dependence that can be proved is never asserted away.
//
//	C*$* ASSERT PERMUTATION (IX)
//	      DO I = 1, N                     =>       parallel, with no check of IX
//	         A(IX(I)) = A(IX(I)) + 1

// assertionChecker classifies a loop with the hints on it taken as true.
type assertionChecker struct {
	*Loop
	site *Site
	// calls is nil unless some call is taken to be safe.
	calls *safeCalls
	// forLanes is set if the hints that vouch only for vectors count too.
	forLanes bool
}

// asserted returns the facts about a loop given its hints, if they beat the plain ones.
func (s *Site) asserted(plain *Loop, forLanes bool) *Loop {
	if len(s.scope.r.code.Hints) == 0 && len(s.supposed) == 0 || plain.p == nil || plain.burden() == 0 {
		return plain
	}
	best := plain
	for _, withRelations := range []bool{false, true} {
		if withRelations && len(s.hints(ir.Relation)) == 0 {
			break
		}
		c := &assertionChecker{Loop: &Loop{Stmt: plain.Stmt, test: sym.True}, site: s, forLanes: forLanes}
		failure := attempt(func() { c.classify(withRelations) })
		if failure == nil && len(c.Trusts) > 0 && c.burden() < best.burden() && !c.hidesFromCalls() {
			// Later questions are about other orders of execution, on which the hints are silent.
			c.p = plain.p
			c.Presumed = ir.Join(ir.AndThen, s.premises(), c.viewedArraysExist())
			best = c.Loop
		}
	}
	return best
}

// AnalyzeForLanes is [Site.Analyze] for vector lanes alone, for which more hints may vouch.
func (s *Site) AnalyzeForLanes() *Loop { return s.asserted(s.Analyze(), true) }

// burden is like rank, and counts the arrays that each thread must accumulate apart.
func (l *Loop) burden() int {
	const obstacle = 1000
	burden := l.rank() + obstacle*len(l.Obstacles)
	for _, r := range l.Reductions {
		if r.Bounds != nil {
			burden++
		}
	}
	return burden
}

// hints returns those on the site's loop, unless a rewrite has moved other code into it.
func (s *Site) hints(kind ir.HintKind) []*ir.Hint {
	all := append(s.scope.r.code.HintsOn(s.stmt, kind), s.supposedOf(kind)...)
	return slices.DeleteFunc(all, func(h *ir.Hint) bool {
		foreign := false
		ir.Walk([]ir.Stmt{s.stmt}, func(inner ir.Stmt) bool {
			at := inner.At().Span
			isOutside := at.Start < h.Scope.Start || at.Start >= h.Scope.End
			foreign = foreign || at.Source != nil && at.Source == h.Scope.Source && isOutside
			return !foreign
		})
		return foreign
	})
}

func (c *assertionChecker) trust(hints ...*ir.Hint) {
	for _, h := range hints {
		if !slices.Contains(c.Trusts, h) {
			c.Trusts = append(c.Trusts, h)
		}
	}
}

func (c *assertionChecker) classify(withRelations bool) {
	c.p = c.siteWithSafeCalls().newProver(proving)
	c.findObstacles()
	if len(c.Obstacles) > 0 {
		return
	}
	if withRelations {
		c.assumeRelations()
	}
	groups := c.p.groupsOf(c.p.withMatrices())
	var kept []*access
	for _, group := range groups {
		if private := c.vouchedPrivate(group); private != nil {
			kept = append(kept, private...)
		} else if !isWritten(group) || !c.isCallScratch(group) && !c.frees(group, groups) {
			kept = append(kept, group...)
		}
	}
	c.p.accesses = kept
	c.classifyAccesses()
	c.Checks = slices.DeleteFunc(c.Checks, func(check Check) bool {
		h := c.permutation(check)
		if h != nil {
			c.trust(h)
		}
		return h != nil
	})
}

// assumeRelations adds to the site's facts the relations whose variables cannot
// have changed since the directive.
func (c *assertionChecker) assumeRelations() {
	p := c.p
	p.factsAbout(sym.True)
	for _, h := range c.site.hints(ir.Relation) {
		assigned := p.aliases.Assigned
		if h.Scope.Start == c.Stmt.Span.Start {
			assigned = p.aliases.AssignedIn(c.Stmt.Body)
		}
		changes := ir.Contains(h.Cond, func(e ir.Expr) bool {
			v := ir.VarOf(e)
			return syntax.HasStorage(v) && assigned[p.objectOf(v)]
		})
		if !changes && !ir.HasEffects(h.Cond) {
			p.facts = append(p.facts, p.context.Cond(p.newWalker().truth(h.Cond)).Conjuncts()...)
			c.trust(h)
		}
	}
}

// frees reports whether hints answer for every dependence of an array, on itself
// and on the other groups.
func (c *assertionChecker) frees(group []*access, all [][]*access) bool {
	p := c.p
	if isScalarGroup(group) {
		return false
	}
	var used []*ir.Hint
	general := c.generalHint(group)
	for d := range p.carried(group) {
		if p.isProven(d) {
			return false
		}
		if h := cmp.Or(general, c.callHint(d.source, d.sink)); h != nil {
			used = append(used, h)
			continue
		}
		h := c.permutationFreeing(group)
		if h == nil {
			return false
		}
		used = append(used, h)
		break // it answers for them all
	}
	for _, other := range all {
		x, y := p.conflict(group, other)
		if x == nil || other[0] == group[0] {
			continue
		}
		h := cmp.Or(general, c.distinctHint(x, y), c.callHint(x, y))
		if h == nil {
			return false
		}
		used = append(used, h)
	}
	c.trust(used...)
	return len(used) > 0
}

// permutationFreeing returns a hint that says what a run-time check of a group's index array would, or nil.
func (c *assertionChecker) permutationFreeing(group []*access) *ir.Hint {
	probe := &Loop{Stmt: c.Stmt, p: c.p}
	if !probe.checkProperties(group) {
		return nil
	}
	return c.permutation(probe.Checks[0])
}

// isProven reports whether two accesses meet whatever the data: their subscripts
// differ by constants, or one writes the same place in every iteration.
func (p *prover) isProven(d *Dependence) bool {
	varies := sym.NewTest(func(a *sym.Atom) bool { return a == p.summary.counter })
	for _, a := range []*access{d.source, d.sink} {
		if a.write && !varies.Atom(p.placeOf(a.location)) && !mayVaryUnseen(a) {
			return true
		}
	}
	source, sink := d.source.location, p.later.of(d.sink).location
	if d.Aliased || source.size == 0 || sink.size == 0 {
		return false
	}
	symbolic := sym.NewTest(func(a *sym.Atom) bool { return a.Kind != sym.Counter })
	if sameShape(source, sink) {
		return !p.meet(source, sink).Any(symbolic)
	}
	return !source.address(p.table).Sub(sink.address(p.table)).Any(symbolic)
}

// mayVaryUnseen reports whether an access lies at a place that the walk lost track of.
func mayVaryUnseen(a *access) bool { return a.size == 0 && !a.hidden }

func (c *assertionChecker) generalHint(group []*access) *ir.Hint {
	for _, h := range c.site.hints(ir.Concurrent) {
		if !h.OnlyVectors || c.forLanes {
			return h
		}
	}
	return c.naming(ir.NoRecurrence, c.p.variableOf(group[0]))
}

// naming returns a hint of a kind that lists all of vars, or nil.
func (c *assertionChecker) naming(kind ir.HintKind, vars ...*ir.Var) *ir.Hint {
	for _, h := range c.site.hints(kind) {
		if !slices.ContainsFunc(vars, func(v *ir.Var) bool { return h.Vars != nil && !slices.Contains(h.Vars, v) }) {
			return h
		}
	}
	return nil
}

func (c *assertionChecker) distinctHint(x, y *access) *ir.Hint {
	v, w := c.p.variableOf(x), c.p.variableOf(y)
	if v == nil || w == nil || v == w || x.base() == nil || y.base() == nil {
		return nil
	}
	return c.naming(ir.Distinct, v, w)
}

func (c *assertionChecker) callHint(x, y *access) *ir.Hint {
	if x.call == nil && y.call == nil {
		return nil
	}
	return c.naming(ir.ConcurrentCalls)
}

func (c *assertionChecker) permutation(check Check) *ir.Hint {
	if check.Property != Distinct {
		return nil
	}
	return c.naming(ir.Permutation, firstVar(check.Element.Base))
}
