package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file summarizes a routine by how far it may reach into each array that it is given, where its subscripts come
// from data. Such an outline says nothing of what is surely written, but gives a copy its length.
//
//	L = N/NFAC(K)
//	CALL PASS(L, NFAC(K), W)        =>       may write W(1) to W(ABS(N)), and reads NFAC from NFAC(1) on
//	SUBROUTINE PASS(L, M, W), which sets W(L,M)

// These stand for the loops of an outline's accesses: one with a last element, and one without.
var closedRange, openRange ir.Stmt = &ir.Continue{}, &ir.Continue{}

const (
	// fewAccesses to an array stay exact, unless their subscripts are data.
	fewAccesses = 12
	// maxRanges bounds the ranges that stand for the accesses to one array.
	maxRanges = 24
)

func (a *access) isRange() bool {
	return a.frame != nil && a.frame.stmt == closedRange || a.isOpenRange()
}

func (a *access) isOpenRange() bool { return a.frame != nil && a.frame.stmt == openRange }

// Parting tells the two uses of an array that holds both work space and a table, as the WSAVE of FFTPACK does.
// The mentions that it does not list lead only to the work space.
type Parting struct {
	// Var is the array, in the routine whose text has the mentions.
	Var *ir.Var
	// Table holds the mentions through which the array is only read.
	Table []ir.Expr
	// Passed holds the arguments through which a callee gets to both, and how that routine parts its parameter.
	Passed map[ir.Expr]*Parting
}

// outlined returns the facts of a routine whose summary is an outline.
func (p *Program) outlined(code *ir.Routine) *routineFacts {
	if p.inOutline == nil {
		p.inOutline = map[*ir.Routine]*routineFacts{}
	}
	if p.inOutline[code] == nil {
		facts := *p.routine(code)
		facts.outline()
		facts.loops = map[ir.Stmt]*loopSummary{}
		facts.summary, facts.summarizing = nil, false
		p.inOutline[code] = &facts
	}
	return p.inOutline[code]
}

func stepsOf(accesses []*access) int {
	m := newMeter()
	for _, a := range accesses {
		m.access(a)
	}
	return m.steps
}

// outlineArrays replaces the accesses to a routine's array parameters by ranges, unless they are few and plain.
func (r *routineFacts) outlineArrays(accesses []*access) (outlined []*access) {
	r.partings = map[*ir.Var]*Parting{}
	done := map[*sym.Atom]bool{}
	for _, a := range accesses {
		param := r.arrayParameterAt(a.base())
		if param == nil {
			outlined = append(outlined, a)
		} else if !done[a.base()] {
			done[a.base()] = true
			group := where(accesses, func(b *access) bool { return b.base() == a.base() })
			outlined = append(outlined, r.rangesOf(param, group)...)
		}
	}
	return outlined
}

func (r *routineFacts) arrayParameterAt(base *sym.Atom) *ir.Var {
	o := parameterAt(base)
	if o == nil || !slices.Contains(r.code.Params, o.Vars[0]) {
		return nil
	}
	v, isPointee := o.Vars[0], objectAt(base) == nil
	if isPointee && v.Type.Kind == ir.Pointer || syntax.IsDummy(v) && v.Type.Kind == ir.Array {
		return v
	}
	return nil
}

// isVague reports whether a routine's callers cannot tell the value of an atom from their arguments.
func isVague(a *sym.Atom) bool {
	if a.Kind != sym.Symbol {
		return a.Kind == sym.Gate || a.Kind == sym.Wrapped
	}
	return objectAt(a) == nil && !ir.Is[entry](a.Tag) && !ir.Is[named](a.Tag)
}

func isUnstated(a *sym.Atom) bool { return a.Kind == sym.Counter || isVague(a) }

// outreach is how far from an array's start an access may lie.
type outreach struct {
	*access
	// from is no more than its first byte. One of ends, which count elements, is past it; none if nothing bounds it.
	from sym.Poly
	ends []sym.Poly
}

func (r *routineFacts) rangesOf(param *ir.Var, group []*access) []*access {
	vague := sym.NewTest(isVague)
	isPlain := func(a *access) bool {
		for f := a.frame; f != nil; f = f.outer {
			if !f.counted || f.last.Any(vague) {
				return false
			}
		}
		return a.size > 0 && !a.address(r.table).Any(vague)
	}
	if len(group) <= fewAccesses && len(where(group, isPlain)) == len(group) {
		return group
	}
	var reaches []outreach
	for _, a := range group {
		found, ok := r.outreachOf(a)
		if !ok {
			return group
		}
		reaches = append(reaches, found)
	}
	parting := r.part(param, group, func(a *access) bool { return reaches[slices.Index(group, a)].ends == nil })
	if parting == nil {
		return group
	}
	var ranges []*access
	for _, found := range reaches {
		if slices.Contains(parting.Table, found.expr) {
			found.ends = nil
		}
		ranges = r.withRanges(ranges, found)
	}
	if len(ranges) > maxRanges {
		return group
	}
	r.partings[param] = parting
	return ranges
}

