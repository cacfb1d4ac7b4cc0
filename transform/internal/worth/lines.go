package worth

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// Lines estimates how many lines some statements take to write. Text that is kept takes none.
func Lines(list []ir.Stmt) (lines int) {
	const operandsInLine = 20
	ir.WalkWritten(list, func(s ir.Stmt) bool {
		if kept, ok := s.(*ir.Verbatim); ok {
			for _, edit := range kept.Edits {
				lines += Lines(edit.New)
			}
			return false
		}
		operands := 0
		ir.Exprs(s, func(e ir.Expr) {
			ir.Inspect(e, func(ir.Expr) bool {
				operands++
				return true
			})
		})
		lines += 1 + operands/operandsInLine
		if ir.IsLoop(s) || ir.Is[*ir.If](s) && slices.ContainsFunc(ir.BodyOf(s), ir.IsLoop) {
			lines++ // its end
		}
		return true
	})
	return lines
}
