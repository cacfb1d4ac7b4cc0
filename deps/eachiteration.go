package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file writes a condition on each iteration as a loop that only tests it. That serves where the ranges of the
// iterations are read from memory, or curve too much for a test at the loop's ends.
//
//	DO I = 1, N                                   DO K = 1, N - 1
//	   DO J = 1, LEN(I)                  =>          IF (FIRST(K) + LEN(K) .GT. FIRST(K+1)) OK = .FALSE.
//	      A(FIRST(I) + J) = 0

// checkRanges frees a group by the range test, made for one iteration after another.
func (l *Loop) checkRanges(group []*access) bool {
	p := l.p
	isIndirect := sym.NewTest(func(a *sym.Atom) bool {
		return (ir.Is[loaded](a.Tag) || a.Kind == sym.Exact) && p.counted.Atom(a)
	})
	movesByData := func(a *access) bool { return a.write && a.address(p.table).Any(isIndirect) }
	if !p.hasWorkForChecks() || !slices.ContainsFunc(group, movesByData) {
		return false
	}
	test := p.rangesApart(group, true)
	once, check, ok := p.splitOffCheck(test)
	if !ok || check == nil {
		return false
	}
	for d := range p.carried(group) {
		if !l.avoidByRanges(once, d) {
			return false
		}
		check.Frees = d
		l.Checks = append(l.Checks, *check)
		break
	}
	return true
}

// hasWorkForChecks reports whether an iteration may take much longer than its check.
func (p *prover) hasWorkForChecks() bool { return p.summary.height > 0 && p.safeCalls == nil }

// splitOffCheck divides an outcome of the range test into what is tested once, and the check, if any, of the rest.
func (p *prover) splitOffCheck(test *sym.Cond) (once *sym.Cond, check *Check, ok bool) {
	t := p.table
	varies := func(c *sym.Cond) bool { return c.Any(p.counted) }
	once = t.And(slices.DeleteFunc(slices.Clone(test.Conjuncts()), varies)...)
	if once == test {
		return once, nil, test != sym.False
	}
	check = p.checkOf(without(t, test, once), 1)
	return once, check, check != nil
}

// checkOf returns the check of a condition that reads what so many later iterations do, in each iteration that has
// those after it. It returns nil if that cannot be written.
func (p *prover) checkOf(holds *sym.Cond, ahead int64) *Check {
	loop := p.site.stmt.(*ir.Loop)
	lo, step := p.known.Poly(p.summary.lo), p.known.Poly(p.summary.step)
	if holds == sym.True || !p.stepsByOne() || !p.hasWorkForChecks() {
		return nil
	}
	check := &Check{Property: Holds, Index: ir.NewTemporary("icheck", loop.Index.Type.Unqualified())}
	names, byIndex := p.namesInside(check.Index, ahead)
	first, final := lo, lo.AddScaled(step.Const, p.last.Plus(-ahead))
	if step.Const < 0 {
		first, final = final, first
	}
	check.Test = names.writeCond(byIndex.Cond(holds))
	check.Lo, check.Hi = p.exprBuilder().write(first), p.exprBuilder().write(final)
	if check.Test == nil || check.Lo == nil || check.Hi == nil || ir.Contains(check.Test, ir.MayDivideByZero) {
		return nil
	}
	if check.Index.Type.Unsigned {
		return withSignedIndex(check)
	}
	return check
}

func (p *prover) stepsByOne() bool {
	step := p.known.Poly(p.summary.step)
	return step.Is(1) || step.Is(-1)
}

// namesInside is [exprBuilder.insideLoop] for another loop over the same range, whose index has a name. It can also
// write the integers that an iteration, and so many after it, read.
func (p *prover) namesInside(name *ir.Var, ahead int64) (*exprBuilder, *sym.Subst) {
	t, loop, c := p.table, p.site.stmt.(*ir.Loop), p.summary.counter
	lo, step := p.known.Poly(p.summary.lo), p.known.Poly(p.summary.step)
	index := t.Symbol(operation{name: "index"})
	byIndex := t.Replacing(map[*sym.Atom]sym.Poly{c: index.Poly().Sub(lo).Scale(step.Const)})
	names := p.exprBuilder().with(index, ir.NewRef(name))
	for _, a := range p.accesses {
		e := p.inTermsOfIndex(a)
		for by := int64(0); e != nil && by <= ahead; by++ {
			at := ir.Offset(ir.NewRef(name), by*step.Const)
			if load, ok := ir.RewriteExpr(e, replacing(loop.Index, at)); ok {
				names.exprOf[byIndex.Poly(p.at(p.valueReadBy(a).Poly(), c, c.Poly().Plus(by))).Atom()] = load
			}
		}
	}
	return names, byIndex
}

