package omp

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// shadow is an array on the heap that holds one state of another, or several along a further dimension.
type shadow struct {
	*ir.Var
	// shape is a variable that has the bounds of the part of original that is kept.
	original, shape *ir.Var
	language        ir.Language
}

// newShadow numbers the states from 0 to last, which is nil for a single one.
func newShadow(language ir.Language, original, shape *ir.Var, suffix string, last ir.Expr) *shadow {
	t := &ir.Type{Kind: ir.Array, Elem: shape.Type.Elem.Unqualified(), Dims: shape.Type.Dims}
	switch {
	case last == nil:
	case language == ir.Fortran:
		t.Dims = append(slices.Clip(t.Dims), ir.Dim{Lower: build.Number(0, last), Upper: last})
	default:
		t = build.ArrayOf(t, last)
	}
	return &shadow{build.OnHeap(original.Name+suffix, t), original, shape, language}
}

// at returns the element that stands, in a state which may be nil, for the present one of [build.EachElement].
func (s *shadow) at(state ir.Expr, element func(*ir.Var) ir.Expr) ir.Expr {
	switch {
	case state == nil:
		return element(s.Var)
	case s.language == ir.Fortran:
		return ir.NewIndex(s.Var, append(slices.Clip(element(s.shape).(*ir.Index).Subs), state)...)
	}
	inState, _ := ir.RewriteExpr(element(s.shape), func(e ir.Expr) ir.Expr {
		if ir.VarOf(e) == s.shape {
			return ir.NewIndex(s.Var, state)
		}
		return nil
	})
	return inState
}

// transfer is a way to move a value between an array and its shadow.
type transfer uint8

const (
	storeInShadow transfer = iota
	loadFromShadow
	// updateFromShadow leaves alone an element that has the value already. It may be another thread's.
	updateFromShadow
)

// each returns loops that move all the elements between an array and one state.
func (s *shadow) each(state ir.Expr, array *ir.Var, how transfer) []ir.Stmt {
	return build.EachElement(s.shape, func(element func(*ir.Var) ir.Expr) []ir.Stmt {
		own, kept := element(array), s.at(state, element)
		switch how {
		case storeInShadow:
			return []ir.Stmt{ir.NewAssign(kept, own)}
		case loadFromShadow:
			return []ir.Stmt{ir.NewAssign(own, kept)}
		}
		return s.ifOther(own, kept, func(value ir.Expr) ir.Stmt { return ir.NewAssign(own, value) })
	})
}

// ifOther returns code that runs a statement, which is given the value of y, if x has another.
func (s *shadow) ifOther(x, y ir.Expr, then func(y ir.Expr) ir.Stmt) []ir.Stmt {
	if t := x.Type(); s.language == ir.Fortran && t.Kind == ir.Real && t.Size == 8 {
		return build.When(ir.NewBinary(ir.Ne, bitsOf(x), bitsOf(y)), []ir.Stmt{then(y)})
	}
	this, that := ir.NewTemporary("this", x.Type().Unqualified()), ir.NewTemporary("that", x.Type().Unqualified())
	test := build.When(s.hasOtherBits(ir.NewRef(this), ir.NewRef(that)), []ir.Stmt{then(ir.NewRef(that))})
	return build.Scoped([]*ir.Var{this, that}, append([]ir.Stmt{build.Assign(this, x), build.Assign(that, y)}, test...))
}

// bitsOf returns one of Fortran's numbers of eight bytes as an integer.
func bitsOf(x ir.Expr) ir.Expr {
	return &ir.Intrinsic{Typed: ir.Typed{T: ir.Int64}, Name: "transfer", Args: []ir.Expr{x, ir.NewInt(0, ir.Int64)}}
}

// hasOtherBits returns the test that two values differ. Zeros of either sign do, and any two NaNs do not.
func (s *shadow) hasOtherBits(x, y ir.Expr) (differ ir.Expr) {
	t := x.Type()
	switch t.Kind {
	case ir.Struct:
		for _, f := range t.Fields {
			field := func(e ir.Expr) ir.Expr { return &ir.Member{Typed: ir.Typed{T: f.Type}, Base: e, Field: f} }
			differ = ir.Join(ir.OrElse, differ, s.hasOtherBits(field(x), field(y)))
		}
		return differ
	case ir.Complex:
		half := &ir.Type{Kind: ir.Real, Size: t.Size / 2, Align: t.Size / 2}
		for _, name := range complexParts[s.language] {
			part := func(e ir.Expr) ir.Expr {
				return &ir.Intrinsic{Typed: ir.Typed{T: half}, Name: name, Args: []ir.Expr{e}}
			}
			differ = ir.Join(ir.OrElse, differ, s.hasOtherBits(part(x), part(y)))
		}
		return differ
	}
	sign := func(e ir.Expr) ir.Expr {
		one := &ir.RealConst{Typed: ir.Typed{T: t.Unqualified()}, Digits: "1"}
		return ir.NewIntrinsic(signFunction[s.language], one, e)
	}
	hasNumber := ir.Join(ir.OrElse, ir.NewBinary(ir.Ge, x, x), ir.NewBinary(ir.Ge, y, y))
	areUnequal := ir.Join(ir.AndThen, ir.NewBinary(ir.Ne, x, y), hasNumber)
	return ir.Join(ir.OrElse, areUnequal, ir.NewBinary(ir.Ne, sign(x), sign(y)))
}

var (
	signFunction = [...]string{ir.Fortran: "sign", ir.C: "copysign"}
	complexParts = [...][]string{ir.Fortran: {"real", "aimag"}, ir.C: {"real", "imag"}}
)
