package c

import (
	"strings"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/ir"
)

// qualifiers is a set of type qualifiers.
type qualifiers uint8

const (
	isConst qualifiers = 1 << iota
	isVolatile
	isRestrict
	isAtomic
)

func qualifiersOf(t *ir.Type) (q qualifiers) {
	if t.Const {
		q |= isConst
	}
	if t.Volatile {
		q |= isVolatile
	}
	if t.Restrict {
		q |= isRestrict
	}
	return q
}

// types makes each type once. Variants that differ in qualifiers or spelling
// are copies of one plain type, and those of a struct share its fields.
type types struct {
	abi      *cc.ABI
	basics   map[cc.Kind]*ir.Type
	pointers map[*ir.Type]*ir.Type
	variants map[variant]*ir.Type
	plains   map[*ir.Type]*ir.Type
	// records holds what the tree has no place for, by plain struct type.
	records map[*ir.Type]*record

	intType, sizeType, voidType *ir.Type
	unsignedWchar               bool
}

type variant struct {
	plain    *ir.Type
	spelling string
	qualifiers
}

type record struct {
	complete bool
	// local is set for a struct that is defined in a function.
	local bool
	// copies are the variants to fill in once the fields are known.
	copies []*ir.Type
}

func (ts *types) init(target *target) {
	*ts = types{abi: target.config.ABI, basics: map[cc.Kind]*ir.Type{}, pointers: map[*ir.Type]*ir.Type{},
		variants: map[variant]*ir.Type{}, plains: map[*ir.Type]*ir.Type{}, records: map[*ir.Type]*record{}}
	ts.intType, ts.sizeType, ts.voidType = ts.basic(cc.Int), ts.basic(cc.ULong), ts.basic(cc.Void)
	wchar, _ := target.Macro("__WCHAR_TYPE__")
	ts.unsignedWchar = strings.Contains(wchar, "unsigned")
}

func (ts *types) basic(kind cc.Kind) *ir.Type {
	if t := ts.basics[kind]; t != nil {
		return t
	}
	layout := ts.abi.Types[kind]
	t := &ir.Type{Size: layout.Size, Align: int64(layout.Align)}
	switch kind {
	case cc.Void:
		t = &ir.Type{Kind: ir.Void}
	case cc.Bool:
		t.Kind = ir.Logical
	case cc.Char:
		t.Kind, t.Unsigned = ir.Integer, !ts.abi.SignedChar
	case cc.SChar, cc.Short, cc.Int, cc.Long, cc.LongLong, cc.Int128:
		t.Kind = ir.Integer
	case cc.UChar, cc.UShort, cc.UInt, cc.ULong, cc.ULongLong, cc.UInt128:
		t.Kind, t.Unsigned = ir.Integer, true
	case cc.Float, cc.Double, cc.LongDouble:
		t.Kind = ir.Real
	case cc.ComplexFloat, cc.ComplexDouble, cc.ComplexLongDouble:
		t.Kind = ir.Complex
	}
	ts.basics[kind] = t
	return t
}

func (ts *types) pointerTo(elem *ir.Type) *ir.Type {
	t := ts.pointers[elem]
	if t == nil {
		layout := ts.abi.Types[cc.Ptr]
		t = &ir.Type{Kind: ir.Pointer, Size: layout.Size, Align: int64(layout.Align), Elem: elem}
		ts.pointers[elem] = t
	}
	return t
}

// unmodelled is a type whose values and accesses the tree cannot describe.
func unmodelled(size, align int64) *ir.Type {
	return &ir.Type{Size: max(size, 0), Align: align, Volatile: true}
}

func (ts *types) plain(t *ir.Type) *ir.Type {
	if plain := ts.plains[t]; plain != nil {
		return plain
	}
	return t
}

func (ts *types) variant(t *ir.Type, spelling string, q qualifiers) *ir.Type {
	if t.Spelling == spelling && qualifiersOf(t) == q {
		return t
	}
	key := variant{ts.plain(t), spelling, q}
	if key.plain.Spelling == spelling && qualifiersOf(key.plain) == q {
		return key.plain
	}
	made := ts.variants[key]
	if made == nil {
		made = new(*key.plain)
		made.Spelling, made.Const, made.Volatile, made.Restrict = spelling, q&isConst != 0, q&isVolatile != 0, q&isRestrict != 0
		ts.variants[key], ts.plains[made] = made, key.plain
		if r := ts.records[key.plain]; r != nil {
			r.copies = append(r.copies, made)
		}
	}
	return made
}

