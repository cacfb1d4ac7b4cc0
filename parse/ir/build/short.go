package build

import "github.com/restructure/restructure/parse/ir"

// This file has shorthands for the statements and expressions that generated code uses most.

// Quotient returns x/y. It divides two numbers itself, since compilers warn of a remainder.
func Quotient(x, y ir.Expr) ir.Expr {
	dividend, isNumber := ir.Literal(x)
	if divisor, ok := ir.Literal(y); ok && isNumber && divisor != 0 {
		return Number(dividend/divisor, x)
	}
	return ir.NewBinary(ir.Div, x, y)
}

// Smaller returns the lesser of two values.
func Smaller(x, y ir.Expr) ir.Expr { return ir.NewIntrinsic("min", x, y) }

// Greater returns the greater of two values.
func Greater(x, y ir.Expr) ir.Expr { return ir.NewIntrinsic("max", x, y) }

// Promoted returns e in a type that the operation around it implies, so that no conversion is written.
func Promoted(e ir.Expr, t *ir.Type) ir.Expr {
	return &ir.Convert{Typed: ir.Typed{T: t}, X: e, Implicit: true}
}

// Flag sets a logical variable.
func Flag(v *ir.Var, value bool) ir.Stmt { return Assign(v, ir.NewBool(value)) }

// Step adds a constant to an integer variable.
func Step(v *ir.Var, by int64) ir.Stmt { return Assign(v, ir.Offset(ir.NewRef(v), by)) }

// TableOf returns the type of an array with a constant number of elements, indexed from 0.
func TableOf(element *ir.Type, length int64) *ir.Type {
	return ArrayOf(element, ir.NewInt(length-1, ir.Int32))
}

// Directive returns an OpenMP construct on one statement.
func Directive(construct string, s ir.Stmt, clauses ...ir.Clause) *ir.OpenMP {
	return &ir.OpenMP{Construct: construct, Clauses: clauses, Body: []ir.Stmt{s}}
}

// Reduction returns a reduction clause.
func Reduction(operator string, vars ...*ir.Var) ir.Clause {
	return ir.Clause{Name: "reduction", Modifier: operator, Vars: vars}
}