// part sorts the mentions of an array. Those through which nothing is written, and for one of whose accesses
// isInTable holds, are the table's. It returns nil if a callee that has both uses cannot be told.
func (r *routineFacts) part(v *ir.Var, group []*access, isInTable func(*access) bool) *Parting {
	parting := &Parting{Var: v, Passed: map[ir.Expr]*Parting{}}
	for _, a := range where(group, isInTable) {
		isWriter := func(b *access) bool { return b.write && b.expr == a.expr }
		switch {
		case !slices.ContainsFunc(group, isWriter):
			parting.Table = ir.AppendNew(parting.Table, a.expr)
		case a.isOpenRange() && !a.write:
			parting.Passed[a.expr] = r.partingBelow(a)
			if parting.Passed[a.expr] == nil {
				return nil
			}
		case !a.write:
			return nil
		}
	}
	return parting
}

// partingBelow returns the parting of the parameter through which a callee makes an access, or nil.
func (r *routineFacts) partingBelow(a *access) *Parting {
	if a.call == nil {
		return nil
	}
	code, position := r.Callee(a.call), slices.Index(a.call.Args, a.expr)
	if code == nil || position < 0 || position >= len(code.Params) {
		return nil
	}
	return r.callee(code).partings[code.Params[position]]
}

// withRanges adds to a list the ranges for an access, or widens the guards of those that it has.
func (r *routineFacts) withRanges(ranges []*access, found outreach) []*access {
	t, base := r.table, found.base().Poly()
	varies := sym.NewTest(isUnstated)
	when := t.And(slices.DeleteFunc(slices.Clone(found.guard.Conjuncts()), func(c *sym.Cond) bool {
		return c.Any(varies)
	})...)
	add := func(origin sym.Poly, f *frame) {
		i := slices.IndexFunc(ranges, func(a *access) bool {
			isAlike := a.write == found.write && a.size == found.size && a.origin.Equal(origin)
			return isAlike && a.frame.stmt == f.stmt && a.frame.last.Sub(f.last).IsConst()
		})
		if i >= 0 {
			before := without(t, ranges[i].guard, ranges[i].frame.inRange)
			shared := without(t, before, without(t, before, when))
			if kept := ranges[i].frame; f.last.Const > kept.last.Const {
				kept.last = f.last
				kept.inRange = t.GE(f.last, kept.counter.Poly())
			}
			ranges[i].guard = t.And(shared, ranges[i].frame.inRange)
			return
		}
		f.counter = t.NewCounter()
		f.inRange = sym.True
		if f.counted {
			f.inRange = t.GE(f.last, f.counter.Poly())
		}
		a := *found.access
		a.origin = origin
		a.dims = []dimension{{sub: f.counter.Poly(), stride: sym.Int(a.size)}}
		a.partial = true
		a.frame = f
		a.guard = t.And(when, f.inRange)
		ranges = append(ranges, &a)
	}
	if found.ends == nil {
		add(base.Add(found.from), &frame{stmt: openRange})
	}
	for _, end := range found.ends {
		add(base, &frame{stmt: closedRange, counted: true, last: end.Plus(-1)})
	}
	return ranges
}

// outreachOf bounds an access by values that the callers know. It fails if the access may lie before the array's start.
func (r *routineFacts) outreachOf(a *access) (found outreach, ok bool) {
	t := r.table
	offset := a.address(t).Sub(a.base().Poly())
	if a.size <= 0 || a.effect != 0 || r.mayPrecede(a, offset) {
		return found, false
	}
	found.access = a
	found.from = r.leastOver(offset, a.frame)
	end, fits := r.endByShape(a)
	if !fits {
		end = offset.Plus(a.size)
	}
	if elements, whole := r.withEqualities(a.guard).Poly(end).DivExact(a.size); whole {
		found.ends = r.greatestOver(elements, a.frame, r.withEqualities(a.guard))
	}
	return found, true
}

// mayPrecede reports whether an access may lie before the start of its array. A subscript of Fortran is taken to keep
// to its lower bound unless a constant, or the bounds of a loop, say otherwise.
func (r *routineFacts) mayPrecede(a *access, offset sym.Poly) bool {
	t := r.table
	isCounter := func(atom *sym.Atom) bool { return atom.Kind == sym.Counter }
	isStated := !a.isRange() && !offset.Any(sym.NewTest(isVague)) && offset.Any(sym.NewTest(isCounter))
	isFortran := r.FileOf(r.code).Language == ir.Fortran
	if isFortran && (!isStated || len(a.dims) > 1) {
		first := r.leastOver(offset, a.frame)
		return first.IsConst() && first.Const < 0
	}
	return !t.Implies(t.And(a.guard, a.inBounds(t)), t.GE(offset, sym.Int(0)))
}

