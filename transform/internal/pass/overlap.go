package pass

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file shortens the tests that arrays do not overlap. Those that no table takes (ranges.go) get names for their
// ends.

// isOverlapTest reports whether each alternative of a test compares addresses, and the last two are their order.
func isOverlapTest(test ir.Expr) bool {
	terms := termsOf(ir.OrElse, test)
	lacksAddress := func(term ir.Expr) bool { return !ir.Contains(term, isAddress) }
	orders := slices.DeleteFunc(slices.Clone(terms), func(term ir.Expr) bool { return asOrder(term) == nil })
	return len(orders) == 2 && !slices.ContainsFunc(terms, lacksAddress)
}

func isAddress(e ir.Expr) bool {
	conversion, ok := e.(*ir.Convert)
	return ok && conversion.T == deps.AddressType || isLoc(e)
}

func isLoc(e ir.Expr) bool { return ir.Is[*ir.AddressOf](e) && e.Type().Kind == ir.Integer }

// asOrder returns a test that one address comes before another, or nil.
func asOrder(test ir.Expr) *ir.Binary {
	order, ok := test.(*ir.Binary)
	if !ok || !isNew(order) || order.Op != ir.Le && order.Op != ir.Lt || !isPlace(order.X) || !isPlace(order.Y) {
		return nil
	}
	return order
}

// isPlace reports whether e is an address, perhaps with offsets.
func isPlace(e ir.Expr) bool {
	if sum, ok := e.(*ir.Binary); ok && (sum.Op == ir.Add || sum.Op == ir.Sub) {
		return isPlace(sum.X) && !ir.Contains(sum.Y, isAddress)
	}
	return isAddress(e) && canName(e)
}

// overlapSteps returns the steps that make some tests of overlap.
func (g *guardParts) overlapSteps(tests []ir.Expr) (steps [][]ir.Stmt) {
	for i, test := range tests {
		terms := termsOf(ir.OrElse, test)
		for j, term := range terms {
			if order := asOrder(term); order != nil {
				terms[j] = ir.NewBinary(order.Op, g.simplified(order.X), g.simplified(order.Y))
			}
		}
		tests[i] = ir.Join(ir.OrElse, terms...)
	}
	tables, tests := g.tabulated(tests)
	for _, table := range tables {
		steps = append(steps, g.tableSteps(table)...)
		g.summary = append(g.summary, g.wholeTest(table))
	}
	if len(tables) > 0 {
		g.summary = append(g.summary, tests...)
	}
	return g.afterNames(append(steps, g.pairSteps(tests)...))
}

// signsOfTrips returns tests that the variables are not negative which some ranges multiply by MAX(N, 0), as the length
// of an inner loop. The ranges are shorter with them, and only an empty loop fails them.
func signsOfTrips(tests []ir.Expr) (signs []ir.Expr) {
	note := func(factor ir.Expr) {
		clamp, ok := factor.(*ir.Intrinsic)
		if !ok || clamp.Name != "max" || len(clamp.Args) != 2 || !isNew(clamp) {
			return
		}
		wide, isWidened := clamp.Args[0].(*ir.Convert)
		floor, isFixed := ir.Literal(clamp.Args[1])
		if isWidened && isFixed && floor == 0 && ir.VarOf(wide.X) != nil && !ir.MayFault(wide.X) {
			signs = append(signs, build.Compare(ir.Ge, wide.X, 0))
		}
	}
	for _, test := range tests {
		ir.Inspect(test, func(e ir.Expr) bool {
			if product, ok := e.(*ir.Binary); ok && product.Op == ir.Mul && !ir.IsConstant(product.X) {
				note(product.X)
				note(product.Y)
			}
			return true
		})
	}
	return signs
}

// simplified returns an address with its offset as short as the tests before it allow.
func (g *guardParts) simplified(place ir.Expr) ir.Expr {
	if pointer := pointerIn(place); pointer != nil {
		return ir.NewConvert(g.simplified(pointer), place.Type())
	}
	if sum, ok := place.(*ir.Binary); ok && sum.Op == ir.Add && isNew(sum) {
		offset := g.Facts.Simplified(sum.Y, g.given)
		if value, ok := ir.Literal(offset); ok && value == 0 {
			return sum.X
		}
		return ir.NewBinary(ir.Add, sum.X, offset)
	}
	return place
}

// pairSteps is overlapSteps without tables.
func (g *guardParts) pairSteps(tests []ir.Expr) (steps [][]ir.Stmt) {
	if len(tests) <= 2 && !g.shortCircuits() && !g.Routine.Hidden["max"] {
		tests = byGaps(tests)
	} else {
		tests = g.withNamedEnds(tests)
	}
	for len(tests) > 0 {
		// Fortran may evaluate both sides of .AND., so what may trap starts a statement.
		next := 1 + slices.IndexFunc(tests[1:], ir.MayTrap)
		if next == 0 {
			next = len(tests)
		}
		steps = append(steps, g.chunks(ir.AndThen, tests[:next])...)
		tests = tests[next:]
	}
	return steps
}

