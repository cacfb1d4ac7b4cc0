package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// Piece is a range of a loop's index.
type Piece struct {
	Lo, Hi ir.Expr
	// Single pieces have at most one iteration.
	Single bool
}

// cut is a value of the counter after which a loop is split, and before which too if isolated.
type cut struct {
	at       sym.Poly
	isolated bool
}

// maxCuts bounds the ways of splitting that are offered.
const maxCuts = 3

// Splits returns ways to divide a loop of unit step and at least one trip into
// consecutive pieces, at the iterations where its references meet or cross or its
// tests change (Wolfe, "High performance compilers for parallel computing", 9.3).
//
//	DO I = 1, N                      I from 1 to K-1,
//	   A(I) = A(K) + 1      =>       I = K alone,
//	                                 I from K+1 to N
func (l *Loop) Splits() (splits [][]Piece) {
	l.ask(func(p *prover) {
		if step := p.known.Poly(p.summary.step); !step.Is(1) && !step.Is(-1) {
			return
		}
		var cuts []cut
		add := func(c cut) {
			if !c.at.Any(p.counted) && !slices.ContainsFunc(cuts, func(d cut) bool { return d.at.Equal(c.at) }) {
				cuts = append(cuts, c)
			}
		}
		for _, d := range slices.Concat(l.Carried, l.Avoided) {
			if !d.Aliased {
				p.cutsBetween(d.source, d.sink, add)
				p.cutsIn(p.table.And(d.source.guard, d.sink.guard), add)
			}
		}
		for _, a := range p.accesses {
			if a.effect != 0 {
				p.cutsIn(a.guard, add)
			}
		}
		for _, c := range cuts[:min(len(cuts), maxCuts)] {
			if pieces := p.pieces(c); len(pieces) > 1 {
				splits = append(splits, pieces)
			}
		}
	})
	return splits
}

func (p *prover) cutsBetween(a, b *access, add func(cut)) {
	t := p.table
	if !sameShape(a.location, b.location) {
		return
	}
	for i, d := range a.dims {
		x, xRest := t.Split(d.sub, p.summary.counter)
		y, yRest := t.Split(b.dims[i].sub, p.summary.counter)
		if !x.IsConst() || !y.IsConst() || x.Const == y.Const {
			continue
		}
		if oneIsFixed, theyCross := x.Const*y.Const == 0, x.Const == -y.Const; oneIsFixed || theyCross {
			add(cut{at: t.Quo(yRest.Sub(xRest), x.Sub(y)), isolated: oneIsFixed})
		}
	}
}

func (p *prover) cutsIn(guard *sym.Cond, add func(cut)) {
	for _, c := range guard.Conjuncts() {
		slope, rest := p.table.Split(c.Poly, p.summary.counter)
		switch {
		case !slope.Is(1) && !slope.Is(-1):
		case c.Relation != sym.NonNegative:
			add(cut{rest.Scale(-slope.Const), true})
		case slope.Is(1):
			add(cut{at: rest.Neg().Plus(-1)})
		default:
			add(cut{at: rest})
		}
	}
}

func (p *prover) pieces(c cut) []Piece {
	t, zero := p.table, sym.Int(0)
	last, runs := p.known.Poly(p.summary.last), p.atIteration(zero)
	ranges := []span{{zero, c.at}, {c.at.Plus(1), last}}
	if c.isolated {
		ranges = []span{{zero, c.at.Plus(-1)}, {c.at, c.at}, {c.at.Plus(1), last}}
	}
	loop, step := p.site.stmt.(*ir.Loop), p.known.Poly(p.summary.step).Const
	index := func(k sym.Poly) sym.Poly { return p.known.Poly(p.summary.lo).AddScaled(step, k) }
	later, earlier := t.Max, t.Min
	if step < 0 {
		later, earlier = earlier, later
	}
	var pieces []Piece
	for _, r := range ranges {
		if p.proves(runs, t.Or(t.GT(r.lo, r.hi), t.GT(r.lo, last), t.GT(zero, r.hi))) {
			continue
		}
		lo, hi := index(r.lo), index(r.hi)
		if !p.proves(runs, t.GE(r.lo, zero)) {
			lo = later(lo, index(zero))
		}
		if !p.proves(runs, t.GE(last, r.hi)) {
			hi = earlier(hi, index(last))
		}
		piece := Piece{p.writeLasting(lo), p.writeLasting(hi), p.proves(runs, t.GE(r.lo, r.hi))}
		if lo.Equal(index(zero)) {
			piece.Lo = loop.Lo
		}
		if hi.Equal(index(last)) {
			piece.Hi = loop.Hi
		}
		if piece.Lo == nil || piece.Hi == nil {
			return nil
		}
		piece.Lo = ir.NewConvert(piece.Lo, loop.Index.Type)
		piece.Hi = ir.NewConvert(piece.Hi, loop.Index.Type)
		pieces = append(pieces, piece)
	}
	return pieces
}
