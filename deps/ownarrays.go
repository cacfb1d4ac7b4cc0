package deps

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// FillsOwnArray reports whether an inner loop stores into an array that lives for one iteration of this loop, and so
// for longer than one of its own. No dependence of this loop shows such an array.
func (l *Loop) FillsOwnArray(inner ir.Stmt) bool {
	fills := true
	l.ask(func(p *prover) {
		fills = slices.ContainsFunc(p.accesses, func(a *access) bool {
			o := objectAt(a.base())
			if !a.write || o == nil || !p.summary.locals[o] || p.summarizeLoop(inner).locals[o] {
				return false
			}
			for f := a.frame; f != nil; f = f.outer {
				if f.stmt == inner {
					return !o.IsScalar() || o.Reachable
				}
			}
			return false
		})
	})
	return fills
}
