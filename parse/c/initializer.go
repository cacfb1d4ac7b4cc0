package c

import (
	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/ir"
)

// maxRepeats bounds the copies that a range designator such as [0 ... 99] is written out to.
const maxRepeats = 1 << 16

// object is a part of what is being initialized.
type object struct {
	t      *ir.Type
	offset int64
	// field is set for a bit-field.
	field *ir.Field
}

// filler flattens an initializer by the rules of C11 6.7.9.
type filler struct {
	*lowerer
	values []ir.Initializer
	// item is the next of the innermost braced list. Its designators have been
	// followed up to path, and its expression, once lowered, waits in pending.
	item    *cc.InitializerList
	path    *cc.DesignatorList
	pending ir.Expr
}

// initializer returns the values of n by offset, and t with any open length settled.
func (l *lowerer) initializer(t *ir.Type, n *cc.Initializer) ([]ir.Initializer, *ir.Type) {
	f := filler{lowerer: l, item: &cc.InitializerList{Initializer: n}}
	if n.Case == cc.InitializerExpr && t.Kind == ir.Array && !f.takesWhole(t) {
		l.fail(l.at(n), "an array needs braces around its initializer")
	}
	count := f.fill(object{t: t})
	if t.Kind == ir.Array && t.Dims[0].Upper == nil {
		t = l.arrayOf(t.Elem, nil, count)
	}
	return f.values, t
}

func (f *filler) moveTo(item *cc.InitializerList) {
	f.item, f.path, f.pending = item, nil, nil
	if item != nil && item.Designation != nil {
		f.path = item.Designation.DesignatorList
		f.requires(1999, f.at(item.Designation))
	}
}

// fill takes from the list what o needs, and returns how many elements o then has.
func (f *filler) fill(o object) int64 {
	n := f.item.Initializer
	f.descend(n)
	defer func() { f.depth-- }()
	switch {
	case f.path != nil:
		return f.fillParts(o, false)
	case n.Case == cc.InitializerInitList:
		after := f.item.InitializerList
		defer f.moveTo(after)
		f.moveTo(n.InitializerList)
		return f.fillBraced(o)
	case !f.takesWhole(o.t):
		return f.fillParts(o, false)
	}
	value, count := f.pending, int64(1)
	if text, ok := ir.Bare(value).(*ir.StringConst); ok && o.t.Kind == ir.Array {
		if count = text.T.Size / text.T.Elem.Size; o.t.Size > 0 {
			text.T = o.t
		}
		value = text
	} else {
		value = f.assigned(f.decay(value), o.t)
	}
	f.values = append(f.values, ir.Initializer{Offset: o.offset, Count: 1, Value: value, Field: o.field})
	f.moveTo(f.item.InitializerList)
	return count
}

func (f *filler) fillBraced(o object) int64 {
	switch {
	case f.item == nil:
		return 0
	case o.t.Kind == ir.Unknown:
		f.fillUnmodelled(o)
		return 1
	case o.t.Kind != ir.Array && o.t.Kind != ir.Struct,
		o.t.Kind == ir.Array && f.path == nil && f.item.Initializer.Case == cc.InitializerExpr && f.takesWhole(o.t):
		return f.fill(o)
	}
	return f.fillParts(o, true)
}

func (f *filler) fillUnmodelled(o object) {
	start := len(f.values)
	whole := opaque(implied(f.node(extent{f.at(f.item), f.at(f.item)})), o.t, "a value of a type that is not modelled")
	for f.item != nil {
		f.path = nil
		f.fill(o)
	}
	for _, part := range f.values[start:] {
		whole.Operands = append(whole.Operands, part.Value)
	}
	f.values = append(f.values[:start], ir.Initializer{Offset: o.offset, Count: 1, Value: whole})
}

// takesWhole reports whether the next expression is for all of t rather than for its first part.
func (f *filler) takesWhole(t *ir.Type) bool {
	if f.pending == nil {
		f.pending = f.expr(f.item.Initializer.AssignmentExpression)
	}
	switch t.Kind {
	case ir.Array:
		_, isString := ir.Bare(f.pending).(*ir.StringConst)
		return isString && t.Elem.Kind == ir.Integer
	case ir.Struct:
		return f.sameType(t, f.pending.Type()) || f.pending.Type().Kind == ir.Unknown || len(t.Fields) == 0
	}
	return true
}

