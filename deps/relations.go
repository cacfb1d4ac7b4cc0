package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// relation says that, whenever a routine is called, the integer v equals base
// plus offset, or offset alone if base is nil.
type relation struct {
	v, base *ir.Var
	offset  int64
}

// Limits on the calls, and the integers, among which relations are sought.
const (
	maxCallers  = 50
	maxIntegers = 40
)

// relations returns what every call of a routine agrees on: constants (Callahan,
// Cooper, Kennedy and Torczon, "Interprocedural constant propagation", 1986), and
// constant differences.
//
//	CALL F(N, N+1, 3)          =>       in F(A, B, C), B is A + 1 and C is 3
//	CALL F(8, 9, 3)
func (c *peers) relations(r *ir.Routine) []relation {
	if known, asked := c.relationsOf[r]; asked || !c.root.IsClosed() {
		return known
	}
	c.relationsOf[r] = nil // for a recursive call
	calls := c.root.Callers(r)
	integers := slices.Concat(r.Params, c.root.OutlineOf(r).Globals)
	integers = slices.DeleteFunc(integers, func(v *ir.Var) bool { return !isPlainInteger(v) })
	integers = integers[:min(len(integers), maxIntegers)]
	if len(calls) == 0 || len(calls) > maxCallers || len(integers) == 0 {
		return nil
	}
	values := make([][]sym.Poly, len(calls))
	for i, call := range calls {
		values[i] = c.scopeOf(call.Caller).valuesAt(call.Expr, r, integers)
	}
	for i := range integers {
		if found, ok := relationOf(integers, values, i); ok {
			c.relationsOf[r] = append(c.relationsOf[r], found)
		}
	}
	return c.relationsOf[r]
}

func isPlainInteger(v *ir.Var) bool {
	if !syntax.HasStorage(v) {
		return false
	}
	return v.Type.Kind == ir.Integer && !v.Type.Volatile && !v.Optional && !v.Storage.ThreadPrivate
}

// relationOf ties integer i to a constant, or else to an earlier integer. Each row holds their values at one call.
func relationOf(integers []*ir.Var, rows [][]sym.Poly, i int) (relation, bool) {
	if value, ok := commonConstant(rows, func(row []sym.Poly) sym.Poly { return row[i] }); ok {
		return relation{v: integers[i], offset: value}, true
	}
	for j, base := range integers[:i] {
		if offset, ok := commonConstant(rows, func(row []sym.Poly) sym.Poly { return row[i].Sub(row[j]) }); ok {
			return relation{integers[i], base, offset}, true
		}
	}
	return relation{}, false
}

// commonConstant returns the constant that a value comes to in every row.
func commonConstant(rows [][]sym.Poly, valueOf func([]sym.Poly) sym.Poly) (int64, bool) {
	first := valueOf(rows[0])
	differs := func(row []sym.Poly) bool { return !valueOf(row).Equal(first) }
	return first.Const, first.IsConst() && fitsCoefficient(first.Const) && !slices.ContainsFunc(rows[1:], differs)
}

// callPoint is what the walk of a routine knows just before a call.
type callPoint struct {
	state state
	args  []sym.Poly
}

func (w *walker) noteCall(call *ir.Call) {
	if w.sites == nil || w.sites.calls == nil || w.unreachable || !runsFirst(call, w.stmt) {
		return
	}
	point := &callPoint{w.assuming(sym.True), make([]sym.Poly, len(call.Args))}
	for i, arg := range call.Args {
		if arg.Type().Kind == ir.Integer {
			point.args[i] = w.peek(arg)
		}
	}
	w.sites.calls[call] = point
}

// runsFirst reports whether nothing else in a statement can have an effect before a call. The
// order in which the operands of an expression are evaluated is open.
func runsFirst(call *ir.Call, s ir.Stmt) bool {
	if slices.ContainsFunc(call.Args, ir.HasEffects) {
		return false
	}
	switch s := s.(type) {
	case *ir.Eval:
		return s.X == ir.Expr(call)
	case *ir.Assign:
		return !s.Compound && !ir.HasEffects(s.Target) && unconverted(s.Value) == ir.Expr(call)
	}
	return false
}

// valuesAt returns the values that a call gives to parameters and global variables of its callee.
func (s *Scope) valuesAt(call *ir.Call, callee *ir.Routine, integers []*ir.Var) []sym.Poly {
	r := s.r
	s.walk()
	values, point := make([]sym.Poly, len(integers)), s.calls[call]
	// What the caller's own callers agree on passes through it.
	caller := &prover{routineFacts: r, site: &Site{scope: s, state: state{epoch: s.epoch}}, stance: trustingCallers}
	caller.agreed = caller.site.agreed()
	caller.constants = r.table.NewSubst(caller.constantValue)
	fixed := caller.constants
	for i, v := range integers {
		values[i] = r.fresh(v.Type)
		if point == nil {
			continue
		}
		attempt(func() {
			at := slices.Index(callee.Params, v)
			isPassedAsTaken := call.ByReference == syntax.IsDummy(v) && call.ByValue == nil
			if at >= 0 && isPassedAsTaken && ir.SameScalar(v.Type, call.Args[at].Type()) {
				values[i] = fixed.Poly(point.args[at])
			}
			for _, o := range r.exposed {
				if syntax.IsGlobal(v) && o.Extent == r.ExtentOf(v) && ir.SameScalar(o.ValueType(), v.Type) {
					values[i] = fixed.Poly(r.valueIn(&point.state, o))
				}
			}
		})
	}
	return values
}
