package opt

import (
	"math"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// isMaximum lists the functions of C's library that choose between two reals, and pass over a NaN.
var isMaximum = map[string]bool{"fmax": true, "fmaxf": true, "fmin": false, "fminf": false}

// expandExtremes puts conditional moves in place of the calls of those in inner loops.
//
//	m = fmax(m, x)      =>      m = m < x ? x : m == m ? m : x
func (o *optimizer) expandExtremes() {
	if !o.Pipeline || o.Exceptions != ssa.Unheeded {
		return
	}
	o.FindLoops()
	for _, block := range o.Blocks {
		if block.Loop == nil || !block.Loop.Innermost {
			continue
		}
		b := o.at(block)
		rebuild(b, func(v *ssa.Value) *ssa.Value {
			if !callsExtreme(v) {
				block.Append(v)
				return v
			}
			x, y := v.Args[0], v.Args[1]
			beats := func(op ssa.Op, winner, loser *ssa.Value) *ssa.Value {
				if isMaximum[v.Object.Name] {
					return b.Op(op, loser, winner)
				}
				return b.Op(op, winner, loser)
			}
			switch {
			case isNumber(x, v):
				return b.Op(ssa.Select, beats(ssa.Lt, y, x), y, x)
			case isNumber(y, v):
				return b.Op(ssa.Select, beats(ssa.Le, x, y), x, y)
			}
			return b.Op(ssa.Select, beats(ssa.Lt, y, x), y, b.Op(ssa.Select, b.Op(ssa.Eq, x, x), x, y))
		})
	}
	o.Resolve()
}

func callsExtreme(v *ssa.Value) bool {
	if v.Op != ssa.Call || !v.Passing.Pure || v.Object == nil || v.Object.Func != nil {
		return false
	}
	_, isListed := isMaximum[v.Object.Name]
	return isListed && len(v.Args) == 2
}

// isNumber reports whether an argument of a call is never a NaN:
// it is a constant, or starts as one and is then the call's result.
func isNumber(arg, call *ssa.Value) bool {
	if l := call.Block.Loop; arg.Op == ssa.Phi && arg.Block == l.Header && arg.From(l.Latch) == call {
		arg = arg.From(l.Preheader)
	}
	return arg.Op == ssa.Const && !math.IsNaN(arg.Float())
}
