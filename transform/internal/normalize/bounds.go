package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// MayRestoreBound reports whether [Form.Finish] may assign a variable that the bounds of the input's loop read. The
// other last values, and the iterations that are left to that loop, would then see other bounds than it started with.
func (f *Form) MayRestoreBound() bool {
	isRestored := func(e ir.Expr) bool {
		v := ir.VarOf(e)
		return v != nil && v.Storage != nil && slices.ContainsFunc(f.finals, func(last final) bool {
			return last.v.Storage == v.Storage || last.v.Reachable
		})
	}
	return slices.ContainsFunc([]ir.Expr{f.input.Lo, f.input.Hi, f.input.Step}, func(bound ir.Expr) bool {
		return bound != nil && ir.Contains(bound, isRestored)
	})
}
