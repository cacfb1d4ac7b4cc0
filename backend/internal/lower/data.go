package lower

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file lays out static storage, and works out its initial values.

type literalKey struct {
	bytes string
	align int64
}

func bigEndian(n, size int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(n))[8-size:] }

// literal returns constant bytes.
func (m *module) literal(bytes string, align int64) *ssa.Object {
	key := literalKey{bytes, max(align, 1)}
	if m.literals[key] == nil {
		o := m.newObject(".LC", ssa.Data)
		o.Size, o.Align, o.ReadOnly, o.Contents = int64(len(bytes)), key.align, true, []ssa.Chunk{{Count: 1, Bytes: bytes}}
		m.literals[key] = o
	}
	return m.literals[key]
}

// stringBytes returns a C string constant, cut or padded to the size of its type.
func stringBytes(e *ir.StringConst) string {
	return padded(e.Value, e.T.Size, "\x00")
}

func padded(text string, size int64, with string) string {
	return (text + strings.Repeat(with, max(int(size)-len(text), 0)))[:size]
}

// static returns the object that holds v, and defines it if this file does.
func (u *unit) static(v *ir.Var) *ssa.Object {
	s := v.Storage
	if o := u.storage[s]; o != nil {
		return o
	}
	var link ir.Linkage
	if slices.Contains(u.file.Globals, v) {
		link = u.linkage(v.Name)
	}
	var o *ssa.Object
	home, hasValue := ssa.Data, slices.ContainsFunc(s.Vars, func(v *ir.Var) bool { return len(v.Init) > 0 })
	switch {
	case s.Name == "//":
		o, home = u.symbol("__BLNK__"), ssa.Common
	case s.Name != "":
		o, home = u.symbol(strings.ToLower(s.Name)+"_"), ssa.Common
	case s.Class != ir.Global && s.Class != ir.Indirect:
		o = u.newObject(v.Name, ssa.External)
	default:
		o = u.symbol(variableSymbol(v))
		if u.isFortran() && !u.defined[u.ownerOf(v)] || u.givesWay(o.Name, v.Name) {
			home, hasValue, link.Weak = ssa.External, false, false
		} else if !u.isFortran() && !link.Defined {
			home = ssa.External
		} else if u.CommonVariables && !u.isFortran() {
			home = ssa.Common
		}
	}
	size, align := layoutOf(s)
	if u.isFortran() && isSizedAtRunTime(v.Type) {
		size = u.foldedSize(v)
	}
	if s.Name != "" {
		align = max(align, 8)
	} else if v.Type.Kind == ir.Array && v.Type.Dims[0].Upper == nil && home != ssa.External {
		size = v.Type.Elem.Size // a tentative definition with no length has one element
	}
	switch {
	case link.Unsupported != "":
		refuse(v.Decl, "the attribute %s", link.Unsupported)
	case home != ssa.External && (hasUnknownSize(v.Type) || v.Type.Element().KindUnseen),
		home != ssa.External && !u.isFortran() && isSizedAtRunTime(v.Type):
		refuse(v.Decl, "%s, whose size it does not know", v.Name)
	case o.Home == ssa.Code, o.Home == ssa.Data && (hasValue && o.Contents != nil || home == ssa.Data):
		panic(&ir.Diagnostic{Span: v.Decl, Message: cmp.Or(s.Name, v.Name) + " is defined twice"})
	case hasValue:
		o.Home = ssa.Data
	case o.Home == ssa.External:
		o.Home = home
	}
	o.Size, o.Align, o.PerThread, o.Weak = max(o.Size, size), max(o.Align, align), s.ThreadPrivate, o.Weak || link.Weak
	u.storage[s] = o
	u.blocks[o] = append(u.blocks[o], s)
	if hasValue {
		o.ReadOnly = !u.isFortran() && v.Type.Const && !v.Type.Volatile && !o.Weak && !o.PerThread
		u.pending = append(u.pending, func() { u.fillStatic(o, s.Vars) })
	} else if home != ssa.External && s.Class != ir.Automatic && v.Type.Element().Initialized {
		u.pending = append(u.pending, func() { u.fillStatic(o, s.Vars) })
	}
	return o
}

// image collects initial values, of which later ones replace earlier.
type image struct {
	*function
	chunks []ssa.Chunk
	// fieldBits holds the bytes that bit-fields have set.
	fieldBits map[int64]byte
	// late holds what gives the values that have to be worked out when the program starts.
	late []func(f *function)
}

func (u *unit) newImage(at ir.Span) *image {
	f := u.newRoutine(&ir.Routine{}).newFunction(nil, at)
	f.foldsLibrary = true
	f.Exceptions = ssa.Unheeded // an initial value raises none
	return &image{function: f, fieldBits: map[int64]byte{}}
}

