package lower

import (
	"cmp"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file has gfortran's array descriptors, and the handles of allocatables and pointers.
// The handle of an array is its descriptor, and that of a scalar its address.

// A descriptor is five words, and then a stride and two bounds for each dimension.
// A stride counts in units of the span for a pointer, and in elements otherwise.
const (
	dataAt, originAt, elementSizeAt, typeWordAt, spanAt = 0, 8, 16, 24, 32
	strideAt, lowerAt, upperAt, dimensionSize           = 40, 48, 56, 24
	maxRank                                             = 15
)

// wordType is that of the parts of a handle, which no variable of the program's can overlap.
var wordType = &ir.Type{Kind: ir.Integer, Size: 8, Align: 8}

func blockType(size int64) *ir.Type { return &ir.Type{Kind: ir.Struct, Size: size, Align: 8} }

func descriptorSize(t *ir.Type) int64 {
	if t.Kind != ir.Array {
		return wordType.Size
	}
	return strideAt + dimensionSize*int64(len(t.Dims))
}

func (f *function) word(p place, offset int64) *ssa.Value { return f.load(p.at(offset, wordType))[0] }

func (f *function) setWord(p place, offset int64, x *ssa.Value) {
	f.store(p.at(offset, wordType), value{x})
}

// wordsAt returns the words at an address that may be anywhere.
func wordsAt(start *ssa.Value) place { return place{base: start, t: wordType, align: wordType.Align} }

// wordsOrZeros is wordsAt for an address that may be null.
func (f *function) wordsOrZeros(start *ssa.Value) place {
	const enough = strideAt + dimensionSize*(maxRank+1)
	return wordsAt(f.Op(ssa.Select, start, start, f.Addr(f.literal(strings.Repeat("\x00", enough), 8))))
}

// typeWord packs the rank and the kind of type, as the second word of libgfortran's dtype.
func typeWord(t *ir.Type) int64 {
	codes := map[ir.Kind]int64{ir.Integer: 1, ir.Logical: 2, ir.Real: 3, ir.Complex: 4, ir.Struct: 5, ir.Character: 6}
	return int64(len(t.Dims))<<24 | codes[t.Element().Kind]<<16
}

// describe makes the descriptor or the address in cell stand for p.
func (f *function) describe(cell, p place) {
	f.setWord(cell, dataAt, f.address(p))
	if p.t.Kind != ir.Array {
		return
	}
	size := f.elementSize(p)
	unit, origin := cmp.Or(p.span, size), f.Int(0)
	for i, dim := range f.dimensions(p) {
		at, stride := dimensionSize*int64(i), f.Int(1)
		if i > 0 || p.isStrided {
			stride = f.Op(ssa.Div, dim.stride, f.Max(unit, f.Int(1)))
		}
		f.setWord(cell, at+strideAt, stride)
		f.setWord(cell, at+lowerAt, dim.lower)
		f.setWord(cell, at+upperAt, f.boundOr(nil, dim.upper))
		origin = f.Op(ssa.Sub, origin, f.Op(ssa.Mul, dim.lower, stride))
	}
	f.setWord(cell, originAt, origin)
	f.setWord(cell, elementSizeAt, size)
	f.setWord(cell, typeWordAt, f.Int(typeWord(p.t)))
	f.setWord(cell, spanAt, unit)
}

// descriptor returns the address of a new one for an array whose strides are whole elements.
func (f *function) descriptor(p place) *ssa.Value {
	cell := f.temporary(blockType(descriptorSize(p.t)))
	p.span = nil
	f.describe(cell, p)
	return f.address(cell)
}

// describedDimensions reads a descriptor for the array p, whose strides count in some unit of bytes.
func (f *function) describedDimensions(cell, p place, unit *ssa.Value) []dimension {
	dims := make([]dimension, len(p.t.Dims))
	for i := range dims {
		at := dimensionSize * int64(i)
		dims[i] = dimension{f.word(cell, at+lowerAt), f.word(cell, at+upperAt), f.elementSize(p)}
		if i > 0 || p.isStrided {
			dims[i].stride = f.Op(ssa.Mul, f.word(cell, at+strideAt), unit)
		}
	}
	return dims
}

// handle is where an allocatable or a pointer says what it stands for.
type handle struct {
	cell place
	// t is the declared type of what it stands for, and object the memory that this is in, if that is known.
	t      *ir.Type
	object *ssa.Object
	// lengthCell holds the length of a string if that is deferred. Otherwise length is set, unless t gives it.
	lengthCell              *place
	length                  *ssa.Value
	isPointer, isContiguous bool
}

func hasHandle(v *ir.Var) bool { return v.Allocatable || v.Pointer }

func hasDeferredLength(t *ir.Type) bool {
	t = t.Element()
	return t.Kind == ir.Character && t.Len == nil && t.Size == 0
}

// keepsLength reports whether the handle of v holds its length.
func keepsLength(v *ir.Var) bool {
	isAssumed := homeOf(v) == ir.Reference && !v.Type.Element().DeferredLen
	return hasHandle(v) && hasDeferredLength(v.Type) && !isAssumed
}

// handleSize counts the descriptor and, for a polymorphic object, what says its type.
func handleSize(t *ir.Type) int64 { return descriptorSize(t) + dynamicTypeSize(t.Element()) }

// cellKey names a part of the handle of a variable, under any of that variable's names.
type cellKey struct {
	storage *ir.Storage
	role    role
}

// cellVar returns a plain variable that holds the handle of v, or its deferred length.
func (u *unit) cellVar(v *ir.Var, r role) *ir.Var {
	key := cellKey{v.Storage, r}
	if u.cells[key] != nil {
		return u.cells[key]
	}
	if homeOf(v) == ir.Indirect {
		refuse(v.Decl, "%s, a POINTER in a COMMON block", v.Name)
	}
	cell := ir.NewVar(v.Name, blockType(handleSize(v.Type)), homeOf(v))
	if homeOf(v) == ir.Reference {
		cell.Storage.Class = ir.Automatic // each entry binds it
	}
	cell.Decl, cell.Symbol, cell.Storage.ThreadPrivate = v.Decl, v.Symbol, v.Storage.ThreadPrivate
	if r == length {
		cell.Type, cell.Symbol = blockType(wordType.Size), "_F."+strings.TrimPrefix(v.Symbol, "__")
	}
	u.cells[key], u.owners[cell.Storage] = cell, v.Storage
	if r == address && u.holdsInitialValue(v) {
		u.pending = append(u.pending, func() { u.initializePointer(v) })
	}
	return cell
}

// cellVars returns all that make up the handle of v.
func (u *unit) cellVars(v *ir.Var) []*ir.Var {
	if keepsLength(v) {
		return []*ir.Var{u.cellVar(v, address), u.cellVar(v, length)}
	}
	return []*ir.Var{u.cellVar(v, address)}
}

// homeOf returns where a variable lives or, if it is a pointer, where its handle does.
func homeOf(v *ir.Var) ir.Class {
	if v.Pointer {
		return v.PointerClass
	}
	return v.Storage.Class
}

func (f *function) handleOfVar(v *ir.Var) handle {
	f.checkType(v.Type, v.Name)
	h := handle{cell: f.variable(f.cellVar(v, address)), t: v.Type}
	h.isPointer, h.isContiguous = v.Pointer, v.Allocatable || v.Contiguous
	if keepsLength(v) {
		h.lengthCell = new(f.variable(f.cellVar(v, length)))
	} else if v.Type.Element().Kind == ir.Character {
		h.length = f.declaredLength(v)
	}
	switch {
	case v.Pointer:
	case v.Storage.Class == ir.Reference:
		h.object = f.borrowedBy(v)
	case v.Symbol != "":
		h.object = f.allocation(v.Symbol, v.Name)
	default:
		h.object = f.allocation(v.Storage, v.Name)
	}
	return h
}

func (f *function) handleOfField(record place, field *ir.Field) handle {
	f.checkType(field.Type, field.Name)
	h := handle{cell: record.at(field.Offset, blockType(handleSize(field.Type))), t: field.Type}
	h.isPointer, h.isContiguous = field.Pointer, field.Allocatable || field.Contiguous
	if hasDeferredLength(field.Type) {
		h.lengthCell = new(record.at(field.LengthOffset, wordType))
	}
	if field.Allocatable {
		h.object = f.allocationOfField(field)
	}
	return h
}

func (u *unit) allocationOfField(field *ir.Field) *ssa.Object {
	return u.allocation("%"+strings.ToLower(field.Name), field.Name)
}

// allocation returns the object that stands for all that is ever allocated to a variable, or to the components
// of one name. Memory passes from one such object to another only across a call, which orders their accesses.
func (u *unit) allocation(owner any, name string) *ssa.Object {
	if u.allocations[owner] == nil {
		u.allocations[owner] = &ssa.Object{Name: name, Home: ssa.Borrowed, Escapes: true}
	}
	return u.allocations[owner]
}

// designatesHandle reports whether e is a whole allocatable or a whole pointer.
func designatesHandle(e ir.Expr) bool {
	if member, ok := e.(*ir.Member); ok {
		return member.Field.Allocatable || member.Field.Pointer
	}
	v := ir.VarOf(e)
	return v != nil && hasHandle(v)
}

// handleOf lowers a whole allocatable or pointer.
func (f *function) handleOf(e ir.Expr) handle {
	if opaque, ok := e.(*ir.OpaqueExpr); ok {
		return f.handleOf(f.meaningOf(opaque))
	}
	if !designatesHandle(e) {
		refuse(e.At().Span, "this expression where an allocatable or a pointer is needed")
	}
	if member, ok := e.(*ir.Member); ok {
		return f.handleOfField(f.whole(member.Base), member.Field)
	}
	return f.handleOfVar(ir.VarOf(e))
}

// newHandle returns a temporary one that is like that of the dummy argument or the result v, and null.
func (f *function) newHandle(v *ir.Var) handle {
	f.checkType(v.Type, v.Name)
	h := handle{cell: f.temporary(blockType(handleSize(v.Type))), t: v.Type}
	h.isPointer, h.isContiguous = v.Pointer, v.Allocatable || v.Contiguous
	if hasDeferredLength(v.Type) {
		h.lengthCell = new(f.temporary(wordType))
	}
	f.nullify(h)
	return h
}

// held returns what a handle stands for. Its base is null if that is nothing.
func (f *function) held(h handle) place {
	elem := h.t.Element()
	p := place{base: f.word(h.cell, dataAt), t: h.t, object: h.object, align: max(elem.Align, 1)}
	if elem.Kind == ir.Character {
		p.length = f.heldLength(h)
	} else if elem.Polymorphic {
		p = f.withDynamicType(p, h.cell)
	}
	if h.t.Kind != ir.Array {
		return p
	}
	unit := f.elementSize(p)
	if p.isStrided = !h.isContiguous; p.isStrided && !elem.Polymorphic {
		unit = f.word(h.cell, spanAt)
		p.span = unit
	}
	p.dims = f.describedDimensions(h.cell, p, unit)
	return p
}

func (f *function) heldLength(h handle) *ssa.Value {
	switch {
	case h.lengthCell != nil:
		return f.word(*h.lengthCell, 0)
	case h.length != nil:
		return h.length
	}
	return f.sizeOf(h.t.Element())
}

// point makes a handle stand for p.
func (f *function) point(h handle, p place) {
	f.describe(h.cell, p)
	if h.lengthCell != nil {
		f.setWord(*h.lengthCell, 0, p.length)
	}
	if h.t.Element().Polymorphic {
		f.setDynamicType(h.cell, h.t, p)
	}
}

func (f *function) nullify(h handle) {
	f.setWord(h.cell, dataAt, f.Int(0))
	if h.lengthCell != nil {
		f.setWord(*h.lengthCell, 0, f.Int(0))
	}
	if h.t.Element().Polymorphic {
		f.resetDynamicType(h)
	}
}

func (f *function) isSet(h handle) *ssa.Value { return f.With(ssa.Ne, f.word(h.cell, dataAt), 0) }
