package worth

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file finds what stands around a statement.

// place is a position in a list of statements.
type place struct {
	list     []ir.Stmt
	position int
	// owner has the list, and loop is the innermost one around it. Both are nil at the top of a routine.
	owner, loop ir.Stmt
}

func (at place) stmt() ir.Stmt    { return at.list[at.position] }
func (at place) isLoopBody() bool { return at.owner != nil && at.owner == at.loop }

// placesAround returns the place of the first statement that passes a test, and then those around it, or nil.
func (r *reading) placesAround(test func(ir.Stmt) bool) []place {
	return search(place{list: r.routine.Body}, test)
}

func search(at place, test func(ir.Stmt) bool) (found []place) {
	for i, s := range at.list {
		if at.position = i; test(s) {
			return []place{at}
		}
		inner := place{owner: s, loop: at.loop}
		if ir.IsLoop(s) {
			inner.loop = s
		}
		ir.Bodies(s, func(body []ir.Stmt) {
			if inner.list = body; found == nil {
				found = search(inner, test)
			}
		})
		if found != nil {
			return append(found, at)
		}
	}
	return nil
}

// placesOf is placesAround for the statement that makes a call.
func (r *reading) placesOf(call *ir.Call) []place {
	return r.placesAround(func(s ir.Stmt) (makes bool) {
		ir.Exprs(s, func(e ir.Expr) {
			makes = makes || ir.Contains(e, func(x ir.Expr) bool { return x == ir.Expr(call) })
		})
		return makes
	})
}

// testsFirstValue returns the variable of a test such as STEP .LE. 1, if the place is where that holds.
func testsFirstValue(at place) *ir.Var {
	choice, ok := at.owner.(*ir.If)
	if !ok || !slices.Contains(choice.Then, at.stmt()) {
		return nil
	}
	test, ok := ir.Bare(choice.Cond).(*ir.Binary)
	if !ok || test.Op != ir.Eq && test.Op != ir.Le && test.Op != ir.Lt {
		return nil
	}
	if limit, isFixed := ir.IntValue(test.Y); !isFixed || limit > 2 {
		return nil
	}
	return ir.VarOf(test.X)
}
