package scalarize

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file spells the reductions as loops.
//
//	SUM(A**2, MASK=A > 0)    =>    TOTAL = 0
//	                               DO I = 1, N
//	                                  IF (A(I) > 0) TOTAL = TOTAL + A(I)**2

// isLocation reports whether e is a MAXLOC or a MINLOC that gives all the subscripts of one element.
func isLocation(e *ir.Intrinsic) bool {
	return strings.HasSuffix(e.Name, "loc") && ir.IsReduction(e) && e.Arg("dim") == nil
}

// reduced returns the arrays that a reduction runs over.
func reduced(e *ir.Intrinsic) []ir.Expr {
	if e.Name == "dot_product" {
		return e.Args
	}
	if mask := maskOf(e); mask != nil {
		return []ir.Expr{e.Args[0], mask}
	}
	return e.Args[:1]
}

// maskOf returns the mask that selects among a reduction's values, or nil.
func maskOf(e *ir.Intrinsic) ir.Expr {
	if mask := e.Arg("mask"); mask != e.Args[0] {
		return mask
	}
	return nil
}

// reduction is one use of such an intrinsic, for one element of its result.
type reduction struct {
	*expander
	call *ir.Intrinsic
	// place is that element's, and dim the dimension that is reduced, or -1 for all.
	place []linear
	dim   int
}

// reduce adds the loops of a reduction to the code, and returns its result.
func (x *expander) reduce(e *ir.Intrinsic, place []linear) ir.Expr {
	r := &reduction{x, e, place, dimOf(e)}
	t := e.T.Element()
	require(ir.IsArray(e.Args[0]) && e.Args[0].Type().Element().IsScalar() && e.Arg("back") == nil)
	requireGiven(maskOf(e))
	maySkip := maskOf(e) != nil || e.Name == "any" || e.Name == "all"
	require(!maySkip || !constructsWithEffects(e))
	switch e.Name {
	case "sum":
		return r.accumulate("total", ir.Add, 0, func(at []linear) ir.Expr { return r.element(e.Args[0], at) })
	case "product":
		return r.accumulate("total", ir.Mul, 1, func(at []linear) ir.Expr { return r.element(e.Args[0], at) })
	case "dot_product":
		require(t.IsArithmetic())
		return r.accumulate("total", ir.Add, 0, r.dotTerm)
	case "count":
		return r.count()
	case "any", "all":
		return r.search(e.Name == "any")
	case "norm2":
		return r.norm()
	case "maxval", "minval":
		return r.extreme()
	}
	if r.dim < 0 {
		return r.location(r.list("places", t, rankOf(e.Args[0])))
	}
	return r.location(r.temporary("place", t))
}

// sweep adds loops over the selected elements, and returns the outermost. visit gets the place of each in the argument.
func (r *reduction) sweep(visit func(at []linear)) *ir.Loop {
	shape := r.commonShape(reduced(r.call))
	if r.dim >= 0 {
		shape = shape[r.dim : r.dim+1]
	}
	axes := r.newAxes(shape)
	at := placeOf(axes)
	if r.dim >= 0 {
		at = slices.Insert(slices.Clone(r.place), r.dim, at...)
	}
	return r.loops(axes, func() {
		var selected ir.Expr
		if mask := maskOf(r.call); mask != nil {
			selected = r.element(mask, at)
		}
		r.when(selected, func() { visit(at) })
	})
}

func (r *reduction) accumulate(name string, op ir.Op, start int64, term func(at []linear) ir.Expr) ir.Expr {
	total := r.temporary(name, r.call.T.Element())
	r.add(build.Assign(total, build.Constant(start, total.Type)))
	r.sweep(func(at []linear) { r.add(build.Assign(total, ir.NewBinary(op, ir.NewRef(total), term(at)))) })
	return ir.NewRef(total)
}

