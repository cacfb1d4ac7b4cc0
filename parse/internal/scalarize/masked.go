package scalarize

import (
	"maps"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file spells WHERE and FORALL. Their assignments run one after the other, each over all elements. They become one
// loop if no element depends on another, and otherwise a loop each, with the masks saved.
//
//	WHERE (H < 0)              DO I = 1, N
//	   C = SQRT(-H)      =>       IF (H(I) < 0) THEN
//	   H = H + 5                     C(I) = SQRT(-H(I))
//	                                 H(I) = H(I) + 5

func (x *expander) construct(s *ir.Opaque) {
	if len(s.Bodies) > 0 {
		x.concurrent(s)
		return
	}
	m := s.Masked
	stores := storesOf(m)
	if len(m.Ranges) == 0 {
		m = x.withHoists(m, stores, new([]ir.Expr))
	}
	locals := slices.Clone(x.locals)
	f := &fusion{expander: x}
	if code := x.apart(func() { f.construct(m, frame{}) }); f.check() {
		x.add(code...)
		return
	}
	x.locals = locals
	x.inTurn(m, frame{guard: unmasked}, len(stores) > 1)
}

func storesOf(m *ir.Masked) (stores []ir.Expr) {
	for _, s := range slices.Concat(m.Body, m.Else) {
		if inner := maskedOf(s); inner != nil {
			stores = append(stores, storesOf(inner)...)
			continue
		}
		assignment, ok := s.(*ir.Assign)
		require(ok && storesPlainly(assignment) && pathOf(assignment.Target).root != nil)
		stores = append(stores, assignment.Target)
	}
	return stores
}

// withHoists computes the scalars of a WHERE first. None may depend on the earlier stores.
func (x *expander) withHoists(m *ir.Masked, stores []ir.Expr, earlier *[]ir.Expr) *ir.Masked {
	hoisted := func(e ir.Expr) ir.Expr {
		x.hoists = nil
		e = x.hoisted(e, stores)
		require(!readsOf(nil, x.hoists...).touches(*earlier))
		// A call must not pass the masks and assignments before it, and no mask applies to a constructor.
		require(!slices.ContainsFunc(x.hoists, callsImpure) && !constructsWithEffects(e))
		require(len(x.hoists) == 0 || !x.isImpure)
		x.isImpure = x.isImpure || callsImpure(e)
		return e
	}
	list := func(list []ir.Stmt) (changed []ir.Stmt) {
		for _, s := range list {
			if inner := maskedOf(s); inner != nil {
				changed = append(changed, &ir.Opaque{Masked: x.withHoists(inner, stores, earlier)})
				continue
			}
			old := s.(*ir.Assign)
			target, value := hoisted(old.Target), hoisted(old.Value)
			changed = append(changed, &ir.Assign{Node: old.Node, Target: target, Value: value})
			*earlier = append(*earlier, old.Target)
		}
		return changed
	}
	return &ir.Masked{Mask: hoisted(m.Mask), Body: list(m.Body), Else: list(m.Else)}
}

// frame is what the constructs around a statement have opened.
type frame struct {
	axes []*axis
	// values stand for the indexes of FORALL, and place is the element of WHERE, if there is one.
	values map[*ir.Var]ir.Expr
	place  []linear
	// guard wraps code in the masks.
	guard func(fill func())
}

func (f frame) of(e ir.Expr) ir.Expr {
	if e == nil || len(f.values) == 0 {
		return e
	}
	return substituted(e, f.values)
}

// enter returns the frame inside a construct, and the loops that it adds.
func (x *expander) enter(m *ir.Masked, outer frame) (f frame, axes []*axis) {
	f = outer
	if len(m.Ranges) == 0 && f.place == nil {
		require(ir.IsArray(m.Mask))
		axes = x.newAxes(x.shapeOf(f.of(m.Mask)))
		f.place = placeOf(axes)
	}
	f.values = map[*ir.Var]ir.Expr{}
	maps.Copy(f.values, outer.values)
	for _, r := range byStride(m.Ranges, slices.Concat(m.Body, m.Else)) {
		lo, hi, step := outer.of(r.Lo), outer.of(r.Hi), outer.of(r.Step)
		control := readsOf(nil, operandsOf(&ir.Triplet{Lo: lo, Hi: hi, Step: step})...)
		require(!control.calls && !control.touches(storesOf(m)))
		a := x.newAxis(r.Index.Name, rangeExtent(linearOf(lo), linearOf(hi), step, 0))
		axes = append(axes, a)
		f.values[r.Index] = placeOf([]*axis{a})[0].scaled(step).plus(linearOf(lo)).expr()
	}
	f.axes = slices.Concat(axes, outer.axes)
	return f, axes
}

// byStride orders ranges so that the innermost loop, which is the first, runs along the first subscript of a store.
func byStride(ranges []ir.Range, body []ir.Stmt) []ir.Range {
	var subs []ir.Expr
	ir.Walk(body, func(s ir.Stmt) bool {
		if assignment, ok := s.(*ir.Assign); ok && ir.Is[*ir.Index](assignment.Target) {
			if own := assignment.Target.(*ir.Index).Subs; len(own) > len(subs) {
				subs = own
			}
		}
		return true
	})
	dimOf := func(r ir.Range) int {
		followers := withFollowers(r.Index, body)
		return slices.IndexFunc(subs, func(sub ir.Expr) bool { return ir.MentionsAny(sub, followers) })
	}
	ranges = slices.Clone(ranges)
	slices.SortStableFunc(ranges, func(a, b ir.Range) int { return dimOf(a) - dimOf(b) })
	return ranges
}

// withFollowers returns an index, and those of the loops in a body that start from it, as a tile's do.
func withFollowers(index *ir.Var, body []ir.Stmt) []*ir.Var {
	indexes := []*ir.Var{index}
	ir.Walk(body, func(s ir.Stmt) bool {
		if loop, ok := s.(*ir.Loop); ok && ir.MentionsAny(loop.Lo, indexes) {
			indexes = append(indexes, loop.Index)
		}
		return true
	})
	return indexes
}

// sides returns the loops that an assignment adds to a frame, and a way to spell its element inside them.
func (x *expander) sides(target, value ir.Expr, place []linear) (axes []*axis, sides func() (_, _ ir.Expr)) {
	if place == nil {
		axes = x.newAxes(x.commonShape([]ir.Expr{target, value}))
		place = placeOf(axes)
	}
	require(ir.IsArray(target) == (len(place) > 0))
	return axes, func() (ir.Expr, ir.Expr) { return x.element(target, place), x.element(value, place) }
}

// fusion builds one nest for a whole construct, and notes what it takes for that to be right.
type fusion struct {
	*expander
	stores, reads []access
}

// access is a store or some reads, inside loops.
type access struct {
	axes   []*axis
	target ir.Expr
	reads  *reads
}

func (f *fusion) construct(m *ir.Masked, outer frame) {
	inner, axes := f.enter(m, outer)
	f.noteBounds(axes, outer)
	f.loops(axes, func() {
		var cond ir.Expr
		if m.Mask != nil {
			code := f.apart(func() { cond = f.element(inner.of(m.Mask), inner.place) })
			f.reads = append(f.reads, access{axes: inner.axes, reads: readsOf(code, cond)})
			f.add(code...)
		}
		then, otherwise := f.list(m.Body, inner), f.list(m.Else, inner)
		if len(otherwise) == 0 {
			f.when(cond, func() { f.add(then...) })
			return
		}
		if next, ok := ir.Only[*ir.If](otherwise); ok {
			next.Chained, next.Short = true, false
		}
		f.add(&ir.If{Cond: cond, Then: then, Else: otherwise})
	})
}

func (f *fusion) noteBounds(axes []*axis, outer frame) {
	for _, a := range axes {
		f.reads = append(f.reads, access{axes: outer.axes, reads: readsOf(nil, a.first.expr(), a.count.expr())})
	}
}

func (f *fusion) list(list []ir.Stmt, outer frame) []ir.Stmt {
	return f.apart(func() {
		for _, s := range list {
			if inner := maskedOf(s); inner != nil {
				f.construct(inner, outer)
				continue
			}
			old := s.(*ir.Assign)
			target, value := outer.of(old.Target), outer.of(old.Value)
			if outer.place == nil && ir.IsArray(target) {
				code := f.apart(func() { value = f.hoisted(value, nil) })
				f.reads = append(f.reads, access{axes: outer.axes, reads: readsOf(code)})
				f.add(code...)
			}
			own, sides := f.sides(target, value, outer.place)
			f.noteBounds(own, outer)
			f.loops(own, func() {
				target, value := sides()
				f.add(&ir.Assign{Node: ir.Node{Span: old.Span, Origin: ir.Rebuilt}, Target: target, Value: value})
				axes := slices.Concat(own, outer.axes)
				f.stores = append(f.stores, access{axes: axes, target: target})
				f.reads = append(f.reads, access{axes: axes, reads: readsOf(f.code)})
			})
		}
	})
}

// check reports whether every two accesses that may meet do so in one iteration of the loops that they share.
func (f *fusion) check() bool {
	others := slices.Clone(f.reads)
	for _, store := range f.stores {
		store.reads = &reads{paths: []path{pathOf(store.target)}}
		others = append(others, store)
	}
	for _, store := range f.stores {
		if slices.ContainsFunc(others, store.meetsElsewhere) {
			return false
		}
	}
	return !f.isImpure || len(f.stores) == 1
}

func (store access) meetsElsewhere(other access) bool {
	isOwn := func(a *axis) bool { return !slices.Contains(other.axes, a) }
	shared := slices.DeleteFunc(slices.Clone(store.axes), isOwn)
	distances := other.reads.distancesFrom(store.target, slices.Concat(store.axes, other.axes))
	isFar := func(d distance) bool { return !d.isZero(shared) }
	return other.target != store.target && slices.ContainsFunc(distances, isFar)
}

// inTurn adds a nest for each assignment of a construct.
func (x *expander) inTurn(m *ir.Masked, outer frame, hasSeveral bool) {
	inner, _ := x.enter(m, outer)
	otherwise := inner
	if m.Mask != nil {
		holds := func() ir.Expr { return x.element(inner.of(m.Mask), inner.place) }
		if hasSeveral || readsOf(nil, m.Mask).touches(storesOf(m)) || ir.HasEffects(m.Mask) {
			saved := elementAt(x.array("mask", ir.Bool, inner.axes), inner.axes)
			x.loops(forwards(inner.axes), func() { outer.guard(func() { x.add(ir.NewAssign(saved, holds())) }) })
			holds = func() ir.Expr { return saved }
		}
		inner.guard = func(fill func()) { outer.guard(func() { x.when(holds(), fill) }) }
		otherwise.guard = func(fill func()) { outer.guard(func() { x.when(ir.NewNot(holds()), fill) }) }
	}
	x.eachInTurn(m.Body, inner, hasSeveral)
	x.eachInTurn(m.Else, otherwise, hasSeveral)
}

func forwards(axes []*axis) []*axis {
	for _, a := range axes {
		a.backwards = false
	}
	return axes
}

func (x *expander) eachInTurn(list []ir.Stmt, f frame, hasSeveral bool) {
	for _, s := range list {
		if inner := maskedOf(s); inner != nil {
			x.inTurn(inner, f, hasSeveral)
			continue
		}
		x.depth += len(f.axes)
		own, sides := x.sides(f.of(s.(*ir.Assign).Target), f.of(s.(*ir.Assign).Value), f.place)
		x.depth -= len(f.axes)
		// The loops of a section stand outside the masks, which may be what keeps its bounds valid.
		require(!slices.ContainsFunc(own, func(a *axis) bool { return ir.MayTrap(a.count.expr()) }))
		x.store(forwards(slices.Concat(own, f.axes)), f.guard, sides)
	}
}
