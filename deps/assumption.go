package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file states the facts about callers that no guard tests, and checks them again in a later run.

// SeesAllCallers reports whether every way to call a Fortran routine, and so every overlap of its arguments, is in
// sight.
func (p *Program) SeesAllCallers(r *ir.Routine) bool {
	c := p.closure
	if !c.isClosed() || !c.running.has[r] {
		return false
	}
	// What C passes may be any pointer.
	isFromC := func(call Call) bool { return p.FileOf(call.Caller).Language == ir.C }
	return !slices.ContainsFunc(c.running.routines, func(callee *ir.Routine) bool {
		return p.FileOf(callee).Language == ir.Fortran && slices.ContainsFunc(p.callSites().all[callee], isFromC)
	})
}

// IsClosed reports whether the whole program is in sight.
func (p *Program) IsClosed() bool { return p.closure.isClosed() }

// RelyOnCallers notes that a decision holds only while the program has no other calls.
func (p *Program) RelyOnCallers() { p.closure.relyOnAll() }

// CallersKeepApart reports whether no call in sight makes any two of a routine's variables overlap.
func (p *Program) CallersKeepApart(code *ir.Routine, vars []*ir.Var) bool {
	r := p.routine(code)
	rootOf := func(v *ir.Var) root {
		if v.Type.Kind == ir.Pointer {
			return root{pointer: v}
		}
		return root{object: r.objectOf(v)}
	}
	meet := func(a, b *ir.Var) bool {
		if p.FileOf(code).Language == ir.C {
			return r.pointerRoots().mayMeet(rootOf(a), rootOf(b))
		}
		return p.callSites().binds(a, b) || p.callSites().binds(b, a)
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

func (p *prover) partedByCallers(a, b *access) (pairs [][2]*ir.Var) {
	isOutOfReach := func(base *sym.Atom) bool {
		o := objectAt(base)
		return base == nil || o != nil && !o.reachable && o.class() != ir.Global
	}
	if isOutOfReach(a.base()) || isOutOfReach(b.base()) || !typesMayAlias(a.location, b.location) {
		return nil
	}
	roots := p.pointerRoots()
	for _, x := range roots.ofBase(a.base()) {
		for _, y := range roots.ofBase(b.base()) {
			if _, decided := roots.decideHere(x, y); !decided && roots.callersKeepApart(x, y) {
				pairs = append(pairs, [2]*ir.Var{p.nameOfRoot(x), p.nameOfRoot(y)})
			}
		}
	}
	return pairs
}

func (p *prover) nameOfRoot(r root) *ir.Var {
	if r.pointer != nil {
		return r.pointer
	}
	return p.nameOf(r.object)
}

// IsUnreadAfter reports whether nothing in the program reads what a statement of a routine leaves in a variable.
func (p *Program) IsUnreadAfter(r *ir.Routine, loop ir.Stmt, v *ir.Var) bool {
	return p.Scope(r).isDeadAfter(loop, p.objectOf(v))
}

// GlobalNamed returns the global variable that a routine, or else one that it calls, knows by a name.
func (p *Program) GlobalNamed(r *ir.Routine, name string) *ir.Var {
	for _, user := range p.reachOf(r).routines {
		named := p.linked.outlines[user].named
		if i := slices.IndexFunc(named, func(v *ir.Var) bool { return v.Name == name }); i >= 0 {
			return named[i]
		}
	}
	return nil
}
