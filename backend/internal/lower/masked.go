package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file lowers WHERE, FORALL and DO CONCURRENT.

func (f *function) masked(s *ir.Opaque) {
	switch {
	case len(s.Masked.Ranges) == 0:
		f.where(s.Masked, nil)
	case s.Bodies != nil:
		f.eachIndex(s.Masked, func() { f.statements(s.Bodies[0]) })
	default:
		f.forall(s.Masked, nil)
	}
}

// where runs a WHERE under the mask of those around it, which may be nil.
func (f *function) where(m *ir.Masked, outer *place) {
	f.freeingTemps(func() {
		f.prepare(m.Mask)
		mask := f.newArray(place{t: byteType}, f.shape(m.Mask))
		f.eachOf(mask, func(holds place) {
			f.store(holds, value{f.Int(0)})
			f.whereSet(outer, func() { f.store(holds, value{f.With(ssa.Ne, f.truth(m.Mask), 0)}) })
		})
		if f.assignWhere(m.Body, &mask); len(m.Else) == 0 {
			return
		}
		f.eachOf(mask, func(holds place) {
			f.whereSet(outer, func() { f.store(holds, value{f.With(ssa.Xor, f.load(holds)[0], 1)}) })
		})
		f.assignWhere(m.Else, &mask)
	})
}

func (f *function) assignWhere(list []ir.Stmt, mask *place) {
	for _, s := range list {
		if assign, inner := f.partOfMasked(s); inner != nil {
			f.where(inner, mask)
		} else {
			f.assignArray(assign.Target, assign.Value, mask)
		}
	}
}

// partOfMasked returns a statement inside a WHERE or a FORALL as one of the two things that it may be.
func (f *function) partOfMasked(s ir.Stmt) (*ir.Assign, *ir.Masked) {
	s = ir.AsWritten(s)
	f.locate(s.At())
	if opaque, ok := s.(*ir.Opaque); ok && opaque.Masked != nil {
		return nil, opaque.Masked
	} else if ok {
		s = opaque.Meaning
	}
	assign, ok := s.(*ir.Assign)
	if !ok {
		f.refuse("a defined assignment or a pointer assignment in a WHERE or a FORALL")
	}
	return assign, nil
}

func indexesOf(m *ir.Masked) (indexes []*ir.Var) {
	for _, r := range m.Ranges {
		indexes = append(indexes, r.Index)
	}
	return indexes
}

// eachIndex runs body for the values of the indexes that the mask allows. The first varies fastest.
func (f *function) eachIndex(m *ir.Masked, body func()) {
	var all []progression
	for _, r := range m.Ranges {
		all = append(all, f.progression(r.Index, r.Lo, r.Hi, r.Step))
	}
	var nest func(depth int)
	nest = func(depth int) {
		switch {
		case depth >= 0:
			f.iterate(all[depth], func(*ssa.Block) { nest(depth - 1) })
		case m.Mask == nil:
			body()
		default:
			f.either(func(yes, no *ssa.Block) { f.branch(m.Mask, yes, no) }, body, nil)
		}
	}
	outer := f.loop
	f.loop = nil
	f.withOwnIndexes(indexesOf(m), func() { nest(len(all) - 1) })
	f.loop = outer
}

// activeSet lists the combinations of values that the indexes of some FORALLs take, a word for each.
type activeSet struct {
	buffer
	indexes []*ir.Var
}

// eachActive runs body with each combination of a set, or once if there is no set.
func (f *function) eachActive(set *activeSet, body func()) {
	if set == nil {
		body()
		return
	}
	size := f.Int(ir.Int64.Size * int64(len(set.indexes)))
	list := place{base: f.load(set.start)[0], t: ir.Int64, align: ir.Int64.Align}
	f.withOwnIndexes(set.indexes, func() {
		f.countUp(f.Op(ssa.Div, f.load(set.used)[0], size), func(i *ssa.Value) {
			for k, index := range set.indexes {
				f.move(f.variable(index), f.step(list, i, size, ir.Int64).at(ir.Int64.Size*int64(k), ir.Int64))
			}
			f.freeingTemps(body)
		})
	})
}