// qualified adds qualifiers to t, or to the elements of an array.
func (ts *types) qualified(t *ir.Type, q qualifiers) *ir.Type {
	switch {
	case q == 0 || t.Kind == ir.Function:
		return t
	case t.Kind == ir.Array:
		array := *t
		array.Elem = ts.qualified(t.Elem, q)
		array.Const, array.Volatile = array.Elem.Const, array.Elem.Volatile
		return &array
	case q&isAtomic != 0:
		return unmodelled(t.Size, t.Align)
	}
	return ts.variant(t, t.Spelling, qualifiersOf(t)|q)
}

func (ts *types) unqualified(t *ir.Type) *ir.Type {
	if t.Kind == ir.Array {
		return t
	}
	return ts.variant(t, t.Spelling, 0)
}

// spelled names a scalar type. A name that hides a qualifier cannot declare a temporary, and is passed over.
func (ts *types) spelled(t *ir.Type, spelling string) *ir.Type {
	if !t.IsScalar() || qualifiersOf(t) != 0 {
		return t
	}
	return ts.variant(t, spelling, 0)
}

// arrayOf takes a nil length for an unknown one, and a negative count for one that is not constant.
func (ts *types) arrayOf(elem *ir.Type, length ir.Expr, count int64) *ir.Type {
	t := &ir.Type{Kind: ir.Array, Elem: elem, Size: max(count, 0) * elem.Size, Align: elem.Align, Const: elem.Const, Volatile: elem.Volatile}
	dim := ir.Dim{Lower: ts.integer(ir.Node{}, 0)}
	switch {
	case count >= 0 && (length == nil || !contains(length, isRef)):
		dim.Upper = ts.integer(ir.Node{}, count-1)
	case length != nil:
		one := &ir.IntConst{Typed: ir.Typed{T: length.Type()}, Value: 1}
		dim.Upper = &ir.Binary{Typed: one.Typed, Op: ir.Sub, X: length, Y: one}
	}
	t.Dims = []ir.Dim{dim}
	return t
}

// lengthOf undoes what arrayOf did to the length of an array.
func (ts *types) lengthOf(array *ir.Type) ir.Expr {
	switch upper := array.Dims[0].Upper.(type) {
	case *ir.IntConst:
		return ts.integer(upper.Node, upper.Value+1)
	case *ir.Binary:
		return upper.X
	}
	return nil
}

// integer makes a constant that has no text.
func (ts *types) integer(near ir.Node, value int64) *ir.IntConst {
	t := ts.intType
	if !t.Holds(value) {
		t = ts.basic(cc.LongLong)
	}
	return &ir.IntConst{Typed: typed(implied(near), t), Value: value}
}

// sameType reports whether a value of one type is a value of the other as it stands.
func (ts *types) sameType(a, b *ir.Type) bool {
	switch {
	case a == b:
		return true
	case a.Kind == ir.Struct || a.Kind == ir.Unknown:
		return ts.plain(a) == ts.plain(b)
	case a.Elem != nil && a.Size == 0 && a.Kind == ir.Array:
		return false // two run-time lengths may differ
	}
	return ir.SameScalar(a, b) && (a.Elem == nil || ts.sameType(a.Elem, b.Elem))
}

// common applies the usual arithmetic conversions to two promoted types.
func (ts *types) common(a, b *ir.Type) *ir.Type {
	switch {
	case ir.SameScalar(a, b) && a.Spelling != b.Spelling:
		return ts.plain(a) // the names may come to mean different types
	case a.IsFloat() != b.IsFloat():
		if b.IsFloat() {
			return b
		}
		return a
	case a.Kind == ir.Real && b.Kind == ir.Complex:
		return ts.common(ts.complexOf(a), b)
	case a.Kind == ir.Complex && b.Kind == ir.Real:
		return ts.common(a, ts.complexOf(b))
	case b.Size > a.Size || b.Size == a.Size && b.Unsigned:
		return b
	}
	return a
}

func (ts *types) complexOf(part *ir.Type) *ir.Type {
	switch {
	case part.Kind != ir.Real:
		return unmodelled(2*part.Size, part.Align)
	case part.Size == 4:
		return ts.basic(cc.ComplexFloat)
	case part.Size == 8:
		return ts.basic(cc.ComplexDouble)
	}
	return ts.basic(cc.ComplexLongDouble)
}

func isIntegral(t *ir.Type) bool { return t.Kind == ir.Integer || t.Kind == ir.Logical }

func isNumber(t *ir.Type) bool { return t.IsArithmetic() || t.Kind == ir.Logical }