func (r *reduction) dotTerm(at []linear) ir.Expr {
	a, b := r.element(r.call.Args[0], at), r.element(r.call.Args[1], at)
	if a.Type().Kind == ir.Complex {
		a = r.intrinsic("conjg", a.Type(), a)
	}
	return build.Times(promoted(a, r.call.T), promoted(b, r.call.T))
}

func (r *reduction) count() ir.Expr {
	total := r.temporary("tally", r.call.T.Element())
	r.add(build.Assign(total, build.Constant(0, total.Type)))
	r.sweep(func(at []linear) { r.when(r.element(r.call.Args[0], at), func() { r.add(build.Step(total, 1)) }) })
	return ir.NewRef(total)
}

// search spells ANY and ALL, which stop at the first element that has the given value.
func (r *reduction) search(wanted bool) ir.Expr {
	answer, done := r.temporary("answer", ir.Bool), &ir.Label{}
	r.add(build.Flag(answer, !wanted))
	r.sweep(func(at []linear) {
		found := r.element(r.call.Args[0], at)
		if !wanted {
			found = ir.NewNot(found)
		}
		r.when(found, func() { r.add(build.Flag(answer, wanted), &ir.Goto{Target: done}) })
	}).Done = done
	return ir.NewConvert(ir.NewRef(answer), r.call.T.Element())
}

// held returns an element of the argument in a form that may be read twice.
func (r *reduction) held(at []linear) ir.Expr {
	value := r.element(r.call.Args[0], at)
	if ir.Is[*ir.Index](value) || ir.Is[*ir.Ref](value) {
		return value
	}
	held := r.temporary("value", value.Type())
	r.add(build.Assign(held, value))
	return ir.NewRef(held)
}

// checked adds a simple loop for the usual data, and the careful one for where its test fails. A compiler is left to do
// that, if the whole intrinsic can be named.
func (r *reduction) checked(result *ir.Var, quick func() (failed ir.Expr), careful func()) ir.Expr {
	if slices.ContainsFunc(r.call.Args, ir.HasEffects) {
		careful()
		return ir.NewRef(result)
	}
	failed := quick()
	again := r.enclosed(build.Assign(result, r.call), careful)
	if len(r.place) > 0 {
		again.Array = nil
	}
	r.rare[again] = true
	r.add(&ir.If{Cond: failed, Then: []ir.Stmt{again}})
	return ir.NewRef(result)
}

// beats returns the relation of a better value to a worse one, and the value that any number is at least as good as.
func (r *reduction) beats(like *ir.Var) (ir.Op, ir.Expr) {
	huge := r.intrinsic("huge", like.Type, ir.NewRef(like))
	if strings.HasPrefix(r.call.Name, "min") {
		return ir.Lt, huge
	}
	return ir.Gt, &ir.Unary{Typed: ir.Typed{T: like.Type}, Op: ir.Neg, X: huge}
}

// isBetter is the test of the careful loops, which pass over a NaN unless all values are.
func isBetter(op ir.Op, value ir.Expr, best *ir.Var) ir.Expr {
	test := ir.NewBinary(op, value, ir.NewRef(best))
	if best.Type.Kind != ir.Real {
		return test
	}
	replacesNaN := ir.Join(ir.And, ir.NewNot(isNumber(ir.NewRef(best))), isNumber(value))
	return ir.Join(ir.Or, test, replacesNaN)
}

func isNumber(e ir.Expr) ir.Expr { return ir.NewBinary(ir.Ge, e, e) }

