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
				write, _ := p.conflict(a, b)
				return write != nil || a[0].base() == b[0].base() && (isWritten(a) || isWritten(b))
			})
		})
	})
	return conflicts
}

func (l *Loop) sharedGroups() [][]*access {
	p := l.p
	return slices.DeleteFunc(p.groupsOf(slices.Concat(p.summary.header, p.summary.accesses)), func(group []*access) bool {
		return slices.ContainsFunc(l.Private, func(private Private) bool {
			return !private.CopyIn && private.Last == Unused && private.Var.Type.Kind != ir.Pointer && p.objectOf(private.Var) == objectAt(group[0].base())
		})
	})
}

// NeedsOnlyPrivates reports whether the iterations may run in any order, with no run-time test, once the variables in
// Private have been given copies.
func (l *Loop) NeedsOnlyPrivates() bool {
	blocked := len(l.Obstacles) > 0 || len(l.Carried) > 0
	rewritten := len(l.Reductions) > 0 || len(l.Inductions) > 0 || len(l.Elements) > 0
	guarded := l.Condition != nil || l.Presumed != nil || l.Inspections() > 0
	return !blocked && !rewritten && !guarded
}

// IsWavefront reports whether no dependence that the loop carries goes back to an
// earlier iteration of inner, which is all of its body. The two loops can then be
// cut into tiles, and the tiles on one diagonal are independent (Lamport, "The
// parallel execution of DO loops", 1974).
func (l *Loop) IsWavefront(inner ir.Stmt) (forward bool) {
	l.ask(func(p *prover) {
		t := p.table
		counterOf := func(a *access) *sym.Atom {
			f := a.frame
			for f != nil && f.outer != nil {
				f = f.outer
			}
			if f == nil || f.stmt != inner {
				return nil
			}
			return f.counter
		}
		groups := p.groups()
		for i, group := range groups {
			o := objectAt(group[0].base())
			if slices.ContainsFunc(groups[:i], func(other []*access) bool { write, _ := p.conflict(group, other); return write != nil }) {
				return
			}
			if !isWritten(group) || slices.ContainsFunc(l.Private, func(private Private) bool { return p.objectOf(private.Var) == o }) {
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
	calleeKeeps := slices.ContainsFunc(l.p.summary.accesses, func(a *access) bool {
		return a.write && a.call != nil && (a.t == nil || a.t.Element().Kind == ir.Pointer)
	})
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
				used[ir.Bare(e.X)], used[ir.Bare(e.Y)] = used[e], used[e]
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
