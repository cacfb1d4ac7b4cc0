package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// value is a scalar in registers, in the order of its parts in memory. A
// complex number has two halves, and a quadruple-precision one two Doubles.
type value []*ssa.Value

var (
	byteType    = &ir.Type{Kind: ir.Integer, Size: 1, Align: 1, Unsigned: true}
	singleType  = &ir.Type{Kind: ir.Real, Size: 4, Align: 4}
	quadType    = &ir.Type{Kind: ir.Real, Size: 16, Align: 16}
	voidType    = &ir.Type{Kind: ir.Void}
	addressType = ir.PointerTo(voidType)
)

func realType(size int64) *ir.Type {
	return map[int64]*ir.Type{4: singleType, 8: ir.Float64, 16: quadType}[size]
}

// partOf returns the type of half a complex number, or a real type itself.
func partOf(t *ir.Type) *ir.Type {
	if t.Kind == ir.Complex {
		return realType(t.Size / 2)
	}
	return t
}

func isQuad(t *ir.Type) bool { return t.IsFloat() && partOf(t).Size == 16 }

// registersOf returns the type, the size and the number of the parts of a scalar.
func (f *function) registersOf(t *ir.Type) (part ssa.Type, size int64, count int) {
	switch {
	case !t.IsScalar() || !t.IsFloat() && t.Size > 8 || t.IsFloat() && (partOf(t) == nil || partOf(t).Size < 4):
		f.refuse("a value that is %s", describe(t))
	case !t.IsFloat():
		return ssa.Int, t.Size, 1
	case partOf(t).Size == 4:
		return ssa.Single, 4, int(t.Size / 4)
	}
	return ssa.Double, 8, int(t.Size / 8)
}

func describe(t *ir.Type) string {
	switch {
	case t.Kind == ir.Array:
		return "an array"
	case t.Kind == ir.Integer || t.Kind == ir.Logical:
		return "a 128-bit integer"
	case t.Kind == ir.Character:
		return "a string"
	}
	return "of a derived, vector, atomic or other special type"
}

// isUnsigned reports whether an integer, a truth value or an address compares and widens without a sign.
func (f *function) isUnsigned(t *ir.Type) bool {
	return t.Unsigned || t.Kind == ir.Pointer || t.Kind == ir.Logical && !f.isFortran()
}

// hasLength reports whether a Fortran argument comes with a hidden length.
func hasLength(t *ir.Type) bool {
	return t.Element().Kind == ir.Character || t.Kind == ir.Function && t.Elem.Kind == ir.Character
}

// visitBounds calls visit on the expressions that size t, or what it points to.
func visitBounds(t *ir.Type, visit func(ir.Expr)) {
	for ; t != nil && t.Kind != ir.Function; t = t.Elem {
		for _, dim := range t.Dims {
			for _, e := range []ir.Expr{dim.Lower, dim.Upper, dim.Start} {
				if e != nil {
					visit(e)
				}
			}
		}
		if t.Len != nil {
			visit(t.Len)
		}
	}
}

func isSizedAtRunTime(t *ir.Type) bool {
	varies := func(e ir.Expr) bool {
		_, constant := ir.IntValue(e)
		return e != nil && !constant
	}
	if t.Size > 0 || t.Kind != ir.Array {
		return t.Size == 0 && varies(t.Len)
	}
	return isSizedAtRunTime(t.Elem) || slices.ContainsFunc(t.Dims, func(d ir.Dim) bool { return varies(d.Lower) || varies(d.Upper) })
}

func hasUnknownSize(t *ir.Type) bool { return t.Element().Kind == ir.Unknown && t.Size == 0 }

// fixBounds evaluates the bounds of a type once, where it is declared.
func (f *function) fixBounds(t *ir.Type) {
	visitBounds(t, func(e ir.Expr) {
		if _, constant := ir.IntValue(e); !constant {
			f.fixBound(f.lengthIn(e))
		}
	})
}

// lengthIn returns the length from which the C reader made an upper bound, or else e.
func (f *function) lengthIn(e ir.Expr) ir.Expr {
	if upper, ok := e.(*ir.Binary); ok && !f.isFortran() {
		return upper.X
	}
	return e
}

func (f *function) fixBound(e ir.Expr) {
	if f.hiddenVars[hiddenKey{e, length}] == nil {
		f.define(e, length, f.integer(e))
	}
}

// boundValue returns a bound as it was when its type was declared.
func (f *function) boundValue(e ir.Expr) *ssa.Value {
	if n, ok := ir.IntValue(e); ok {
		return f.Int(n)
	}
	key := f.lengthIn(e)
	if f.hiddenVars[hiddenKey{key, length}] == nil {
		return f.integer(e)
	}
	if key != e {
		return f.With(ssa.Sub, f.hidden(key, length), 1)
	}
	return f.hidden(key, length)
}

// sizeOf returns the bytes of a C type, or of a Fortran one whose length is declared.
func (f *function) sizeOf(t *ir.Type) *ssa.Value {
	switch {
	case !f.isFortran() && hasUnknownSize(t):
		f.refuse("a type whose size it does not know")
	case !isSizedAtRunTime(t):
		return f.Int(t.Size)
	case t.Kind == ir.Character:
		return f.Max(f.boundValue(t.Len), f.Int(0))
	}
	size := f.sizeOf(t.Elem)
	for _, dim := range t.Dims {
		if dim.Upper == nil {
			f.refuse("the size of an array whose last bound is not declared")
		}
		extent := f.count(f.boundValue(dim.Lower), f.boundValue(dim.Upper))
		if f.isFortran() {
			extent = f.Max(extent, f.Int(0))
		}
		size = f.Op(ssa.Mul, size, extent)
	}
	return size
}

// count returns hi-lo+1.
func (f *function) count(lo, hi *ssa.Value) *ssa.Value {
	return f.With(ssa.Add, f.Op(ssa.Sub, hi, lo), 1)
}

// classOf numbers the types that C does not let overlap. Fortran has two: handles, and all else.
func (f *function) classOf(t *ir.Type) int {
	const handles, data = -1, -2
	switch {
	case t == wordType:
		return handles
	case f.isFortran():
		return data
	case f.AssumeAliasing || t.Size == 1:
		return 0
	}
	t = partOf(t)
	return int(t.Kind)<<8 | int(t.Size)
}
