package normalize

import (
	"math"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file gives the copying and the clearing of whole arrays the loops that the rest of a nest has.

// SpellCopies turns memcpy, and memset to zero, into loops over numbers.
//
//	memcpy(u, v, n*sizeof *u);      =>      for (k = 0; k < n; k++)
//	                                            u[k] = v[k];
func SpellCopies(f *Form) bool {
	return f.setBody(bottomUp(f.Loop.Body, func(s ir.Stmt) []ir.Stmt {
		if evaluation, ok := s.(*ir.Eval); ok && f.isCopy(evaluation.X) {
			if loop := f.copyingLoop(evaluation.X.(*ir.Call)); loop != nil {
				return loop
			}
		}
		return []ir.Stmt{s}
	}))
}

func (f *Form) isCopy(e ir.Expr) bool {
	call, ok := e.(*ir.Call)
	if !ok || len(call.Args) != 3 {
		return false
	}
	name := f.Program.LibraryName(call)
	return name == "memcpy" || name == "memset"
}

// copyingLoop returns the loop that does what a call does, or nil.
func (f *Form) copyingLoop(call *ir.Call) []ir.Stmt {
	target := numbersAt(call.Args[0])
	if target == nil || ir.HasEffects(call.Args[2]) {
		return nil
	}
	element := target.Type().Elem
	factors := elementsIn(call.Args[2], element.Size)
	if factors == nil {
		return nil
	}
	to, from := ir.NewTemporary("to", target.Type()), ir.NewTemporary("from", target.Type())
	index := ir.NewTemporary("k", ir.Int64)
	if len(factors) == 1 && ir.SameScalar(factors[0].Type(), f.indexType()) {
		index.Type = f.indexType()
	}
	at := func(pointer *ir.Var) ir.Expr {
		return &ir.Index{Typed: ir.Typed{T: element}, Base: ir.NewRef(pointer), Subs: []ir.Expr{ir.NewRef(index)}}
	}

	code, value := []ir.Stmt{build.Assign(to, target)}, ir.NewInt(0, ir.Int32)
	if f.Program.LibraryName(call) == "memcpy" {
		source := numbersAt(call.Args[1])
		if source == nil || !isSameNumber(source.Type().Elem, element) {
			return nil
		}
		code = append(code, build.Assign(from, source))
		value = at(from)
	} else if fill, isLiteral := ir.Literal(call.Args[1]); !isLiteral || fill != 0 {
		return nil
	}

	first, count := ir.NewInt(0, index.Type), ir.NewInt(1, index.Type)
	for _, factor := range factors {
		factor = ir.NewConvert(factor, index.Type)
		code = append(code, &ir.If{Cond: build.Compare(ir.Lt, factor, 0), Then: []ir.Stmt{&ir.Stop{}}})
		count = build.Times(count, ownCopy(factor))
	}
	code = append(code, build.Count(index, first, ir.Offset(count, -1), ir.NewAssign(at(to), value)))
	return build.Scoped([]*ir.Var{to, from, index}, code)
}

// isSameNumber reports whether two types are the same, and stay so under other settings.
func isSameNumber(a, b *ir.Type) bool {
	return ir.SameScalar(a, b) && a.Setting == b.Setting
}

// elementsIn returns the factors of the number of elements in some bytes, or nil if that may not be whole.
func elementsIn(bytes ir.Expr, size int64) []ir.Expr {
	factors := factorsOf(bytes)
	for i, factor := range factors {
		value, isKnown := ir.IntValue(factor)
		isFixed := isKnown && !ir.Contains(factor, ir.IsConfigurable)
		if !isFixed || value <= 0 || value%size != 0 || value > math.MaxInt32 {
			continue
		}
		if value == size && len(factors) > 1 {
			factors = slices.Delete(factors, i, i+1)
		} else {
			factors[i] = ir.NewInt(value/size, ir.Int32)
		}
		if slices.ContainsFunc(factors, func(e ir.Expr) bool { return ownCopy(e) == nil }) {
			return nil
		}
		return factors
	}
	return nil
}

// factorsOf takes a product apart, through the conversions that widen.
func factorsOf(e ir.Expr) []ir.Expr {
	switch e := ir.Bare(e).(type) {
	case *ir.Convert:
		if e.X.Type().Kind == ir.Integer && e.X.Type().Size <= e.T.Size {
			return factorsOf(e.X)
		}
	case *ir.Binary:
		if mayWrap := e.T.Wraps || e.T.Unsigned && e.T.Size < 8; e.Op == ir.Mul && !mayWrap {
			return append(factorsOf(e.X), factorsOf(e.Y)...)
		}
	}
	return []ir.Expr{e}
}

// numbersAt returns an argument as a pointer to the numbers that it points to, or nil.
func numbersAt(arg ir.Expr) ir.Expr {
	for ir.Is[*ir.Convert](ir.Bare(arg)) && arg.Type().Kind == ir.Pointer && arg.Type().Elem.Kind == ir.Void {
		arg = ir.Bare(arg).(*ir.Convert).X
	}
	t := arg.Type()
	if t.Kind != ir.Pointer && t.Kind != ir.Array || ir.HasEffects(arg) {
		return nil
	}
	element := t.Elem.Element()
	if !element.IsArithmetic() || element.Volatile || element.Size > 8 && element.Kind == ir.Real {
		return nil // a long double has padding, which an assignment need not copy
	}
	return &ir.Convert{Typed: ir.Typed{T: ir.PointerTo(element.Unqualified())}, X: arg, Implicit: true}
}
