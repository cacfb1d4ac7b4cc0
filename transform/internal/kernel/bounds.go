package kernel

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/polyhedral"
)

// This file keeps the loops of a routine to the product's trips and slopes.

type affine = polyhedral.Affine

// forms writes linear forms over the variables of a routine.
type forms struct {
	integer *ir.Type
	symbols []*ir.Var
}

func (f *forms) symbol(v *ir.Var) affine {
	f.symbols = ir.AppendNew(f.symbols, v)
	return polyhedral.Variable(slices.Index(f.symbols, v))
}

func (f *forms) number(value int64) ir.Expr { return ir.NewInt(value, f.integer) }

// write puts what is added before what is subtracted.
func (f *forms) write(a affine) (sum ir.Expr) {
	term := func(i int, sign int64) ir.Expr { return build.Times(f.number(sign*a.Coef(i)), ir.NewRef(f.symbols[i])) }
	for i := range f.symbols {
		if a.Coef(i) > 0 {
			sum = build.SumOf(sum, term(i, 1))
		}
	}
	if sum == nil {
		sum, a.Const = f.number(a.Const), 0
	}
	for i := range f.symbols {
		if value, isNumber := ir.Literal(sum); a.Coef(i) < 0 && isNumber && value == 0 {
			sum = &ir.Unary{Typed: ir.Typed{T: f.integer}, Op: ir.Neg, X: term(i, -1)}
		} else if a.Coef(i) < 0 {
			sum = build.Minus(sum, term(i, -1))
		}
	}
	return ir.Offset(sum, a.Const)
}

// isNotNegative returns a >= 0, as a comparison of two sums.
func (f *forms) isNotNegative(a affine) ir.Expr {
	var added affine
	for i := range f.symbols {
		added = added.Plus(max(a.Coef(i), 0), polyhedral.Variable(i))
	}
	added.Const = max(a.Const, 0)
	return ir.NewBinary(ir.Ge, f.write(added), f.write(added.Plus(-1, a)))
}

func extremum(name string, values []ir.Expr) ir.Expr {
	if len(values) == 1 {
		return values[0]
	}
	return ir.NewIntrinsic(name, values...)
}

// stretch is a part of a loop: its index runs from zero to last, and counts from origin.
type stretch struct {
	origin, last affine
	// end, if not nil, is the length of the whole loop, which the stretch may reach beyond.
	end *affine
}

// box has a stretch of each loop.
type box [3]stretch

func (w *writer) trips(l Loop) affine { return w.symbol(w.params[&w.Trips[l]]) }

func (w *writer) whole() (all box) {
	for l := range all {
		all[l].last = w.trips(Loop(l)).Offset(-1)
	}
	return all
}

func (w *writer) presentBlock() box {
	firstRow := affine{}.Plus(w.Block[Rows], w.symbol(w.panel))
	return box{
		Rows:    {firstRow, affine{Const: w.Block[Rows] - 1}, new(w.trips(Rows))},
		Columns: {w.symbol(w.firstColumn), affine{Const: w.Block[Columns] - 1}, new(w.trips(Columns))},
		Sum:     {w.symbol(w.firstStep), w.symbol(w.steps).Offset(-1), nil},
	}
}

func (w *writer) position(at box, l Loop) affine { return at[l].origin.Plus(1, w.symbol(w.index[l])) }

// isWithin reports whether a slope is about no other loops than those.
func (s *Slope) isWithin(loops ...Loop) bool {
	for l, coef := range s.Coefs {
		if coef != 0 && !slices.Contains(loops, Loop(l)) {
			return false
		}
	}
	return true
}

// corner is the end of a stretch at which a slope is taken.
type corner int64

const best, worst corner = 1, -1

