// Package rounding decides whether a reduction may run in another order, and rewrites it so that the order changes
// its rounding and nothing else.
package rounding

import (
	"fmt"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
)

// operatorNames are the functions that a reduction clause names.
var operatorNames = map[string]string{"max": "max", "min": "min", "&": "iand", "|": "ior", "^": "ieor"}

// MayReorder reports whether a reduction can be left to OpenMP.
func MayReorder(n *pass.Nest, r deps.Reduction) bool {
	name := r.Var.Name
	refuse := func(message, hint string) {
		n.Refuse(r.Var, r.Var.Name+" is a reduction, "+message, hint)
	}
	switch operator := operatorNames[r.Op]; {
	case r.Roundoff > n.Roundoff:
		refuse("and reordering it may change its last bits or what a NaN does to it",
			fmt.Sprintf("allow that with --roundoff=%d", r.Roundoff))
	case r.Roundoff > 0 && n.File.WatchesExceptions:
		refuse("and its partial results could raise a floating-point exception that the program watches for", "")
	case decidesOutside(n, r):
	case needsProtection(n, r):
		refuse("and no check can tell whether another order would give "+name+" an overflow or a NaN",
			"allow that with --roundoff=3")
	case !CanName(n, r.Op):
		refuse("but the name of its operator, "+operator+", means something else here",
			"rename that variable or routine")
	default:
		return true
	}
	return false
}

// MayBeLeftAlone reports whether a reduction's variable is a dummy argument that
// the routine may never store into, so that a constant may have been passed for it.
func MayBeLeftAlone(n *pass.Nest, v *ir.Var) bool {
	inLoop, before := n.Facts.SurelyStores(v)
	return v.Storage.Class == ir.Reference && !inLoop && !before
}

// DependsOnOrder reports whether the bits of a reduction change with its order.
func DependsOnOrder(r deps.Reduction) bool { return r.Roundoff > 0 && r.Op != "max" && r.Op != "min" }

// CanName reports whether a reduction clause can name an operator. Fortran has only one word for MAX, which a routine
// may have taken for something else.
func CanName(n *pass.Nest, operator string) bool { return !n.Routine.Hidden[operatorNames[operator]] }
