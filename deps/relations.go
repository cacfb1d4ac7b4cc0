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
func (c *peers) relations(r *ir.Routine) []relation {
	if known, asked := c.relationsOf[r]; asked || !c.root.IsClosed() {
		return known
	}
	c.relationsOf[r] = nil // for a recursive call
	calls := c.root.Callers(r)
	integers := slices.DeleteFunc(slices.Concat(r.Params, c.root.OutlineOf(r).Globals), func(v *ir.Var) bool {
		return v == nil || v.Storage == nil || v.Type.Kind != ir.Integer || v.Type.Volatile || v.Optional || v.Storage.ThreadPrivate
	})
	integers = integers[:min(len(integers), maxIntegers)]
	if len(calls) == 0 || len(calls) > maxCallers || len(integers) == 0 {
		return nil
	}
	values := make([][]sym.Poly, len(calls))
	for i, call := range calls {
		values[i] = c.scopeOf(call.Caller).valuesAt(call.Expr, r, integers)
	}
	var found []relation
	for i, v := range integers {
		for j := -1; j < i; j++ {
			if offset, ok := commonOffset(values, i, j); ok {
				found = append(found, relation{v, append([]*ir.Var{nil}, integers...)[j+1], offset})
				break
			}
		}
	}
	c.relationsOf[r] = found
	return found
}

// commonOffset returns the constant by which value i exceeds value j, or 0 if j is negative, in every row.
func commonOffset(rows [][]sym.Poly, i, j int) (offset int64, ok bool) {
	for n, row := range rows {
		difference := row[i]
		if j >= 0 {
			difference = difference.Sub(row[j])
		}
		if !difference.IsConst() || !fitsCoefficient(difference.Const) || n > 0 && difference.Const != offset {
			return 0, false
		}
		offset = difference.Const
	}
	return offset, true
}

// callPoint is what the walk of a routine knows just before a call.
type callPoint struct {
	state state
	args  []sym.Poly
}

func (w *walker) noteCall(call *ir.Call) {
	if w.sites == nil || w.sites.calls == nil || w.unreachable || slices.ContainsFunc(call.Args, ir.HasEffects) {
		return
	}
	// The order in which the operands of an expression are evaluated is open.
	if statement, ok := w.stmt.(*ir.Eval); !ok || statement.X != ir.Expr(call) {
		if assignment, ok := w.stmt.(*ir.Assign); !ok || assignment.Compound || ir.HasEffects(assignment.Target) || unconverted(assignment.Value) != ir.Expr(call) {
			return
		}
	}
	point := &callPoint{w.assuming(sym.True), make([]sym.Poly, len(call.Args))}
	for i, arg := range call.Args {
		if arg.Type().Kind == ir.Integer {
			point.args[i] = w.peek(arg)
		}
	}
	w.sites.calls[call] = point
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
			if at := slices.Index(callee.Params, v); at >= 0 && ir.SameScalar(v.Type, call.Args[at].Type()) && call.ByReference == syntax.IsDummy(v) && call.ByValue == nil {
				values[i] = fixed.Poly(point.args[at])
			}
			for _, o := range r.exposed {
				if v.Storage.Class == ir.Global && o.Extent == r.ExtentOf(v) && ir.SameScalar(o.ValueType(), v.Type) {
					values[i] = fixed.Poly(r.valueIn(&point.state, o))
				}
			}
		})
	}
	return values
}
