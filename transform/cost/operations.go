// Package cost estimates the time that code takes. Its figures steer speed alone, never what is safe.
//
// The unit is the operation: an addition or a load is 1. A [Model] counts them in statements, and a [Nest] multiplies
// them by trip counts, which gives the sizes at which threads pay. An [Estimate] compares one way to run a loop with
// the loop as written. A [Workload] shares out a whole program's work among its loops, for reports.
package cost

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// Operations for what is dearer than an addition.
const (
	Division = 6
	// Copy is passing one value through a new array: a store, a load, and their traffic in the cache.
	Copy = 16

	libraryCall = 30
	ownCall     = 5
	// unknownCall also stands for input and output.
	unknownCall = 2000
	mostInCall  = 1e6
	// loopStart is setting up a loop, and loopStep its increment and test.
	loopStart, loopStep = 2, 1
)

const (
	// GuessedTrips stands for the length of a loop that cannot be told beforehand.
	GuessedTrips = 10
	// chanceOfBranch is how often an arm of an IF is taken to run.
	chanceOfBranch = 0.5
)

// Model counts operations in the routines of a program.
type Model struct {
	program *deps.Program
	// callCosts leave out the loops of each routine, which loopCosts have.
	callCosts, loopCosts map[*ir.Routine]float64
}

// NewModel returns the model of a program.
func NewModel(program *deps.Program) *Model {
	return &Model{program: program, callCosts: map[*ir.Routine]float64{}, loopCosts: map[*ir.Routine]float64{}}
}

// Operations estimates one pass through list, without the loops inside it.
func (m *Model) Operations(list []ir.Stmt) (count float64) {
	for _, s := range list {
		count += ownOperations(s, m.call)
		if ir.IsLoop(s) {
			continue
		}
		ir.Bodies(s, func(body []ir.Stmt) { count += chanceOf(s) * m.Operations(body) })
	}
	return count
}

// TotalOperations is [Model.Operations] with a guess for the loops, those of callees too.
func (m *Model) TotalOperations(list []ir.Stmt) float64 { return m.Operations(list) + m.inLoops(list) }

func (m *Model) inLoops(list []ir.Stmt) (count float64) {
	ir.Walk(list, func(s ir.Stmt) bool {
		ir.Exprs(s, func(e ir.Expr) {
			ir.Inspect(e, func(x ir.Expr) bool {
				if call, ok := x.(*ir.Call); ok {
					count += m.inLoopsOf(m.program.Callee(call))
				}
				return true
			})
		})
		if ir.IsLoop(s) {
			count += GuessedTrips * m.TotalOperations(ir.BodyOf(s))
		}
		return !ir.IsLoop(s)
	})
	return count
}

// inLoopsOf estimates the loops of a callee, which may be nil.
func (m *Model) inLoopsOf(callee *ir.Routine) float64 {
	if _, known := m.loopCosts[callee]; !known && callee != nil {
		m.loopCosts[callee] = 0 // for a recursive call
		m.loopCosts[callee] = min(m.inLoops(callee.Body), mostInCall)
	}
	return m.loopCosts[callee]
}

// Of estimates the evaluation of an expression.
func (m *Model) Of(e ir.Expr) float64 { return m.Operations([]ir.Stmt{&ir.Eval{X: e}}) }

// chanceOf is how often a list inside s runs when s does, loops aside.
func chanceOf(s ir.Stmt) float64 {
	if ir.Is[*ir.If](s) {
		return chanceOfBranch
	}
	return 1
}

// ownOperations counts a statement without those inside it. callCost prices its calls.
func ownOperations(s ir.Stmt, callCost func(*ir.Call) float64) (count float64) {
	ir.Exprs(s, func(e ir.Expr) {
		ir.Inspect(e, func(x ir.Expr) bool {
			if call, ok := x.(*ir.Call); ok {
				count += callCost(call)
			} else {
				count += operation(x)
			}
			return true
		})
	})
	switch {
	case ir.Is[*ir.If](s):
		count++
	case ir.Is[*ir.IO](s):
		count += unknownCall
	case ir.IsLoop(s):
		count += loopStart
	}
	return count
}

// operation prices e without its operands.
func operation(e ir.Expr) (count float64) {
	switch e := e.(type) {
	case *ir.Index, *ir.Deref:
		return 1
	case *ir.Binary:
		count = arithmetic(e)
	case *ir.Intrinsic:
		if !ir.IsInquiry(e) {
			count = intrinsic(e.Name)
		}
	}
	if e.Type().Kind == ir.Complex {
		return 3 * count
	}
	return count
}

func arithmetic(e *ir.Binary) float64 {
	switch {
	case isScaling(e):
		return 0
	case e.Op == ir.Div || e.Op == ir.Rem:
		return Division
	case e.Op == ir.Pow && e.Y.Type().IsFloat():
		return libraryCall
	case e.T.Kind == ir.Integer && (e.Op == ir.Add || e.Op == ir.Sub):
		return 0 // it mostly becomes a part of an address
	}
	return 1
}

func intrinsic(name string) float64 {
	switch {
	case name == "sqrt" || name == "mod":
		return Division
	case slices.Contains(vectorIntrinsics, name):
		return 1
	}
	return libraryCall
}

// isScaling reports whether e is a constant power, or a product or a quotient with one, which joins an addition.
func isScaling(e *ir.Binary) bool {
	isPower := func(x ir.Expr) bool {
		power, ok := x.(*ir.Binary)
		return ok && power.Op == ir.Pow && ir.Is[*ir.RealConst](power.X) && ir.Is[*ir.IntConst](power.Y)
	}
	return isPower(e) || e.Op == ir.Mul && isPower(e.X) || e.Op == ir.Div && isPower(e.Y)
}

// call prices a call without the callee's loops, which are levels of the caller's nest.
func (m *Model) call(call *ir.Call) float64 {
	callee := m.program.Callee(call)
	if callee == nil {
		return unknownCall
	}
	if _, known := m.callCosts[callee]; !known {
		m.callCosts[callee] = ownCall // for a recursive call
		m.callCosts[callee] = min(ownCall+m.Operations(callee.Body), mostInCall)
	}
	return m.callCosts[callee]
}

// IsInlined reports whether a routine is so short that compilers copy it into the loops that call it.
func (m *Model) IsInlined(r *ir.Routine) bool {
	const short = 20
	size := 0.0
	ir.Walk(r.Body, func(s ir.Stmt) bool {
		size += ownOperations(s, func(*ir.Call) float64 { return unknownCall })
		return size <= short
	})
	return size <= short
}
