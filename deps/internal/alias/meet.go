package alias

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file decides whether two roots may be one object, from the routine's text or else from its callers.

// basesMayMeet reports whether two different bases may point into one object.
func (p *pointerRoots) basesMayMeet(x, y *sym.Atom) bool { return p.anyMeet(p.ofBase(x), p.ofBase(y)) }

func (p *pointerRoots) anyMeet(some, others []root) bool {
	return slices.ContainsFunc(some, func(a root) bool {
		return slices.ContainsFunc(others, func(b root) bool { return p.mayMeet(a, b) })
	})
}

func (p *pointerRoots) mayMeet(a, b root) bool {
	if meet, decided := p.decideHere(a, b); decided {
		return meet
	}
	return !p.callersKeepApart(a, b)
}

// decideHere is mayMeet, as far as it can be told without the routine's callers.
func (p *pointerRoots) decideHere(a, b root) (meet, decided bool) {
	switch {
	case a == b || a.anything || b.anything:
		return true, true
	case p.excludes(a, b) || p.excludes(b, a):
		return false, true
	case a.object != nil && b.object != nil:
		return p.ObjectsMayAlias(a.object, b.object), true
	}
	return true, false
}

// excludes reports whether only pointers derived from own reach its memory, and other is none of them.
func (p *pointerRoots) excludes(own, other root) bool {
	mayBeLoaded := other == root{} && p.escaped[own]
	return own.isExclusive() && !mayBeLoaded && !own.mayBeCopiedTo(other)
}

// isExclusive reports whether only pointers derived from r reach its memory.
func (r root) isExclusive() bool {
	isRestricted := r.pointer != nil && r.pointer.Type.Restrict
	// The scan does not follow Fortran's pointers, so any of those may lead to a TARGET.
	isLocal := r.object != nil && r.object.Class() == ir.Automatic && !r.object.isTarget()
	return r.allocation != nil || isRestricted || isLocal
}

// mayBeCopiedTo reports whether r is a lasting pointer from which another routine
// may have derived other, as restrict allows.
func (r root) mayBeCopiedTo(other root) bool {
	isLasting := func(r root) bool { return r.pointer != nil && r.pointer.Storage.Class != ir.Automatic }
	return isLasting(r) && other.object == nil && !isLasting(other)
}

// maxCallerDepth bounds the chain of callers that is asked about one pair of parameters.
const maxCallerDepth = 40

// callersKeepApart reports whether two parameters, or a parameter and a variable,
// are different objects at every call of a routine that only this file calls.
func (p *pointerRoots) callersKeepApart(a, b root) bool {
	pair := [2]root{a, b}
	if apart, known := p.apart[pair]; known {
		return apart
	}
	p.apart[pair] = false // for a recursive call
	sites := p.calls.Callers(p.code)
	isForeign := func(site calls.Call) bool { return p.calls.FileOf(site.Caller) != p.calls.FileOf(p.code) }
	if len(sites) == 0 || p.callerDepth >= maxCallerDepth || slices.ContainsFunc(sites, isForeign) {
		return false
	}
	p.callerDepth++
	defer func() { p.callerDepth-- }()
	for _, site := range sites {
		// The caller's restrict says nothing of objects that nobody writes, but those cannot conflict.
		caller := p.File.Routine(site.Caller).pointerRoots()
		if caller.anyMeet(p.atCall(a, caller, site.Expr), p.atCall(b, caller, site.Expr)) {
			return false
		}
	}
	p.apart[pair] = true
	if !p.code.Private {
		p.calls.RelyOnCallers()
	}
	return true
}

// atCall returns what a root of the routine is to one of its callers.
func (p *pointerRoots) atCall(r root, caller *pointerRoots, call *ir.Call) []root {
	if i := slices.Index(p.code.Params, r.pointer); r.pointer != nil && i >= 0 {
		return caller.ofExpr(call.Args[i])
	}
	if r.object != nil {
		return []root{r}
	}
	return []root{{anything: true}}
}

// VarsMayMeet reports whether two variables of C, or what they point to, may be one object.
func (r *Routine) VarsMayMeet(a, b *ir.Var) bool {
	rootOf := func(v *ir.Var) root {
		if v.Type.Kind == ir.Pointer {
			return root{pointer: v}
		}
		return root{object: r.ObjectOf(v)}
	}
	return r.pointerRoots().mayMeet(rootOf(a), rootOf(b))
}

// PartedByCallers returns the pairs of pointers or variables, behind two
// bases, that are apart only because all the calls in sight agree.
func (r *Routine) PartedByCallers(x, y *sym.Atom, nameOf func(*Object) *ir.Var) (pairs [][2]*ir.Var) {
	name := func(source root) *ir.Var {
		if source.pointer != nil {
			return source.pointer
		}
		return nameOf(source.object)
	}
	p := r.pointerRoots()
	for _, a := range p.ofBase(x) {
		for _, b := range p.ofBase(y) {
			if _, decided := p.decideHere(a, b); !decided && p.callersKeepApart(a, b) {
				pairs = append(pairs, [2]*ir.Var{name(a), name(b)})
			}
		}
	}
	return pairs
}
