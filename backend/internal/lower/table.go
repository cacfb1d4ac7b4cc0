package lower

import (
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file lays out the table that describes a type at run time, as gfortran does.
//
// gfortran orders the bindings that one type adds by a random tree, which no other compiler can repeat. If a type adds
// more than one, its table and those of its extensions have names of our own, so that mixed objects fail to link.
// Their bindings stand before the table's address, and gfortran's places hold a routine that ends the program.

const (
	tableHashAt, tableSizeAt, tableParentAt, tableDefaultsAt = 0, 8, 16, 24
	tableCopyAt, tableFinalAt, tableDeallocateAt             = 32, 40, 48
	tableBindingsAt                                          = 56
)

func parentOf(t *ir.Type) *ir.Type {
	if t.Definition == nil {
		return nil
	}
	return t.Definition.Parent
}

func bindingsOf(t *ir.Type) []ir.BoundProcedure {
	if t.Definition == nil {
		return nil
	}
	return t.Definition.Bindings
}

// sharedBindings counts the first bindings of a type, whose order is sure to be gfortran's.
func sharedBindings(t *ir.Type) int {
	inherited, shared := 0, 0
	if parentOf(t) != nil {
		inherited, shared = len(bindingsOf(parentOf(t))), sharedBindings(parentOf(t))
	}
	if shared == inherited && len(bindingsOf(t)) <= inherited+1 {
		return len(bindingsOf(t))
	}
	return shared
}

func isReordered(t *ir.Type) bool { return sharedBindings(t) < len(bindingsOf(t)) }

// tableOffset returns where in its object the table of t starts.
func tableOffset(t *ir.Type) int64 {
	return wordType.Size * int64(len(bindingsOf(t))-sharedBindings(t))
}

func bindingAt(t *ir.Type, i int) int64 {
	if shared := sharedBindings(t); i >= shared {
		return -wordType.Size * int64(i-shared+1)
	}
	return tableBindingsAt + wordType.Size*int64(i)
}

// typeName returns the text that gfortran identifies a type by, and its module if it has one.
func typeName(t *ir.Type) (name, module string) {
	if t.Kind != ir.Struct {
		families := map[ir.Kind]string{
			ir.Integer: "INTEGER", ir.Logical: "LOGICAL", ir.Real: "REAL",
			ir.Complex: "COMPLEX", ir.Character: "CHARACTER",
		}
		return fmt.Sprintf("%s(%d)", families[t.Kind], max(t.Align, 1)), ""
	}
	own, module := t.Definition.Name, t.Definition.Module
	if module == "" || strings.HasPrefix(module, "iso_") || strings.HasPrefix(module, "ieee_") {
		return t.Symbol, ""
	}
	return module + "_" + strings.ToUpper(own[:1]) + own[1:], module
}

func typeHash(t *ir.Type) int64 {
	name, _ := typeName(t)
	var hash uint32
	for _, c := range []byte(name) {
		hash = hash<<6 + hash<<16 - hash + uint32(c)
	}
	return int64(hash % 100_000_000)
}

// tablePart returns the object for some part of the table of t. Only that of a module's type has a name for the linker.
func (u *unit) tablePart(part string, t *ir.Type, home ssa.Home) *ssa.Object {
	const maxName = 48
	name, module := typeName(t)
	if module == "" {
		return u.newObject(part, home)
	}
	if len(name) > maxName {
		name = fmt.Sprintf("%X", typeHash(t))
	}
	if part == "vtab" && isReordered(t) {
		name += ".reordered"
	}
	o := u.symbol("__" + module + "_MOD___" + part + "_" + name)
	if slices.Contains(u.file.Modules, module) {
		o.Home = home
	}
	return o
}

// typeTable returns the object that holds the table of t, and defines it unless another file does.
func (u *unit) typeTable(t *ir.Type, at ir.Span) *ssa.Object {
	name, module := typeName(t)
	if u.tables[name] != nil {
		return u.tables[name]
	}
	if why := whyUnsupported(t); why != "" {
		refuse(at, "a polymorphic object whose %s", why)
	}
	table := u.tablePart("vtab", t, ssa.Data)
	if t.Kind != ir.Struct {
		u.exportTable(strings.NewReplacer("(", "_", ")", "_").Replace(name), table)
	}
	if u.tables[name] = table; module == "" || slices.Contains(u.file.Modules, module) {
		plain := *t
		plain.Polymorphic = false
		u.fillTable(table, &plain, at)
	}
	return table
}

// exportTable gives the table of an intrinsic type the name that it has in each module that needs it.
func (u *unit) exportTable(name string, table *ssa.Object) {
	for _, module := range u.file.Modules {
		if !strings.Contains(module, "@") {
			exported := u.symbol("__" + module + "_MOD___vtab_" + name)
			u.Aliases = append(u.Aliases, ssa.Alias{Name: exported, Target: table.Name})
		}
	}
}

func (u *unit) fillTable(table *ssa.Object, t *ir.Type, at ir.Span) {
	m, origin, size := u.newImage(at), tableOffset(t), t.Size
	if t.Kind == ir.Character {
		size = 1
	} else if isEmpty(t) {
		size = 0
	}
	number := func(offset, n, bytes int64) {
		m.chunks = append(m.chunks, ssa.Chunk{Offset: origin + offset, Count: 1, Bytes: string(bigEndian(n, bytes))})
	}
	address := func(offset int64, target *ssa.Object, addend int64) {
		m.chunks = append(m.chunks, ssa.Chunk{Offset: origin + offset, Count: 1, Target: target, Addend: addend})
	}
	number(tableHashAt, typeHash(t), ir.Int32.Size)
	number(tableSizeAt, size, wordType.Size)
	address(tableCopyAt, u.tableRoutine("copy", t, at, (*function).copyRoutine), 0)
	if parentOf(t) != nil {
		address(tableParentAt, u.typeTable(parentOf(t), at), tableOffset(parentOf(t)))
	}
	if t.Kind == ir.Struct {
		address(tableDefaultsAt, u.defaultValue(t, at), 0)
	}
	if t.Deep {
		address(tableFinalAt, u.tableRoutine("final", t, at, (*function).finalRoutine), 0)
		address(tableDeallocateAt, u.tableRoutine("deallocate", t, at, (*function).deallocateRoutine), 0)
	}
	for i, binding := range bindingsOf(t) {
		if binding.Symbol != "" {
			address(bindingAt(t, i), u.function(binding.Symbol, binding.Name), 0)
		}
		if i >= sharedBindings(t) {
			address(tableBindingsAt+wordType.Size*int64(i), u.foreignCallRoutine(at), 0)
		}
	}
	table.Size, table.Align = origin+tableBindingsAt+wordType.Size*int64(len(bindingsOf(t))), wordType.Align
	m.finishInto(table)
}

func (u *unit) defaultValue(t *ir.Type, at ir.Span) *ssa.Object {
	o := u.tablePart("def_init", t, ssa.Data)
	o.Size, o.Align = t.Size, max(t.Align, 1)
	if t.Initialized {
		u.atStart(at, func(f *function) { f.setDefaults(f.placeIn(o, t)) })
	}
	return o
}

func (u *unit) tableRoutine(part string, t *ir.Type, at ir.Span, build func(*function, *ir.Type)) *ssa.Object {
	o := u.tablePart(part, t, ssa.Code)
	u.generate(o, at, func(f *function) { build(f, t) })
	return o
}

// copyRoutine takes the addresses of a value and of an undefined object, and for strings their length.
func (f *function) copyRoutine(t *ir.Type) {
	var s slots
	from := place{base: f.receiveWord(&s), t: t, align: max(t.Align, 1)}
	to := place{base: f.receiveWord(&s), t: t, align: from.align}
	if t.Kind == ir.Character {
		from.length, to.length = f.receiveWord(&s), f.receiveWord(&s)
	}
	f.when(f.Op(ssa.Ne, from.base, to.base), func() { f.clone(to, from) })
}

// finalRoutine takes a descriptor of any rank, and the bytes that its strides count in.
func (f *function) finalRoutine(t *ir.Type) {
	var s slots
	cell := wordsAt(f.receiveWord(&s))
	f.releaseDescribed(cell, f.receiveWord(&s), t)
}

// deallocateRoutine takes the descriptor of an allocatable array. gfortran calls it for recursive types.
func (f *function) deallocateRoutine(t *ir.Type) {
	cell := wordsAt(f.receiveWord(new(slots)))
	f.when(f.word(cell, dataAt), func() { f.releaseDescribed(cell, f.Int(t.Size), t) })
	f.library("free", f.word(cell, dataAt))
	f.setWord(cell, dataAt, f.Int(0))
}

// releaseDescribed frees the components of each element of an array whose rank is only known at run time.
func (f *function) releaseDescribed(cell place, unit *ssa.Value, t *ir.Type) {
	rank := f.With(ssa.And, f.With(ssa.Shr, f.word(cell, typeWordAt), 24), 0xff)
	eachDimension := func(visit func(extent, stride *ssa.Value)) {
		f.countUp(rank, func(i *ssa.Value) {
			dim := f.step(cell, i, f.Int(dimensionSize), wordType)
			visit(f.extent(dimension{lower: f.word(dim, lowerAt), upper: f.word(dim, upperAt)}), f.word(dim, strideAt))
		})
	}
	update := func(p place, op ssa.Op, x *ssa.Value) { f.store(p, value{f.Op(op, f.load(p)[0], x)}) }
	count := f.keep(value{f.Int(1)}, ir.Int64)
	eachDimension(func(extent, _ *ssa.Value) { update(count, ssa.Mul, extent) })
	f.countUp(f.load(count)[0], func(i *ssa.Value) {
		rest, start := f.keep(value{i}, ir.Int64), f.keep(value{f.word(cell, dataAt)}, ir.Int64)
		eachDimension(func(extent, stride *ssa.Value) {
			update(start, ssa.Add, f.product(f.Op(ssa.Rem, f.load(rest)[0], extent), stride, unit))
			update(rest, ssa.Div, extent)
		})
		f.releaseParts(place{base: f.load(start)[0], t: t, align: t.Align})
	})
}

// foreignCallRoutine returns what gfortran's code finds where it expects a binding of a reordered table.
func (u *unit) foreignCallRoutine(at ir.Span) *ssa.Object {
	return u.helper(helperKey{job: "foreign"}, at, func(f *function) {
		f.fail("code from gfortran calls a binding of a type from restructure; compile both with one of them")
	})
}
