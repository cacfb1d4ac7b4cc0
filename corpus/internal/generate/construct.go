package generate

import "fmt"

// An operand is an *expr, a scalar *variable or an int.
type operand any

func toExpr(o operand) *expr {
	switch o := o.(type) {
	case *expr:
		return o
	case *variable:
		return o.at()
	case int:
		return &expr{op: opConstant, typ: integer, value: o}
	}
	panic(fmt.Sprintf("%T is not an operand", o))
}

func toExprs(operands ...operand) []*expr {
	list := make([]*expr, len(operands))
	for i, o := range operands {
		list[i] = toExpr(o)
	}
	return list
}

func (e *expr) is(value int) bool { return e.op == opConstant && e.value == value }

// at refers to an element, or with no subscripts to the variable.
func (v *variable) at(subscripts ...operand) *expr {
	return &expr{op: opRef, typ: v.typ, v: v, args: toExprs(subscripts...)}
}

func (v *variable) address() *expr { return &expr{op: opAddress, typ: pointer, v: v} }

func (v *variable) step(by int) *expr { return &expr{op: opStep, typ: v.typ, v: v, value: by} }

func (r *routine) call(args ...operand) *expr {
	e := &expr{op: opCall, callee: r, args: toExprs(args...)}
	if r.result != nil {
		e.typ = r.result.typ
	}
	return e
}

func typed(o op, t typ, operands ...operand) *expr {
	return &expr{op: o, typ: t, args: toExprs(operands...)}
}

func commonType(a, b *expr) typ { return max(integer, a.typ, b.typ) }

func binary(o op, a, b operand) *expr { return typed(o, commonType(toExpr(a), toExpr(b)), a, b) }

// add folds constants, so that bounds and subscripts read as people write them.
func add(a, b operand) *expr {
	x, y := toExpr(a), toExpr(b)
	switch {
	case y.op != opConstant || y.typ != integer:
		if x.is(0) && x.typ == integer {
			return y
		}
		return binary(opAdd, x, y)
	case x.op == opConstant && x.typ == integer:
		return toExpr(x.value + y.value)
	case x.op == opAdd && x.typ != double && x.typ != doubleComplex && x.args[1].op == opConstant:
		return add(x.args[0], y.value+x.args[1].value)
	case x.op == opSub && x.typ != double && x.typ != doubleComplex && x.args[1].op == opConstant:
		return add(x.args[0], y.value-x.args[1].value)
	case y.value < 0:
		return binary(opSub, x, -y.value)
	case y.value == 0:
		return x
	}
	return binary(opAdd, x, y)
}

func sub(a, b operand) *expr {
	if y := toExpr(b); y.op == opConstant && y.typ == integer {
		return add(a, -y.value)
	}
	return binary(opSub, a, b)
}

func mul(a, b operand) *expr {
	switch x, y := toExpr(a), toExpr(b); {
	case x.typ != integer || y.typ != integer:
		if a == 1 {
			return y
		}
	case x.is(1) || y.is(0):
		return y
	case y.is(1) || x.is(0):
		return x
	}
	return binary(opMul, a, b)
}

func div(a, b operand) *expr { return binary(opDiv, a, b) }
func mod(a, b operand) *expr { return binary(opMod, a, b) }

func compare(o op, a, b operand) *expr { return typed(o, logical, a, b) }

func convert(t typ, o operand) *expr {
	e := toExpr(o)
	switch {
	case e.typ == t:
		return e
	case e.op == opConstant && t == double:
		return &expr{op: opConstant, typ: t, value: e.value}
	}
	return typed(opConvert, t, e)
}

// extreme is MIN or MAX, whose operands Fortran wants in one type.
func extreme(o op, a, b operand) *expr {
	t := commonType(toExpr(a), toExpr(b))
	return typed(o, t, convert(t, a), convert(t, b))
}

func abs(o operand) *expr {
	e := toExpr(o)
	if e.typ != double {
		e = convert(integer, e)
	}
	return typed(opAbs, e.typ, e)
}

// A piece is a *stmt or a []*stmt.
type piece any

func sequence(pieces ...piece) []*stmt {
	var list []*stmt
	for _, p := range pieces {
		if s, ok := p.(*stmt); ok {
			list = append(list, s)
		} else {
			list = append(list, p.([]*stmt)...)
		}
	}
	return list
}

func simple(a action, operands ...operand) *stmt { return &stmt{action: a, args: toExprs(operands...)} }
