package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
)

// This file takes unsigned subscripts for plain integers, behind a test that they do not wrap around.
//
//	for (unsigned i = 0; i < m; i++)
//	    for (unsigned j = 0; j < n; j++)       =>       if ((long)m * n <= 4294967296) ...
//	        a[i * n + j] = 0;

func isWrapped(a *sym.Atom) bool { return a.Kind == sym.Wrapped }

// mayWrap reports whether the address of some access may wrap around.
func (p *prover) mayWrap() bool {
	wraps := sym.NewTest(isWrapped)
	return p.table.HasWraps && slices.ContainsFunc(p.accesses, func(a *access) bool {
		return len(a.dims) > 0 && a.address(p.table).Any(wraps)
	})
}

// unwrap drops the wrap-arounds that a test of sizes rules out, and adds that test to boundTests.
func (p *prover) unwrap() {
	if !p.mayWrap() {
		return
	}
	r := p.newRanger()
	r.assumed = sym.True
	sizes := r.unwrappingSizes()
	p.accesses = translate(sizes, nil).all(p.accesses)
	p.inRange = sizes.Cond(p.inRange)
	p.last = sizes.Poly(p.last)
	for i, a := range p.accesses {
		exact := p.table.NewSubst(func(s *sym.Subst, x *sym.Atom) (sym.Poly, bool) {
			if x.Kind != sym.Wrapped {
				return sym.Poly{}, false
			}
			value := s.Poly(p.congruent(x))
			return value, r.fits(value, x, a)
		})
		c := *a
		c.origin = exact.Poly(a.origin)
		c.dims = translate(exact, nil).dimensions(a.dims)
		p.accesses[i] = &c
	}
	p.boundTests = p.table.And(p.boundTests, r.assumed)
}

// unwrappingSizes returns the substitution for the values that no loop changes, such as n - 1.
func (r *ranger) unwrappingSizes() *sym.Subst {
	return r.table.NewSubst(func(s *sym.Subst, x *sym.Atom) (sym.Poly, bool) {
		if x.Kind != sym.Wrapped || r.counted.Atom(x) {
			return sym.Poly{}, false
		}
		value := s.Poly(r.congruent(x))
		return value, value.Degree() <= 2 && r.require(r.table.Between(x.Args[1], value, x.Args[2]))
	})
}

// congruent returns what an atom wraps, less the wrap-arounds inside that, which cannot change the outcome.
func (p *prover) congruent(wrapped *sym.Atom) sym.Poly {
	return p.table.NewSubst(func(s *sym.Subst, x *sym.Atom) (sym.Poly, bool) {
		if x.Kind == sym.Wrapped && x.Args[1].Equal(wrapped.Args[1]) && x.Args[2].Equal(wrapped.Args[2]) {
			return s.Poly(x.Args[0]), true
		}
		if x.Kind == sym.Gate {
			return p.table.Select(x.Cond, s.Poly(x.Args[0]), s.Poly(x.Args[1])), true
		}
		return x.Poly(), x.Kind != sym.Product
	}).Poly(wrapped.Args[0])
}

// fits requires that a value stays in the range of a wrapped atom whenever an access happens.
func (r *ranger) fits(value sym.Poly, wrapped *sym.Atom, a *access) bool {
	t, loops, assumed := r.table, r.loopsAround(a), r.assumed
	happens := t.And(r.inRange, a.guard)
	tops, okTops := r.tops(value.Sub(wrapped.Args[2]), loops, happens)
	depths, okDepths := r.tops(wrapped.Args[1].Sub(value), loops, happens)
	test := sym.True
	for _, excess := range slices.Concat(tops, depths) {
		if !r.isNonNegative(excess.Neg(), happens) {
			test = t.And(test, t.GE(sym.Int(0), excess))
		}
	}
	if okTops && okDepths && r.isModest(value, loops) && r.require(test) {
		return true
	}
	r.assumed = assumed
	return false
}

// isModest reports whether 64 bits hold a value for any loops that end: no term has two factors but for their sizes.
func (r *ranger) isModest(value sym.Poly, loops []*frame) bool {
	isFree := func(factor *sym.Atom) bool {
		bounds := func(f *frame) bool { return f.last.Any(sym.Uses(factor)) }
		return factor.Kind != sym.Counter && !slices.ContainsFunc(loops, bounds)
	}
	const longStride = 1 << 16
	for _, term := range value.Terms {
		free := 0
		if max(term.Coef, -term.Coef) > longStride {
			free++
		}
		for _, factor := range term.Atom.AsFactors() {
			if isFree(factor) {
				free++
			}
		}
		if free > 1 && term.Atom.Poly().Degree() > 2 {
			return false
		}
	}
	return true
}

// require assumes a test that can be written, and that a loop of some length may pass.
func (r *ranger) require(test *sym.Cond) bool {
	all := r.table.And(r.assumed, test)
	if test.Any(r.opaque) || test.Any(r.counted) || !r.possible(r.table.And(all, r.atIteration(sym.Int(longTrips)))) {
		return false
	}
	r.assumed = all
	return true
}
