// Package cost estimates the time that code takes. Its figures steer speed alone, never what is safe.
package cost

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// The cost model counts operations; an addition or a load is 1.
const (
	DivisionCost = 6
	libraryCost  = 30
	callCost     = 5
	outputCost   = 2000
	// VectorGain is how much faster a contiguous inner loop runs than its count says.
	VectorGain = 4
	// GuessedTrips stands for the length of a loop that cannot be told beforehand.
	GuessedTrips = 10
)

// VectorTrips is the least number of iterations worth vector lanes.
const VectorTrips = 16

// Model counts operations in the routines of a program.
type Model struct {
	program   *deps.Program
	callCosts map[*ir.Routine]float64
}

// NewModel returns the model of a program.
func NewModel(program *deps.Program) *Model {
	return &Model{program: program, callCosts: map[*ir.Routine]float64{}}
}

// Operations estimates one pass through list, without the loops inside it.
func (u *Model) Operations(list []ir.Stmt) (cost float64) {
	for _, s := range list {
		ir.Exprs(s, func(e ir.Expr) {
			ir.Inspect(e, func(x ir.Expr) bool { cost += u.operation(x); return true })
		})
		switch s := s.(type) {
		case *ir.If:
			cost += 1 + (u.Operations(s.Then)+u.Operations(s.Else))/2
		case *ir.IO:
			cost += outputCost
		case *ir.Loop, *ir.While, *ir.Cycle:
			cost += 2
		default:
			ir.Bodies(s, func(body []ir.Stmt) { cost += u.Operations(body) })
		}
	}
	return cost
}

func (u *Model) operation(e ir.Expr) float64 {
	cost := 0.0
	switch e := e.(type) {
	case *ir.Index, *ir.Deref:
		return 1
	case *ir.Binary:
		if isScaling(e) {
			return 0
		}
		if cost = 1; e.Op == ir.Div || e.Op == ir.Rem {
			cost = DivisionCost
		} else if e.Op == ir.Pow && e.Y.Type().IsFloat() {
			cost = libraryCost
		} else if e.T.Kind == ir.Integer && e.Op <= ir.Sub {
			cost = 0
		}
	case *ir.Intrinsic:
		if cost = libraryCost; e.Name == "sqrt" || e.Name == "mod" {
			cost = DivisionCost
		} else if slices.Contains(vectorIntrinsics, e.Name) {
			cost = 1
		}
	case *ir.Call:
		return u.callCost(u.program.Callee(e))
	}
	if e.Type().Kind == ir.Complex {
		return 3 * cost
	}
	return cost
}

// isScaling reports whether e is a constant power, or a product or a quotient with one, which joins an addition.
func isScaling(e *ir.Binary) bool {
	isPower := func(x ir.Expr) bool {
		power, ok := x.(*ir.Binary)
		return ok && power.Op == ir.Pow && ir.Is[*ir.RealConst](power.X) && ir.Is[*ir.IntConst](power.Y)
	}
	return isPower(e) || e.Op == ir.Mul && isPower(e.X) || e.Op == ir.Div && isPower(e.Y)
}

func (u *Model) callCost(callee *ir.Routine) float64 {
	if callee == nil {
		return outputCost
	}
	if _, known := u.callCosts[callee]; !known {
		u.callCosts[callee] = callCost
		u.callCosts[callee] = min(callCost+u.Operations(callee.Body), 1e6)
	}
	return u.callCosts[callee]
}

// TotalOperations is operations with a guess for the loops.
func (u *Model) TotalOperations(list []ir.Stmt) float64 {
	cost := u.Operations(list)
	ir.Walk(list, func(s ir.Stmt) bool {
		if ir.IsLoop(s) {
			ir.Bodies(s, func(body []ir.Stmt) { cost += GuessedTrips * u.TotalOperations(body) })
		}
		return !ir.IsLoop(s)
	})
	return cost
}

var vectorIntrinsics = []string{"abs", "max", "min", "sqrt", "sign", "iand", "ior", "ieor", "conjg", "aimag", "real", "cmplx", "merge"}

// IsVectorCode reports whether every statement and operation of body has a vector form.
func IsVectorCode(body []ir.Stmt) bool {
	return !ir.ContainsStmt(body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			return !s.Target.Type().IsScalar()
		case *ir.Block:
			return slices.ContainsFunc(s.Locals, func(v *ir.Var) bool { return !v.Type.IsScalar() })
		}
		return ir.IsLoop(s) || ir.Is[*ir.Branch](s) || ir.Is[*ir.Switch](s)
	}) && !ir.ContainsExpr(body, func(e ir.Expr) bool {
		intrinsic, ok := e.(*ir.Intrinsic)
		power, _ := e.(*ir.Binary)
		return ir.Is[*ir.Call](e) || ok && !slices.Contains(vectorIntrinsics, intrinsic.Name) || e.Type().Kind == ir.Character ||
			e.Type().Kind == ir.Complex || e.Type().Kind == ir.Real && e.Type().Size > 8 || power != nil && power.Op == ir.Pow && power.Y.Type().IsFloat()
	})
}
