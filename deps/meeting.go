package deps

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// AreInSeparateArrays reports whether two references of the loop's own text never touch the same object, given its
// Condition and that of a loop around its site.
func (l *Loop) AreInSeparateArrays(x, y ir.Expr) (separate bool) {
	// The test of Fortran's arguments lets one array be passed twice, if each iteration keeps to its own elements.
	isArgument := func(e ir.Expr) bool {
		v := ir.LeadingVar(e)
		return v == nil || v.Storage == nil || v.Storage.Class == ir.Reference
	}
	if isArgument(x) || isArgument(y) {
		return false
	}
	l.ask(func(p *prover) {
		accessesOf := func(e ir.Expr) []*access {
			return slices.DeleteFunc(slices.Clone(p.accesses), func(a *access) bool { return a.expr != e })
		}
		xs, ys := accessesOf(x), accessesOf(y)
		if len(xs) == 0 || len(ys) == 0 {
			return
		}
		meetsY := func(a *access) bool {
			return slices.ContainsFunc(ys, func(b *access) bool { return p.mayAlias(a.somewhere(), b.somewhere()) })
		}
		guarded := l.SiteInside(l.Stmt)
		separate = !slices.ContainsFunc(xs, meetsY) || p.site.areDisjoint(xs, ys) ||
			guarded != nil && guarded.areDisjoint(xs, ys)
	})
	return separate
}
