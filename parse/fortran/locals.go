package fortran

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file estimates the size of local variables, also where the tree has none: a
// STRUCTURE, or a bound such as NINT(XL/DX). The compiler knows it, and places the variable by it.

// bulk is a rough size in bytes.
type bulk struct {
	bytes float64
	// varies is set if the size is only known at run time, and unseen if another file has a say in it.
	varies, unseen bool
	// isActive is set for a derived type that is initialized or freed on each call.
	isActive bool
}

const (
	// pointerBytes is about the size of an array's descriptor.
	pointerBytes = 64
	// unmodelledBytes stands for a scalar of a kind, or of a type, that is out of sight.
	unmodelledBytes = 32
)

// describeLocals gives each local variable of the scope its [ir.Local].
func (s *scope) describeLocals() {
	for _, sym := range s.order {
		v := sym.v
		if v == nil || v.Storage == nil || v.Storage.Class != ir.Automatic || !sym.isVariable() ||
			sym.is(dummy|result) {
			continue
		}
		v.Local = &ir.Local{SavePoint: s.savePoint(sym), IsNamed: sym.is(used), SizesAnother: sym.is(inquired)}
		if sym.is(allocatable) {
			continue
		}
		size := sym.bulk()
		if !size.varies {
			v.Local.Bytes = int64(min(size.bytes, 1<<62))
		}
		v.Local.MayVary, v.Local.IsActive = size.unseen && !size.varies, size.isActive
		v.Local.Shape, v.Local.SharesShape = s.shapeOf(sym)
		v.Local.IsInBlock = s != s.owner
	}
}

// shapeOf locates the bounds in a variable's declaration, if they can be edited there.
func (s *scope) shapeOf(sym *symbol) (shape ir.Span, shared bool) {
	if sym.dims == nil || sym.dims.stmt.Pinned || isWithin(sym.dims.stmt.Group, s.owner.routine.Span) {
		return shape, false
	}
	items := sym.dims.items
	node := sym.dims.stmt.Node(items[0].Where().From, items[len(items)-1].Where().To)
	if !node.HasText() || sym.sharesDims && !spanOf(sym.dims.stmt).Overlaps(sym.decl) {
		return shape, false
	}
	return node.Span, sym.sharesDims
}

func (sym *symbol) bulk() bulk { return sym.componentBulk(sym.variable().Type) }

// componentBulk is bulk for a symbol that need not have a variable.
func (sym *symbol) componentBulk(t *ir.Type) bulk {
	if sym.is(allocatable | pointer) {
		return bulk{bytes: pointerBytes, isActive: sym.is(allocatable)}
	}
	size := bulk{bytes: float64(t.Element().Size)}
	switch element := t.Element(); {
	case element.Kind == ir.Character && element.Size == 0:
		size = roughly(element.Len)
	case element.Kind == ir.Struct && element.Symbol != "":
		size = sym.home.definitionOf(element).size
		size.bytes = max(size.bytes, float64(element.Size))
	case element.Kind == ir.Unknown:
		size = sym.home.derivedBulk(sym.typeRule())
	}
	for _, d := range t.Dims {
		lower, upper := roughly(d.Lower), roughly(d.Upper)
		size.bytes *= max(upper.bytes-lower.bytes+1, 0)
		size.varies = size.varies || lower.varies || upper.varies
		size.unseen = size.unseen || lower.unseen || upper.unseen
	}
	return size
}

// derivedBulk returns the size of a type that is not modelled.
func (s *scope) derivedBulk(rule *declaredType) bulk {
	if rule != nil && rule.derived != "" {
		for _, key := range []string{rule.derived, structureKey(rule.derived), strings.TrimPrefix(rule.derived, "/")} {
			if definition, _ := s.find(key); definition != nil && definition.size != nil {
				return *definition.size
			}
		}
		return bulk{bytes: unmodelledBytes, isActive: true}
	}
	return bulk{bytes: unmodelledBytes}
}

// roughly evaluates a bound in floating point. A constant that it cannot fold is taken to be big.
func roughly(e ir.Expr) bulk {
	const big = 1 << 20
	if e == nil {
		return bulk{varies: true}
	}
	if value, ok := ir.IntValue(e); ok {
		return bulk{bytes: float64(value)}
	}
	switch e := e.(type) {
	case *ir.RealConst:
		value, _ := strconv.ParseFloat(e.Digits, 64)
		return bulk{bytes: value}
	case *ir.Ref:
		if e.Var.Storage == nil {
			return roughly(e.Var.Value)
		}
		isForeign := e.Var.Storage.Class == ir.Indirect && e.Var.Type.Kind == ir.Unknown
		return bulk{bytes: big, varies: !isForeign, unseen: isForeign}
	case *ir.Call:
		return bulk{varies: true}
	case *ir.Intrinsic:
		if slices.Contains([]string{"size", "ubound", "len"}, e.Name) {
			return inquiredSize(e)
		}
	}
	var values []float64
	result := bulk{bytes: big}
	ir.Operands(e, func(x ir.Expr) {
		operand := roughly(x)
		values = append(values, operand.bytes)
		result.varies, result.unseen = result.varies || operand.varies, result.unseen || operand.unseen
	})
	if value, ok := combine(e, values); ok && !result.unseen && !math.IsNaN(value) {
		result.bytes = value
	}
	return result
}

// inquiredSize is roughly for SIZE, UBOUND and LEN, of all the dimensions together unless one is named.
func inquiredSize(e *ir.Intrinsic) bulk {
	t, size := e.Args[0].Type(), bulk{bytes: 1}
	if e.Name == "len" {
		return roughly(t.Element().Len)
	}
	dims := t.Dims
	if len(e.Args) > 1 {
		if dim, ok := ir.IntValue(e.Args[1]); ok && 1 <= dim && int(dim) <= len(dims) {
			dims = dims[dim-1 : dim]
		}
	}
	size.varies = len(dims) == 0
	for _, d := range dims {
		lower, upper := roughly(d.Lower), roughly(d.Upper)
		size.bytes *= upper.bytes - lower.bytes + 1
		size.varies = size.varies || lower.varies || upper.varies
		size.unseen = size.unseen || lower.unseen || upper.unseen
	}
	return size
}

// combine applies the operator of e to the values of its operands.
func combine(e ir.Expr, x []float64) (float64, bool) {
	switch e := e.(type) {
	case *ir.Paren, *ir.Convert:
		return x[0], true
	case *ir.Unary:
		return -x[0], e.Op == ir.Neg
	case *ir.Binary:
		results := []float64{ir.Add: x[0] + x[1], ir.Sub: x[0] - x[1], ir.Mul: x[0] * x[1], ir.Div: x[0] / x[1],
			ir.Pow: math.Pow(x[0], x[1])}
		return results[min(e.Op, ir.Pow)], e.Op <= ir.Pow
	case *ir.Intrinsic:
		switch e.Name {
		case "nint", "int", "real", "ceiling", "floor", "aint", "anint", "abs":
			return math.Abs(x[0]), true
		case "sqrt":
			return math.Sqrt(x[0]), true
		case "max", "merge":
			return slices.Max(x), true
		case "min":
			return slices.Min(x), true
		case "kind", "digits", "precision", "range", "bit_size", "storage_size", "rank":
			return unmodelledBytes, true
		}
	}
	return 0, false
}
