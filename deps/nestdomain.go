package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds the integer points at which the statements of a [Nest] run, from the bounds and tests around them.

// enter returns the context inside a loop.
func (pt *Point) enter(at *Context) *Context {
	loop := pt.Stmt.(*ir.Loop)
	lo, hi := loop.Lo, loop.Hi
	if step, _ := ir.LiteralStep(loop); step == -1 {
		lo, hi = hi, lo
	} else if step != 1 {
		panic(beyondModel("a loop's step is beyond the model"))
	}
	inside := &Context{Loops: append(slices.Clip(at.Loops), loop), Domain: slices.Clip(at.Domain), Masks: at.Masks}
	bound := func(distance sym.Poly) {
		form, ok := pt.trace.linear(distance, true)
		if !ok {
			panic(beyondModel("a bound is not affine"))
		}
		inside.Domain = append(inside.Domain, form)
	}
	for _, least := range pt.sides(pt.boundValue(lo), sym.Maximum) {
		bound(pt.index.Poly().Sub(least))
	}
	for _, greatest := range pt.sides(pt.boundValue(hi), sym.Minimum) {
		bound(greatest.Sub(pt.index.Poly()))
	}
	return inside
}

// boundValue returns the value of a bound in terms of indexes. A macro in it stays whole, so as to keep its name.
func (pt *Point) boundValue(bound ir.Expr) sym.Poly {
	t := pt.trace
	isPartOfMacro := func(e ir.Expr) bool { return !ir.IsWritable(e) }
	whole, ok := ir.RewriteExpr(bound, func(e ir.Expr) ir.Expr {
		isMacro := e.At().HasText() && e.Type().Kind == ir.Integer && ir.Contains(e, isPartOfMacro)
		ir.Operands(e, func(operand ir.Expr) {
			isMacro = isMacro && (isPartOfMacro(operand) || !operand.At().HasText())
		})
		if !isMacro || !t.p.standsAlone(e) || varies(pt.value(e)) || pt.value(e).Atom() != nil {
			return nil
		}
		standIn := &ir.Var{Type: e.Type(), Configurable: true}
		atom := t.p.table.Symbol(named{standIn})
		t.spellingOf(atom)
		t.spellings[atom] = spelling{e, pt}
		return ir.NewRef(standIn)
	})
	if !ok {
		whole = bound
	}
	return t.inIndexes(pt.value(whole))
}

// sides returns the values of which a bound is the maximum or the minimum, as kind says.
func (pt *Point) sides(bound sym.Poly, kind sym.Kind) []sym.Poly {
	for _, term := range bound.Terms {
		if a := term.Atom; varies(a.Poly()) && pt.extremeKind(a, term.Coef) == kind {
			rest := bound.AddScaled(-term.Coef, a.Poly())
			first := pt.sides(rest.AddScaled(term.Coef, a.Args[0]), kind)
			second := pt.sides(rest.AddScaled(term.Coef, a.Args[1]), kind)
			return append(first, second...)
		}
	}
	return []sym.Poly{bound}
}

// extremeKind tells whether a multiple of an atom is the maximum or the minimum of the same multiples of its two parts.
func (pt *Point) extremeKind(a *sym.Atom, coef int64) sym.Kind {
	table, kind := pt.trace.p.table, a.Kind
	if kind == sym.Gate {
		first, second := table.GE(a.Args[0], a.Args[1]), table.GE(a.Args[1], a.Args[0])
		if table.Implies(a.Cond, first) && table.Implies(table.Not(a.Cond), second) {
			kind = sym.Maximum
		} else if table.Implies(a.Cond, second) && table.Implies(table.Not(a.Cond), first) {
			kind = sym.Minimum
		}
	}
	switch {
	case coef < 0 && kind == sym.Maximum:
		return sym.Minimum
	case coef < 0 && kind == sym.Minimum:
		return sym.Maximum
	}
	return kind
}

// arms returns the contexts in the two arms of an IF.
func (pt *Point) arms(at *Context) (then, otherwise *Context) {
	s, t := pt.Stmt.(*ir.If), pt.trace
	cond := pt.truth(s.Cond)
	holds, okThen := pt.inequalities(cond)
	fails, okElse := pt.inequalities(t.p.table.Not(cond))
	then, otherwise = &Context{at.Loops, at.Domain, at.Masks}, &Context{at.Loops, at.Domain, at.Masks}
	if okThen && (okElse || len(s.Else) == 0) {
		then.Domain, otherwise.Domain = slices.Concat(at.Domain, holds), slices.Concat(at.Domain, fails)
		return then, otherwise
	}
	reads := pt.reads(s.Cond)
	lasts := !ir.MentionsAny(s.Cond, ir.AssignedVars([]ir.Stmt{s})) && pt.Survives(s.Cond, slices.Concat(pt.Bodies...))
	then.Masks = append(slices.Clip(at.Masks), &Mask{s.Cond, false, len(at.Loops), reads, lasts})
	otherwise.Masks = append(slices.Clip(at.Masks), &Mask{s.Cond, true, len(at.Loops), reads, lasts})
	return then, otherwise
}

// inequalities returns a condition on the indexes as forms that are not negative.
func (pt *Point) inequalities(c *sym.Cond) (forms []Linear, ok bool) {
	t := pt.trace
	if c.Relation == sym.Some {
		// A comparison of unsigned values has alternatives for those beyond the signed range.
		isImpossible := func(part *sym.Cond) bool { return pt.proves(t.p.table.Not(part)) }
		c = t.p.dropImplied(t.p.table.Or(slices.DeleteFunc(slices.Clone(c.Parts), isImpossible)...), pt.reached())
	}
	for _, part := range c.Conjuncts() {
		value := t.inIndexes(part.Poly)
		form, isLinear := t.linear(value, true)
		if part.Relation > sym.Zero || !isLinear || !varies(value) {
			return nil, false
		}
		forms = append(forms, form)
		if part.Relation == sym.Zero {
			opposite, _ := t.linear(value.Neg(), true)
			forms = append(forms, opposite)
		}
	}
	return forms, len(forms) > 0
}
