package lower

import (
	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file reads and writes places.

func (f *function) access(p place, size int64) *ssa.Access {
	a := &ssa.Access{Size: size, Unsigned: size < 4 && f.isUnsigned(p.t), Volatile: p.t.Volatile, Object: p.object}
	a.Part, a.Scope = p.object, f.loop // which still holds when the routine has been inlined
	if !p.punned {
		a.Class = f.classOf(p.t)
	}
	// What is known of a loop leaves out its private storage, which is in the frame.
	if p.isElement && (p.object == nil || p.object.Home != ssa.Frame) {
		f.order++
		a.Loop, a.Order = f.loop, f.order
	}
	return a
}

func (f *function) load(p place) value {
	if p.field != nil {
		return value{f.loadField(p)}
	}
	t, size, count := f.registersOf(p.t)
	x := make(value, count)
	for i := range x {
		if part := p.at(int64(i)*size, p.t); part.align >= size {
			x[i] = f.Load(t, part.base, part.offset, f.access(part, size))
		} else if bits := f.loadBytes(part, size); t == ssa.Int {
			x[i] = f.narrow(bits, p.t)
		} else {
			x[i] = f.To(ssa.Reinterpret, t, f.Extend(bits, size, false))
		}
	}
	return x
}

func (f *function) store(p place, x value) {
	if p.field != nil {
		f.storeField(p, x[0])
		return
	}
	_, size, _ := f.registersOf(p.t)
	for i, bits := range x {
		if part := p.at(int64(i)*size, p.t); part.align >= size {
			f.Store(part.base, part.offset, bits, f.access(part, size))
		} else if bits.Type == ssa.Int {
			f.storeBytes(part, size, bits)
		} else {
			f.storeBytes(part, size, f.To(ssa.Reinterpret, ssa.Int, bits))
		}
	}
}

// chunk returns the widest aligned integer that starts at an offset in p and has at most size bytes.
func chunk(p place, offset, size int64) place {
	volatile := p.t.Volatile
	p = p.at(offset, nil)
	width := min(p.align, 8)
	for width > size {
		width /= 2
	}
	p.t, p.punned = &ir.Type{Kind: ir.Integer, Size: width, Align: width, Unsigned: true, Volatile: volatile}, true
	return p
}

// loadBytes reads up to 8 bytes as an unsigned number, whatever their alignment.
func (f *function) loadBytes(p place, size int64) *ssa.Value {
	bits := f.Int(0)
	for done := int64(0); done < size; {
		part := chunk(p, done, size-done)
		done += part.t.Size
		bits = f.Op(ssa.Or, bits, f.With(ssa.Shl, f.Extend(f.load(part)[0], part.t.Size, true), 8*(size-done)))
	}
	return bits
}

// storeBytes writes the low bytes of bits.
func (f *function) storeBytes(p place, size int64, bits *ssa.Value) {
	for done := int64(0); done < size; {
		part := chunk(p, done, size-done)
		done += part.t.Size
		f.store(part, value{f.narrow(f.With(ssa.ShrU, bits, 8*(size-done)), part.t)})
	}
}

// ownsUnit reports whether the bytes of a bit-field's declared type hold one memory location, as C11 has it.
// A field that starts on a byte, or after a gap, may follow one of width zero, which the tree does not show.
func ownsUnit(record *ir.Type, field *ir.Field) bool {
	start, end, nextBit, locations := field.Offset, field.Offset+field.Type.Size, int64(0), 0
	for _, other := range record.Fields {
		if other.Offset >= end || other.Offset+other.Type.Size <= start && other.Offset < start {
			continue
		} else if other.Bits == 0 {
			return false
		}
		first := 8*other.Offset + int64(other.BitOffset)
		if first%8 == 0 || first != nextBit {
			locations++
		}
		nextBit = first + int64(other.Bits)
	}
	return locations == 1 && end <= record.Size && int64(field.BitOffset+field.Bits) <= 8*field.Type.Size
}

// fieldBytes returns the bytes that hold a bit-field, but none that may belong to
// another thread, and how many bits follow the field in them.
func (f *function) fieldBytes(p place) (start place, size, after int64) {
	first, bits := int64(p.field.BitOffset), int64(p.field.Bits)
	if size = p.field.Type.Size; p.ownsUnit && size <= min(p.align, 8) {
		return p.at(0, p.t), size, 8*size - first - bits
	}
	if size = (first%8 + bits + 7) / 8; size > 8 {
		f.refuse("a packed bit-field that spans 9 bytes")
	}
	return p.at(first/8, p.t), size, 8*size - first%8 - bits
}

func (f *function) loadField(p place) *ssa.Value {
	start, size, after := f.fieldBytes(p)
	return f.fitField(f.With(ssa.ShrU, f.loadBytes(start, size), after), p)
}

// fitField returns what a bit-field holds once it is given x.
func (f *function) fitField(x *ssa.Value, p place) *ssa.Value {
	unused, shift := 64-int64(p.field.Bits), ssa.Shr
	if f.isUnsigned(p.t) {
		if shift = ssa.ShrU; p.field.Bits <= 16 {
			return f.With(ssa.And, x, 1<<p.field.Bits-1)
		}
	}
	return f.narrow(f.With(shift, f.With(ssa.Shl, x, unused), unused), p.t)
}

func (f *function) storeField(p place, x *ssa.Value) {
	start, size, after := f.fieldBytes(p)
	mask := int64(^uint64(0) >> (64 - p.field.Bits) << after)
	others := f.With(ssa.And, f.loadBytes(start, size), ^mask&int64(^uint64(0)>>(64-8*size)))
	f.storeBytes(start, size, f.Op(ssa.Or, others, f.With(ssa.And, f.With(ssa.Shl, x, after), mask)))
}

// maxInlineChunks is how many loads or stores are cheaper than a call of memmove or memset.
const maxInlineChunks = 8

// copy assigns a struct or an array of constant size.
func (f *function) copy(to, from place) { f.copyBytes(to, from, f.Int(from.t.Size)) }

// copyBytes allows the two places to overlap.
func (f *function) copyBytes(to, from place, size *ssa.Value) {
	to.align = min(to.align, from.align)
	if from.align = to.align; size.Op != ssa.Const || size.Aux > maxInlineChunks*min(to.align, 8) {
		f.library("memmove", f.address(to), f.address(from), size)
		return
	}
	// A double is copied as one, so that it can stay in its register.
	piece := func(p place, done int64) place {
		part := chunk(p, done, size.Aux-done)
		if part.t.Size == 8 && from.t.Kind == ir.Struct && holdsDouble(from.t, done) {
			part.t.Kind, part.t.Unsigned = ir.Real, false
		}
		return part
	}
	var parts []value
	for done := int64(0); done < size.Aux; done += piece(from, done).t.Size {
		parts = append(parts, f.load(piece(from, done)))
	}
	for done := int64(0); done < size.Aux; done += piece(to, done).t.Size {
		f.store(piece(to, done), parts[0])
		parts = parts[1:]
	}
}

func (f *function) fill(p place, with byte, size *ssa.Value) {
	if size.Op != ssa.Const || size.Aux > maxInlineChunks*min(p.align, 8) {
		f.library("memset", f.address(p), f.Int(int64(with)), size)
		return
	}
	for done := int64(0); done < size.Aux; done += 8 {
		f.storeBytes(p.at(done, p.t), min(size.Aux-done, 8), f.Int(int64(uint64(with)*0x0101010101010101)))
	}
}

// aggregate builds a compound literal or a structure constructor.
func (f *function) aggregate(e *ir.Aggregate) place {
	switch {
	case f.isFortran():
		return f.structureConstructor(e)
	case f.foldsLibrary:
		return f.placeIn(f.staticLiteral(e), e.T)
	}
	p := f.temporary(e.T)
	f.initialize(p, e)
	return p
}

// initialize gives a new object of C's its value.
func (f *function) initialize(p place, init ir.Expr) {
	switch e, isList := init.(*ir.Aggregate); {
	case isList:
		f.initializeParts(p, e)
	case p.t.IsScalar():
		f.store(p, f.valueAs(init, p.t))
	default:
		f.copy(p, f.place(init))
	}
}

func (f *function) initializeParts(p place, e *ir.Aggregate) {
	end, isDense := int64(0), true
	for i, item := range e.Items {
		isDense = isDense && e.Offsets[i] == end && e.Fields[i] == nil
		end += item.Type().Size
	}
	if !isDense || end != p.t.Size {
		f.fill(p, 0, f.Int(p.t.Size))
	}
	for i, item := range e.Items {
		part := p.at(e.Offsets[i], item.Type())
		part.field, part.punned = e.Fields[i], true
		if i > 0 && item == e.Items[i-1] && part.field == nil { // a range is evaluated once
			f.copy(part, p.at(e.Offsets[i-1], item.Type()))
		} else {
			f.initialize(part, item)
		}
	}
}
