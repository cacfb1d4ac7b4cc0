package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file guesses how two arguments that may overlap are related, so that a guard allows only for what some call
// in sight seems to do. A wrong guess sends that call to the original loop.
//
//	CALL F(W(L1), W(L2))       separate parts of a pool
//	CALL F(X, X)               one array, updated in place
//	CALL F(A(1,1), A(K,1))     parts of a matrix, whose columns may interleave

// passing is a test of two actual arguments that are parts of one variable.
type passing func(a, b ir.Expr) bool

// startAlike holds for the same element. Other names for one storage are given the benefit of the doubt.
func startAlike(a, b ir.Expr) bool {
	isFirst := func(e ir.Expr) bool {
		element, ok := e.(*ir.Index)
		return !ok || !slices.ContainsFunc(element.Subs, func(sub ir.Expr) bool {
			value, isFixed := ir.IntValue(sub)
			return !isFixed || value > 1
		})
	}
	return ir.Same(a, b) || isFirst(a) && isFirst(b) || !ir.Is[*ir.Index](a) && !ir.Is[*ir.Ref](a)
}

// areOfMatrix holds for parts of an array of several dimensions.
func areOfMatrix(a, _ ir.Expr) bool { return len(syntax.RootVar(a).Type.Dims) != 1 }

// seemsPassed reports whether some call in sight passes for two groups what a test holds of, or may do so.
func (p *prover) seemsPassed(a, b []*access, holds passing) bool {
	x, y := objectAt(a[0].base()), objectAt(b[0].base())
	if x == nil || y == nil || p.assumeAliasing {
		return true
	}
	return p.passes(p.code, p.nameOf(x), p.nameOf(y), holds, map[[2]*ir.Var]bool{})
}

func (p *Program) passes(callee *ir.Routine, x, y *ir.Var, holds passing, seen map[[2]*ir.Var]bool) bool {
	i, j, calls := slices.Index(callee.Params, x), slices.Index(callee.Params, y), p.CallsInSight(callee)
	if i < 0 || j < 0 || len(calls) == 0 {
		return true
	}
	if seen[[2]*ir.Var{x, y}] {
		return false
	}
	seen[[2]*ir.Var{x, y}] = true
	return slices.ContainsFunc(calls, func(call Call) bool {
		a, b := call.Expr.Args[i], call.Expr.Args[j]
		if !syntax.IsDesignator(a) || !syntax.IsDesignator(b) {
			return !call.Expr.ByReference
		}
		u, v := syntax.RootVar(a), syntax.RootVar(b)
		switch {
		case !syntax.HasStorage(u) || !syntax.HasStorage(v):
			return false
		case u == v:
			return holds(a, b)
		case u.Storage == v.Storage:
			return p.ExtentOf(u).Meets(p.ExtentOf(v))
		}
		return (p.Binds(u, v) || p.Binds(v, u)) && p.passes(call.Caller, u, v, holds, seen)
	})
}

// KeepsApart reports whether the loop writes one of two variables, or what it points to, and uses the other, and no
// call in sight seems to make them overlap on purpose.
func (l *Loop) KeepsApart(u, v *ir.Var) (keeps bool) {
	l.ask(func(p *prover) {
		groups := p.groups()
		groupOf := func(v *ir.Var) int {
			return slices.IndexFunc(groups, func(group []*access) bool {
				isPointer := syntax.HasStorage(v) && v.Type.Kind == ir.Pointer
				return p.leadsToBase(v, group[0].base()) && !(isPointer && objectAt(group[0].base()) != nil)
			})
		}
		i, j := groupOf(u), groupOf(v)
		if i < 0 || j < 0 || i == j || !isWritten(groups[i]) && !isWritten(groups[j]) {
			return
		}
		a, b := groups[i], groups[j]
		if p.file.Language == ir.C {
			keeps = !p.GetsPointerTwice(p.code)
		} else {
			keeps = !p.mayConflict(a, b) || !p.seemsPassed(a, b, startAlike) && !p.seemsPassed(a, b, areOfMatrix)
		}
	})
	return keeps
}
