package scalarize

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file spells one element of an array expression. A place gives its position along each dimension, from 0.

// element returns the value of e at a place. What must run first, such as a reduction, is added to the code.
func (x *expander) element(e ir.Expr, place []linear) ir.Expr {
	if !ir.IsArray(e) {
		// What has not been hoisted would be computed for each element.
		require(len(place) == 0 || !ir.Contains(e, isScalarReduction))
		return x.scalar(e)
	}
	require(rankOf(e) == len(place))
	switch e := e.(type) {
	case *ir.Ref, *ir.Member, *ir.Index:
		return x.designated(e, place)
	case *ir.Paren:
		return &ir.Paren{Typed: elementType(e), X: x.element(e.X, place)}
	case *ir.Unary:
		return &ir.Unary{Typed: elementType(e), Op: e.Op, X: x.element(e.X, place)}
	case *ir.Binary:
		return &ir.Binary{Typed: elementType(e), Op: e.Op, X: x.element(e.X, place), Y: x.element(e.Y, place)}
	case *ir.Convert:
		return &ir.Convert{Typed: elementType(e), X: x.element(e.X, place), Implicit: e.Implicit}
	case *ir.Call:
		return x.elementalCall(e, place)
	case *ir.Aggregate:
		loop := onlyImpliedDo(e)
		require(loop != nil)
		index := linearOf(loop.Lo).plus(place[0].scaled(loop.Step)).expr()
		item := substituted(loop.Items[0], map[*ir.Var]ir.Expr{loop.Index: index})
		if convert, ok := item.(*ir.Convert); ok && convert.Implicit {
			// The constructor's type no longer implies it.
			require(convert.T.IsScalar())
			item = ir.NewConvert(item, convert.T)
		}
		return x.scalar(item)
	case *ir.Intrinsic:
		return x.intrinsicElement(e, place)
	}
	panic(refusal{})
}

func elementType(e ir.Expr) ir.Typed { return ir.Typed{T: e.Type().Element()} }

func (x *expander) elements(list []ir.Expr, place []linear) (values []ir.Expr) {
	for _, e := range list {
		values = append(values, x.element(e, place))
	}
	return values
}

// scalar returns e with its reductions done beforehand. Those that may be skipped, as under .AND., stay in place.
func (x *expander) scalar(e ir.Expr) ir.Expr {
	return rewritten(e, func(part ir.Expr) ir.Expr {
		switch call, _ := part.(*ir.Intrinsic); {
		case call != nil && ir.IsReduction(call) && !ir.IsArray(call):
			if x.depth == 0 {
				return x.separately(call)
			}
			return x.reduce(x.withHoistedArguments(call, nil), nil)
		case ir.IsInquiry(part), ir.IsArray(part), call != nil && call.Name == "merge":
			return part
		}
		if logic, ok := part.(*ir.Binary); ok && (logic.Op == ir.And || logic.Op == ir.Or) {
			if first := x.scalar(logic.X); first != logic.X {
				return &ir.Binary{Typed: ir.Typed{T: logic.T}, Op: logic.Op, X: first, Y: logic.Y}
			}
			return part
		}
		return nil
	})
}

func rewritten(e ir.Expr, replace func(ir.Expr) ir.Expr) ir.Expr {
	result, ok := ir.RewriteExpr(e, replace)
	require(ok)
	return result
}

// substituted returns e with values in place of some variables.
func substituted(e ir.Expr, values map[*ir.Var]ir.Expr) ir.Expr {
	return rewritten(e, func(part ir.Expr) ir.Expr {
		if value := values[ir.VarOf(part)]; value != nil {
			return ir.NewConvert(value, part.Type())
		}
		return nil
	})
}

func (x *expander) designated(e ir.Expr, place []linear) ir.Expr {
	if base := rankedBase(e); base != nil {
		return partOf(e, x.element(base, place))
	}
	array, subs := sectionOf(e)
	require(len(subs) == rankOf(array))
	element := &ir.Index{Typed: elementType(e), Base: array}
	for dim, sub := range subs {
		switch triplet, isRange := sub.(*ir.Triplet); {
		case isRange:
			sub = place[0].scaled(triplet.Step).plus(x.firstOf(array, dim, triplet)).expr()
			place = place[1:]
		case ir.IsArray(sub):
			sub = x.element(sub, place[:1])
			place = place[1:]
		}
		element.Subs = append(element.Subs, sub)
	}
	return element
}

// partOf returns what a designator selects from each of some records, for one of them.
func partOf(e, record ir.Expr) ir.Expr {
	if element, ok := e.(*ir.Index); ok {
		return &ir.Index{Typed: elementType(e), Base: partOf(element.Base, record), Subs: element.Subs}
	}
	field := e.(*ir.Member).Field
	return &ir.Member{Typed: ir.Typed{T: field.Type}, Base: record, Field: field}
}

func (x *expander) elementalCall(e *ir.Call, place []linear) ir.Expr {
	require(e.Elemental && e.Interface != nil && ir.Is[*ir.RoutineRef](e.Callee))
	for i, arg := range e.Args {
		if param := e.Interface.Params[i]; param != nil && param.Optional {
			requirePresent(arg)
		}
	}
	call := *e
	call.Typed, call.Elemental, call.Args = elementType(e), false, x.elements(e.Args, place)
	x.isImpure = x.isImpure || !e.Interface.Pure
	return &call
}

// requirePresent refuses an array that, as an optional argument, could stand for none.
func requirePresent(arg ir.Expr) {
	v := ir.VarOf(arg)
	member, _ := arg.(*ir.Member)
	require(v == nil || !v.Optional && !v.Pointer && !v.Allocatable)
	require(member == nil || !member.Field.Allocatable && !member.Field.Pointer)
}

