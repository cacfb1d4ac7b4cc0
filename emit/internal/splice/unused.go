package splice

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// KeepingInUse adds a statement to the edits for each of the routine's variables that they leave without a use, of
// which compilers would warn. use returns that statement, or nil if none is needed.
func KeepingInUse(r *ir.Routine, edits []ir.Edit, use func(*ir.Var) ir.Stmt) []ir.Edit {
	if len(edits) == 0 {
		return nil
	}
	uses := map[*ir.Var]int{}
	count := func(list []ir.Stmt, by int) { ir.Vars(list, func(v *ir.Var) { uses[v] += by }) }
	count(r.Body, 1)
	for _, edit := range edits {
		count([]ir.Stmt{edit.Old}, -1)
		count(edit.New, 1)
	}
	edits = slices.Clone(edits)
	for i := range edits {
		old := []ir.Stmt{edits[i].Old}
		ir.Vars(old, func(v *ir.Var) {
			if uses[v] != 0 {
				return
			}
			uses[v]++
			isOwn := !v.Temporary && v.Value == nil && v.Storage != nil && v.Storage.Class == ir.Automatic
			if !isOwn || slices.Contains(ir.LocalsOf(old), v) {
				return
			}
			if s := use(v); s != nil {
				edits[i].New = append(slices.Clip(edits[i].New), s)
			}
		})
	}
	return edits
}
