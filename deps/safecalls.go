package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// safeCalls holds the calls of one loop that a hint vouches for, and that cannot be analysed.
type safeCalls struct {
	hints map[*ir.Call]*ir.Hint
	// passed holds the variables that the calls are given by reference or address.
	passed map[*ir.Var]bool
	// results are the scalars among them that the calls may set.
	results map[*ir.Var]bool
}

// siteWithSafeCalls returns the site as it is seen if its safe calls do nothing
// that another iteration can observe.
func (b *assertionChecker) siteWithSafeCalls() *Site {
	r, calls := b.site.scope.r, &safeCalls{map[*ir.Call]*ir.Hint{}, map[*ir.Var]bool{}, map[*ir.Var]bool{}}
	ir.WalkExprs(b.Stmt.Body, func(e ir.Expr) bool {
		if call, ok := e.(*ir.Call); ok {
			if h := b.voucher(call); h != nil && r.hasUnknownEffects(call) {
				b.trust(h)
				calls.hints[call] = h
				b.noteArguments(calls, call)
			}
		}
		return true
	})
	if len(calls.hints) == 0 {
		return b.site
	}
	// Liveness is solved now, on the calls as they really are.
	b.site.LiveAfter(b.Stmt.Index)
	site, scope, trusting := *b.site, *b.site.scope, *r
	trusting.safeCalls, trusting.loops = calls, map[ir.Stmt]*loopSummary{}
	scope.r, scope.arrayLiveness, site.scope, b.calls = &trusting, nil, &scope, calls
	return &site
}

func (b *assertionChecker) voucher(call *ir.Call) *ir.Hint {
	for _, h := range b.site.hints(ir.NoSideEffects) {
		if name := syntax.CalleeName(call); name != nil && slices.Contains(h.Symbols, name.Symbol) {
			return h
		}
	}
	return b.naming(ir.ConcurrentCalls)
}

func (r *routineFacts) hasUnknownEffects(call *ir.Call) bool {
	code := r.Callee(call)
	if code == nil {
		return !calls.IsOutput(call)
	}
	callee := r.routine(code)
	summary := callee.summarize()
	return summary == nil || !r.passesCleanly(call, callee) ||
		slices.ContainsFunc(summary.accesses, func(a *access) bool { return a.effect != 0 })
}

// referent returns what an argument lets a callee reach, or nil if it is a plain value.
func referent(call *ir.Call, arg ir.Expr) ir.Expr {
	if address, ok := ir.Bare(arg).(*ir.AddressOf); ok {
		return address.X
	}
	if call.ByReference && syntax.IsDesignator(arg) || arg.Type().Kind == ir.Pointer {
		return arg
	}
	return nil
}

// noteArguments takes a local scalar for a result of the call, unless it counts a
// loop, or only the code after the loop looks at it, as at a sum kept under a lock.
func (b *assertionChecker) noteArguments(calls *safeCalls, call *ir.Call) {
	for _, arg := range call.Args {
		x := referent(call, arg)
		ir.Contains(x, func(e ir.Expr) bool {
			if v := ir.VarOf(e); v != nil {
				calls.passed[v] = true
			}
			return ir.VarOf(e) != nil
		})
		v := ir.VarOf(x)
		if v == nil || v.Storage == nil || !v.Type.IsScalar() || x == arg && !call.ByReference || calls.hints[call].Kind == ir.NoSideEffects {
			continue
		}
		uses, counts := 0, false
		ir.Walk([]ir.Stmt{b.Stmt}, func(s ir.Stmt) bool {
			loop, ok := s.(*ir.Loop)
			counts = counts || ok && (loop.Index == v || ir.Mentions(loop.Lo, v) || ir.Mentions(loop.Hi, v) || ir.Mentions(loop.Step, v)) && (loop == b.Stmt || loop.Index == v)
			return true
		})
		ir.Vars(b.Stmt.Body, func(used *ir.Var) {
			if used == v {
				uses++
			}
		})
		calls.results[v] = !counts && (v.Storage.Class <= ir.Static && (uses > 1 || !b.site.LiveAfter(v)) || isAssignedByName(b.Stmt.Body, v))
	}
}

func isAssignedByName(list []ir.Stmt, v *ir.Var) (assigned bool) {
	syntax.VisitTargets(list, func(target ir.Expr) { assigned = assigned || syntax.RootVar(target) == v }, func(*ir.Call, int) bool { return false })
	return assigned
}

// isSafe reports whether the walk is to take a hint's word for a call.
func (w *walker) isSafe(call *ir.Call) bool {
	return w.safeCalls != nil && w.safeCalls.hints[call] != nil
}

func (w *walker) safeCall(call *ir.Call) sym.Poly {
	pure := w.safeCalls.hints[call].Kind == ir.NoSideEffects
	w.read(call.Callee)
	for _, arg := range call.Args {
		switch x := referent(call, arg); {
		case w.safeCalls.results[ir.VarOf(x)]:
			w.touch(w.locate(x), x)
		case x != nil && pure:
			w.record(location{origin: w.value(arg), t: arg.Type().Elem}.somewhere(), false, arg)
		case x != nil && ir.VarOf(x) == nil && call.ByReference:
			w.locate(x)
		case x == nil || x.Type().IsScalar():
			w.read(arg)
		}
	}
	if !pure {
		w.stores++
	}
	return w.fresh(call.T)
}

// isCallScratch makes private a scalar that only safe calls may set. Its copies
// start with its value, since the calls may as well only read it.
func (b *assertionChecker) isCallScratch(group []*access) bool {
	v, hidden := b.p.soleName(group)
	if b.calls == nil || hidden || !b.calls.results[v] || slices.ContainsFunc(group, func(a *access) bool { return a.write && !a.partial }) {
		return false
	}
	private := Private{Var: v, CopyIn: true}
	if b.site.LiveAfter(v) {
		private.Last = Assigned
	}
	b.Private = append(b.Private, private)
	return true
}

// hidesFromCalls reports whether threads would keep copies of what a safe call may use.
func (b *assertionChecker) hidesFromCalls() bool {
	if b.calls == nil {
		return false
	}
	seen := func(v *ir.Var) bool {
		class := v.Storage.Class
		return class == ir.Global || class == ir.Indirect || b.calls.passed[v] && !v.Type.IsScalar() || v.Reachable && !b.calls.results[v]
	}
	return len(b.Elements) > 0 || seen(b.Stmt.Index) ||
		slices.ContainsFunc(b.Private, func(p Private) bool { return seen(p.Var) || b.calls.passed[p.Var] && p.Bounds != nil }) ||
		slices.ContainsFunc(b.Inductions, func(i Induction) bool { return seen(i.Var) }) ||
		slices.ContainsFunc(b.Reductions, func(r Reduction) bool { return seen(r.Var) || b.calls.passed[r.Var] }) ||
		slices.ContainsFunc(b.Checks, func(c Check) bool { return b.calls.passed[syntax.RootVar(c.Element)] })
}
