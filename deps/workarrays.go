package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds the arrays that each iteration could have to itself.
//
//	DO J = 1, N
//	   W(1) = 0
//	   DO I = 2, M
//	      W(I) = W(I-1) + A(I,J)        =>       W(1) to W(M) are private, if M >= 1
//	   B(J) = W(M)

// workArray is a private array that the loop has yet to adopt.
type workArray struct {
	Private
	sizer *sizer
}

func (l *Loop) adoptWorkArray(w *workArray) {
	w.Tested = l.adopt(w.sizer)
	l.Private = append(l.Private, w.Private)
}

// findWorkArray returns nil unless a group is private whatever the sizes.
func (l *Loop) findWorkArray(group []*access) *workArray {
	w := l.nameWorkArray(group)
	if w == nil {
		return nil
	}
	private, copyIn := l.p.privacy(l.p.withTallies(group))
	if !private || !w.complete(copyIn) {
		return nil
	}
	return w
}

// privatizeIfCovered makes an array private behind a test of the sizes that its loops run to.
func (l *Loop) privatizeIfCovered(group []*access) bool {
	for _, mayCopyIn := range []bool{true, false} {
		w := l.nameWorkArray(group)
		if w == nil || len(l.Carried) > 0 {
			return false
		}
		test, copyIn := l.p.coverTest(l.p.withTallies(group), l.test, mayCopyIn)
		*w.sizer = sizer{prover: l.p, group: group, test: test, mayTest: true, hasTested: true}
		if test != sym.False && w.complete(copyIn) {
			l.adoptWorkArray(w)
			return true
		}
		if !copyIn || test == sym.False {
			break
		}
	}
	return false
}

// nameWorkArray returns nil unless the loop can be made to use a copy of a group's storage.
func (l *Loop) nameWorkArray(group []*access) *workArray {
	v, hidden := l.p.soleName(group)
	if v == nil {
		v = l.p.solePointer(group)
	}
	if v == nil || !l.p.mayCopy(v) {
		return nil
	}
	if v.Type.Kind == ir.Pointer && l.p.showsAddress(l.Stmt, v) {
		return nil
	}
	return &workArray{Private{Var: v, Hidden: hidden}, l.newSizer(group)}
}

// complete finds the shape of the copy and its last value, and reports whether they can be had.
func (w *workArray) complete(copyIn bool) bool {
	s, kind := w.sizer, w.Var.Type.Kind
	isUsable := func(c Copy) bool {
		isShapeless := c.Bounds == nil && (copyIn || kind != ir.Character && kind != ir.Struct)
		return !isShapeless && !c.Spills
	}
	w.CopyIn = copyIn
	// If the copy takes a test, one of the sizes may also spare it the values from before the loop.
	w.Copy = s.copyOf(w.Var, copyIn, func(c Copy) bool { return copyIn || isUsable(c) })
	if !isUsable(w.Copy) {
		return false
	}
	if o := objectAt(s.group[0].base()); o == nil || s.site.isLive(o) {
		w.Last = s.lastValue(s.group)
	}
	if w.Last == Sporadic && s.hasTested {
		s.assuming(s.test, func() { w.Last = s.lastValue(s.group) })
	}
	return w.Last != Sporadic
}

// solePointer returns the variable from which all of a group's addresses are derived, in the loop's own text; or nil.
func (p *prover) solePointer(group []*access) *ir.Var {
	base := group[0].base()
	if base == nil {
		return nil
	}
	start, ok := base.Tag.(entry)
	v := ir.VarOf(p.exprBuilder().exprOf[base])
	if !ok || v == nil || v.Type.Elem.Size == 0 || find(p.summary.start, start.object) != nil {
		return nil
	}
	hasOtherName := func(a *access) bool { return objectAt(a.base()) == start.object && ir.VarOf(a.expr) != v }
	if slices.ContainsFunc(p.accesses, hasOtherName) {
		return nil
	}
	return v
}

// IsFresh reports whether each iteration sets all that it reads of the variable, even where the loop's tests fail.
func (p Private) IsFresh() bool { return !p.CopyIn && !p.Tested }

// coverTest returns a run-time test, given one already made, under which no read of a group sees what an earlier
// iteration wrote; or else False. copyIn says whether some may still see values from before the loop.
func (p *prover) coverTest(group []*access, test *sym.Cond, mayCopyIn bool) (_ *sym.Cond, copyIn bool) {
	t, long := p.table, p.longLoops()
	writes := p.distinct(where(group, (*access).isWrite))
	group = p.firstTouches(group)
	for i, read := range group {
		if read.write || read.covered {
			continue
		}
		var exposure *sym.Cond
		p.assuming(test, func() { exposure = p.exposure(group, i, nil) })
		for _, exposed := range p.cases(exposure) {
			if !p.possible(t.And(exposed, test)) {
				continue
			}
			typical := t.And(long, read.guard)
			asksMoreThanSizes := func(stricter *sym.Cond) bool { return !p.proves(t.And(long, test), stricter) }
			best := p.narrowed(test, exposed, typical)
			if mayCopyIn && (isHopeless(best) || asksMoreThanSizes(best)) {
				unseen := p.avoidFlows(writes, read, exposed, test, typical)
				if isHopeless(best) || !isHopeless(unseen) && !asksMoreThanSizes(unseen) {
					best = unseen
					copyIn = true
				}
			}
			test = best
			if isHopeless(test) {
				return sym.False, copyIn
			}
		}
	}
	return test, copyIn
}

// avoidFlows adds to a test that a read, where it is exposed, sees nothing that an earlier iteration wrote.
func (p *prover) avoidFlows(writes []*access, read *access, exposed, test, typical *sym.Cond) *sym.Cond {
	t := p.table
	for _, write := range writes {
		flows := t.And(p.carries(write, read), p.later.Cond(exposed))
		if !isHopeless(test) && p.possible(t.And(flows, test)) {
			test = p.narrowed(test, flows, t.And(typical, p.relevant(write.guard)))
		}
	}
	return test
}

// narrowed adds to a test that bad cannot hold. It prefers least sizes, which are short and keep later proofs simple,
// to a list of the small sizes that would not do.
func (p *prover) narrowed(test, bad, typical *sym.Cond) *sym.Cond {
	t := p.table
	typical = t.And(typical, test)
	for _, c := range p.avoid(bad, typical).Conjuncts() {
		for _, alternative := range c.Disjuncts() {
			if alternative.Relation == sym.NonZero {
				alternative = t.GT(alternative.Poly, sym.Int(0))
			}
			if alternative.Relation == sym.NonNegative && p.proves(typical, alternative) {
				c = alternative
				break
			}
		}
		test = t.And(test, c)
	}
	if test == sym.False {
		return test
	}
	return p.dropImplied(test, sym.True)
}

// longLoops returns the condition that the loop, and those inside it, run often enough to be worth a test.
func (p *prover) longLoops() *sym.Cond {
	t, long := p.table, p.atIteration(sym.Int(8))
	atStart := t.NewSubst(func(_ *sym.Subst, a *sym.Atom) (sym.Poly, bool) { return sym.Int(0), a.Kind == sym.Counter })
	for _, f := range p.summary.frames {
		last := p.known.Poly(f.last)
		if first := atStart.Poly(last); f.counted && !first.IsConst() && !last.Any(sym.NewTest(isLoad)) {
			long = t.And(long, t.GE(first, sym.Int(3)))
		}
	}
	return long
}