// fillParts fills the elements or fields of o in turn. Unless o is braced, a
// fresh designator belongs to something outside it.
func (f *filler) fillParts(o object, braced bool) (count int64) {
	for next, first := int64(0), true; f.item != nil; next, first = next+1, false {
		low := next
		if f.path != nil {
			if !braced && !first {
				break
			}
			low, next = f.follow(o.t)
		} else if !first && f.isFull(o.t, next) {
			break
		}
		start := len(f.values)
		f.fill(f.part(o, low))
		if next > low {
			f.repeat(start, next-low+1, o.t.Elem)
		}
		count = max(count, next+1)
	}
	return count
}

func (f *filler) isFull(t *ir.Type, count int64) bool {
	if t.Kind == ir.Struct {
		return count >= int64(len(t.Fields)) || t.Union
	}
	return t.Dims[0].Upper != nil && count*t.Elem.Size >= t.Size
}

func (f *filler) part(o object, i int64) object {
	if o.t.Kind == ir.Array {
		return object{t: o.t.Elem, offset: o.offset + i*o.t.Elem.Size}
	}
	if i >= int64(len(o.t.Fields)) {
		f.fail(f.at(f.item), "too many items in the initializer")
	}
	field := o.t.Fields[i]
	part := object{t: field.Type, offset: o.offset + field.Offset}
	if field.Bits > 0 {
		part.field = field
	}
	return part
}

// follow returns the parts of t that the next designator picks. One that names
// a field of an anonymous member stays on the path, to be followed again.
func (f *filler) follow(t *ir.Type) (low, high int64) {
	n := f.path.Designator
	if n.ConstantExpression != nil && t.Kind == ir.Array {
		f.path = f.path.DesignatorList
		low = f.index(n.ConstantExpression)
		if n.ConstantExpression2 != nil {
			return low, f.index(n.ConstantExpression2)
		}
		return low, low
	}
	name := n.Token2.SrcStr()
	if n.Case == cc.DesignatorField2 {
		name = n.Token.SrcStr()
	}
	i := fieldHolding(t, name)
	if i < 0 {
		f.fail(f.at(n), "this designator matches no part of the object")
	}
	if t.Fields[i].Name == name {
		f.path = f.path.DesignatorList
	}
	return int64(i), int64(i)
}

func (f *filler) index(n cc.ExpressionNode) int64 {
	value, ok := constantValue(n, f.value(n))
	if !ok {
		f.fail(f.at(n), "an index in an initializer must be a constant")
	}
	return value
}

// repeat stretches the values from start onwards over several elements.
func (f *filler) repeat(start int, times int64, elem *ir.Type) {
	once := f.values[start:]
	if len(once) == 1 && once[0].Count == 1 && once[0].Field == nil && once[0].Value.Type().Size == elem.Size {
		once[0].Count = times
		return
	}
	if len(once) > 0 && times > maxRepeats/int64(len(once)) {
		once[0].Value = opaque(implied(*once[0].Value.At()), once[0].Value.Type(), "a long range of initial values", once[0].Value)
		return
	}
	for i := int64(1); i < times && len(once) > 0; i++ {
		for _, value := range once {
			value.Offset += i * elem.Size
			f.values = append(f.values, value)
		}
	}
}

func aggregate(node ir.Node, t *ir.Type, values []ir.Initializer) ir.Expr {
	whole := &ir.Aggregate{Typed: typed(node, t), Offsets: []int64{}}
	for _, v := range values {
		if v.Count > maxRepeats {
			v.Count, v.Value = 1, opaque(implied(node), v.Value.Type(), "a long range of initial values", v.Value)
		}
		for i := range v.Count {
			whole.Items = append(whole.Items, v.Value)
			whole.Offsets = append(whole.Offsets, v.Offset+i*v.Value.Type().Size)
			whole.Fields = append(whole.Fields, v.Field)
		}
	}
	return whole
}