// forall runs a FORALL within those around it, whose active set may be nil.
func (f *function) forall(m *ir.Masked, outer *activeSet) {
	if outer == nil && len(m.Body) == 1 && f.mayRunInOrder(m) {
		f.eachIndex(m, func() { f.statements(m.Body) })
		return
	}
	loop := f.loop
	f.loop = nil
	f.freeingTemps(func() {
		set := &activeSet{f.newBuffer(), indexesOf(m)}
		if outer != nil {
			set.indexes = slices.Concat(outer.indexes, set.indexes)
		}
		f.eachActive(outer, func() {
			f.eachIndex(m, func() {
				for _, index := range set.indexes {
					f.move(f.extend(set.buffer, f.Int(ir.Int64.Size), ir.Int64), f.variable(index))
				}
			})
		})
		for _, s := range m.Body {
			switch assign, inner := f.partOfMasked(s); {
			case inner == nil:
				f.assignForAll(assign, set)
			case len(inner.Ranges) == 0:
				f.refuse("a WHERE inside a FORALL")
			default:
				f.forall(inner, set)
			}
		}
	})
	f.loop = loop
}

// mayRunInOrder reports whether the one assignment of a FORALL reads nothing that it stores for other indexes.
func (f *function) mayRunInOrder(m *ir.Masked) bool {
	assign, ok := ir.AsWritten(m.Body[0]).(*ir.Assign)
	if !ok {
		return false
	}
	target, isIndex := assign.Target.(*ir.Index)
	if !isIndex || ir.VarOf(target.Base) == nil {
		return false
	}
	written := read{target, f.variable(ir.VarOf(target.Base)).object}
	isSafe := true
	visit := func(e ir.Expr) bool {
		if isSame(e, target) {
			return false
		}
		switch e := e.(type) {
		case *ir.Call, *ir.OpaqueExpr:
			isSafe = false
		case *ir.Member:
			isSafe = isSafe && !e.Field.Pointer
			if e.Field.Allocatable {
				isSafe = isSafe && f.areApart(written, read{e, f.allocationOfField(e.Field)})
			}
		case *ir.Ref:
			if e.Var.Storage != nil && !slices.Contains(indexesOf(m), e.Var) {
				isSafe = isSafe && f.areApart(written, read{e, f.variable(e.Var).object})
			}
		}
		return isSafe
	}
	for _, e := range slices.Concat(target.Subs, []ir.Expr{assign.Value, m.Mask}) {
		if e != nil {
			ir.Inspect(e, visit)
		}
	}
	return isSafe
}

// assignForAll works out every address and value, into a buffer, before it stores any.
func (f *function) assignForAll(s *ir.Assign, set *activeSet) {
	t := s.Target.Type().Element()
	if ownsMemory(t) || ir.IsAllocatable(s.Target) || t.Size == 0 {
		f.refuse("a FORALL that assigns allocatable components, or strings whose length is not a constant")
	}
	header := max(t.Align, ir.Int64.Size)
	size := f.Int(header + (t.Size+header-1)/header*header)
	valueIn := func(record place) place {
		p := record.at(header, t)
		if p.align = max(t.Align, 1); t.Kind == ir.Character {
			p.length = f.Int(t.Size)
		}
		return p
	}
	f.freeingTemps(func() {
		b := f.newBuffer()
		f.eachActive(set, func() {
			if s.Target.Type().Kind == ir.Array {
				f.prepare(s.Target)
				f.prepare(s.Value)
			}
			f.eachElement(f.shapeOrNone(s.Target), func() {
				from, to := f.elementAt(s.Value), f.address(f.elementAt(s.Target))
				record := f.extend(b, size, ir.Int64)
				f.store(record, value{to})
				f.move(valueIn(record), from)
			})
		})
		list := place{base: f.load(b.start)[0], t: ir.Int64, align: ir.Int64.Align}
		f.countUp(f.Op(ssa.Div, f.load(b.used)[0], size), func(i *ssa.Value) {
			record := f.step(list, i, size, ir.Int64)
			from := valueIn(record)
			f.move(place{base: f.load(record)[0], t: t, align: from.align, length: from.length}, from)
		})
	})
}
