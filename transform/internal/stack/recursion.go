package stack

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file bounds the depth of a recursion, by a parameter that each round takes nearer to a limit.
//
//	trace(ray, depth) {
//	    if (depth >= 5) return black;        =>       trace(r, 0) goes at most 6 rounds deep
//	    ... trace(reflected, depth + 1) ...

const (
	// frameOverhead allows for the registers and temporaries of one call.
	frameOverhead = 256
	// halvings is the most times that an integer can be divided before it is 0.
	halvings = 64
	// maxMeasures bounds the choices of one parameter for each routine that are tried.
	maxMeasures = 200
)

// recursion is the routines that call each other, with the position of the parameter that counts in each.
type recursion struct {
	*Meter
	routines []*ir.Routine
	counters map[*ir.Routine]int
}

// addRecursion adds the stack of the further rounds of a call from outside into a recursion.
func (u *Meter) addRecursion(need *Frames, call *ir.Call, callee *ir.Routine, valueOf func(*ir.Var) ir.Expr) {
	c := &recursion{Meter: u, routines: u.program.CycleOf(callee), counters: map[*ir.Routine]int{}}
	var round int64
	for _, r := range c.routines {
		round += frameOverhead
		for _, v := range r.Vars {
			if v.Storage != nil && v.Storage.Class == ir.Automatic {
				round += v.Type.Size
			}
		}
	}
	for choice := range maxMeasures {
		if !c.choose(choice) || u.program.Callees(call) == nil {
			break
		}
		rounds := c.rounds(call.Args[c.counters[callee]], valueOf)
		if fixed, ok := ir.IntValue(rounds); ok && len(need.Varying) == 0 {
			need.Fixed += min(fixed, WorkerBytes) * round
			return
		} else if rounds != nil && len(need.Varying) == 0 {
			need.Varying = []ir.Expr{build.Times(ir.NewInt(round, ir.Int64), rounds)}
			return
		}
	}
	need.Unbounded = callee
}

// choose takes the given combination of integer parameters. It reports whether there are that many.
func (c *recursion) choose(combination int) bool {
	for _, r := range c.routines {
		var candidates []int
		for i, v := range r.Params {
			if v != nil && v.Type.Kind == ir.Integer && c.program.IsUnchanged(r, v) {
				candidates = append(candidates, i)
			}
		}
		if len(candidates) == 0 {
			return false
		}
		c.counters[r] = candidates[combination%len(candidates)]
		combination /= len(candidates)
	}
	return combination == 0
}

// step is what a call does to the counter.
type step uint8

const (
	other step = iota
	keeps
	adds
	subtracts
	divides
)

// rounds returns how often the routines may call each other, given the counter's first value; or nil.
func (c *recursion) rounds(first ir.Expr, valueOf func(*ir.Var) ir.Expr) ir.Expr {
	direction, limits := keeps, []int64(nil)
	// Every round must both move the counter and test it.
	idle, untested := map[*ir.Routine][]*ir.Routine{}, map[*ir.Routine][]*ir.Routine{}
	for _, r := range c.routines {
		counter := r.Params[c.counters[r]]
		for _, call := range ir.CallsIn(r.Body) {
			for _, callee := range c.program.Callees(call) {
				if !slices.Contains(c.routines, callee) {
					continue
				}
				switch moves := stepOf(call.Args[c.counters[callee]], counter); {
				case moves == keeps:
					idle[r] = append(idle[r], callee)
				case moves == other || direction != keeps && moves != direction:
					return nil
				default:
					direction = moves
				}
			}
		}
	}
	for _, r := range c.routines {
		for _, call := range ir.CallsIn(r.Body) {
			for _, callee := range c.program.Callees(call) {
				if limit, ok := limitBefore(r.Body, call, r.Params[c.counters[r]], direction); ok {
					limits = append(limits, limit)
				} else if slices.Contains(c.routines, callee) {
					untested[r] = append(untested[r], callee)
				}
			}
		}
	}
	if hasCycle(idle) || hasCycle(untested) || len(limits) == 0 {
		return nil
	}
	return distance(first, slices.Max(limits), slices.Min(limits), direction, valueOf)
}

// distance returns a bound on the steps from a first value to any limit in a range, or nil.
func distance(first ir.Expr, highest, lowest int64, direction step, valueOf func(*ir.Var) ir.Expr) ir.Expr {
	reach := max(highest, -lowest) + 2
	if direction == divides {
		return ir.NewInt(halvings, ir.Int64)
	}
	if modulus, ok := modulusOf(first); ok {
		return ir.NewInt(reach+modulus, ir.Int64)
	}
	start := build.Arithmetic(first, valueOf)
	if fixed, ok := ir.IntValue(start); ok {
		return ir.NewInt(reach+max(fixed, -fixed), ir.Int64)
	} else if start == nil {
		return nil
	}
	return ir.Offset(ir.NewIntrinsic("abs", start), reach)
}

func modulusOf(e ir.Expr) (int64, bool) {
	switch e := ir.Bare(e).(type) {
	case *ir.Binary:
		by, ok := ir.IntValue(e.Y)
		return by, ok && e.Op == ir.Rem && by > 0
	case *ir.Intrinsic:
		if e.Name == "mod" {
			by, ok := ir.IntValue(e.Args[1])
			return by, ok && by > 0
		}
	}
	return 0, false
}

