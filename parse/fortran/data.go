package fortran

import (
	"cmp"
	"math"
	"slices"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// maxDataSteps limits the unrolling of implied DO loops in one file. A run of
// neighbouring elements takes one step.
const maxDataSteps = 1 << 22

// dataRun is a value and how many more elements it is for.
type dataRun struct {
	value ir.Expr
	count int64
	isBOZ bool
}

// dataFiller hands the values of one DATA list to its objects.
type dataFiller struct {
	*scope
	runs []dataRun
}

func (s *scope) newFiller(values []*syntax.Datum) *dataFiller {
	f := &dataFiller{scope: s}
	for _, datum := range values {
		value, count := datum.First, int64(1)
		if datum.Repeated != nil {
			value = datum.Repeated
			count, _ = ir.IntValue(s.expr(datum.First))
		}
		if count > 0 {
			f.runs = append(f.runs, dataRun{s.expr(value), count, isBOZ(value)})
		}
	}
	return f
}

func (s *scope) data(d *syntax.Data) {
	for _, set := range d.Sets {
		f := s.newFiller(set.Values)
		for _, object := range set.Objects {
			f.fill(s.dataObject(object, s))
		}
	}
}

func (s *scope) initializeEntity(sym *symbol, entity *syntax.Entity) {
	whole := s.expr(entity.Name)
	if entity.Value == nil {
		s.newFiller(entity.Data).fill(whole)
		return
	}
	value := s.expr(entity.Value)
	f := &dataFiller{scope: s, runs: []dataRun{{value, math.MaxInt64, isBOZ(entity.Value)}}}
	if aggregate, ok := value.(*ir.Aggregate); ok && aggregate.T.Kind == ir.Array && aggregate.T.Size > 0 {
		f.runs = nil
		for _, item := range aggregate.Items {
			f.runs = append(f.runs, dataRun{value: item, count: 1})
		}
	} else if rankOf(value) > 0 {
		sym.v.Init = []ir.Initializer{{Count: 1, Value: convert(value, elementOf(whole))}}
		return
	}
	if !sym.is(pointer) {
		f.fill(whole)
	}
}

// dataObject lowers an object of a DATA statement in home. The index of an
// implied DO becomes a constant of its own, whose value changes as it is unrolled.
func (s *scope) dataObject(object syntax.Expr, home *scope) ir.Expr {
	list, isLoop := object.(*syntax.List)
	if !isLoop {
		sym := home.local(s.rootName(object))
		if sym.is(dummy|constant|result) || !sym.isVariable() {
			s.fail(object, "DATA cannot give %s a value", sym.name)
		}
		sym.attrs |= saved
		return s.expr(object)
	}
	items, control := splitImpliedDo(list.Items)
	if len(control) == 0 {
		s.fail(list, "a variable or an implied DO is needed here")
	}
	inner := s.nested()
	index := inner.bindIndex(control[0].(*syntax.Named).Name)
	loop := s.impliedDoControl(list, index, control)
	for _, item := range items {
		loop.Items = append(loop.Items, inner.dataObject(item, home))
	}
	return loop
}

// bindIndex declares an integer that belongs to one implied DO, and is not listed.
// It has the kind that its name has outside.
func (s *scope) bindIndex(name *syntax.Name) *ir.Var {
	rule := s.implicit[name.Key[0]-'A']
	if outer, _ := s.find(name.Key); outer != nil && outer.isVariable() {
		if rule = outer.typeRule(); rule != nil && rule.base != nil && outer.home.isModule() {
			rule = &declaredType{base: outer.home.portable(rule.base)}
		}
	}
	if rule == nil || rule.base == nil || rule.base.Kind != ir.Integer {
		rule = &declaredType{base: s.types.integer}
	}
	sym := s.local(name)
	sym.declared, s.owner.isListed[sym] = rule, true
	return sym.variable()
}

func (f *dataFiller) fill(object ir.Expr) {
	if loop, ok := object.(*ir.ImpliedDo); ok {
		f.unroll(loop)
		return
	}
	if section, ok := object.(*ir.Index); ok && rankOf(section.Subs...) > 0 {
		f.fillSection(section)
		return
	}
	count, t := int64(1), object.Type()
	if t.Kind == ir.Array {
		count = t.Size / max(t.Elem.Size, 1)
	}
	f.store(object, count)
}

// store gives values to count elements, from the first of object on. It gives up
// on the list where a size or a place is unknown.
func (f *dataFiller) store(object ir.Expr, count int64) {
	offset, exact := offsetOf(object)
	t := elementOf(object)
	if !exact || t.Size == 0 || count == 0 {
		f.runs = nil
	}
	for count > 0 && len(f.runs) > 0 {
		run := &f.runs[0]
		n, v := min(count, run.count), ir.LeadingVar(object)
		v.Init = append(v.Init, ir.Initializer{Offset: offset, Count: n, Value: run.as(t)})
		if count, offset, run.count = count-n, offset+n*t.Size, run.count-n; run.count == 0 {
			f.runs = f.runs[1:]
		}
	}
}

func (run *dataRun) as(t *ir.Type) ir.Expr {
	node := implied(run.value.At().Span)
	switch from := run.value.Type(); {
	case run.isBOZ && t.IsFloat():
		return fromBits(run.value, t, node)
	case from.Kind == ir.Character && from.Size != t.Size:
		return &ir.Convert{Typed: ir.Typed{Node: node, T: t}, X: run.value, Implicit: true}
	}
	return convert(run.value, t)
}

// fillSection unrolls the last triplet of a section.
func (f *dataFiller) fillSection(section *ir.Index) {
	for i, sub := range slices.Backward(section.Subs) {
		if triplet, ok := sub.(*ir.Triplet); ok {
			dim, index := section.Base.Type().Dims[i], &ir.Var{Type: ir.Int64}
			part := *section
			part.Subs, part.T = slices.Clone(section.Subs), shaped(section.T.Elem, rankOf(section)-1)
			part.Subs[i] = &ir.Ref{Typed: ir.Typed{T: index.Type}, Var: index}
			f.unroll(&ir.ImpliedDo{Typed: section.Typed, Index: index, Items: []ir.Expr{&part},
				Lo: cmp.Or(triplet.Lo, dim.Lower), Hi: cmp.Or(triplet.Hi, dim.Upper), Step: triplet.Step})
			return
		}
	}
	f.runs = nil
}

func (f *dataFiller) unroll(loop *ir.ImpliedDo) {
	lo, okLo := ir.IntValue(loop.Lo)
	hi, okHi := ir.IntValue(loop.Hi)
	step := int64(1)
	if loop.Step != nil {
		step, _ = ir.IntValue(loop.Step)
	}
	if !okLo || !okHi || step == 0 {
		f.runs = nil
		return
	}
	index := &ir.IntConst{Typed: ir.Typed{T: ir.Int64}, Value: lo}
	loop.Index.Value = index
	trips := (hi - lo + step) / step
	if trips > 0 && step == 1 && isContiguous(loop) {
		f.step(loop)
		f.store(loop.Items[0], trips)
		return
	}
	for ; trips > 0 && len(f.runs) > 0; trips, index.Value = trips-1, index.Value+step {
		for _, item := range loop.Items {
			f.step(loop)
			f.fill(item)
		}
	}
}

func (f *dataFiller) step(loop *ir.ImpliedDo) {
	if f.dataSteps++; f.dataSteps > maxDataSteps {
		bail.Fatal(loop.Span, "the implied DO loops of DATA exceed the limit of %d steps", maxDataSteps)
	}
}

// isContiguous reports whether a loop has the form (A(I, ...), I = ...).
func isContiguous(loop *ir.ImpliedDo) bool {
	element, ok := loop.Items[0].(*ir.Index)
	if !ok || len(loop.Items) > 1 || rankOf(element) > 0 {
		return false
	}
	first, ok := element.Subs[0].(*ir.Ref)
	return ok && first.Var == loop.Index &&
		!slices.ContainsFunc(element.Subs[1:], func(sub ir.Expr) bool { return ir.Mentions(sub, loop.Index) })
}
