package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds the subscripts that a loop's own bounds, or a call in sight, send out of their dimension.
//
//	REAL A(M,N)
//	DO I = 1, M
//	   A(I,J) = A(I-1,J)        A(0,J) is A(M,J-1)
//
// Such a reference is compared with others by its address, and no longer subscript by subscript.

// doubtBounds stops believing the bounds that are in doubt. A prover that may
// presume keeps those that a test can settle, and asks for that test.
func (p *prover) doubtBounds() {
	written := map[*sym.Atom]bool{}
	for _, a := range p.accesses {
		written[a.base()] = written[a.base()] || a.write
	}
	isShared := true // with the loop's summary
	for i, a := range p.accesses {
		hasNeighbour := len(a.dims) > 0 && p.meetsNeighbour(a, written)
		if !written[a.base()] && !hasNeighbour {
			continue
		}
		for k := range a.dims {
			if !p.leavesBounds(a, k) {
				continue
			}
			if isShared {
				p.accesses = slices.Clone(p.accesses)
				isShared = false
			}
			p.accesses[i] = p.accesses[i].withoutBound(k)
			p.doubtsBounds = true
			if hasNeighbour && k == len(a.dims)-1 {
				p.overrun = a
			}
		}
	}
}

func (a *access) withoutBound(k int) *access {
	doubted := *a
	doubted.dims = slices.Clone(a.dims)
	doubted.dims[k].bounded = false
	return &doubted
}

// meetsNeighbour reports whether an access that ran off its variable could conflict with another in the same block.
func (p *prover) meetsNeighbour(a *access, written map[*sym.Atom]bool) bool {
	o := objectAt(a.base())
	if o == nil || len(o.Vars[0].Storage.Vars) < 2 {
		return false
	}
	for base, isWritten := range written {
		other := objectAt(base)
		if other != nil && other != o && other.Vars[0].Storage == o.Vars[0].Storage && (isWritten || a.write) {
			return true
		}
	}
	return false
}

// leavesBounds reports whether subscript k of an access is not to be believed to stay in its dimension.
func (p *prover) leavesBounds(a *access, k int) bool {
	t, d := p.table, a.dims[k]
	if !d.bounded || d.isEvidentlyInside() || d.isOfDescriptor() {
		return false
	}
	loops := p.loopsAround(a)
	tops, okTops := p.corners(d.sub, loops, nil)
	shortfalls, okBottoms := p.corners(d.sub.Neg(), loops, nil)
	if !okTops || !okBottoms {
		return false
	}
	excess := func(top sym.Poly) sym.Poly { return top.Sub(d.extent).Plus(1) }
	isTooHigh := func(top sym.Poly) bool {
		return p.isSeenPositive(excess(top)) ||
			d.sub.Any(p.counted) && p.isOffsetFrom(top, d.extent) && p.possible(t.GT(excess(top), sym.Int(0)))
	}
	if !slices.ContainsFunc(tops, isTooHigh) && !slices.ContainsFunc(shortfalls, p.isSeenPositive) {
		return false
	}
	outside := t.Not(d.isInside(t))
	if !p.possible(t.And(outside, a.guard, p.inRange)) {
		return false
	}
	inside := sym.True
	for _, top := range tops {
		inside = t.And(inside, t.GE(sym.Int(0), excess(top)))
	}
	for _, shortfall := range shortfalls {
		inside = t.And(inside, t.GE(sym.Int(0), shortfall))
	}
	if p.stance >= presuming && p.possible(t.And(inside, p.atIteration(sym.Int(1)))) {
		p.boundTests = t.And(p.boundTests, inside)
		return false
	}
	return true
}

// isOfDescriptor reports whether an array brings its own extent. No program runs from one of its columns into the next.
func (d dimension) isOfDescriptor() bool {
	a := d.extent.Atom()
	return a != nil && (ir.Is[extentIn](a.Tag) || ir.Is[extentOf](a.Tag) && a.Tag.(extentOf).dim.Lower == nil)
}

func (d dimension) isEvidentlyInside() bool {
	return d.sub.IsConst() && d.extent.IsConst() && 0 <= d.sub.Const && d.sub.Const < d.extent.Const
}

// isOffsetFrom reports whether the end of a subscript's range is its extent changed by a variable,
// as in M + K or M*N. Nothing then suggests that the two were meant to agree.
func (p *prover) isOffsetFrom(top, extent sym.Poly) bool {
	top, extent = p.context.Poly(top), p.context.Poly(extent)
	if top.Sub(extent).IsConst() {
		return false
	}
	return slices.ContainsFunc(extent.Terms, func(term sym.Term) bool { return top.Any(sym.Uses(term.Atom)) })
}

// isSeenPositive reports whether a value is above zero as things stand, or in some call of the routine.
func (p *prover) isSeenPositive(value sym.Poly) bool {
	value = p.context.Poly(value)
	if value.IsConst() {
		return value.Const > 0
	}
	return slices.ContainsFunc(p.site.scope.seenCalls(), func(call *sym.Subst) bool {
		seen := call.Poly(value)
		return seen.IsConst() && seen.Const > 0
	})
}

// seenCalls returns substitutions that put in the present values of constants: one that does
// nothing else, and one for each call in sight that also puts in its constant arguments.
func (s *Scope) seenCalls() []*sym.Subst {
	s = s.root()
	if s.seen != nil {
		return s.seen
	}
	// An argument that the routine never assigns most likely keeps its value where the walk has lost track of it.
	r, assigned := s.r, ir.AssignedVars(s.r.code.Body)
	with := func(values map[*object]int64) *sym.Subst {
		return r.table.NewSubst(func(_ *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
			if tag, ok := a.Tag.(entry); ok {
				value, passed := values[tag.object]
				passed = passed && (tag.epoch == s.epoch || !slices.Contains(assigned, r.nameOf(tag.object)))
				return sym.Int(value), passed
			}
			return presentValue(a)
		})
	}
	s.seen = []*sym.Subst{with(nil)}
	calls := r.CallsInSight(r.code)
	for _, call := range calls[:min(len(calls), maxCallers)] {
		values := map[*object]int64{}
		for i, param := range r.code.Params {
			if value, ok := constantArgument(call, i); ok && syntax.HasStorage(param) {
				values[r.objectOf(param)] = value
			}
		}
		if len(values) > 0 {
			s.seen = append(s.seen, with(values))
		}
	}
	return s.seen
}

// constantArgument returns a value that a call seems to pass: a constant, or the last
// one that its caller assigns to the variable. It only raises doubts, so it need not be sure.
func constantArgument(call Call, i int) (value int64, ok bool) {
	arg := unconverted(call.Expr.Args[i])
	value, ok = ir.IntValue(arg)
	if v := ir.VarOf(arg); !ok && v != nil && v.Type.Kind == ir.Integer {
		ir.Walk(call.Caller.Body, func(s ir.Stmt) bool {
			set, assigns := s.(*ir.Assign)
			if assigns && ir.VarOf(set.Target) == v && set.Span.Start < arg.At().Span.Start {
				value, ok = ir.IntValue(set.Value)
			}
			return true
		})
	}
	return value, ok && fitsCoefficient(value)
}

// DoubtsBounds reports whether some reference may leave a dimension, so that its subscripts do not tell where it is.
func (l *Loop) DoubtsBounds() bool { return l.p != nil && l.p.doubtsBounds }
