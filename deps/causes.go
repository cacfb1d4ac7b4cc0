package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file answers what a report asks about a serial loop. No decision rests on it.

// Suppose returns the facts that the site's loop would have under some more assertions. It returns those of
// [Site.Analyze] if the assertions gain nothing.
func (s *Site) Suppose(assertions []*ir.Hint) *Loop {
	plain := s.Analyze()
	supposing := *s
	supposing.supposed = assertions
	return supposing.asserted(plain, false)
}

func (s *Site) supposedOf(kind ir.HintKind) []*ir.Hint {
	return slices.DeleteFunc(slices.Clone(s.supposed), func(h *ir.Hint) bool { return h.Kind != kind })
}

// Origin is the place in a callee, however deep, where an access is written down.
type Origin struct {
	// Call is the innermost call on the way there. It is nil if the place is not known, or is in the loop itself.
	Call *ir.Call
	Stmt ir.Stmt
	Expr ir.Expr
}

func originOf(a *access) (origin Origin) {
	// A widened access stands for many, and has the text of just one.
	if a.size == 0 && a.effect == 0 {
		return origin
	}
	for ; a.inCallee != nil; a = a.inCallee {
		origin = Origin{a.call, a.inCallee.stmt, a.inCallee.expr}
	}
	return origin
}

// Origins returns those of Source and Sink.
func (d *Dependence) Origins() (source, sink Origin) {
	if d.source == nil || d.sink == nil {
		return source, sink
	}
	return originOf(d.source), originOf(d.sink)
}

// OriginOf returns the statement of a callee that makes an obstacle of a call.
func (l *Loop) OriginOf(o Obstacle) Origin {
	if l.p != nil {
		for _, a := range l.p.summary.accesses {
			if a.effect == o.Cause && a.stmt == o.Stmt && a.expr == o.Expr {
				return originOf(a)
			}
		}
	}
	return Origin{}
}

// IsOnScalar reports whether the dependence is on a scalar variable itself, and not on what a pointer leads to.
func (d *Dependence) IsOnScalar() bool {
	return !d.Aliased && d.source != nil && isScalarAccess(d.source)
}

// Changer returns a store of the loop that may change the value of e.
func (l *Loop) Changer(e ir.Expr) (store Reference, found bool) {
	l.ask(func(p *prover) {
		w := p.newWalker()
		w.value(e)
		for _, a := range w.accesses {
			read := translate(p.known, nil).access(a)
			for _, write := range where(p.summary.accesses, (*access).isWrite) {
				if p.possible(p.table.And(p.meet(read.location, write.location), p.inRange, write.guard)) {
					store, found = referenceTo(write), true
					return
				}
			}
		}
	})
	return store, found
}

// Evolves returns a dependence through an array that every iteration reads and then updates in the same places, if no
// iteration has input of its own. That is how a loop over time steps looks, whatever obstacles it has.
func (l *Loop) Evolves() (state *Dependence) {
	l.ask(func(p *prover) {
		isOnData := func(a *access) bool { return a.effect == 0 && a.base() != nil && !isScalarAccess(a) }
		arrays := where(p.accesses, isOnData)
		if slices.ContainsFunc(arrays, func(a *access) bool { return !a.write && p.mayMove(a) }) {
			return
		}
		for _, group := range p.groupsOf(arrays) {
			if group[0].write || slices.ContainsFunc(group, p.mayMove) {
				continue
			}
			for _, write := range where(group, (*access).isWrite) {
				if holds := p.carries(write, group[0]); p.possible(holds) {
					state = p.newDependence(write, group[0], holds)
					return
				}
			}
		}
	})
	return state
}

// mayMove reports whether an access may be to other places in each iteration.
func (p *prover) mayMove(a *access) bool {
	if sym.Uses(p.summary.counter).Atom(p.placeOf(a.location)) {
		return true
	}
	index := p.site.stmt.(*ir.Loop).Index
	return a.size == 0 && (a.call == nil || ir.Mentions(a.call, index))
}

// MovesWithIndex reports whether either end of the dependence may be at another place in each iteration.
func (d *Dependence) MovesWithIndex() bool {
	moves := true
	if d.p != nil {
		attempt(func() { moves = d.p.mayMove(d.source) || d.p.mayMove(d.sink) })
	}
	return moves
}
