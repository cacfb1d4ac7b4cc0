package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file is the n64 calling convention, as GCC has it. Arguments take 8-byte
// slots. The first eight are registers, integer or floating-point by position.

const (
	registerSlots = 8
	firstInteger  = 4
	firstFloat    = ssa.F0 + 12
	integerResult = 2
)

// slots counts those that are taken.
type slots int64

func (s slots) stackBytes() int64 { return 8 * max(int64(s)-registerSlots, 0) }

func (s *slots) alignFor(t *ir.Type) {
	if t.Align > 8 {
		*s += *s & 1
	}
}

// next places one part. On the stack a float takes the first half of its slot.
func (s *slots) next(t ssa.Type) ssa.Place {
	slot := int64(*s)
	switch *s++; {
	case slot >= registerSlots && t == ssa.Single:
		return ssa.Place{Offset: 8 * (slot - registerSlots), Size: 4}
	case slot >= registerSlots:
		return ssa.Place{Offset: 8 * (slot - registerSlots), Size: 8}
	case t.IsFloat():
		return ssa.Place{Register: firstFloat + slot}
	}
	return ssa.Place{Register: firstInteger + slot}
}

// isPacked reports whether a complex number comes too late for two registers, and goes as its bytes.
func (s slots) isPacked(t *ir.Type) bool {
	return t.Kind == ir.Complex && !isQuad(t) && s >= registerSlots-1
}

// holdsDouble reports whether the 8 bytes at an offset of a struct go in a floating-point register.
func holdsDouble(t *ir.Type, offset int64) bool {
	return !t.Union && slices.ContainsFunc(t.Fields, func(field *ir.Field) bool {
		return field.Offset == offset && isOwnReal(t, field) && field.Type.Size == 8
	})
}

// isOwnReal reports whether a field is a real number in t itself. What a Fortran type inherits is a struct within it.
func isOwnReal(t *ir.Type, field *ir.Field) bool {
	isInherited := parentOf(t) != nil && slices.Contains(parentOf(t).Fields, field)
	return field.Type.Kind == ir.Real && !field.Allocatable && !field.Pointer && !isInherited
}

func returnsInMemory(t *ir.Type) bool { return t.Size > 16 }

// floatFields returns the fields of a struct that comes back in floating-point registers, or nil.
func floatFields(t *ir.Type) []*ir.Field {
	isOther := func(field *ir.Field) bool { return !isOwnReal(t, field) }
	if t.Union || parentOf(t) != nil || len(t.Fields) > 2 || slices.ContainsFunc(t.Fields, isOther) {
		return nil
	}
	return t.Fields
}

// resultRegister returns where part i of a result comes back.
func resultRegister(t ssa.Type, i int) ssa.Register {
	if t.IsFloat() {
		return ssa.F0 + 2*int64(i)
	}
	return integerResult + int64(i)
}

// structResult describes the registers of a struct of up to 16 bytes.
func (f *function) structResult(t *ir.Type) (types []ssa.Type, registers []ssa.Register) {
	for i, field := range floatFields(t) {
		part, _, count := f.registersOf(field.Type)
		for k := range count { // a lone long double takes $f0 and $f1
			types, registers = append(types, part), append(registers, resultRegister(part, i)+int64(k))
		}
	}
	for i := 0; len(floatFields(t)) == 0 && 8*int64(i) < t.Size; i++ {
		types, registers = append(types, ssa.Int), append(registers, resultRegister(ssa.Int, i))
	}
	return types, registers
}

// loadPiece and storePiece move up to 8 bytes of a struct, which start at the high end of a register.
func (f *function) loadPiece(p place, offset int64) *ssa.Value {
	size := min(p.t.Size-offset, 8)
	return f.With(ssa.Shl, f.loadBytes(p.at(offset, p.t), size), 64-8*size)
}

func (f *function) storePiece(p place, offset int64, bits *ssa.Value) {
	size := min(p.t.Size-offset, 8)
	f.storeBytes(p.at(offset, p.t), size, f.With(ssa.ShrU, bits, 64-8*size))
}

// arguments collects those of one call.
type arguments struct {
	*function
	slots
	values value
	places []ssa.Place
	// result is where a struct or a big number comes back.
	result *place
}

func (a *arguments) add(parts ...*ssa.Value) {
	for _, x := range parts {
		a.values, a.places = append(a.values, x), append(a.places, a.next(x.Type))
	}
}

