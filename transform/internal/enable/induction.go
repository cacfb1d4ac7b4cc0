package enable

import (
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// ClosedForms returns statements that save the induction variables before the
// loop, and ones that recompute them at the top of its body.
//
//	DO I = 1, N               K0 = K
//	   K = K + 2      =>      DO I = 1, N
//	                             K = K0 + 2*(I - 1)
//	                             K = K + 2
func ClosedForms(n *pass.Nest, v *version.Version) (saves, starts []ir.Stmt) {
	for _, induction := range n.Facts.Inductions {
		v.Did(version.Induction)
		v.Locals = append(v.Locals, induction.Saved)
		saves = append(saves, build.Assign(induction.Saved, ir.NewRef(induction.Var)))
		starts = append(starts, build.Assign(induction.Var, induction.Value))
	}
	return saves, starts
}
