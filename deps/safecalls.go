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
func (c *assertionChecker) siteWithSafeCalls() *Site {
	r := c.site.scope.r
	safe := &safeCalls{hints: map[*ir.Call]*ir.Hint{}, passed: map[*ir.Var]bool{}, results: map[*ir.Var]bool{}}
	ir.WalkExprs(c.Stmt.Body, func(e ir.Expr) bool {
		if call, ok := e.(*ir.Call); ok {
			if h := c.voucher(call); h != nil && r.hasUnknownEffects(call) {
				c.trust(h)
				safe.hints[call] = h
				c.noteArguments(safe, call)
			}
		}
		return true
	})
	if len(safe.hints) == 0 {
		return c.site
	}
	c.calls = safe
	// Liveness is solved now, on the calls as they really are.
	c.site.LiveAfter(c.Stmt.Index)

	trusting := *r
	trusting.safeCalls = safe
	trusting.loops = map[ir.Stmt]*loopSummary{}
	scope := *c.site.scope
	scope.r = &trusting
	scope.arrayLiveness = nil
	site := *c.site
	site.scope = &scope
	return &site
}

func (c *assertionChecker) voucher(call *ir.Call) *ir.Hint {
	for _, h := range c.site.hints(ir.NoSideEffects) {
		if name := syntax.CalleeName(call); name != nil && slices.Contains(h.Symbols, name.Symbol) {
			return h
		}
	}
	return c.naming(ir.ConcurrentCalls)
}

func (r *routineFacts) hasUnknownEffects(call *ir.Call) bool {
	code := r.Callee(call)
	if code == nil {
		return !calls.IsOutput(call)
	}
	callee := r.routine(code)
	summary := callee.summarize()
	return summary == nil || !r.passesCleanly(call, callee) ||
		slices.ContainsFunc(summary.accesses, hasEffect)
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

// noteArguments notes what a call is given, and which scalars it may set.
func (c *assertionChecker) noteArguments(safe *safeCalls, call *ir.Call) {
	isPure := safe.hints[call].Kind == ir.NoSideEffects
	for _, arg := range call.Args {
		x := referent(call, arg)
		if v := firstVar(x); v != nil {
			safe.passed[v] = true
		}
		v, isByValue := ir.VarOf(x), x == arg && !call.ByReference
		if syntax.HasStorage(v) && v.Type.IsScalar() && !isByValue && !isPure {
			safe.results[v] = c.isResult(v)
		}
	}
}

// isResult takes a local scalar for a result of a call, unless it counts a
// loop, or only the code after the loop looks at it, as at a sum kept under a lock.
func (c *assertionChecker) isResult(v *ir.Var) bool {
	if controlsLoop(c.Stmt, v) {
		return false
	}
	uses := 0
	ir.Vars(c.Stmt.Body, func(used *ir.Var) {
		if used == v {
			uses++
		}
	})
	isLocal := v.Storage.Class <= ir.Static
	return isLocal && (uses > 1 || !c.site.LiveAfter(v)) || isAssignedByName(c.Stmt.Body, v)
}

// controlsLoop reports whether v is in the bounds of a loop, or is its index or that of one inside it.
func controlsLoop(loop *ir.Loop, v *ir.Var) bool {
	controls := ir.Mentions(loop.Lo, v) || ir.Mentions(loop.Hi, v) || ir.Mentions(loop.Step, v)
	ir.Walk([]ir.Stmt{loop}, func(s ir.Stmt) bool {
		inner, isLoop := s.(*ir.Loop)
		controls = controls || isLoop && inner.Index == v
		return true
	})
	return controls
}

func isAssignedByName(list []ir.Stmt, v *ir.Var) (assigned bool) {
	note := func(target ir.Expr) { assigned = assigned || syntax.RootVar(target) == v }
	syntax.VisitTargets(list, note, func(*ir.Call, int) bool { return false })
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
func (c *assertionChecker) isCallScratch(group []*access) bool {
	v, hidden := c.p.soleName(group)
	isAssignment := func(a *access) bool { return a.write && !a.partial }
	if c.calls == nil || hidden || !c.calls.results[v] || slices.ContainsFunc(group, isAssignment) {
		return false
	}
	private := Private{Var: v, CopyIn: true}
	if c.site.LiveAfter(v) {
		private.Last = Assigned
	}
	c.Private = append(c.Private, private)
	return true
}

// hidesFromCalls reports whether threads would keep copies of what a safe call may use.
func (c *assertionChecker) hidesFromCalls() bool {
	if c.calls == nil {
		return false
	}
	passed := c.calls.passed
	isSeen := func(v *ir.Var) bool {
		isNamed := v.Storage.Class == ir.Global || v.Storage.Class == ir.Indirect
		return isNamed || passed[v] && !v.Type.IsScalar() || v.Reachable && !c.calls.results[v]
	}
	isSeenCopy := func(p Private) bool { return isSeen(p.Var) || passed[p.Var] && p.Bounds != nil }
	return len(c.Elements) > 0 || isSeen(c.Stmt.Index) ||
		slices.ContainsFunc(c.Private, isSeenCopy) ||
		slices.ContainsFunc(c.Inductions, func(i Induction) bool { return isSeen(i.Var) }) ||
		slices.ContainsFunc(c.Reductions, func(r Reduction) bool { return isSeen(r.Var) || passed[r.Var] }) ||
		slices.ContainsFunc(c.Checks, func(check Check) bool {
			return check.Element != nil && passed[syntax.RootVar(check.Element)]
		})
}