// addScalar passes an unnamed argument of a variadic function in integer registers.
func (a *arguments) addScalar(x value, t *ir.Type, named bool) {
	if a.alignFor(t); t.IsFloat() && (!named || a.isPacked(t)) {
		a.addStruct(a.keep(x, t), false)
	} else {
		a.add(x...)
	}
}

func (a *arguments) addStruct(p place, named bool) {
	a.alignFor(p.t)
	for offset := int64(0); offset < p.t.Size; offset += 8 {
		if named && holdsDouble(p.t, offset) {
			a.add(a.load(p.at(offset, ir.Float64))...)
		} else {
			a.add(a.loadPiece(p, offset))
		}
	}
}

// invoke makes the call. The callee is the address of a function.
func (a *arguments) invoke(callee *ssa.Value, types []ssa.Type, registers []ssa.Register, pure bool) (results value) {
	call := ssa.Value{Op: ssa.Call, Args: a.values, Passing: &ssa.Passing{Places: a.places, Pure: pure && len(types) == 1}}
	if callee.Op == ssa.Addr {
		call.Object = callee.Object
	} else {
		call.Args = append(call.Args, callee)
	}
	if len(types) > 0 {
		call.Type, call.Passing.Result = types[0], registers[0]
	}
	results = value{a.New(call)}
	if len(types) == 2 {
		results = append(results, a.New(ssa.Value{Op: ssa.Result, Type: types[1], Aux: registers[1]}))
	}
	return results
}

// callFor makes a call whose result has type t. A struct or a big number is put in result.
func (a *arguments) callFor(callee *ssa.Value, t *ir.Type, result *place, pure bool) value {
	switch {
	case t.Kind == ir.Void || t.Kind == ir.Character:
		a.invoke(callee, nil, nil, false)
	case returnsInMemory(t):
		if a.invoke(callee, nil, nil, false); t.IsScalar() {
			return a.load(*result)
		}
	case t.Kind == ir.Struct:
		types, registers := a.structResult(t)
		parts := a.invoke(callee, types, registers, false)[:len(types)]
		for _, field := range floatFields(t) {
			_, _, count := a.registersOf(field.Type)
			a.store(result.at(field.Offset, field.Type), parts[:count])
			parts = parts[count:]
		}
		for i, bits := range parts {
			a.storePiece(*result, 8*int64(i), bits)
		}
	default:
		part, _, count := a.registersOf(t)
		return a.invoke(callee, []ssa.Type{part, part}[:count], []ssa.Register{resultRegister(part, 0), resultRegister(part, 1)}, pure)
	}
	return nil
}

// beginCall passes the place for a result that comes back in memory, and makes one if there is none.
func (f *function) beginCall(t *ir.Type, result *place) (*arguments, *place) {
	a := &arguments{function: f}
	if result == nil && (t.Kind == ir.Struct || returnsInMemory(t)) {
		result = new(f.temporary(t))
	}
	if returnsInMemory(t) && t.Kind != ir.Character {
		a.add(f.address(*result))
	}
	a.result = result
	return a, result
}

// library calls a routine that takes words, and returns what it leaves in the first integer register.
func (f *function) library(name string, args ...*ssa.Value) *ssa.Value {
	a := &arguments{function: f}
	a.add(args...)
	return a.invoke(f.Addr(f.symbol(name)), []ssa.Type{ssa.Int}, []ssa.Register{integerResult}, false)[0]
}

// callWith calls a procedure that takes words.
func (f *function) callWith(callee *ssa.Value, args ...*ssa.Value) {
	a := &arguments{function: f}
	a.add(args...)
	a.invoke(callee, nil, nil, false)
}

func (f *function) pure(name string, t ssa.Type, args ...*ssa.Value) *ssa.Value {
	a := &arguments{function: f}
	a.add(args...)
	return a.invoke(f.Addr(f.symbol(name)), []ssa.Type{t}, []ssa.Register{resultRegister(t, 0)}, true)[0]
}

// operand is a value with its type.
type operand struct {
	value
	t *ir.Type
}

// compute calls a library function that has no effect.
func (f *function) compute(name string, t *ir.Type, operands ...operand) value {
	a, result := f.beginCall(t, nil)
	for _, x := range operands {
		a.addScalar(x.value, x.t, true)
	}
	return a.callFor(f.Addr(f.symbol(name)), t, result, true)
}