// byGaps makes one comparison of the two orders in each test, which needs no LOC on the right of .OR.
//
//	A_END .LE. B .OR. B_END .LE. A       =>       MAX(B - A_END, A - B_END) .GE. 0
func byGaps(tests []ir.Expr) (joined []ir.Expr) {
	for _, test := range tests {
		var terms, gaps []ir.Expr
		for _, term := range termsOf(ir.OrElse, test) {
			order := asOrder(term)
			if order == nil {
				terms = append(terms, term)
				continue
			}
			gap := build.Minus(order.Y, order.X)
			if order.Op == ir.Lt {
				gap = ir.Offset(gap, -1)
			}
			if gaps = append(gaps, gap); len(gaps) == 2 {
				terms = append(terms, build.Compare(ir.Ge, ir.NewIntrinsic("max", gaps...), 0))
			}
		}
		joined = append(joined, ir.Join(ir.OrElse, terms...))
	}
	return joined
}

// definition is a part of the tests of overlap that has a name.
type definition struct {
	name  *ir.Var
	value ir.Expr
	// code sets the name.
	code []ir.Stmt
}

func (g *guardParts) define(hint string, value ir.Expr) *ir.Var {
	code, rest := g.shortened(hint+"_part", value)
	name := g.name(hint, value)
	g.defined = append(g.defined, definition{name, value, append(code, build.Assign(name, rest))})
	return name
}

// withNames returns e in terms of the parts that have names.
func (g *guardParts) withNames(e ir.Expr) ir.Expr {
	for _, d := range g.defined {
		e = replaced(e, d.value, d.name)
	}
	return e
}

// afterNames puts steps in one block with the code that sets the names, so that compilers see that those are set.
func (g *guardParts) afterNames(steps [][]ir.Stmt) [][]ir.Stmt {
	if len(g.defined) == 0 {
		return steps
	}
	var code []ir.Stmt
	for _, d := range g.defined {
		code = append(code, d.code...)
	}
	return [][]ir.Stmt{append(code, g.chain(ir.AndThen, steps)...)}
}

// withNamedEnds gives names to the long addresses of some tests, and returns the tests in terms of those.
func (g *guardParts) withNamedEnds(tests []ir.Expr) (named []ir.Expr) {
	var places []ir.Expr
	var hints []string
	for _, test := range tests {
		for _, term := range termsOf(ir.OrElse, test) {
			if order := asOrder(term); order != nil {
				places = append(places, order.X, order.Y)
				end := "_end"
				if order.Op == ir.Lt { // which compares two first bytes
					end = "_start"
				}
				hints = append(hints, arrayName(order.X)+end, arrayName(order.Y)+"_start")
			}
		}
	}
	names := make([]ir.Expr, len(places))
	for i, place := range places {
		isSame := func(other ir.Expr) bool { return ir.Same(place, other) }
		length := g.lengthOf(place)
		if !ir.Contains(place, ir.IsExpr[*ir.Binary]) {
			length = 0 // a name would say no more
		}
		// Tests can share a statement only if they do not call LOC.
		needsName := length > longAddress || len(tests) > 1 && ir.Contains(place, isLoc)
		switch first := slices.IndexFunc(places, isSame); {
		case first < i:
			names[i] = names[first]
		case needsName || length > shortAddress && slices.ContainsFunc(places[i+1:], isSame):
			names[i] = ir.NewRef(g.define(hints[i], g.withNames(place)))
		default:
			names[i] = place
		}
	}
	withNames := func(term ir.Expr) ir.Expr {
		if order := asOrder(term); order != nil {
			nameOf := func(place ir.Expr) ir.Expr { return names[slices.Index(places, place)] }
			return ir.NewBinary(order.Op, nameOf(order.X), nameOf(order.Y))
		}
		for i, place := range places {
			if name := ir.VarOf(names[i]); name != nil && isLoc(place) {
				term = replaced(term, place, name)
			}
		}
		return term
	}
	for _, test := range tests {
		terms := termsOf(ir.OrElse, test)
		for i, term := range terms {
			terms[i] = withNames(term)
		}
		named = append(named, ir.Join(ir.OrElse, terms...))
	}
	return named
}

// arrayName returns what the source calls the array that an address is in.
func arrayName(place ir.Expr) string {
	switch e := place.(type) {
	case *ir.Ref:
		return e.Var.Name
	case *ir.Member:
		return e.Field.Name
	}
	name := ""
	ir.Operands(place, func(operand ir.Expr) {
		if name == "" {
			name = arrayName(operand)
		}
	})
	return name
}
