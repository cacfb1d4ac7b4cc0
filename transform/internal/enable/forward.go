package enable

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
)

// Forwarding follows a run of statements, and gives the value of each scalar that
// they assign in terms of the values before them. A nil value is unknown.
type Forwarding map[*ir.Var]ir.Expr

// maxForwarded bounds the size of a forwarded expression, in operations.
const maxForwarded = 40

// Forward follows a run of the loop's statements.
func Forward(n *pass.Nest, list []ir.Stmt) Forwarding {
	values := Forwarding{}
	for _, s := range list {
		v, value := ir.ScalarAssignment(s)
		if v != nil && !ir.HasEffects(value) && n.Facts.IsNamedOnly(v) {
			values[v] = values.Apply(ir.NewConvert(value, v.Type))
			continue
		}
		one := []ir.Stmt{s}
		ir.Vars(one, func(v *ir.Var) {
			if v == n.Loop.Index || v.Storage == nil || !v.Type.IsScalar() || n.Facts.IsUnwritten(ir.NewRef(v)) {
				return
			}
			if ir.HasHiddenStores(one) || slices.Contains(ir.AssignedVars(one), v) || !n.Facts.IsNamedOnly(v) {
				values[v] = nil
			}
		})
	}
	return values
}

// Apply returns e in terms of the values before the statements, or nil.
func (f Forwarding) Apply(e ir.Expr) ir.Expr {
	known, size := true, 0
	result, ok := ir.RewriteExpr(e, func(x ir.Expr) ir.Expr {
		value, assigned := f[ir.VarOf(x)]
		known = known && (!assigned || value != nil)
		return value
	})
	isTooBig := func(ir.Expr) bool {
		size++
		return size > maxForwarded
	}
	if !ok || !known || !ir.IsWritable(result) || ir.Contains(result, isTooBig) {
		return nil
	}
	return result
}
