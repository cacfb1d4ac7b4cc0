package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file shortens the tests of a guard by one another, and by plain algebra.
//
//	N .GE. 8 .AND. N .GT. 0 .AND. LOC(A) + 8*MAX(N, 1) ...       =>       N .GE. 8 .AND. LOC(A) + 8*N ...

// algebra reads new 64-bit arithmetic, which cannot overflow, as polynomials. All else is an unknown.
type algebra struct {
	*exprBuilder
	table    *sym.Table
	unknowns []ir.Expr
}

// nthUnknown tags the symbols of an [algebra].
type nthUnknown int

func (p *prover) newAlgebra() *algebra {
	return &algebra{exprBuilder: &exprBuilder{p: p, exprOf: map[*sym.Atom]ir.Expr{}}, table: p.table}
}

func (g *algebra) value(e ir.Expr) sym.Poly {
	if number, ok := ir.Literal(e); ok {
		return sym.Int(number)
	}
	if isSignedInteger(e) && e.Type().Size == 8 && e.At().Span.Source == nil {
		if value, ok := g.operation(e); ok {
			return value
		}
	}
	i := slices.IndexFunc(g.unknowns, sameAs(e))
	if i < 0 {
		i = len(g.unknowns)
		g.unknowns = append(g.unknowns, e)
	}
	unknown := g.table.Symbol(nthUnknown(i))
	g.exprOf[unknown] = g.unknowns[i]
	return unknown.Poly()
}

func isSignedInteger(e ir.Expr) bool {
	t := e.Type()
	return t.Kind == ir.Integer && !t.Unsigned && !t.Volatile
}

func (g *algebra) operation(e ir.Expr) (value sym.Poly, ok bool) {
	switch e := e.(type) {
	case *ir.Convert:
		if isSignedInteger(e.X) && e.X.Type().Size <= 8 {
			return g.value(e.X), true
		}
	case *ir.Unary:
		if e.Op == ir.Neg {
			return g.value(e.X).Neg(), true
		}
	case *ir.Binary:
		switch e.Op {
		case ir.Add:
			return g.value(e.X).Add(g.value(e.Y)), true
		case ir.Sub:
			return g.value(e.X).Sub(g.value(e.Y)), true
		case ir.Mul:
			return g.table.Mul(g.value(e.X), g.value(e.Y)), true
		}
	case *ir.Intrinsic:
		switch {
		case e.Name == "max" && len(e.Args) == 2:
			return g.table.Max(g.value(e.Args[0]), g.value(e.Args[1])), true
		case e.Name == "min" && len(e.Args) == 2:
			return g.table.Min(g.value(e.Args[0]), g.value(e.Args[1])), true
		}
	}
	return value, false
}

// truth returns what a comparison of signed integers says, or nil for any other test.
func (g *algebra) truth(test ir.Expr) *sym.Cond {
	comparison, ok := test.(*ir.Binary)
	if !ok || !comparison.Op.IsComparison() || !isSignedInteger(comparison.X) || !isSignedInteger(comparison.Y) {
		return nil
	}
	t, x, y := g.table, g.value(comparison.X), g.value(comparison.Y)
	switch comparison.Op {
	case ir.Eq:
		return t.EQ(x, y)
	case ir.Ne:
		return t.NE(x, y)
	case ir.Lt:
		return t.GT(y, x)
	case ir.Le:
		return t.GE(y, x)
	case ir.Gt:
		return t.GT(x, y)
	}
	return t.GE(x, y)
}

// Simplified returns an offset, which is to be computed only where some tests hold, in no more words.
func (l *Loop) Simplified(offset ir.Expr, given []ir.Expr) ir.Expr {
	isChoice := func(e ir.Expr) bool { return ir.Is[*ir.Intrinsic](e) && e.At().Span.Source == nil }
	if !ir.Contains(offset, isChoice) || !isSignedInteger(offset) || offset.Type().Size != 8 {
		return offset
	}
	l.ask(func(p *prover) {
		g := p.newAlgebra()
		value := g.value(offset)
		plainer := extremes{p.table, g.floors(given)}.simplified(value)
		if plainer.Equal(value) {
			return
		}
		if written := g.writeProduct(factorsOf(plainer)); written != nil {
			offset = written
		}
	})
	return offset
}

// floors returns the least values that some tests leave to unknowns.
func (g *algebra) floors(tests []ir.Expr) map[*sym.Atom]int64 {
	floors := map[*sym.Atom]int64{}
	for _, test := range tests {
		c := g.truth(test)
		if c == nil || c.Relation != sym.NonNegative || len(c.Poly.Terms) != 1 || c.Poly.Terms[0].Coef != 1 {
			continue
		}
		unknown, floor := c.Poly.Terms[0].Atom, -c.Poly.Const
		if known, has := floors[unknown]; unknown.Kind == sym.Symbol && (!has || floor > known) {
			floors[unknown] = floor
		}
	}
	return floors
}

// InElements returns some numbers of bytes, which are signed, in the greatest unit that divides them all.
// It returns nil if it cannot write them.
func (l *Loop) InElements(sizes []ir.Expr) (lengths []ir.Expr, unit int64) {
	const widestElement = 16
	l.ask(func(p *prover) {
		g := p.newAlgebra()
		unit = widestElement
		var bytes []sym.Poly
		for _, size := range sizes {
			length := withDistances(p.table, factored(p.table, g.value(size)))
			unit = sym.GCD(unit, divisorOf(length))
			bytes = append(bytes, length)
		}
		var written []ir.Expr
		for _, length := range bytes {
			elements, _ := length.DivExact(unit)
			written = append(written, g.writeOffset(elements))
		}
		if !slices.Contains(written, nil) {
			lengths = written
		}
	})
	return lengths, unit
}

// WithoutImplied returns a guard's tests with nil in place of each that follows from those before it, and from the
// values of C's constant variables.
func (l *Loop) WithoutImplied(tests []ir.Expr) []ir.Expr {
	kept := slices.Clone(tests)
	l.ask(func(p *prover) {
		g, given := p.newAlgebra(), sym.True
		for i, test := range tests {
			claim := g.truth(test)
			if claim == nil {
				continue
			}
			given = p.table.And(given, g.valuesOfConstants(test))
			if p.table.Implies(given, claim) {
				kept[i] = nil
			} else {
				given = p.table.And(given, claim)
			}
		}
	})
	return kept
}

// valuesOfConstants returns what is known of the constant variables in a test.
func (g *algebra) valuesOfConstants(test ir.Expr) *sym.Cond {
	p, known := g.p, sym.True
	ir.Inspect(test, func(e ir.Expr) bool {
		v := ir.VarOf(e)
		if v == nil || v.Storage == nil || v.Temporary || !v.Type.Const || !isSignedInteger(e) || p.stance != proving {
			return true
		}
		if value := p.known.Poly(p.newWalker().peek(e)); value.IsConst() {
			known = g.table.And(known, g.table.EQ(g.value(e), value))
		}
		return true
	})
	return known
}
