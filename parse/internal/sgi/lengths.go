package sgi

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// SizedArrays reads a list of arrays, each of which may have its length in parentheses or brackets. A length is made
// of integers, and of the names that lookup finds, by +, -, * and /. Those of the arrays that have none are nil.
//
//	W, SAVE(2*N+15)
func SizedArrays(list string, lookup func(name string) *ir.Var) (arrays []*ir.Var, lengths []ir.Expr, err error) {
	for _, item := range Items(strings.NewReplacer("[", "(", "]", ")").Replace(list)) {
		name, _, hasLength := strings.Cut(item, "(")
		v := lookup(strings.TrimSpace(name))
		if v == nil || v.Storage == nil || v.Type.Kind != ir.Array && v.Type.Kind != ir.Pointer {
			return nil, nil, fmt.Errorf("%s is not an array here", name)
		}
		var length ir.Expr
		if hasLength {
			// Such arithmetic is spelled alike in Fortran, C and Go.
			tree, _ := parser.ParseExpr(item[len(name):])
			length = arithmetic(tree, lookup)
		}
		if hasLength && length == nil {
			return nil, nil, fmt.Errorf("the length of %s is not plain arithmetic on integers", name)
		}
		arrays = append(arrays, v)
		lengths = append(lengths, length)
	}
	if arrays == nil {
		return nil, nil, fmt.Errorf("it names no array")
	}
	return arrays, lengths, nil
}

var arithmeticOperators = map[token.Token]ir.Op{
	token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.QUO: ir.Div,
}

// arithmetic returns nil for anything else.
func arithmetic(tree ast.Expr, lookup func(string) *ir.Var) ir.Expr {
	switch tree := tree.(type) {
	case *ast.ParenExpr:
		return arithmetic(tree.X, lookup)
	case *ast.BasicLit:
		if value, err := strconv.ParseInt(tree.Value, 10, 32); err == nil {
			return ir.NewInt(value, ir.Int32)
		}
	case *ast.Ident:
		if v := lookup(tree.Name); v != nil && v.Type.Kind == ir.Integer {
			return ir.NewRef(v)
		}
	case *ast.BinaryExpr:
		op, known := arithmeticOperators[tree.Op]
		x, y := arithmetic(tree.X, lookup), arithmetic(tree.Y, lookup)
		if !known || x == nil || y == nil {
			return nil
		}
		if !ir.SameScalar(x.Type(), y.Type()) {
			x, y = ir.NewConvert(x, ir.Int64), ir.NewConvert(y, ir.Int64)
		}
		return ir.NewBinary(op, x, y)
	}
	return nil
}