func stepOf(arg ir.Expr, counter *ir.Var) step {
	if ir.VarOf(ir.Bare(arg)) == counter {
		return keeps
	}
	e, ok := ir.Bare(arg).(*ir.Binary)
	if !ok || ir.VarOf(ir.Bare(e.X)) != counter {
		return other
	}
	switch by, _ := ir.Literal(e.Y); {
	case e.Op == ir.Add && by > 0:
		return adds
	case e.Op == ir.Sub && by > 0:
		return subtracts
	case e.Op == ir.Div && by > 1:
		return divides
	}
	return other
}

// limitBefore returns the constant that a counter is known not to have reached wherever list makes a call.
func limitBefore(list []ir.Stmt, call *ir.Call, counter *ir.Var, direction step) (limit int64, found bool) {
	isCall := func(e ir.Expr) bool { return e == ir.Expr(call) }
	given := func(test ir.Expr, outcome bool) {
		if !found {
			limit, found = limitIn(test, outcome, counter, direction)
		}
	}
	var search func([]ir.Stmt)
	search = func(list []ir.Stmt) {
		at := slices.IndexFunc(list, func(s ir.Stmt) bool { return ir.ContainsExpr([]ir.Stmt{s}, isCall) })
		if at < 0 {
			return
		}
		for _, s := range list[:at] {
			if test, ok := s.(*ir.If); ok && returns(test.Then) {
				given(test.Cond, false)
			}
		}
		if test, ok := list[at].(*ir.If); ok && !ir.Contains(test.Cond, isCall) {
			given(test.Cond, ir.ContainsExpr(test.Then, isCall))
		}
		noteTests := func(x ir.Expr) bool { return testsBefore(x, isCall, given) }
		ir.Exprs(list[at], func(e ir.Expr) { ir.Inspect(e, noteTests) })
		ir.Bodies(list[at], search)
	}
	if !ir.ContainsStmt(list, ir.IsStmt[*ir.Goto]) || !ir.ContainsStmt(list, isNamedLabel) {
		search(list)
	}
	return limit, found
}

// isNamedLabel tells a label that any jump may go to from one of a switch.
func isNamedLabel(s ir.Stmt) bool {
	place, ok := s.(*ir.LabelDef)
	return ok && (place.Label.Name != "" || place.Label.Number != 0)
}

// testsBefore tells given of the test, if any, by which an operator decides whether a call is made.
func testsBefore(e ir.Expr, isCall func(ir.Expr) bool, given func(test ir.Expr, outcome bool)) bool {
	switch e := e.(type) {
	case *ir.Choice:
		if ir.Contains(e.Then, isCall) || ir.Contains(e.Else, isCall) {
			given(e.Cond, ir.Contains(e.Then, isCall))
		}
	case *ir.Binary:
		if (e.Op == ir.AndThen || e.Op == ir.OrElse) && ir.Contains(e.Y, isCall) {
			given(e.X, e.Op == ir.AndThen)
		}
	}
	return true
}

func returns(list []ir.Stmt) bool {
	if block, ok := ir.Only[*ir.Block](list); ok {
		return returns(block.Body)
	}
	return len(list) > 0 && ir.Is[*ir.Return](list[len(list)-1]) && len(ir.Escapes(list)) == 0
}

// limitIn returns the constant that a counter has yet to reach, if a test has an outcome.
func limitIn(test ir.Expr, outcome bool, counter *ir.Var, direction step) (int64, bool) {
	switch e := ir.Bare(test).(type) {
	case *ir.Convert:
		return limitIn(e.X, outcome, counter, direction)
	case *ir.Unary:
		if e.Op == ir.Not {
			return limitIn(e.X, !outcome, counter, direction)
		}
	case *ir.Ref:
		return 0, e.Var == counter && outcome && direction != adds
	case *ir.Binary:
		isBoth, isEither := e.Op == ir.And || e.Op == ir.AndThen, e.Op == ir.Or || e.Op == ir.OrElse
		if isBoth && outcome || isEither && !outcome {
			if limit, ok := limitIn(e.X, outcome, counter, direction); ok {
				return limit, true
			}
			return limitIn(e.Y, outcome, counter, direction)
		}
		limit, isFixed := ir.IntValue(e.Y)
		if !e.Op.IsComparison() || !isFixed || ir.VarOf(ir.Bare(e.X)) != counter {
			return 0, false
		}
		holds := e.Op
		if !outcome {
			holds = holds.Negated()
		}
		isBelow, isAbove := holds == ir.Lt || holds == ir.Le, holds == ir.Gt || holds == ir.Ge
		if direction == divides {
			return limit, holds == ir.Ne && limit == 0 || holds == ir.Gt && limit >= 0 || holds == ir.Ge && limit > 0
		}
		return limit, holds == ir.Ne || isBelow && direction == adds || isAbove && direction == subtracts
	}
	return 0, false
}

func hasCycle(edges map[*ir.Routine][]*ir.Routine) bool {
	var goesOn func(r *ir.Routine, steps int) bool
	goesOn = func(r *ir.Routine, steps int) bool {
		leadsOn := func(next *ir.Routine) bool { return goesOn(next, steps+1) }
		return steps > len(edges) || slices.ContainsFunc(ir.AppendNew(nil, edges[r]...), leadsOn)
	}
	for r := range edges {
		if goesOn(r, 0) {
			return true
		}
	}
	return false
}
