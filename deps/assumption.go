package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file states the facts about callers that no guard tests, and checks them again in a later run.

// CallersKeepApart reports whether no call in sight makes any two of a routine's variables overlap.
func (p *Program) CallersKeepApart(code *ir.Routine, vars []*ir.Var) bool {
	meet := func(a, b *ir.Var) bool { return p.Binds(a, b) || p.Binds(b, a) }
	if r := p.routine(code); p.FileOf(code).Language == ir.C {
		meet = r.aliases.VarsMayMeet
	}
	for i, v := range vars {
		if slices.ContainsFunc(vars[:i], func(other *ir.Var) bool { return meet(v, other) }) {
			return false
		}
	}
	return true
}

// PartedByCallers returns the pairs of C variables that the loop takes to be apart because all the calls in sight
// agree.
func (l *Loop) PartedByCallers() (pairs [][2]*ir.Var) {
	l.ask(func(p *prover) {
		if p.file.Language != ir.C {
			return
		}
		groups := p.groups()
		for i, a := range groups {
			for _, b := range groups[:i] {
				if isWritten(a) || isWritten(b) {
					pairs = append(pairs, p.partedByCallers(b[0], a[0])...)
				}
			}
		}
	})
	return pairs
}

func (p *prover) partedByCallers(a, b *access) [][2]*ir.Var {
	isOutOfReach := func(base *sym.Atom) bool {
		o := objectAt(base)
		return base == nil || o != nil && !o.Reachable && o.Class() != ir.Global
	}
	x, y := a.reference(), b.reference()
	if isOutOfReach(x.Base) || isOutOfReach(y.Base) || !alias.TypesMayAlias(x.Type, y.Type) {
		return nil
	}
	return p.aliases.PartedByCallers(x.Base, y.Base, p.nameOf)
}

// IsUnreadAfter reports whether nothing in the program reads what a statement of a routine leaves in a variable.
func (p *Program) IsUnreadAfter(r *ir.Routine, loop ir.Stmt, v *ir.Var) bool {
	return p.Scope(r).isDeadAfter(loop, p.objectOf(v))
}
