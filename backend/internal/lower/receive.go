package lower

import (
	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file is the callee's side of the convention in abi.go.

func (f *function) receivePart(s *slots, t ssa.Type) *ssa.Value {
	from := s.next(t)
	if from.Size > 0 {
		return f.Load(t, f.Addr(f.stackArguments), from.Offset, &ssa.Access{Size: from.Size, Object: f.stackArguments})
	}
	return f.param(from.Register, t)
}

// param comes before all else in the function, while the register still holds it.
func (f *function) param(register ssa.Register, t ssa.Type) *ssa.Value {
	entry := f.Blocks[0]
	x := f.NewValue(ssa.Value{Op: ssa.Param, Type: t, Aux: register, Span: &f.Func.Span})
	x.Block, entry.Values = entry, append(value{x}, entry.Values...)
	return x
}

func (f *function) receiveWord(s *slots) *ssa.Value { return f.receivePart(s, ssa.Int) }

func (f *function) receive(s *slots, t *ir.Type) value {
	if s.alignFor(t); s.isPacked(t) {
		p := f.temporary(t)
		f.receiveStruct(s, p)
		return f.load(p)
	}
	part, size, count := f.registersOf(t)
	if part == ssa.Int && *s >= registerSlots {
		// Only the bytes of the value itself are sure to have been stored.
		from := f.placeIn(f.stackArguments, t).at(s.next(part).Offset+8-size, t)
		from.punned = true
		return f.load(from)
	}
	x := make(value, count)
	for i := range x {
		x[i] = f.receivePart(s, part)
	}
	return x
}

func (f *function) receiveStruct(s *slots, to place) {
	s.alignFor(to.t)
	for offset := int64(0); offset < to.t.Size; offset += 8 {
		if holdsDouble(to.t, offset) {
			f.store(to.at(offset, ir.Float64), value{f.receivePart(s, ssa.Double)})
		} else {
			f.storePiece(to, offset, f.receiveWord(s))
		}
	}
}

// receiveUnnamed puts the remaining registers just below the stack's arguments, to make one list.
func (f *function) receiveUnnamed(s slots) {
	list := f.placeIn(f.stackArguments, ir.Int64)
	list.punned, f.Variadic = true, true
	f.unnamedArguments = f.address(list.at(8*int64(s-registerSlots), ir.Int64))
	for s < registerSlots {
		to := list.at(8*int64(s-registerSlots), ir.Int64)
		f.store(to, value{f.receiveWord(&s)})
	}
}

// nextUnnamed lowers va_arg to the address of the argument.
func (f *function) nextUnnamed(list place, t *ir.Type) *ssa.Value {
	start, size := f.load(list)[0], (t.Size+7)&^7
	if t.Align > 8 {
		start = f.With(ssa.And, f.With(ssa.Add, start, 15), -16)
	}
	if f.store(list, value{f.With(ssa.Add, start, size)}); t.IsScalar() && !t.IsFloat() {
		return f.With(ssa.Add, start, size-t.Size)
	}
	return start
}

func (f *function) returnIn(x value, registers []ssa.Register) {
	passing := &ssa.Passing{}
	for _, register := range registers[:len(x)] {
		passing.Places = append(passing.Places, ssa.Place{Register: register})
	}
	f.New(ssa.Value{Op: ssa.Return, Args: x, Passing: passing})
}

func (f *function) returnNothing() { f.returnIn(nil, nil) }

func (f *function) returnValue(t *ir.Type, x value) {
	if returnsInMemory(t) {
		f.store(place{base: f.resultAddress, t: t, align: t.Align}, x)
		x = value{f.resultAddress}
	}
	f.returnIn(x, []ssa.Register{resultRegister(x[0].Type, 0), resultRegister(x[0].Type, 1)})
}

func (f *function) returnStruct(p place) {
	if returnsInMemory(p.t) {
		f.copy(place{base: f.resultAddress, t: p.t, align: p.t.Align}, p)
		f.returnValue(addressType, value{f.resultAddress})
		return
	}
	var x value
	for _, field := range floatFields(p.t) {
		x = append(x, f.load(p.at(field.Offset, field.Type))...)
	}
	_, registers := f.structResult(p.t)
	for len(x) < len(registers) {
		x = append(x, f.loadPiece(p, 8*int64(len(x))))
	}
	f.returnIn(x, registers)
}
