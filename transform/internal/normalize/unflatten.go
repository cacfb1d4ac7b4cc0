package normalize

import (
	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// Unflatten takes row by row a loop that runs straight through a matrix.
//
//	DO K = 1, N*N                DO J = 0, N-1
//	   U(K) = V(K)        =>        DO I = 0, N-1
//	                                   K = 1 + J*N + I
//	                                   U(K) = V(K)
func Unflatten(f *Form) bool {
	isFlat := func(s ir.Stmt) bool { return unrollingOf(s) == 1 && !ir.ContainsStmt(ir.BodyOf(s), ir.IsLoop) }
	isDeep := func(s ir.Stmt) bool { return ir.IsLoop(s) && ir.ContainsStmt(ir.BodyOf(s), ir.IsLoop) }
	if !ir.ContainsStmt(f.Loop.Body, isDeep) || f.traced() == nil {
		return false
	}
	var visit func([]*deps.Point) []ir.Stmt
	visit = func(points []*deps.Point) (result []ir.Stmt) {
		for _, pt := range points {
			loop, isLoop := pt.Stmt.(*ir.Loop)
			if isLoop && isFlat(loop) && len(pt.Loops()) == 1 {
				if count, length := pt.Rows(); count != nil && f.canCount(count) && f.canCount(length) {
					result = append(result, f.byRows(loop, count, length)...)
					continue
				}
			}
			result = append(result, withPoints(pt.Stmt, pt, visit))
		}
		return result
	}
	body := visit(f.trace.Root.Bodies[0])
	test := f.trace.Test()
	if !f.setBody(body) {
		return false
	}
	f.require(test)
	return true
}

func (f *Form) byRows(flat *ir.Loop, count, length ir.Expr) []ir.Stmt {
	saves, locals, header := pinned(flat)
	t := f.Loop.Index.Type.Unqualified()
	row, column := ir.NewTemporary("row", t), ir.NewTemporary(flat.Index.Name, t)
	wide := func(e ir.Expr) ir.Expr { return ir.NewConvert(e, ir.Int64) }
	position := build.Plus(build.Times(wide(ir.NewRef(row)), wide(length)), wide(ir.NewRef(column)))
	first := ir.NewInt(0, t)
	inner := replaceLoop(header, column, first, ir.Offset(length, -1), nil, build.Plus(wide(header.Lo), position))
	rows := build.Count(row, first, ir.NewConvert(ir.Offset(count, -1), t), inner...)
	return build.Scoped(append(locals, row), append(saves, rows))
}

// canCount reports whether the outermost index's type holds a value.
func (f *Form) canCount(e ir.Expr) bool {
	value, isLiteral := ir.Literal(e)
	t := f.Loop.Index.Type
	return isLiteral && t.Holds(value) || !isLiteral && !e.Type().Unsigned && e.Type().Size <= t.Size
}
