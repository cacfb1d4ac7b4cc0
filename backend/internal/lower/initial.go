package lower

import (
	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file gives Fortran's saved variables and named constants their values. A plain number or string is part of the
// object file. Any other, such as the result of RESHAPE or a record, is stored by code that runs before the program.

func (m *image) putLate(store func(f *function)) { m.late = append(m.late, store) }

// atStart runs code before the main program, and after any such code that it asks for itself.
func (u *unit) atStart(at ir.Span, build func(f *function)) {
	o := u.newObject("start", ssa.Code)
	u.generate(o, at, build)
	u.Constructors = append(u.Constructors, o)
}

func (m *image) initializeAtStart(o *ssa.Object) {
	if o.ReadOnly = false; o.PerThread {
		m.refuse("this initial value of a THREADPRIVATE variable")
	}
	m.atStart(m.Func.Span, func(f *function) {
		for _, store := range m.late {
			store(f)
		}
	})
}

// foldedSize returns the bytes of a saved variable whose bounds are constants that the reader has not worked out.
func (u *unit) foldedSize(v *ir.Var) int64 {
	size := u.newImage(v.Decl).sizeOf(v.Type)
	if size.Op != ssa.Const || v.Storage.Name != "" || v.Offset != 0 || len(v.Init) > 0 || hasDefaults(v.Type) {
		refuse(v.Decl, "%s, whose size it cannot reduce to a constant", v.Name)
	}
	return size.Aux
}

// withLength completes the place of something whose type gives its length.
func (f *function) withLength(p place) place {
	if elem := p.t.Element(); elem.Kind == ir.Character {
		p.length = f.Int(elem.Size)
	}
	return p
}

// isPlain reports whether e is a number or a string that the image can hold.
func (m *image) isPlain(e ir.Expr) bool {
	if e.Type().Kind == ir.Character {
		_, isKnown := m.knownText(e)
		return isKnown
	}
	isSimple := e.Type().IsScalar() && !ir.Contains(e, func(x ir.Expr) bool { return x.Type().Kind == ir.Array })
	if !isSimple {
		return false
	}
	_, isConstant := bytesOf(m.value(e), e.Type().Size)
	return isConstant
}

// putFortran adds an initial value of a variable of type whole, which is in o.
func (m *image) putFortran(o *ssa.Object, whole *ir.Type, init ir.Initializer) {
	t := init.Value.Type()
	if m.late == nil && m.isPlain(init.Value) {
		m.put(init)
		return
	}
	m.putLate(func(f *function) {
		if t.Kind == ir.Array {
			f.setValue(f.withLength(f.placeIn(o, whole).at(init.Offset, whole)), init.Value)
			return
		}
		first := f.withLength(f.placeIn(o, t).at(init.Offset, t))
		f.setValue(f.laidOut(first, value{f.Int(init.Count)}), init.Value)
	})
}

// namedConstant returns the storage of a PARAMETER that is an array or a record.
func (f *function) namedConstant(v *ir.Var) *ssa.Object {
	if f.constants[v] != nil {
		return f.constants[v]
	}
	if v.Value == nil || isSizedAtRunTime(v.Type) {
		f.refuse("%s, a constant whose size or value it does not know", v.Name)
	}
	o, m := f.newObject(v.Name, ssa.Data), f.newImage(v.Decl)
	o.Size, o.Align, o.ReadOnly, f.constants[v] = v.Type.Size, v.Type.Align, true, o
	if items := m.plainItems(v.Value, v.Type); items != nil {
		for i, item := range items {
			m.put(ir.Initializer{Offset: int64(i) * v.Type.Elem.Size, Count: 1, Value: item})
		}
	} else {
		m.putLate(func(f *function) { f.setValue(f.withLength(f.placeIn(o, v.Type)), v.Value) })
	}
	m.finishInto(o)
	return o
}

// takesSizeFromValue reports whether the type of a constant array leaves its shape or its length open.
func takesSizeFromValue(t *ir.Type) bool {
	return t.Kind == ir.Array && (hasDeferredLength(t) || t.Dims[len(t.Dims)-1].Upper == nil)
}

// constantOfItsOwnSize works out the value of such a constant where it is used.
func (f *function) constantOfItsOwnSize(v *ir.Var) place {
	elem := v.Type.Elem
	if v.Value.Type().Kind != ir.Array || elem.Size > 0 && elem.Size != v.Value.Type().Elem.Size {
		f.refuse("%s, a constant whose size it does not know", v.Name)
	}
	var lowers value
	for _, dim := range v.Type.Dims {
		lowers = append(lowers, f.integer(dim.Lower))
	}
	return f.startingAt(f.whole(v.Value), lowers)
}

// plainItems returns the elements of an array of type t if its value is a list of plain ones, and otherwise nil.
func (m *image) plainItems(list ir.Expr, t *ir.Type) (items []ir.Expr) {
	if convert, ok := list.(*ir.Convert); ok && convert.Implicit {
		return m.plainItems(convert.X, t)
	}
	constructor, ok := list.(*ir.Aggregate)
	if !ok || t.Kind != ir.Array {
		return nil
	}
	for _, item := range constructor.Items {
		converted := &ir.Convert{Typed: ir.Typed{Node: *item.At(), T: t.Elem}, X: item}
		if item.Type().Kind == ir.Array || !m.isPlain(converted) {
			return nil
		}
		items = append(items, converted)
	}
	return items
}

// holdsInitialValue reports whether v is a pointer of this file's that starts with a target.
func (u *unit) holdsInitialValue(v *ir.Var) bool {
	return len(v.Init) > 0 && !isNull(v.Init[0].Value) && (homeOf(v) != ir.Global || u.defined[v.Storage])
}

func (u *unit) initializePointer(v *ir.Var) {
	u.atStart(v.Decl, func(f *function) {
		if v.Storage.ThreadPrivate {
			f.refuse("this initial value of a THREADPRIVATE variable")
		}
		f.point(f.handleOfVar(v), f.target(v.Init[0].Value))
	})
}