func (u *unit) fillStatic(o *ssa.Object, vars []*ir.Var) {
	m := u.newImage(vars[0].Decl)
	for _, v := range vars {
		if v.Type.Element().Initialized {
			m.putLate(func(f *function) { f.setDefaults(f.withLength(f.placeIn(o, v.Type).at(v.Offset, v.Type))) })
		}
		for _, init := range v.Init {
			if init.Offset += v.Offset; u.isFortran() {
				m.putFortran(o, v.Type, init)
			} else {
				m.put(init)
			}
		}
	}
	m.finishInto(o)
}

// staticLiteral returns the storage of a compound literal outside a function.
func (f *function) staticLiteral(e *ir.Aggregate) *ssa.Object {
	o, m := f.newObject(".LC", ssa.Data), f.newImage(e.Span)
	o.Size, o.Align = e.T.Size, e.T.Align
	m.put(ir.Initializer{Count: 1, Value: e})
	m.finishInto(o)
	return o
}

func (m *image) put(init ir.Initializer) {
	e, t := ir.Bare(init.Value), init.Value.Type()
	if e.At().Span.Source != nil {
		m.Builder.Span = &e.At().Span
	}
	chunk := ssa.Chunk{Offset: init.Offset, Count: init.Count}
	text, isText := e.(*ir.StringConst)
	switch list, isList := e.(*ir.Aggregate); {
	case isList && list.Offsets != nil:
		for copy := range init.Count {
			for i, item := range list.Items {
				m.put(ir.Initializer{Offset: init.Offset + copy*t.Size + list.Offsets[i], Count: 1, Value: item, Field: list.Fields[i]})
			}
		}
		return
	case isText && t.Kind == ir.Array:
		chunk.Bytes = stringBytes(text)
	case t.Kind == ir.Character:
		chunk.Bytes = padded(m.constantText(e), t.Size, " ")
	case !t.IsScalar():
		m.refuse("this initial value")
	case init.Field != nil:
		m.putField(init.Offset, init.Field, m.constantBytes(m.value(e), 8))
		return
	default:
		x := m.value(e)
		if base, offset := x[0].SplitOffset(); base.Op == ssa.Addr && t.Size == 8 && base.Object.Home != ssa.Frame {
			chunk.Target, chunk.Addend = base.Object, offset
		} else {
			chunk.Bytes = m.constantBytes(x, t.Size)
		}
	}
	m.chunks = append(m.chunks, chunk)
}

func (m *image) constantBytes(x value, size int64) string {
	bytes, ok := bytesOf(x, size)
	if !ok {
		m.refuse("this initial value, which it cannot reduce to a constant")
	}
	return bytes
}

// bytesOf returns a constant as it is in memory.
func bytesOf(x value, size int64) (string, bool) {
	var bytes []byte
	for _, part := range x {
		if part.Op != ssa.Const {
			return "", false
		}
		bytes = append(bytes, bigEndian(part.Aux, size/int64(len(x)))...)
	}
	return string(bytes), true
}

func (m *image) putField(offset int64, field *ir.Field, bytes string) {
	bits := binary.BigEndian.Uint64([]byte(bytes))
	for i := range field.Bits {
		position := field.BitOffset + field.Bits - 1 - i
		at, mask := offset+int64(position/8), byte(0x80>>(position%8))
		if m.fieldBits[at] &^= mask; bits>>i&1 != 0 {
			m.fieldBits[at] |= mask
		}
	}
}

func (m *image) finishInto(o *ssa.Object) {
	for offset, bits := range m.fieldBits {
		m.chunks = append(m.chunks, ssa.Chunk{Offset: offset, Count: 1, Bytes: string([]byte{bits})})
	}
	m.chunks = slices.DeleteFunc(m.chunks, func(c ssa.Chunk) bool { return c.Count*c.Size() == 0 })
	byOffset := func(a, b ssa.Chunk) int { return cmp.Compare(a.Offset, b.Offset) }
	o.Contents = slices.SortedStableFunc(slices.Values(m.chunks), byOffset)
	end := int64(math.MinInt64)
	for _, c := range o.Contents {
		if c.Offset < end {
			o.Contents = slices.SortedFunc(slices.Values(withoutOverlaps(m.chunks)), byOffset)
			break
		}
		end = c.Offset + c.Count*c.Size()
	}
	for _, c := range o.Contents { // a flexible array member lengthens its struct
		o.Size = max(o.Size, c.Offset+c.Count*c.Size())
	}
	if m.late != nil {
		m.initializeAtStart(o)
	}
}

// withoutOverlaps keeps of each byte the last value that it was given.
func withoutOverlaps(chunks []ssa.Chunk) (kept []ssa.Chunk) {
	written := map[int64]bool{}
	for _, c := range slices.Backward(chunks) {
		for i := range c.Count * c.Size() {
			if at := c.Offset + i; written[at] {
				continue
			} else if written[at] = true; c.Target == nil {
				kept = append(kept, ssa.Chunk{Offset: at, Count: 1, Bytes: c.Bytes[i%c.Size():][:1]})
			} else if i%8 == 0 {
				kept = append(kept, ssa.Chunk{Offset: at, Count: 1, Target: c.Target, Addend: c.Addend})
			}
		}
	}
	return kept
}
