package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file gives each variable that a loop writes its treatment.
//
//	DO I = 1, N
//	   T = A(I)**2                T is private
//	   S = S + T                  S is a reduction
//	   K = K + 2                  K is an induction variable
//	   B(K) = B(K+M)              B is free if M is odd, 0 or far enough

func (l *Loop) classifyScalars(groups [][]*access) {
	p := l.p
	var carried [][]*access
	for _, group := range groups {
		if l.isAllocatedAnew(group) {
			continue
		}
		if private, ok := p.privatizeScalar(group); ok {
			l.Private = append(l.Private, private)
		} else if objectAt(group[0].base()).IsDescriptor() {
			l.block(group)
		} else {
			carried = append(carried, group)
		}
	}
	isScratch := func(v *ir.Var) bool {
		diesWithIteration := func(private Private) bool {
			return private.Var == v && private.Last == Unused && !private.Hidden
		}
		return !v.Reachable && (p.summary.locals[p.objectOf(v)] || slices.ContainsFunc(l.Private, diesWithIteration))
	}
	var counters [][]*access
	for _, group := range carried {
		if reduction, ok := p.reduce(group, isScratch); ok && group[0].t.Kind != ir.Pointer {
			l.Reductions = append(l.Reductions, reduction)
		} else {
			counters = append(counters, group)
		}
	}
	l.findInductions(counters)
}

// soleName returns the variable by which a group's accesses reach their storage,
// or nil if they use several, or a pointer to it.
func (p *prover) soleName(group []*access) (v *ir.Var, hidden bool) {
	base := group[0].base()
	o := objectAt(base)
	if _, holder := alias.ComponentAt(base); holder != nil || isTarget(base) {
		return nil, false
	}
	for _, a := range group {
		if a.hidden {
			hidden = true
			continue
		}
		name := syntax.RootVar(a.expr)
		for name != nil && name.Selector != nil && p.summary.locals[p.objectOf(name)] && p.isSteady(name) {
			name = syntax.RootVar(name.Selector)
		}
		if a.call != nil && name == nil {
			name = passedVar(a.expr)
		}
		if o == nil {
			name = indexedPointer(a.expr)
		}
		if !p.leadsToBase(name, base) || v != nil && name != v || p.isDeclaredInside(name) {
			return nil, hidden
		}
		v = name
	}
	if v == nil && o != nil {
		v = p.nameOf(o)
	}
	if hidden && (o == nil || !o.Uniform) {
		return nil, true
	}
	return v, hidden
}

// leadsToBase reports whether a variable, which may be nil, lies at a base or points to it.
func (p *prover) leadsToBase(v *ir.Var, base *sym.Atom) bool {
	if o := objectAt(base); o.IsDescriptor() {
		return syntax.HasStorage(v) && p.objectOf(v) == o.Owner
	}
	return syntax.HasStorage(v) && (p.objectOf(v) == objectAt(base) || p.entryValue(p.objectOf(v)).Atom() == base)
}

// passedVar returns the variable whose address a C argument is.
func passedVar(arg ir.Expr) *ir.Var {
	switch arg := ir.Bare(arg).(type) {
	case *ir.AddressOf:
		return syntax.RootVar(arg.X)
	case *ir.Convert:
		if arg.X.Type().Kind == ir.Array {
			return syntax.RootVar(arg.X)
		}
		return passedVar(arg.X)
	case *ir.Binary:
		if arg.Op == ir.Add || arg.Op == ir.Sub {
			return passedVar(arg.X)
		}
	}
	return nil
}

// indexedPointer returns p for p[i] and p[i][j].
func indexedPointer(e ir.Expr) *ir.Var {
	element, ok := ir.Bare(e).(*ir.Index)
	if !ok {
		return nil
	}
	if element.Base.Type().Kind == ir.Pointer {
		return ir.VarOf(ir.Bare(element.Base))
	}
	return indexedPointer(element.Base)
}

func (p *prover) privatizeScalar(group []*access) (Private, bool) {
	o := objectAt(group[0].base())
	if o.IsDescriptor() {
		return p.privatizeDescriptor(group)
	}
	v, hidden := p.soleName(group)
	private, copyIn := p.privacy(group)
	if v == nil || v.Allocatable || !private {
		return Private{}, false
	}
	result := Private{Var: v, CopyIn: copyIn, Hidden: hidden}
	if start := find(p.summary.start, o); p.site.isLive(o) && start != nil && start.defined {
		result.Last = Assigned
	} else if p.site.isLive(o) {
		result.Last = p.lastValue(group)
	}
	return result, true
}