// leastOver returns the first value of an offset that only rises through some loops. Failing that it returns 0.
func (r *routineFacts) leastOver(offset sym.Poly, f *frame) sym.Poly {
	for _, counter := range f.counters() {
		stride, rest := r.table.Split(offset, counter)
		if !stride.IsConst() || stride.Const < 0 {
			return sym.Int(0)
		}
		offset = rest
	}
	if offset.Any(sym.NewTest(isUnstated)) {
		return sym.Int(0)
	}
	return offset
}

// greatestOver returns values that the callers can tell, of which one is at least value throughout a loop and those
// around it; or none.
func (r *routineFacts) greatestOver(value sym.Poly, f *frame, known *sym.Subst) (tops []sym.Poly) {
	bound, isBounded := r.withoutVagueness(value)
	if f == nil {
		if !isBounded {
			return nil
		}
		return []sym.Poly{bound}
	}
	p := &prover{routineFacts: r}
	ends, ok := p.corners(value, []*frame{f}, nil)
	if !ok && isBounded {
		ends, _ = p.corners(bound, []*frame{f}, nil)
	}
	for _, end := range ends {
		found := r.greatestOver(known.Poly(end), f.outer, known)
		if found == nil {
			return nil
		}
		tops = append(tops, found...)
	}
	return tops
}

// endByShape returns the offset of the end of the array of several dimensions that an access is sure to stay in.
func (r *routineFacts) endByShape(a *access) (end sym.Poly, ok bool) {
	t, slowest := r.table, len(a.dims)-1
	if slowest < 1 {
		return end, false
	}
	given, inside := a.guard, sym.True
	for _, d := range a.dims[:slowest] {
		if !d.bounded {
			return end, false
		}
		given = t.And(given, t.GT(d.extent, sym.Int(0)))
		inside = t.And(inside, t.GT(d.extent, d.sub))
	}
	if !t.Implies(given, inside) {
		return end, false
	}
	last, start := a.dims[slowest], a.origin.Sub(a.base().Poly())
	if last.declared && t.Implies(given, t.GT(last.extent, last.sub)) {
		return start.Add(t.Mul(last.extent, last.stride)), true
	}
	return start.Add(t.Mul(last.sub.Plus(1), last.stride)), true
}

// withEqualities returns the substitution of the constants that a guard says some atoms are equal to.
func (r *routineFacts) withEqualities(guard *sym.Cond) *sym.Subst {
	values := map[*sym.Atom]sym.Poly{}
	for _, c := range guard.Conjuncts() {
		if a := c.Poly.Plus(-c.Poly.Const).Atom(); c.Relation == sym.Zero && a != nil && isVague(a) {
			values[a] = sym.Int(-c.Poly.Const)
		}
	}
	return r.table.Replacing(values)
}

// withoutVagueness returns a value that is no less, and that the callers can tell.
func (r *routineFacts) withoutVagueness(value sym.Poly) (bound sym.Poly, ok bool) {
	t, vague := r.table, sym.NewTest(isVague)
	bound = sym.Int(value.Const)
	for _, term := range value.Terms {
		product := term.Atom.Poly().Scale(term.Coef)
		if vague.Atom(term.Atom) {
			product, ok = r.cancelled(product, vague)
			if !ok {
				return bound, false
			}
			scale := sym.GCD(product.Content(), product.Const)
			size, _ := product.DivExact(max(scale, 1))
			product = t.Max(size, size.Neg()).Scale(scale)
		}
		bound = bound.Add(product)
	}
	return bound, true
}

// cancelled returns a value free of vague atoms, whose magnitude is at least that of a product. A quotient, times any
// factors of its divisor, is no greater than its dividend.
//
//	(N/L)*(L/4)*4       =>       (N/L)*L       =>       N
func (r *routineFacts) cancelled(product sym.Poly, vague *sym.Test) (sym.Poly, bool) {
	if !product.Any(vague) || len(product.Terms) != 1 || product.Const != 0 {
		return product, !product.Any(vague)
	}
	t := r.table
	for _, q := range factorsOfTerm(product.Terms[0]) {
		if q.Kind != sym.Quotient {
			continue
		}
		rest, _ := t.Split(product, q)
		if smaller, ok := r.cancelled(t.Mul(q.Args[0], r.withoutFactorsOf(rest, q.Args[1])), vague); ok {
			return smaller, true
		}
	}
	return product, false
}

func factorsOfTerm(term sym.Term) []*sym.Atom {
	if term.Atom.Kind == sym.Product {
		return term.Atom.Factors
	}
	return []*sym.Atom{term.Atom}
}

// withoutFactorsOf divides a product by those factors of a divisor that it has.
func (r *routineFacts) withoutFactorsOf(product, divisor sym.Poly) sym.Poly {
	constant := divisor.Const
	if len(divisor.Terms) > 1 || len(divisor.Terms) == 1 && constant != 0 {
		return product
	}
	for _, term := range divisor.Terms {
		constant = term.Coef
		for _, factor := range factorsOfTerm(term) {
			if quotient, rest := r.table.Split(product, factor); rest.Is(0) {
				product = quotient
			}
		}
	}
	if quotient, ok := product.DivExact(max(constant, 1)); ok {
		return quotient
	}
	return product
}