// margin returns the sum that a slope requires not to be negative: at the indexes of some loops,
// and at a corner of the box for the others.
func (w *writer) margin(s *Slope, at box, which corner, indexed ...Loop) affine {
	sum := w.symbol(w.params[&s.Offset])
	for l, coef := range s.Coefs {
		position := at[l].origin
		if slices.Contains(indexed, Loop(l)) {
			position = w.position(at, Loop(l))
		} else if coef == int64(which) {
			position = position.Plus(1, at[l].last)
		}
		sum = sum.Plus(coef, position)
	}
	return sum
}

// isInside tests that the indexes of two loops select an element that the product uses.
func (w *writer) isInside(at box, loops ...Loop) (test ir.Expr) {
	for _, l := range loops {
		if at[l].end != nil {
			test = ir.Join(ir.And, test, ir.NewBinary(ir.Lt, w.write(w.position(at, l)), w.write(*at[l].end)))
		}
	}
	for _, s := range w.Slopes {
		if s.isWithin(loops...) {
			test = ir.Join(ir.And, test, w.isNotNegative(w.margin(s, at, best, loops...)))
		}
	}
	return test
}

// isWhole is [writer.isInside] for all values of the indexes.
func (w *writer) isWhole(at box, loops ...Loop) (test ir.Expr) {
	for _, l := range loops {
		if last := at[l].origin.Plus(1, at[l].last); at[l].end != nil {
			test = ir.Join(ir.And, test, ir.NewBinary(ir.Lt, w.write(last), w.write(*at[l].end)))
		}
	}
	return ir.Join(ir.And, test, w.holdAt(at, worst, func(s *Slope) bool { return s.isWithin(loops...) }))
}

// holdAt tests some slopes at a corner of a box. It is nil if there are none.
func (w *writer) holdAt(at box, which corner, chosen func(*Slope) bool) (test ir.Expr) {
	for _, s := range w.Slopes {
		if chosen(s) {
			test = ir.Join(ir.And, test, w.isNotNegative(w.margin(s, at, which)))
		}
	}
	return test
}

// limit solves a margin for the index of a loop.
func (w *writer) limit(margin affine, l Loop, coef int64) ir.Expr {
	return w.write(w.symbol(w.index[l]).Plus(-coef, margin))
}

// stepsAt returns the range of k that all elements of a box have, or with the best corner, that any has.
func (w *writer) stepsAt(at box, which corner) (first, last ir.Expr) {
	var lows, highs []ir.Expr
	for _, s := range w.Slopes {
		if coef := s.Coefs[Sum]; coef > 0 {
			lows = append(lows, w.limit(w.margin(s, at, which, Sum), Sum, coef))
		} else if coef < 0 {
			highs = append(highs, w.limit(w.margin(s, at, which, Sum), Sum, coef))
		}
	}
	return extremum("max", append(lows, w.number(0))), extremum("min", append(highs, w.write(at[Sum].last)))
}

// nest returns loops over a box, outermost first. Each of the chosen slopes bounds the last of its loops.
func (w *writer) nest(at box, chosen func(*Slope) bool, order []Loop, body ...ir.Stmt) (loop *ir.Loop) {
	for level, l := range slices.Backward(order) {
		lows, highs := []ir.Expr{w.number(0)}, []ir.Expr{w.write(at[l].last)}
		if at[l].end != nil {
			highs = slices.Insert(highs, 0, w.write(at[l].end.Plus(-1, at[l].origin).Offset(-1)))
		}
		for _, s := range w.Slopes {
			coef, around := s.Coefs[l], order[:level+1]
			if coef == 0 || !chosen(s) || !s.isWithin(around...) {
				continue
			}
			if limit := w.limit(w.margin(s, at, best, around...), l, coef); coef > 0 {
				lows = slices.Insert(lows, 0, limit)
			} else {
				highs = slices.Insert(highs, 0, limit)
			}
		}
		loop = build.Count(w.index[l], extremum("max", lows), extremum("min", highs), body...)
		body = []ir.Stmt{loop}
	}
	return loop
}
