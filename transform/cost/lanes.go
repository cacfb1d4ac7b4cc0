package cost

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// This file predicts what a compiler's vectorizer does with an innermost loop.

const (
	// VectorGain is how much faster a contiguous inner loop runs than its count says.
	VectorGain = 4
	// VectorTrips is the least number of iterations worth vector lanes. Compilers unroll a shorter loop.
	VectorTrips = 16
	// SumTrips is likewise that for a sum, whose lanes must be cleared and added up.
	SumTrips = 32
	// gather is filling one lane from an address of its own.
	gather = 2
	// maxOverlapTests is how many pairs of arrays GCC tells apart at run time, before it gives up on vectors.
	maxOverlapTests = 10
)

var vectorIntrinsics = strings.Fields("abs max min sqrt sign iand ior ieor conjg aimag real cmplx merge")

// IsVectorCode reports whether every statement and operation of body has a vector form.
func IsVectorCode(body []ir.Stmt) bool {
	return !ir.ContainsStmt(body, isScalarStatement) && !ir.ContainsExpr(body, isScalarOperation)
}

// isVectorCodeOnPairs is [IsVectorCode] for a body that also assigns records of two reals, as C spells complex numbers.
// Compilers put their members in lanes, though a SIMD directive would not help.
func isVectorCodeOnPairs(body []ir.Stmt) bool {
	isOther := func(s ir.Stmt) bool {
		store, isStore := s.(*ir.Assign)
		return isScalarStatement(s) && !(isStore && isPair(store.Target.Type()))
	}
	return !ir.ContainsStmt(body, isOther) && !ir.ContainsExpr(body, isScalarOperation)
}

func isPair(t *ir.Type) bool {
	return t.Kind == ir.Struct && len(t.Fields) == 2 && t.Fields[0].Type.Kind == ir.Real &&
		ir.SameScalar(t.Fields[0].Type, t.Fields[1].Type)
}

func isScalarStatement(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Assign:
		return !s.Target.Type().IsScalar()
	case *ir.Block:
		return slices.ContainsFunc(s.Locals, func(v *ir.Var) bool { return !v.Type.IsScalar() })
	}
	return ir.IsLoop(s) || ir.Is[*ir.Branch](s) || ir.Is[*ir.Switch](s)
}

func isScalarOperation(e ir.Expr) bool {
	if t := e.Type(); t.Kind == ir.Character || t.Kind == ir.Complex || t.Kind == ir.Real && t.Size > 8 {
		return true
	}
	switch e := e.(type) {
	case *ir.Intrinsic:
		return !slices.Contains(vectorIntrinsics, e.Name) && !ir.IsInquiry(e)
	case *ir.Binary:
		return e.Op == ir.Pow && e.Y.Type().IsFloat()
	}
	return ir.Is[*ir.Call](e)
}

// DividesReals reports whether body has a floating-point division or root: the operations that lanes speed up most.
func DividesReals(body []ir.Stmt) bool {
	return ir.ContainsExpr(body, func(e ir.Expr) bool { return e.Type().Kind == ir.Real && operation(e) == Division })
}

// GatheringPays reports whether an iteration's operations run twice as fast in lanes, though some values must be
// copied to get them there and back.
func GatheringPays(operations float64, copies int) bool {
	const copyCost, gain = 3, 2
	return gain*(operations/VectorGain+copyCost*float64(copies)) <= operations
}

// LosesVectorsInRegion reports whether a compiler runs an innermost loop in vector lanes as it is written, but not in a
// parallel region unless it is told to. A region becomes a routine of its own, which no longer knows that its arrays
// are apart. It can test a few pairs at run time, but never an array that is read through an index.
func (n Nest) LosesVectorsInRegion() bool {
	body := n.Facts.Stmt.Body
	keepsOrder := slices.ContainsFunc(n.Facts.Reductions, func(r deps.Reduction) bool { return r.Roundoff > 0 })
	if n.Facts.IsBlocked() || keepsOrder || !IsVectorCode(body) || isTiny(n.Levels[0]) {
		return false
	}
	strides, operations := n.Facts.Strides(), n.Model.Operations(body)
	inLanes := operations/VectorGain + gather*float64(strides.Other)
	if strides.OtherStores || !strides.UnitStores || inLanes*leastGain > operations {
		return false
	}
	pairs := pairsThatMayOverlap(body)
	hasGather := strides.Other > strides.Regular
	return pairs > maxOverlapTests || pairs > 0 && hasGather && ir.ContainsExpr(body, isRealArithmetic)
}

func isRealArithmetic(e ir.Expr) bool {
	return e.Type().IsFloat() && (ir.Is[*ir.Binary](e) || ir.Is[*ir.Intrinsic](e))
}

// pairsThatMayOverlap counts the pairs of references, one of them a store, that only their origin tells apart.
func pairsThatMayOverlap(body []ir.Stmt) (pairs int) {
	var stores, all []*ir.Index
	note := func(list []*ir.Index, e ir.Expr) []*ir.Index {
		element, ok := ir.Bare(e).(*ir.Index)
		isSame := func(other *ir.Index) bool { return ir.Same(other, element) }
		if !ok || !element.T.IsScalar() || slices.ContainsFunc(list, isSame) {
			return list
		}
		return append(list, element)
	}
	ir.Walk(body, func(s ir.Stmt) bool {
		if store, ok := s.(*ir.Assign); ok {
			stores = note(stores, store.Target)
		}
		return true
	})
	all = slices.Clone(stores)
	ir.WalkExprs(body, func(e ir.Expr) bool {
		all = note(all, e)
		return true
	})
	for i, store := range stores {
		for _, other := range all[i+1:] {
			if !ir.Same(store.Base, other.Base) && (isIndirect(store) || isIndirect(other)) {
				pairs++
			}
		}
	}
	return pairs
}

// isIndirect reports whether a region gets at an element through an address that it is passed.
func isIndirect(element *ir.Index) bool {
	if row, ok := ir.Bare(element.Base).(*ir.Index); ok && row.T.Kind == ir.Array {
		return isIndirect(row)
	}
	v := ir.VarOf(ir.Bare(element.Base))
	if v == nil || v.Type.Kind != ir.Array || v.Storage == nil {
		return true
	}
	return v.Storage.Class != ir.Global && v.Storage.Class != ir.Static
}

// ReloadsInRegion counts the elements of arguments that a loop's body reads again after a store to another argument.
// The routine keeps them in registers. A parallel region cannot, since it no longer knows that the arguments are apart.
func ReloadsInRegion(body []ir.Stmt) (reloads int) {
	var held, spoiled []ir.Expr
	for _, s := range body {
		store, ok := s.(*ir.Assign)
		if !ok {
			continue
		}
		ir.Inspect(store.Value, func(e ir.Expr) bool {
			isSame := func(other ir.Expr) bool { return ir.Same(e, other) }
			if !isUnaliasedArgument(e) || slices.ContainsFunc(held, isSame) {
				return true
			}
			if slices.ContainsFunc(spoiled, isSame) {
				reloads++
			}
			held = append(held, e)
			return true
		})
		if isUnaliasedArgument(store.Target) {
			spoiled = append(spoiled, held...)
			held = []ir.Expr{store.Target}
		}
	}
	return reloads
}

// isUnaliasedArgument reports whether e is an element of a Fortran dummy array, or of a restrict pointer.
func isUnaliasedArgument(e ir.Expr) bool {
	element, ok := e.(*ir.Index)
	if !ok {
		return false
	}
	v := ir.VarOf(ir.Bare(element.Base))
	return v != nil && v.Storage != nil && (v.Storage.Class == ir.Reference || v.Type.Restrict)
}
