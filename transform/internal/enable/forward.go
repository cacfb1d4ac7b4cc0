package enable

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
)

// forwarding follows a run of statements, and gives the value of each scalar that
// they assign in terms of the values before them. A nil value is unknown.
type forwarding map[*ir.Var]ir.Expr

// maxForwarded bounds the size of a forwarded expression, in operations.
const maxForwarded = 40

func Forward(n *pass.Nest, list []ir.Stmt) forwarding {
	values := forwarding{}
	for _, s := range list {
		v, value := ir.ScalarAssignment(s)
		if v != nil && !ir.HasEffects(value) && n.Facts.IsNamedOnly(v) {
			values[v] = values.Apply(ir.NewConvert(value, v.Type))
			continue
		}
		ir.Vars([]ir.Stmt{s}, func(v *ir.Var) {
			if v != n.Loop.Index && v.Storage != nil && v.Type.IsScalar() && !n.Facts.IsUnwritten(ir.NewRef(v)) &&
				(ir.HasHiddenStores([]ir.Stmt{s}) || slices.Contains(ir.AssignedVars([]ir.Stmt{s}), v) || !n.Facts.IsNamedOnly(v)) {
				values[v] = nil
			}
		})
	}
	return values
}

// apply returns e in terms of the values before the statements, or nil.
func (f forwarding) Apply(e ir.Expr) ir.Expr {
	known, size := true, 0
	result, ok := ir.RewriteExpr(e, func(x ir.Expr) ir.Expr {
		value, assigned := f[ir.VarOf(x)]
		known = known && (!assigned || value != nil)
		return value
	})
	if !ok || !known || !ir.IsWritable(result) || ir.Contains(result, func(ir.Expr) bool { size++; return size > maxForwarded }) {
		return nil
	}
	return result
}
