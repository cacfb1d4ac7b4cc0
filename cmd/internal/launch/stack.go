package launch

import (
	"errors"
	"math"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// errNothingLost is an obstacle that needs no warning, since no loop would have changed.
var errNothingLost = errors.New("there is nothing to restructure")

// arrayOfHiddenSize finds a local array that a module in another file may have
// made big enough to be static, and that the result does not keep so.
func arrayOfHiddenSize(result *transform.Result) *ir.Var {
	const fewElements = 2048
	for _, r := range result.Routines {
		for _, v := range r.Routine.Vars {
			if result.File.Language != ir.Fortran || r.Routine.Recursive || r.Routine.Pure || v == r.Routine.Result || v.Optional ||
				v.Storage == nil || v.Storage.Class != ir.Automatic || v.Type.Kind != ir.Array || v.Type.Size > 0 || slices.Contains(r.KeepStatic, v) {
				continue
			}
			elements, variable := 1.0, false
			for _, dim := range v.Type.Dims {
				if upper, known := ir.IntValue(dim.Upper); known {
					elements *= float64(upper)
				} else {
					elements, variable = math.Inf(1), variable || dim.Upper == nil || ir.Contains(dim.Upper, isVariable)
				}
			}
			if elements > fewElements && !variable {
				return v
			}
		}
	}
	return nil
}

// isVariable reports whether e is known not to be a constant. An array with such a bound is never static.
func isVariable(e ir.Expr) bool {
	ref, ok := e.(*ir.Ref)
	return ok && ref.Var.Storage != nil && ref.Var.Storage.Class != ir.Indirect
}
