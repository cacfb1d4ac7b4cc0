package opt

import "github.com/restructure/restructure/backend/internal/ssa"

// isKeptFromZero reports whether v is a floating-point division or root that stands below a test
// such as X .NE. 0 or ABS(X) .GT. EPS of its last operand. To run it ahead of that test is all but
// sure to raise a flag, and so is avoided even where flags are unheeded.
func isKeptFromZero(v *ssa.Value) (kept bool) {
	if !v.Type.IsFloat() || v.Op != ssa.Div && v.Op != ssa.Sqrt {
		return false
	}
	guards(v.Block, func(cond *ssa.Value, holds bool) {
		kept = kept || keepsFromZero(cond, holds, v.Args[len(v.Args)-1])
	})
	return kept
}

func keepsFromZero(cond *ssa.Value, holds bool, operand *ssa.Value) bool {
	if !cond.Op.IsComparison() {
		return false
	}
	isOperand := func(x *ssa.Value) bool {
		x = x.Current()
		return x == operand || x.Op == ssa.Abs && x.Args[0].Current() == operand
	}
	less, greater := cond.Args[0], cond.Args[1]
	if !holds {
		less, greater = greater, less
	}
	switch {
	case cond.Op == ssa.Eq || cond.Op == ssa.Ne:
		return isOperand(less) || isOperand(greater)
	case isOperand(greater):
		return less.Op != ssa.Const || less.Float() < 1
	}
	return isOperand(less) && greater.Op == ssa.Const && greater.Float() <= 0
}
