package deps

import (
	"maps"
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file lets a guard read the sizes and pointers that only inner loops or callees load from a descriptor.
// It first tests that those loops run, since otherwise the descriptor may not exist.
//
//	for (i = 0; i < n; i++)
//	    for (j = 0; j < m; j++)              =>       m >= 1 && g->cols >= m
//	        g->cell[i*g->cols + j] = 0;

// withInnerLoads classifies a blocked loop again with such a guard, and returns the better result.
func (s *Site) withInnerLoads(general *Loop) *Loop {
	mayGo := func(d *Dependence) bool { return d.Aliased || d.UsesUnnamedLoad() }
	if len(general.Obstacles) > 0 || s.scope.r.file.Language != ir.C || !slices.ContainsFunc(general.Carried, mayGo) {
		return general
	}
	l := &Loop{Stmt: general.Stmt, test: sym.True, Steps: general.Steps}
	var inner innerLoads
	isFreed := false
	attempt(func() {
		l.p = s.newProver(proving)
		if inner = l.p.learnInnerLoads(); len(inner.loads) > 0 {
			l.p.assuming(inner.reached, l.classifyAccesses)
			isFreed = !l.IsBlocked() && !l.hasTreatmentWith(inner.loads)
		}
	})
	if !isFreed {
		return general
	}
	l.Condition = ir.Join(ir.AndThen, inner.test, l.Condition)
	l.p = general.p // later questions have no such guard
	return l
}

// innerLoads are safe where reached holds. test spells that, in an order in which it is safe itself; it may be nil.
type innerLoads struct {
	loads   []ir.Expr
	reached *sym.Cond
	test    ir.Expr
}

// hasTreatmentWith reports whether one of some loads is in an expression that may be evaluated outside the guard.
func (l *Loop) hasTreatmentWith(loads []ir.Expr) bool {
	uses := func(e ir.Expr) bool { return ir.Contains(e, func(x ir.Expr) bool { return slices.Contains(loads, x) }) }
	isSizedBy := func(v *ir.Var, c Copy) bool {
		dims := slices.Clone(c.Bounds)
		for t := v.Type; t != nil; t = t.Elem {
			dims = append(dims, t.Dims...)
		}
		return slices.ContainsFunc(dims, func(d ir.Dim) bool { return uses(d.Lower) || uses(d.Upper) })
	}
	return slices.ContainsFunc(l.Inductions, func(i Induction) bool { return uses(i.Value) }) ||
		slices.ContainsFunc(l.Private, func(p Private) bool { return isSizedBy(p.Var, p.Copy) }) ||
		slices.ContainsFunc(l.Reductions, func(r Reduction) bool { return isSizedBy(r.Var, r.Copy) })
}

// learnInnerLoads gives names to the fixed values that the loop is sure to load if some inner loops run.
func (p *prover) learnInnerLoads() innerLoads {
	names, inner := p.exprBuilder(), innerLoads{reached: sym.True}
	for _, a := range p.accesses {
		isSizeOrPointer := a.isExact() && !a.punned && (a.t.Kind == ir.Integer || a.t.Kind == ir.Pointer)
		if a.write || !isSizeOrPointer || isScalarAccess(a) {
			continue
		}
		value := p.valueReadBy(a)
		if names.exprOf[value] != nil || p.counted.Atom(value) {
			continue
		}
		more := p.dropImplied(p.happensOnce(a), p.table.And(inner.reached, p.atIteration(sym.Int(0))))
		load, test := p.spellLoad(a), names.writeCond(more)
		if more == sym.False || load == nil || test == nil {
			continue
		}
		if more != sym.True {
			inner.test = ir.Join(ir.AndThen, inner.test, test)
		}
		inner.reached = p.table.And(inner.reached, more)
		inner.loads = append(inner.loads, load)
		names.exprOf[value] = load
	}
	return inner
}

// happensOnce returns a condition under which the loop's first or last iteration makes an access
// that stands under no other test than those of its loops. It is False if there is none.
func (p *prover) happensOnce(a *access) *sym.Cond {
	t, ranges := p.table, sym.True
	starts := map[*sym.Atom]sym.Poly{}
	for f := a.frame; f != nil; f = f.outer {
		if !f.counted {
			return sym.False
		}
		ranges = t.And(ranges, f.inRange)
		starts[f.counter] = sym.Int(0)
	}
	if !t.And(ranges, p.inRange).Includes(a.guard) {
		return sym.False
	}
	for _, iteration := range []sym.Poly{sym.Int(0), p.known.Poly(p.summary.last)} {
		starts[p.summary.counter] = iteration
		runs := t.Replacing(maps.Clone(starts)).Cond(ranges)
		if p.possible(t.And(runs, p.atIteration(sym.Int(1)))) {
			return runs
		}
	}
	return sym.False
}

// spellLoad returns an expression for a load of a member, which a callee may make; or nil.
func (p *prover) spellLoad(a *access) ir.Expr {
	if !a.isInCall() && p.standsAlone(a.expr) {
		return a.expr
	}
	if a.base() == nil || !p.offsetInRow(a).IsConst() {
		return nil
	}
	var load ir.Expr
	if pointer := p.exprBuilder().exprOf[a.base()]; pointer != nil && pointer.Type().Kind == ir.Pointer {
		load = &ir.Deref{Typed: ir.Typed{T: pointer.Type().Elem}, X: pointer}
	} else if o := objectAt(a.base()); o != nil && p.exprBuilder().visible[p.nameOf(o)] {
		load = ir.NewRef(p.nameOf(o))
	} else {
		return nil
	}
	members, found := membersOfKind(load.Type(), p.offsetInRow(a).Const, kindOf(a.t))
	if found == nil {
		return nil
	}
	return selected(load, members)
}
