package transform

import (
	"slices"

	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/fuse"
	"github.com/restructure/restructure/transform/internal/pass"
)

// This file deals with assignments that may allocate their targets anew. New code runs only where they would not, which
// one test can tell for a whole loop or a run of statements.
//
//	DO J = 1, M                  IF (ALLOCATED(T) .AND. SIZE(T) .EQ. SIZE(A,1)) THEN
//	   T = 2*A(:,J)       =>        PARALLEL DO J = 1, M, with T private
//	   B(:,J) = T/SUM(T)         ELSE the loop as written

// allocation returns what lets the new code of an assignment run where its target is not yet allocated.
func (c *candidate) allocation() []ir.Stmt {
	if array := c.arrayOf(); array != nil && array.Allocation != nil {
		return []ir.Stmt{array.Allocation}
	}
	return c.allocations
}

// settleShapes gives a loop another form, in which no assignment allocates, if that frees it.
func (p *planner) settleShapes(c *candidate) {
	n, form := c.nest, *c.counted
	if !n.Facts.IsBlocked() || !form.IsAsWritten(c.stmt) || form.Requires != nil {
		return
	}
	var tests []ir.Expr
	var allocations []ir.Stmt
	sure := beforeJumps(n.Loop.Body)
	body := build.ReplaceStmts(n.Loop.Body, func(s ir.Stmt) ([]ir.Stmt, bool) {
		settled, test := withoutReallocation(s)
		if settled == nil {
			return nil, false
		}
		if i := slices.Index(n.Loop.Body, s); i >= 0 && sure[s] && settled.Array.Allocation != nil {
			if target := ir.VarOf(settled.Array.Stmt.(*ir.Assign).Target); !ir.IsNamedIn(n.Loop.Body[:i], target) {
				allocations = append(allocations, settled.Array.Allocation)
			}
		}
		tests = append(tests, test)
		return []ir.Stmt{settled}, true
	})
	if len(tests) == 0 || !n.HasFixedBounds() || slices.ContainsFunc(tests, ir.MayTrap) {
		return
	}
	runs := pass.TripTest(n.Loop, 1)
	form.Requires = ir.Join(ir.AndThen, withoutImplied(slices.Concat([]ir.Expr{runs}, tests))...)
	form.Loop, form.TakesDirective = withKnownSizes(build.WithBody(n.Loop, body), tests), false
	if ir.Mentions(form.Requires, form.Index) {
		return
	}
	guarded := &ir.If{Cond: form.Requires, Then: []ir.Stmt{form.Loop}}
	settled := p.context.NewNest(p.scope.Site(c.stmt).Replace([]ir.Stmt{guarded}), form.Loop, n.Effort)
	if !settled.Facts.IsBlocked() && settled.Facts.IsInvariant(form.Requires) {
		c.counted, c.nest, c.isSettled = &form, settled, true
		if allocations != nil {
			c.allocations = []ir.Stmt{&ir.If{Cond: runs, Then: allocations}}
		}
	}
}

// withoutReallocation returns an assignment that may allocate as it runs where a test says that it will not, or nil.
func withoutReallocation(s ir.Stmt) (settled *ir.Block, test ir.Expr) {
	block, choice := ir.ArrayBlock(s), counted.Reallocation(s)
	if choice == nil || ir.MentionsAny(choice.Cond, block.Locals) {
		return nil, nil
	}
	array := *block.Array
	array.Loops, array.InPlace, array.Buffered = slices.Concat(block.Body[:len(block.Body)-1], choice.Then), nil, nil
	return &ir.Block{Node: block.Node, Locals: block.Locals, Body: array.Loops, Array: &array}, choice.Cond
}

