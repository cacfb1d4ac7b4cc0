package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file asks how a loop stands to another: one that follows it, or the one inside it.

// Conflicts reports whether one of two loops may write what the other touches,
// leaving out the variables that each has private.
func (l *Loop) Conflicts(other *Loop) bool {
	conflicts := true
	l.ask(func(p *prover) {
		if other.p == nil || other.p.summary.failure != nil {
			return
		}
		theirs := other.sharedGroups()
		conflicts = slices.ContainsFunc(l.sharedGroups(), func(a []*access) bool {
			return slices.ContainsFunc(theirs, func(b []*access) bool {
				return p.mayConflict(a, b) || a[0].base() == b[0].base() && (isWritten(a) || isWritten(b))
			})
		})
	})
	return conflicts
}

func (l *Loop) sharedGroups() [][]*access {
	p := l.p
	groups := p.groupsOf(slices.Concat(p.summary.header, p.summary.accesses))
	return slices.DeleteFunc(groups, func(group []*access) bool {
		return slices.ContainsFunc(l.Private, func(private Private) bool {
			isScratch := private.IsFresh() && private.Last == Unused && private.Var.Type.Kind != ir.Pointer
			return isScratch && p.objectOf(private.Var) == objectAt(group[0].base())
		})
	})
}

// mayConflict reports whether one of two groups with different bases may write what the other touches.
func (p *prover) mayConflict(a, b []*access) bool {
	write, _ := p.conflict(a, b)
	return write != nil
}

// IsWavefront reports whether no dependence that the loop carries goes back to an
// earlier iteration of inner, which is all of its body. The two loops can then be
// cut into tiles, and the tiles on one diagonal are independent (Lamport, "The
// parallel execution of DO loops", 1974).
func (l *Loop) IsWavefront(inner ir.Stmt) (forward bool) {
	l.ask(func(p *prover) {
		t := p.table
		counterOf := func(a *access) *sym.Atom {
			f := outermost(a.frame)
			if f == nil || f.stmt != inner {
				return nil
			}
			return f.counter
		}
		groups := p.groups()
		for i, group := range groups {
			o := objectAt(group[0].base())
			if slices.ContainsFunc(groups[:i], func(other []*access) bool { return p.mayConflict(group, other) }) {
				return
			}
			isOwn := func(private Private) bool { return !private.Tested && p.objectOf(private.Var) == o }
			if !isWritten(group) || slices.ContainsFunc(l.Private, isOwn) {
				continue
			}
			for d := range p.carried(group) {
				from, to := counterOf(d.source), counterOf(d.sink)
				if from == nil || to == nil || p.possible(t.And(t.GT(from.Poly(), p.later.Atom(to)), d.holds)) {
					return
				}
			}
		}
		forward = true
	})
	return forward
}

// SurelyStores reports whether the program stores into a variable, or into part of
// it, whenever the loop runs: in each iteration, or earlier in the routine.
func (l *Loop) SurelyStores(v *ir.Var) (inLoop, before bool) {
	l.ask(func(p *prover) {
		o := p.objectOf(v)
		before = p.site.state.isDefined(o)
		inLoop = slices.ContainsFunc(p.accesses, func(a *access) bool {
			return a.write && !a.partial && objectAt(a.base()) == o && a.guard == sym.True
		})
	})
	return inLoop, before
}

// MayKeepAddress reports whether the loop may store or compare the address of a
// variable, so that a copy of it would show.
func (l *Loop) MayKeepAddress(v *ir.Var) bool {
	if !v.Reachable || l.p == nil {
		return false
	}
	if pointsInto(l.Stmt.Body, v) {
		return true
	}
	calleeKeeps := slices.ContainsFunc(l.p.summary.accesses, func(a *access) bool {
		return a.write && a.call != nil && (a.t == nil || a.t.Element().Kind == ir.Pointer)
	})
	// used holds the pointers that are only followed, and go no further.
	used, keeps := map[ir.Expr]bool{}, false
	ir.WalkExprs(l.Stmt.Body, func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Call:
			for _, arg := range e.Args {
				used[ir.Bare(arg)] = !calleeKeeps
			}
		case *ir.Index:
			used[ir.Bare(e.Base)] = true
		case *ir.Deref:
			used[ir.Bare(e.X)] = true
		case *ir.Binary:
			if e.T.Kind == ir.Pointer {
				used[ir.Bare(e.X)] = used[e]
				used[ir.Bare(e.Y)] = used[e]
			}
		case *ir.Convert:
			if e.T.Kind == ir.Pointer && e.X.Type().Kind == ir.Array {
				keeps = keeps || !used[e] && syntax.RootVar(e.X) == v
			} else if e.T.Kind == ir.Pointer {
				used[ir.Bare(e.X)] = used[e]
			}
		case *ir.AddressOf:
			keeps = keeps || !used[e] && syntax.RootVar(e.X) == v
		}
		return true
	})
	return keeps
}
