package lower

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file has polymorphic objects. The handle of one, which a dummy argument has too, is followed by the address of
// the table of its dynamic type and, for CLASS(*), by the length of a string.

func isUnlimited(t *ir.Type) bool { return t.Polymorphic && t.Symbol == "" }

// dynamicTypeSize returns the bytes that follow the address or the descriptor in a handle.
func dynamicTypeSize(t *ir.Type) int64 {
	switch {
	case isUnlimited(t):
		return 2 * wordType.Size
	case t.Polymorphic:
		return wordType.Size
	}
	return 0
}

// withDynamicType completes p from its handle.
func (f *function) withDynamicType(p, cell place) place {
	if p.table = f.word(cell, descriptorSize(p.t)); isUnlimited(p.t.Element()) {
		p.length = f.word(cell, descriptorSize(p.t)+wordType.Size)
	}
	return p
}

// setDynamicType gives the handle of something declared as t the type of p.
func (f *function) setDynamicType(cell place, t *ir.Type, p place) {
	if f.setWord(cell, descriptorSize(t), f.tableOf(p)); isUnlimited(t.Element()) {
		f.setWord(cell, descriptorSize(t)+wordType.Size, cmp.Or(p.length, f.Int(0)))
	}
}

func (f *function) resetDynamicType(h handle) { f.setDynamicType(h.cell, h.t, place{t: h.t}) }

// tableOf returns the address of the table of the dynamic type of p, which is null for a CLASS(*) that has none.
func (f *function) tableOf(p place) *ssa.Value {
	switch t := p.t.Element(); {
	case p.table != nil:
		return p.table
	case isUnlimited(t):
		return f.Int(0)
	default:
		return f.With(ssa.Add, f.Addr(f.typeTable(t, *f.Builder.Span)), tableOffset(t))
	}
}

func (f *function) dynamicSize(p place) *ssa.Value {
	size := f.word(f.wordsOrZeros(p.table), tableSizeAt)
	if p.length == nil {
		return size
	}
	return f.Op(ssa.Mul, size, f.Max(p.length, f.Int(1)))
}

func (f *function) cloneDynamic(to, from place) {
	length := cmp.Or(to.length, f.Int(0))
	f.callWith(f.word(wordsAt(to.table), tableCopyAt), f.address(from), f.address(to), length, length)
}

func (f *function) releaseDynamic(p place) {
	final := f.word(f.wordsOrZeros(p.table), tableFinalAt)
	f.when(final, func() {
		cell := f.temporary(blockType(max(descriptorSize(p.t), strideAt)))
		f.setWord(cell, typeWordAt, f.Int(typeWord(p.t)))
		p.span = nil
		f.describe(cell, p)
		f.callWith(final, f.address(cell), f.dynamicSize(p), f.Int(0))
	})
}

func (f *function) setDynamicDefaults(p place) {
	defaults := wordsAt(f.word(wordsAt(p.table), tableDefaultsAt))
	f.when(defaults.base, func() { f.cloneDynamic(p, defaults) })
}

// boundProcedure returns the address of the procedure that the dynamic type of an object has for a binding.
func (f *function) boundProcedure(e *ir.Member) *ssa.Value {
	t := e.Base.Type().Element()
	name := strings.ToLower(e.Field.Name)
	i := slices.IndexFunc(bindingsOf(t), func(b ir.BoundProcedure) bool { return b.Name == name })
	if i < 0 {
		refuse(e.Span, "a call of %s, which is bound to a type that is not wholly in sight", e.Field.Name)
	}
	table := f.tableOf(f.place(e.Base))
	if isReordered(t) { // naming our table keeps this object from being linked with gfortran's
		table = f.Op(ssa.Select, table, table, f.tableOf(place{t: t}))
	}
	return f.word(wordsAt(table), bindingAt(t, i))
}

func (f *function) hashOf(table *ssa.Value) *ssa.Value {
	return f.load(f.wordsOrZeros(table).at(tableHashAt, ir.Int32))[0]
}

func (f *function) extends(table, ancestor *ssa.Value) *ssa.Value {
	return f.narrow(f.library("_gfortran_is_extension_of", table, ancestor), ir.Bool)
}

// typeInquiry lowers SAME_TYPE_AS and EXTENDS_TYPE_OF.
func (f *function) typeInquiry(e *ir.Intrinsic) *ssa.Value {
	first, second := f.tableOf(f.whole(e.Args[0])), f.tableOf(f.whole(e.Args[1]))
	if e.Name == "same_type_as" {
		return f.Op(ssa.And, f.With(ssa.Ne, first, 0), f.Op(ssa.Eq, f.hashOf(first), f.hashOf(second)))
	}
	return f.Op(ssa.Select, second, f.extends(first, f.wordsOrZeros(second).base), f.Int(1))
}

// selectType tries each TYPE IS, then each CLASS IS from the most extended type down, and then CLASS DEFAULT.
func (f *function) selectType(s *ir.Opaque) {
	var arms []int
	for i := range s.Bindings {
		if len(s.Bodies[i]) > 0 || s.Bindings[i].Type != nil {
			arms = append(arms, i)
		}
	}
	if arms == nil {
		return
	}
	rank := func(i int) int {
		switch t := s.Bindings[i].Type; {
		case t == nil:
			return -1
		case t.Polymorphic:
			return len(t.Ancestors)
		}
		return math.MaxInt
	}
	slices.SortStableFunc(arms, func(i, j int) int { return cmp.Compare(rank(j), rank(i)) })
	var object place
	f.openScope(func() { object = f.selector(s.Bindings[0].Source) }, []ir.Stmt{s})
	table, done := f.tableOf(object), f.NewBlock()
	for _, i := range arms {
		guard, matches := s.Bindings[i].Type, f.Int(1)
		if guard != nil && guard.Polymorphic {
			matches = f.extends(table, f.tableOf(place{t: guard}))
		} else if guard != nil {
			matches = f.With(ssa.Eq, f.hashOf(table), typeHash(guard))
		}
		if guard != nil && guard.Kind != ir.Struct {
			f.typeTable(guard, s.Span) // gfortran's users of the module expect to find it here
		}
		f.when(matches, func() {
			name := ir.VarOf(s.Bindings[i].Object)
			f.bound[name] = seenAsType(object, name.Type)
			f.statements(s.Bodies[i])
			f.Jump(done)
			f.startUnreachable()
		})
	}
	f.enter(done)
	f.closeScope()
}

// seenAsType returns a polymorphic object under the type that a guard has found it to have.
func seenAsType(p place, t *ir.Type) place {
	elem := t.Element()
	if p.t, p.align = t, max(elem.Align, 1); !elem.Polymorphic {
		p.table = nil
	}
	if elem.Kind != ir.Character && !isUnlimited(elem) {
		p.length = nil
	}
	return p
}
