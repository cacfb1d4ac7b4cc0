package enable

import (
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// ClosedForms returns statements that save the induction variables before the
// loop, and ones that recompute them at the top of its body.
func ClosedForms(n *pass.Nest, v *version.Version) (saves, starts []ir.Stmt) {
	for _, induction := range n.Facts.Inductions {
		v.Did(version.Induction)
		v.Locals = append(v.Locals, induction.Saved)
		saves = append(saves, build.Assign(induction.Saved, ir.NewRef(induction.Var)))
		starts = append(starts, build.Assign(induction.Var, induction.Value))
	}
	return saves, starts
}
