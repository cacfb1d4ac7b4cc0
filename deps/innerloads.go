package deps

import (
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
	var reached ir.Expr
	isFreed := false
	attempt(func() {
		l.p = s.newProver(proving)
		var hasLearnt bool
		if reached, hasLearnt = l.p.learnInnerLoads(); hasLearnt {
			l.classifyAccesses()
			isFreed = !l.IsBlocked() && l.usesLoadsInGuardOnly()
		}
	})
	if !isFreed {
		return general
	}
	l.Condition = ir.Join(ir.AndThen, reached, l.Condition)
	l.p = general.p // later questions have no such guard
	return l
}

// usesLoadsInGuardOnly reports whether no treatment has an expression that may be evaluated before the guard.
func (l *Loop) usesLoadsInGuardOnly() bool {
	isSizedByUse := func(c Copy) bool { return c.Bounds != nil && !c.Whole }
	return len(l.Inductions) == 0 && len(l.Elements) == 0 &&
		l.AllPrivate(func(p Private) bool { return !isSizedByUse(p.Copy) }) &&
		!slices.ContainsFunc(l.Reductions, func(r Reduction) bool { return isSizedByUse(r.Copy) })
}

// learnInnerLoads gives names to the fixed values that the loop is sure to load
// if some inner loops run. It returns the test for that, which may be nil.
func (p *prover) learnInnerLoads() (reached ir.Expr, hasLearnt bool) {
	names, tested := p.exprBuilder(), sym.True
	for _, a := range p.accesses {
		if a.write || !a.isExact() || a.punned || a.t.Kind != ir.Integer && a.t.Kind != ir.Pointer || isScalarAccess(a) {
			continue
		}
		value, needed := p.valueReadBy(a), tested
		if names.exprOf[value] != nil || p.counted.Atom(value) || !p.isSure(a, &needed) {
			continue
		}
		load := p.spellLoad(a)
		if load == nil {
			continue
		}
		if more := without(p.table, needed, tested); more != sym.True {
			test := names.writeCond(more)
			if test == nil {
				continue
			}
			reached = ir.Join(ir.AndThen, reached, test)
			tested = needed
		}
		names.exprOf[value] = load
		hasLearnt = true
	}
	return reached, hasLearnt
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
