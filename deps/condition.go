package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
)

// Limits that keep a run-time test cheap and readable.
const (
	maxPieces   = 24
	maxLiterals = 10
)

// isHopeless reports whether a test never holds, or is too long for simplifying to save it.
func isHopeless(test *sym.Cond) bool { return test == sym.False || literals(test) > 3*maxLiterals }

// avoid returns a test, on values that the loop does not change, under which bad
// cannot hold (Pugh and Wonnacott, "Constraint-based array dependence analysis",
// 1998). It is False if every such test would fail in all cases worth running
// in parallel, which typical describes.
//
//	DO I = 1, N                      bad: some I' > I has I' = I + K, which comes to 0 < K < N
//	   A(I+K) = A(I)        =>       test: K <= 0 or K >= N
func (p *prover) avoid(bad, typical *sym.Cond) *sym.Cond {
	t := p.table
	test, pieces := sym.True, 0
	hidden := sym.NewTest(func(a *sym.Atom) bool { return a.Kind == sym.Counter || !p.exprBuilder().canWrite(a) })
	complete := t.Steps <= p.deadline && t.Project(bad, hidden, func(piece *sym.Cond) bool {
		pieces++
		if pieces > maxPieces {
			return false
		}
		if !p.possible(t.And(piece, test)) {
			return true
		}
		escape := sym.False
		for _, c := range piece.Conjuncts() {
			if p.possible(t.And(t.Not(c), typical)) {
				escape = t.Or(escape, t.Not(c))
			}
		}
		test = t.And(test, escape)
		return test != sym.False
	})
	if !complete || !p.possible(t.And(test, typical)) {
		return sym.False
	}
	return test
}

// typical returns the condition that both accesses happen, in loops of some length.
func (p *prover) typical(a, b *access) *sym.Cond {
	t := p.table
	b = p.later.of(b)
	happen := t.And(p.relevant(a.guard), p.relevant(b.guard), p.inRange, p.later.Cond(p.inRange))
	long := t.And(happen, p.atIteration(sym.Int(8)))
	for _, innermost := range []*frame{a.frame, b.frame} {
		for f := innermost; f != nil; f = f.outer {
			if f.counted && !f.last.IsConst() {
				long = t.And(long, t.GE(f.last, sym.Int(3)))
			}
		}
	}
	if p.possible(long) {
		return long
	}
	return happen
}

// simplify shortens a conjunction of disjunctions, for loops of at least the given trips.
func (p *prover) simplify(test *sym.Cond, trips int64) *sym.Cond {
	t, given := p.table, p.atIteration(sym.Int(trips-1))
	test = p.dropImplied(test, given)
	terms := []*sym.Cond{sym.True}
	for _, clause := range test.Conjuncts() {
		var next []*sym.Cond
		for _, term := range terms {
			for _, literal := range clause.Disjuncts() {
				if both := t.And(term, literal); t.Satisfiable(both, given) {
					next = append(next, joinBounds(t, p.dropImplied(both, given)))
				}
			}
		}
		terms = next
		if len(terms) > maxPieces {
			return test
		}
	}
	for i := len(terms) - 1; i >= 0; i-- {
		if others := slices.Delete(slices.Clone(terms), i, i+1); t.Implies(t.And(terms[i], given), t.Or(others...)) {
			terms = others
		}
	}
	if expanded := t.Or(terms...); literals(expanded) < literals(test) {
		return expanded
	}
	return joinBounds(t, test)
}

func (p *prover) dropImplied(c, given *sym.Cond) *sym.Cond {
	t, kept := p.table, c.Conjuncts()
	for i := len(kept) - 1; i >= 0; i-- {
		if others := slices.Delete(slices.Clone(kept), i, i+1); t.Implies(t.And(t.And(others...), given), kept[i]) {
			kept = others
		}
	}
	return t.And(kept...)
}

// joinBounds turns x >= 0 and x <= 0 into x = 0.
func joinBounds(t *sym.Table, c *sym.Cond) *sym.Cond {
	parts := slices.Clone(c.Conjuncts())
	for i, part := range parts {
		if part.Relation == sym.NonNegative && slices.Contains(c.Conjuncts(), t.GE(sym.Int(0), part.Poly)) {
			parts[i] = t.EQ(part.Poly, sym.Int(0))
		}
	}
	return t.And(parts...)
}

func literals(c *sym.Cond) int {
	if c.Relation < sym.All {
		return 1
	}
	count := 0
	for _, part := range c.Parts {
		count += literals(part)
	}
	return count
}