func (p *prover) lastValue(group []*access) LastValue {
	if p.lastIterationRewrites(group) {
		return Rewritten
	}
	return Sporadic
}

func (p *prover) reduce(group []*access, isScratch func(*ir.Var) bool) (Reduction, bool) {
	v, hidden := p.soleName(group)
	if v == nil || hidden || slices.ContainsFunc(group, (*access).isInCall) {
		return Reduction{}, false
	}
	return FindReduction(p.site.stmt.(*ir.Loop).Body, v, isScratch)
}

func (l *Loop) findInductions(groups [][]*access) {
	if len(groups) == 0 {
		return
	}
	p, s := l.p, l.p.summary
	builder, byIndex := p.exprBuilder().insideLoop(s.lo, s.step)
	saved := map[*object]*ir.Var{}
	for _, b := range s.start {
		if v := p.nameOf(b.object); b.object != s.index && s.solved[b.object] {
			saved[b.object] = ir.NewTemporary(v.Name+"0", v.Type.Unqualified())
			builder = builder.with(p.entryValue(b.object).Atom(), ir.NewRef(saved[b.object]))
		}
	}
	isInduction := map[*object]bool{}
	for _, group := range groups {
		isInduction[objectAt(group[0].base())] = true
	}
	// A closed form may use only what the loop leaves alone, or what is saved for it.
	unsaved := sym.NewTest(func(a *sym.Atom) bool {
		tag, ok := a.Tag.(entry)
		return ok && find(s.start, tag.object) != nil && !(isInduction[tag.object] && s.solved[tag.object])
	})
	closedForm := func(o *object, v *ir.Var) ir.Expr {
		value := byIndex.Poly(find(s.start, o).value)
		switch {
		case value.Any(unsaved):
			return nil
		case v.Type.Kind == ir.Pointer:
			return builder.writeAddress(p.known.Poly(value))
		}
		return builder.writeClosedForm(value, v.Type, p.stepsThroughArray(o))
	}
	for _, group := range groups {
		o := objectAt(group[0].base())
		var value ir.Expr
		v, hidden := p.soleName(group)
		if v != nil && !hidden && s.solved[o] {
			value = closedForm(o, v)
		}
		if value != nil {
			l.Inductions = append(l.Inductions, Induction{v, value, saved[o]})
		} else {
			l.block(group)
		}
	}
}

// stepsThroughArray reports whether a variable moves a subscript, in a loop that starts near zero.
// The distance that it covers is then bounded by the size of an array.
func (p *prover) stepsThroughArray(o *object) bool {
	const nearZero = 1000
	lo := p.known.Poly(p.summary.lo)
	if !lo.IsConst() || max(lo.Const, -lo.Const) > nearZero {
		return false
	}
	uses := sym.Uses(p.entryValue(o).Atom())
	return slices.ContainsFunc(p.summary.accesses, func(a *access) bool {
		return len(a.dims) > 0 && !a.guard.Any(p.onData) && a.address(p.table).Any(uses)
	})
}

// A loop with manyCarried dependences has reasons enough to stay serial, and gets few further steps.
const (
	manyCarried     = 4
	stepsWhenSerial = 1000
)

// block lists a group's first dependence as carried.
func (l *Loop) block(group []*access) {
	for d := range l.p.carried(where(group, func(a *access) bool { return !a.covered })) {
		l.Carried = append(l.Carried, d)
		if len(l.Carried) == manyCarried {
			l.p.deadline = min(l.p.deadline, l.p.table.Steps+stepsWhenSerial)
		}
		return
	}
	// Without a dependence the storage can stay shared.
}

// smallArray is the size up to which a whole array is better copied than its elements.
const smallArray = 4096

// classifyArray gives a written array the cheapest treatment that frees the loop of its dependences.
func (l *Loop) classifyArray(group []*access) {
	if l.isPrivate(group) || l.avoidUnlessFutile(group) || l.checkWorkArray(group) {
		return
	}
	work := l.findWorkArray(group)
	if work != nil && isSmallArray(work.Var) {
		l.adoptWorkArray(work)
		return
	}
	if l.promoteElements(group) {
		return
	}
	if work != nil {
		l.adoptWorkArray(work)
		return
	}
	isFreed := l.reduceArray(group) || l.checkIndexArrays(group) || l.privatizeIfCovered(group) ||
		l.reduceGrowing(group) || l.reduceViews(group) || l.privatizeWithStamps(group)
	if !isFreed {
		l.block(group)
	}
}

