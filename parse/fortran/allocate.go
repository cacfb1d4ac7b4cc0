package fortran

import (
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// allocate lowers ALLOCATE, DEALLOCATE and NULLIFY.
func (b *builder) allocate(node ir.Node, items []syntax.Expr) ir.Stmt {
	s := &ir.Opaque{Node: node, What: b.stmt.Keyword, Operands: b.allocation(items)}
	for _, item := range items {
		named, ok := item.(*syntax.Named)
		s.Copies = s.Copies || ok && strings.EqualFold(named.Name.Key, "SOURCE")
	}
	if len(s.Operands) > 1 {
		if last, ok := items[len(items)-1].(*syntax.Named); ok && strings.EqualFold(last.Name.Key, "STAT") {
			s.Status = s.Operands[len(s.Operands)-1]
		}
	}
	return s
}

// allocation lists the objects of ALLOCATE as wholes, beside their bounds.
func (b *builder) allocation(list []syntax.Expr) (operands []ir.Expr) {
	for _, item := range list {
		switch item := item.(type) {
		case *syntax.Apply:
			operands = append(operands, b.allocation([]syntax.Expr{item.Base})...)
			for _, arg := range item.Args {
				if r, ok := arg.(*syntax.Range); ok && r.Lo != nil && r.Hi != nil {
					operands = append(operands, &ir.Triplet{Typed: b.typed(r, shaped(b.types.integer, 1)), Lo: b.integer(r.Lo), Hi: b.integer(r.Hi)})
				} else {
					operands = append(operands, b.operands(arg)...)
				}
			}
		case *syntax.Range:
			// TYPE :: X reads as a range with no upper bound.
			operands = append(operands, b.allocation([]syntax.Expr{item.Step})...)
		default:
			operands = append(operands, b.operands(item)...)
		}
	}
	return operands
}