// withKnownSizes spells the bounds of a nest's array statements with the sizes that some tests have found their targets
// to have. Statements that share an array then share their ranges.
func withKnownSizes(loop *ir.Loop, tests []ir.Expr) *ir.Loop {
	equalities := ir.Conjuncts(ir.Join(ir.AndThen, tests...))
	var known func(e ir.Expr) ir.Expr
	known = func(e ir.Expr) ir.Expr {
		for i, test := range equalities {
			if equal, ok := test.(*ir.Binary); ok && equal.Op == ir.Eq && ir.Same(e, equal.X) {
				// It may in turn be the size of an earlier target.
				all := equalities
				equalities = equalities[:i]
				size, _ := ir.RewriteExpr(equal.Y, known)
				equalities = all
				return ir.NewConvert(size, e.Type())
			}
		}
		return nil
	}
	var respell func(list []ir.Stmt) []ir.Stmt
	respell = func(list []ir.Stmt) []ir.Stmt {
		return build.ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) {
			changed := build.WithBodies(s, respell)
			if block := ir.ArrayBlock(changed); block != nil && changed != s && ir.AsWritten(s) != s {
				array := *block.Array
				array.Loops, block.Array = block.Body, &array
			}
			if own, ok := changed.(*ir.Loop); ok && own.Index.Temporary {
				if hi, ok := ir.RewriteExpr(own.Hi, known); ok && hi != own.Hi {
					own = ir.Rebuild(own)
					own.Hi, changed = hi, own
				}
			}
			return []ir.Stmt{changed}, true
		})
	}
	return respell([]ir.Stmt{loop})[0].(*ir.Loop)
}

// joinArrayStatements takes what the array statements of a run have around their loops to its ends, if that is right.
func (p *planner) joinArrayStatements(r *fusible) bool {
	isSettled := true // so far no statement changes a shape, or a scalar that may give one
	for i, part := range r.Parts {
		c := p.candidates[part.Stmt]
		if c == nil || c.arrayOf() == nil {
			isSettled = false
			continue
		}
		form := c.counted
		if len(form.After) > 0 && i < len(r.Parts)-1 || !isSettled && form.Requires != nil {
			return false
		}
		r.Parts[i].Loop = withKnownSizes(part.Loop, r.conforms)
		if asksUnallocated(r.Parts[i].Loop, r.conforms) {
			return false
		}
		r.allocations = append(r.allocations, c.allocation()...)
		r.conforms = append(r.conforms, form.Requires)
		r.before, r.after = append(r.before, form.Before...), append(r.after, form.After...)
		if len(form.After) > 0 {
			isOutside := func(v *ir.Var) bool { return ir.IsNamedIn(slices.Concat(form.Before, form.After), v) }
			r.locals = slices.DeleteFunc(slices.Clone(form.Locals), func(v *ir.Var) bool { return !isOutside(v) })
			r.Parts[i].Locals = slices.DeleteFunc(slices.Clone(form.Locals), isOutside)
		}
		mayStayUnallocated := form.Requires != nil && c.allocation() == nil
		if mayStayUnallocated && slices.ContainsFunc(r.Parts[i+1:], func(later fuse.Part) bool {
			return p.candidates[later.Stmt] != nil && p.candidates[later.Stmt].allocation() != nil
		}) {
			return false
		}
		isSettled = isSettled && !storesIntegers(part.Loop)
	}
	return true
}

// asksUnallocated reports whether the bounds of a nest name an array that some tests have yet to find allocated. A
// guard takes for granted that a loop's own bounds can be evaluated.
func asksUnallocated(nest ir.Stmt, tests []ir.Expr) bool {
	isTested := func(e ir.Expr) bool {
		return slices.ContainsFunc(ir.Conjuncts(ir.Join(ir.AndThen, tests...)), func(test ir.Expr) bool {
			call, ok := test.(*ir.Intrinsic)
			return ok && ir.Same(call.Args[0], e)
		})
	}
	return ir.ContainsStmt([]ir.Stmt{nest}, func(s ir.Stmt) bool {
		loop, ok := s.(*ir.Loop)
		return ok && (ir.Contains(loop.Lo, isTested) || ir.Contains(loop.Hi, isTested))
	})
}

func storesIntegers(loop ir.Stmt) bool {
	return ir.ContainsStmt([]ir.Stmt{loop}, func(s ir.Stmt) bool {
		assignment, ok := s.(*ir.Assign)
		return ok && assignment.Target.Type().Kind == ir.Integer
	})
}
