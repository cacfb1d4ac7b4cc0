package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/clone"
)

// This file finds how long a routine's arrays can be, from those that its callers pass. A loop over short ones gets no
// threads, since their size test could never hold. A wrong answer costs time, never correctness.
//
//	REAL X(100), A(500,500)
//	CALL SCALE(N, X)             =>     400 bytes
//	CALL SCALE(N, A(1,J))        =>     2,000 bytes, one row or column

// passed is an array argument on its way from a caller. isLine is set if only a row or a column of it is wanted.
type passed struct {
	param  *ir.Var
	isLine bool
}

// Capacity returns the most bytes that any call gives an argument of the routine, or 0 if that is not known.
func (p *planner) Capacity(v *ir.Var) int64 {
	most, _ := p.capacityOf(p.routine, passed{param: v}, map[passed]bool{})
	return most
}

// capacityOf follows an argument to the arrays that it stands for. It counts 0 for one that has been seen.
func (u *filePlanner) capacityOf(r *ir.Routine, array passed, seen map[passed]bool) (most int64, ok bool) {
	if seen[array] {
		return 0, true
	}
	seen[array] = true
	position, calls := slices.Index(r.Params, array.param), u.gauge.Callers(r)
	if position < 0 || len(calls) == 0 || array.param.Allocatable || array.param.Pointer {
		return 0, false
	}
	isGenerated := func(s ir.Stmt) bool { return s.At().Generated }
	for _, call := range calls {
		if position >= len(call.Expr.Args) || call.Expr.Args[position] == nil {
			return 0, false
		}
		bytes, isKnown := u.bytesBehind(call.Caller, call.Expr.Args[position], array, seen)
		// What an earlier run passes in place of an array is no longer than that.
		if !isKnown && !clone.IsCopy(call.Caller) && !slices.ContainsFunc(statementsAround(call), isGenerated) {
			return 0, false
		}
		most = max(most, bytes)
	}
	return most, true
}

// bytesBehind returns the size of the array of which an actual argument is a part.
func (u *filePlanner) bytesBehind(caller *ir.Routine, arg ir.Expr, array passed, seen map[passed]bool) (int64, bool) {
	if conversion, ok := arg.(*ir.Convert); ok {
		arg = conversion.X
	}
	v := ir.LeadingVar(arg)
	isIndirect := func(e ir.Expr) bool { return ir.Is[*ir.Member](e) || e.Type().Kind == ir.Pointer }
	if v == nil || v.Type.Kind != ir.Array || slices.ContainsFunc(ir.Path(arg), isIndirect) {
		return 0, false
	}
	isLine := array.isLine || u.Plan == nil && len(array.param.Type.Dims) == 1 && startsSomeColumn(arg)
	if slices.Contains(caller.Params, v) {
		return u.capacityOf(caller, passed{v, isLine}, seen)
	}
	t, element := v.Type, v.Type.Element().Size
	if t.Size <= element {
		return 0, false // an array of one element stands for the rest of its COMMON block
	}
	if columns, _ := ir.IntValue(build.ExtentOf(t.Dims[len(t.Dims)-1])); columns > 0 && isLine {
		return max(t.Size/columns, columns*element), true
	}
	return t.Size, true
}

// startsSomeColumn reports whether an argument is an element of a matrix, in a column that varies.
func startsSomeColumn(arg ir.Expr) bool {
	element, ok := arg.(*ir.Index)
	return ok && len(element.Subs) > 1 && !ir.IsArray(arg) && !ir.IsConstant(element.Subs[len(element.Subs)-1])
}