// requireGiven refuses an optional dummy as an optional argument of an intrinsic.
func requireGiven(args ...ir.Expr) {
	for _, arg := range args {
		v := ir.VarOf(arg)
		require(v == nil || !v.Optional || v.Storage.Class != ir.Reference && v.Storage.Class != ir.Indirect)
	}
}

func (x *expander) intrinsicElement(e *ir.Intrinsic, place []linear) ir.Expr {
	switch {
	case ir.IsReduction(e):
		require(!isLocation(e))
		return x.reduce(e, place)
	case e.Name == "transpose":
		return x.element(e.Args[0], []linear{place[1], place[0]})
	case e.Name == "matmul":
		return x.product(e, place)
	case e.Name == "spread":
		require(!isCostly(e.Args[0]))
		dim := dimOf(e)
		return x.element(e.Args[0], slices.Delete(slices.Clone(place), dim, dim+1))
	case e.Name == "cshift" || e.Name == "eoshift":
		return x.shifted(e, place)
	case slices.Contains([]string{"max", "min", "ishftc", "index", "scan", "verify"}, e.Name):
		requireGiven(e.Args[min(2, len(e.Args)):]...)
	case e.Name == "cmplx" && len(e.Args) > 1:
		if convert, ok := e.Args[1].(*ir.Convert); ok {
			requireGiven(convert.X)
		}
		requireGiven(e.Args[1])
	}
	require(isElemental(e))
	call := *e
	call.Typed, call.Args = elementType(e), x.elements(e.Args, place)
	return &call
}

// isCostly reports whether computing an element of e again would be much more than reading it.
func isCostly(e ir.Expr) bool {
	return constructsWithEffects(e) || ir.Contains(e, func(part ir.Expr) bool {
		call, ok := part.(*ir.Intrinsic)
		return ir.IsArray(part) && (ir.Is[*ir.Call](part) || ok && (ir.IsReduction(call) || call.Name == "matmul"))
	})
}

// shifted spells an element of CSHIFT or EOSHIFT.
func (x *expander) shifted(e *ir.Intrinsic, place []linear) ir.Expr {
	array, shift, boundary := e.Args[0], e.Args[1], e.Arg("boundary")
	require(!ir.IsArray(shift) && !ir.IsArray(boundary) && !isCostly(array))
	requireGiven(boundary)
	dim := max(dimOf(e), 0)
	count, by := x.shapeOf(array)[dim].count, linearOf(x.scalar(shift))
	from := slices.Clone(place)
	from[dim] = place[dim].plus(by)
	if e.Name == "cshift" {
		from[dim] = x.wrapped(from[dim], by, count)
		return x.element(array, from)
	}
	value := x.temporary("shifted", e.T.Element())
	tests := []ir.Expr{compare(ir.Ge, from[dim], number(0)), compare(ir.Lt, from[dim], count)}
	if by.isNumber() && by.number >= 0 {
		tests[0] = nil
	} else if by.isNumber() {
		tests[1] = nil
	}
	x.add(&ir.If{
		Cond: ir.Join(ir.And, tests...),
		Then: x.apart(func() { x.add(build.Assign(value, x.element(array, from))) }),
		Else: []ir.Stmt{build.Assign(value, cmp.Or(boundary, build.Constant(0, value.Type)))},
	})
	return ir.NewRef(value)
}

// wrapped returns a position that has been shifted, modulo the count. No element takes a division.
func (x *expander) wrapped(position, by, count linear) linear {
	if !by.isNumber() || by.number < -1 || by.number > 1 {
		kind := by.plus(count).plus(position).kind()
		within := x.intrinsic("modulo", kind, ir.NewConvert(by.expr(), kind), ir.NewConvert(count.expr(), kind))
		position, by = position.minus(by).plus(linearOf(within)), number(1)
	}
	around, isPast := position.minus(count), compare(ir.Ge, position, count)
	if by.number < 0 {
		around, isPast = position.plus(count), compare(ir.Lt, position, number(0))
	}
	kind := around.kind()
	if position.kind() == ir.Int64 {
		kind = ir.Int64
	}
	past, within := ir.NewConvert(around.expr(), kind), ir.NewConvert(position.expr(), kind)
	return linearOf(x.intrinsic("merge", kind, past, within, isPast))
}

// compare relates two sums, with the number on the right.
func compare(op ir.Op, a, b linear) ir.Expr {
	left := linear{terms: a.terms}
	return arithmetic(op, left.expr(), b.minus(number(a.number)).expr())
}

// product spells an element of MATMUL.
func (x *expander) product(e *ir.Intrinsic, place []linear) ir.Expr {
	left, right, t := e.Args[0], e.Args[1], e.T.Element()
	require(t.IsArithmetic() && !isCostly(left) && !isCostly(right))
	x.rounds, x.multiplies = x.rounds || t.IsFloat(), true
	rows, columns := place[:rankOf(left)-1], place[rankOf(left)-1:]
	inner := x.newAxes([]extent{better(x.shapeOf(left)[len(rows)], x.shapeOf(right)[0])})
	total := x.temporary("total", t)
	x.add(build.Assign(total, build.Constant(0, t)))
	x.loops(inner, func() {
		a := x.element(left, slices.Concat(rows, placeOf(inner)))
		b := x.element(right, slices.Concat(placeOf(inner), columns))
		x.add(build.Assign(total, build.Plus(ir.NewRef(total), build.Times(promoted(a, t), promoted(b, t)))))
	})
	return ir.NewRef(total)
}

func promoted(e ir.Expr, t *ir.Type) ir.Expr {
	if ir.SameScalar(e.Type(), t) {
		return e
	}
	return build.Promoted(e, t)
}