// withSignedIndex lets a check of no iterations end below zero.
func withSignedIndex(check *Check) *Check {
	signed := ir.NewTemporary(check.Index.Name, ir.Int64)
	test, ok := ir.RewriteExpr(check.Test, replacing(check.Index, ir.NewConvert(ir.NewRef(signed), check.Index.Type)))
	if !ok {
		return nil
	}
	check.Test = test
	check.Index = signed
	return check
}

func replacing(v *ir.Var, by ir.Expr) func(ir.Expr) ir.Expr {
	return func(e ir.Expr) ir.Expr {
		if ir.VarOf(e) == v {
			return by
		}
		if rest, offset := ir.SplitOffset(e); ir.VarOf(rest) == v && v.Type.Kind == ir.Integer {
			return ir.Offset(by, offset)
		}
		member, ok := e.(*ir.Member)
		if !ok {
			return nil
		}
		if arrow, ok := member.Base.(*ir.Deref); ok && ir.VarOf(ir.Bare(arrow.X)) == v {
			return &ir.Member{Typed: ir.Typed{T: member.T}, Base: pointee(by, arrow.T), Field: member.Field}
		}
		return nil
	}
}

func pointee(pointer ir.Expr, t *ir.Type) ir.Expr {
	if address, ok := ir.Bare(pointer).(*ir.AddressOf); ok {
		return address.X
	}
	return &ir.Deref{Typed: ir.Typed{T: t}, X: pointer}
}

// inTermsOfIndex returns the reference by which every iteration reads an integer, with no variable of the loop's own
// in it but the index; or nil. The others give way to what the top of the body assigns them.
func (p *prover) inTermsOfIndex(a *access) ir.Expr {
	if a.write || a.isInCall() || !a.isExact() || a.t == nil || a.t.Kind != ir.Integer || !p.isReadEachTime(a) {
		return nil
	}
	loop, e := p.site.stmt.(*ir.Loop), a.expr
	for _, d := range slices.Backward(definitionsIn(loop.Body)) {
		rewritten, ok := ir.RewriteExpr(e, replacing(d.v, d.value))
		if !ok {
			return nil
		}
		e = rewritten
	}
	isLoopsOwn := func(x ir.Expr) bool { return ir.VarOf(x) != nil && ir.VarOf(x) != loop.Index && !p.standsAlone(x) }
	if !ir.IsWritable(e) || ir.HasEffects(e) || ir.Contains(e, isLoopsOwn) {
		return nil
	}
	// The guess stands only if it comes to the same value.
	w := p.newWalker()
	w.bind(binding{p.summary.index, p.summary.indexValue(p.table), true})
	if p.known.Poly(w.peek(e)).Atom() != p.valueReadBy(a) {
		return nil
	}
	return e
}

// isReadEachTime reports whether an access moves with the loop alone, and can be made in any iteration.
func (p *prover) isReadEachTime(a *access) bool {
	address, inner := a.address(p.table), sym.Uses(a.frame.counters()...)
	if !address.Any(p.counted) || address.Any(inner) {
		return false
	}
	atFirst := p.table.NewSubst(func(_ *sym.Subst, x *sym.Atom) (sym.Poly, bool) {
		return sym.Int(0), x.Kind == sym.Counter && inner.Atom(x)
	})
	isPlainElement := !address.Any(sym.NewTest(isData))
	return p.proves(p.inRange, atFirst.Cond(a.guard)) || isPlainElement && p.proves(p.inRange, p.withinDeclaration(a))
}

type definition struct {
	v     *ir.Var
	value ir.Expr
}

// definitionsIn lists the assignments to scalars at the top level of a body.
func definitionsIn(body []ir.Stmt) (definitions []definition) {
	for _, s := range body {
		switch s := s.(type) {
		case *ir.Block:
			definitions = append(definitions, definitionsIn(s.Body)...)
		case *ir.Declare:
			for i, init := range s.Inits {
				if init != nil && s.Vars[i].Type.IsScalar() {
					definitions = append(definitions, definition{s.Vars[i], init})
				}
			}
		case *ir.Assign:
			if v := ir.VarOf(s.Target); v != nil && !s.Compound && v.Type.IsScalar() {
				definitions = append(definitions, definition{v, s.Value})
			}
		}
	}
	return definitions
}
