package deps

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file takes a programmer's word where the analysis has no proof either
// way. A dependence that can be proved is never asserted away.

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
	if len(s.scope.r.code.Hints) == 0 || plain.p == nil || plain.burden() == 0 {
		return plain
	}
	best := plain
	for _, relations := range []bool{false, true} {
		if relations && len(s.hints(ir.Relation)) == 0 {
			break
		}
		b := &assertionChecker{Loop: &Loop{Stmt: plain.Stmt, test: sym.True}, site: s, forLanes: forLanes}
		if attempt(func() { b.classify(relations) }) == nil && len(b.Trusts) > 0 && b.burden() < best.burden() && !b.hidesFromCalls() {
			// Later questions are about other orders of execution, on which the hints are silent.
			b.p, best = plain.p, b.Loop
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
	return slices.DeleteFunc(s.scope.r.code.HintsOn(s.stmt, kind), func(h *ir.Hint) bool {
		foreign := false
		ir.Walk([]ir.Stmt{s.stmt}, func(inner ir.Stmt) bool {
			at := inner.At().Span
			foreign = foreign || at.Source != nil && at.Source == h.Scope.Source && (at.Start < h.Scope.Start || at.Start >= h.Scope.End)
			return !foreign
		})
		return foreign
	})
}

func (b *assertionChecker) trust(hints ...*ir.Hint) {
	for _, h := range hints {
		if !slices.Contains(b.Trusts, h) {
			b.Trusts = append(b.Trusts, h)
		}
	}
}

func (b *assertionChecker) classify(relations bool) {
	b.p = b.siteWithSafeCalls().newProver(proving)
	if b.findObstacles(); len(b.Obstacles) > 0 {
		return
	}
	if relations {
		b.assumeRelations()
	}
	groups := b.p.groupsOf(b.p.asMatrices(b.p.accesses))
	var kept []*access
	for _, group := range groups {
		if !isWritten(group) || !b.isCallScratch(group) && !b.frees(group, groups) {
			kept = append(kept, group...)
		}
	}
	b.p.accesses = kept
	b.classifyAccesses()
	b.Checks = slices.DeleteFunc(b.Checks, func(check Check) bool {
		h := b.permutation(check)
		if h != nil {
			b.trust(h)
		}
		return h != nil
	})
}

// assumeRelations adds to the site's facts the relations whose variables cannot
// have changed since the directive.
func (b *assertionChecker) assumeRelations() {
	p := b.p
	p.factsAbout(sym.True)
	for _, h := range b.site.hints(ir.Relation) {
		assigned := p.aliases.Assigned
		if h.Scope.Start == b.Stmt.Span.Start {
			assigned = p.aliases.AssignedIn(b.Stmt.Body)
		}
		changes := ir.Contains(h.Cond, func(e ir.Expr) bool {
			v := ir.VarOf(e)
			return v != nil && v.Storage != nil && assigned[p.objectOf(v)]
		})
		if !changes && !ir.HasEffects(h.Cond) {
			p.facts = append(p.facts, p.context.Cond(p.newWalker().truth(h.Cond)).Conjuncts()...)
			b.trust(h)
		}
	}
}

// frees reports whether hints answer for every dependence of an array, on itself
// and on the other groups.
func (b *assertionChecker) frees(group []*access, all [][]*access) bool {
	p := b.p
	if o := objectAt(group[0].base()); o != nil && o.IsScalar() {
		return false
	}
	var used []*ir.Hint
	answered := func(h *ir.Hint) bool {
		used = append(used, h)
		return h != nil
	}
	general := b.generalHint(group)
	for d := range p.carried(group) {
		if p.isProven(d) {
			return false
		}
		if h := cmp.Or(general, b.callHint(d.source, d.sink)); h != nil {
			used = append(used, h)
		} else if probe := (&Loop{Stmt: b.Stmt, p: p}); probe.checkIndexArrays(group) && answered(b.permutation(probe.Checks[0])) {
			break
		} else {
			return false
		}
	}
	for _, other := range all {
		if x, y := p.conflict(group, other); x != nil && other[0] != group[0] && !answered(cmp.Or(general, b.distinctHint(x, y), b.callHint(x, y))) {
			return false
		}
	}
	b.trust(used...)
	return len(used) > 0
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

func (b *assertionChecker) generalHint(group []*access) *ir.Hint {
	for _, h := range b.site.hints(ir.Concurrent) {
		if !h.OnlyVectors || b.forLanes {
			return h
		}
	}
	return b.naming(ir.NoRecurrence, b.p.variableOf(group[0]))
}

// naming returns a hint of a kind that lists all of vars, or nil.
func (b *assertionChecker) naming(kind ir.HintKind, vars ...*ir.Var) *ir.Hint {
	for _, h := range b.site.hints(kind) {
		if !slices.ContainsFunc(vars, func(v *ir.Var) bool { return h.Vars != nil && !slices.Contains(h.Vars, v) }) {
			return h
		}
	}
	return nil
}

func (b *assertionChecker) distinctHint(x, y *access) *ir.Hint {
	v, w := b.p.variableOf(x), b.p.variableOf(y)
	if v == nil || w == nil || v == w || x.base() == nil || y.base() == nil {
		return nil
	}
	return b.naming(ir.Distinct, v, w)
}

func (b *assertionChecker) callHint(x, y *access) *ir.Hint {
	if x.call == nil && y.call == nil {
		return nil
	}
	return b.naming(ir.ConcurrentCalls)
}

func (b *assertionChecker) permutation(check Check) *ir.Hint {
	if check.Property != Distinct {
		return nil
	}
	var array *ir.Var
	ir.Contains(check.Element.Base, func(e ir.Expr) bool { array = ir.VarOf(e); return array != nil })
	return b.naming(ir.Permutation, array)
}