func isSmallArray(v *ir.Var) bool {
	isAggregate := v.Type.Kind == ir.Array || v.Type.Kind == ir.Struct
	return isAggregate && !syntax.IsDummy(v) && 0 < v.Type.Size && v.Type.Size <= smallArray
}

// promoteElements finds the written elements whose address never changes, and
// succeeds if they are all that stands in the way.
//
//	DO I = 1, N
//	   A(J) = A(J) + A(I)        =>       A(J) is kept in a scalar, if J is not between 1 and N
func (l *Loop) promoteElements(group []*access) bool {
	p := l.p
	isFixedStore := func(a *access) bool { return a.write && a.size > 0 && !p.counted.Atom(p.placeOf(a.location)) }
	var elements []Element
	test, rest := l.test, group
	for {
		i := slices.IndexFunc(rest, isFixedStore)
		if i < 0 {
			break
		}
		place := p.placeOf(rest[i].location)
		same := where(group, func(a *access) bool { return p.placeOf(a.location) == place })
		rest = where(rest, func(a *access) bool { return !slices.Contains(same, a) })
		element, ok := p.element(same, rest)
		if !ok {
			return false
		}
		test = p.keepClearOf(same[0], rest, test)
		elements = append(elements, element)
	}
	if len(elements) == 0 || test == sym.False {
		return false
	}
	before, avoided := l.test, l.Avoided
	l.test = test
	if !l.avoidAll(rest) {
		l.test = before
		return false
	}
	if test != before {
		l.Avoided = append(avoided, p.newDependence(group[0], group[len(group)-1], sym.True))
	}
	l.Elements = append(l.Elements, elements...)
	return true
}

// keepClearOf adds to a test that none of others touches an element.
func (p *prover) keepClearOf(element *access, others []*access, test *sym.Cond) *sym.Cond {
	t := p.table
	// The scalar stands for the element throughout, wherever it is used.
	always := *element
	always.guard = sym.True
	always.frame = nil
	for _, other := range p.distinct(others) {
		if meets := t.And(p.meet(always.location, other.location), p.inRange, other.guard); p.possible(meets) {
			test = t.And(test, p.avoid(meets, p.typical(&always, other)))
		}
	}
	return test
}

// element fails unless the accesses to one place can all go to a scalar, which is loaded before the loop.
func (p *prover) element(same, others []*access) (Element, bool) {
	var e Element
	exists := false
	for _, a := range same {
		isShared := slices.ContainsFunc(others, func(other *access) bool { return other.expr == a.expr })
		if a.isInCall() || a.partial || isShared || ir.HasEffects(a.expr) {
			return Element{}, false
		}
		if !a.t.IsScalar() || !ir.SameScalar(a.t, same[0].t) || isDescriptorAccess(a) || ir.IsArray(a.expr) {
			return Element{}, false
		}
		e.Refs = append(e.Refs, a.expr)
		exists = exists || p.mayLoadEarly(a)
	}
	i := slices.IndexFunc(e.Refs, p.standsAlone)
	if i < 0 || !exists {
		return Element{}, false
	}
	e.Refs[0], e.Refs[i] = e.Refs[i], e.Refs[0]
	return e, true
}

// mayLoadEarly reports whether every iteration makes an access, or else it cannot fail.
func (p *prover) mayLoadEarly(a *access) bool {
	return a.guard == sym.True || p.proves(p.inRange, a.guard) || p.proves(p.inRange, p.withinDeclaration(a))
}

// withinDeclaration returns the condition that an access lies inside a declared variable.
func (p *prover) withinDeclaration(a *access) *sym.Cond {
	within := sym.True
	o := objectAt(a.base())
	if o == nil || a.size == 0 || a.isInCall() || o.Class() == ir.Indirect || o.Vars[0].Optional {
		return sym.False
	}
	if v := syntax.RootVar(a.expr); syntax.IsDummy(v) && len(a.dims) > 0 && !syntax.StatesItsSize(v) {
		return sym.False
	}
	for _, d := range a.dims {
		if !d.declared {
			return sym.False
		}
		within = p.table.And(within, d.isInside(p.table))
	}
	return within
}