// extreme spells MAXVAL and MINVAL.
func (r *reduction) extreme() ir.Expr {
	best := r.temporary("best", r.call.T.Element())
	op, worst := r.beats(best)
	quick := func() ir.Expr {
		r.add(build.Assign(best, worst))
		r.sweep(func(at []linear) {
			value := r.held(at)
			r.when(ir.NewBinary(op, value, ir.NewRef(best)), func() { r.add(build.Assign(best, value)) })
		})
		return ir.NewBinary(op.Negated(), ir.NewRef(best), worst)
	}
	return r.checked(best, quick, func() {
		ofNone, isFirst := worst, r.temporary("first", ir.Bool)
		if op == ir.Gt && best.Type.Kind == ir.Integer {
			ofNone = ir.Offset(worst, -1)
		}
		r.add(build.Assign(best, ofNone), build.Flag(isFirst, true))
		r.sweep(func(at []linear) {
			value := r.held(at)
			r.when(ir.Join(ir.Or, ir.NewRef(isFirst), isBetter(op, value, best)), func() {
				r.add(build.Assign(best, value), build.Flag(isFirst, false))
			})
		})
	})
}

// location spells MAXLOC and MINLOC, into a result that is a scalar or has an element for each dimension.
func (r *reduction) location(result *ir.Var) ir.Expr {
	best := r.temporary("best", r.call.Args[0].Type().Element())
	op, worst := r.beats(best)
	places := []*ir.Var{result}
	if r.dim < 0 {
		places = nil
		for range rankOf(r.call.Args[0]) {
			places = append(places, r.temporary("place", result.Type.Elem))
		}
	}
	sweep := func(takes func(value ir.Expr) ir.Expr) {
		for _, place := range places {
			r.add(build.Assign(place, build.Constant(0, place.Type)))
		}
		r.add(build.Assign(best, worst))
		r.sweep(func(at []linear) {
			value := r.held(at)
			r.when(takes(value), func() {
				r.add(build.Assign(best, value))
				for i, place := range places {
					r.add(build.Assign(place, ir.NewConvert(at[max(r.dim, i)].plus(number(1)).expr(), place.Type)))
				}
			})
		})
		for i := 0; r.dim < 0 && i < len(places); i++ {
			r.add(ir.NewAssign(ir.NewIndex(result, ir.NewInt(int64(i+1), ir.Int32)), ir.NewRef(places[i])))
		}
	}
	isNowhere := build.Compare(ir.Eq, ir.NewRef(places[0]), 0)
	quick := func() ir.Expr {
		sweep(func(value ir.Expr) ir.Expr { return ir.NewBinary(op, value, ir.NewRef(best)) })
		return isNowhere
	}
	return r.checked(result, quick, func() {
		sweep(func(value ir.Expr) ir.Expr { return ir.Join(ir.Or, isNowhere, isBetter(op, value, best)) })
	})
}

// safeSquares bounds, for each kind, the sums of squares that neither overflow nor underflow has spoilt.
var safeSquares = map[int64][2]string{4: {"1e-25", "1e37"}, 8: {"1e-280", "1e307"}}

// norm spells NORM2.
func (r *reduction) norm() ir.Expr {
	t := r.call.T.Element()
	bounds, ok := safeSquares[t.Size]
	require(ok)
	r.rounds = true
	constant := func(digits string) ir.Expr { return &ir.RealConst{Typed: ir.Typed{T: t}, Digits: digits} }
	square := func(at []linear) ir.Expr {
		return ir.NewBinary(ir.Pow, r.element(r.call.Args[0], at), ir.NewInt(2, ir.Int32))
	}
	norm := r.temporary("norm", t)
	quick := func() ir.Expr {
		squares := r.accumulate("squares", ir.Add, 0, square)
		r.add(build.Assign(norm, r.intrinsic("sqrt", t, squares)))
		isSafe := ir.Join(ir.And,
			ir.NewBinary(ir.Gt, squares, constant(bounds[0])), ir.NewBinary(ir.Lt, squares, constant(bounds[1])))
		return ir.NewNot(isSafe)
	}
	return r.checked(norm, quick, func() {
		r.add(build.Assign(norm, constant("0")))
		r.sweep(func(at []linear) {
			r.add(build.Assign(norm, r.intrinsic("hypot", t, ir.NewRef(norm), r.element(r.call.Args[0], at))))
		})
	})
}
