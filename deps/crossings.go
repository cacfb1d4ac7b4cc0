package deps

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// Crossings lists the references by which a loop may touch an element that its inner loop sweep stores into, other than
// the sweep's own update of it. Each is one element in an iteration. ok is false if there are others, or if the
// sweep reads a vector that the loop writes. Arrays with different bases are taken to be apart.
//
//	DO K = KLO, KHI
//	   T = A(L,J)                            =>      A(L,J) and A(K,J)
//	   DO I = K+1, N
//	      A(I,J) = A(I,J) + T*A(K,J)*A(I,K)
func (l *Loop) Crossings(sweep *ir.Loop, target ir.Expr) (crossings []ir.Expr, ok bool) {
	l.ask(func(p *prover) {
		i := slices.IndexFunc(p.accesses, func(a *access) bool { return a.write && a.expr == target })
		if i < 0 || p.summary.failure != nil {
			return
		}
		store := p.accesses[i]
		for _, a := range p.accesses {
			isInSweep := a.frame != nil && a.frame.stmt == sweep
			switch {
			case a.effect != 0 || a.isInCall() || a.base() == nil:
				return
			case isScalarAccess(a) && ir.VarOf(a.expr) != nil, isInSweep && ir.Same(a.expr, target):
			case isInSweep && ir.Mentions(a.expr, sweep.Index):
				if p.isEverWritten(a) {
					return
				}
			case isInSweep && p.possible(p.coincides(store, a)):
				return
			case isInSweep && p.isEverWritten(a), !isInSweep && p.everMeet(store, a):
				if !isInSweep && a.frame != nil {
					return
				}
				crossings = append(crossings, a.expr)
			}
		}
		ok = true
	})
	return crossings, ok
}

func (p *prover) isEverWritten(a *access) bool {
	return slices.ContainsFunc(p.accesses, func(b *access) bool { return b.write && p.everMeet(a, b) })
}

// everMeet reports whether two accesses with one base may touch the same byte, in any two iterations.
func (p *prover) everMeet(a, b *access) bool {
	return a.base() == b.base() &&
		(p.possible(p.carries(a, b)) || p.possible(p.carries(b, a)) || p.possible(p.coincides(a, b)))
}
