package transform

import (
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file gives threads to ANY and ALL, which a compiler stops at the first element that settles them. One thread
// looks at a first stretch. Each further one is as long as all before it, so that at most half of the work is wasted.
//
//	FOUND = ANY(X > 0)    =>    LAST = N/32; look at X(1:LAST)
//	                            DO WHILE (.NOT. FOUND .AND. LAST < N)
//	                               FIRST = LAST + 1; LAST = MIN(2*LAST, N)
//	                               look at X(FIRST:LAST) on threads

// firstStretch is the part of the elements, as a divisor, that one thread looks at.
const firstStretch = 32

// isSearch reports whether a candidate is such a statement.
func (c *candidate) isSearch() bool {
	return c.arrayOf() != nil && c.nest != nil && c.nest.Loop.Done != nil && !hasOwnBody(ir.ArrayBlock(c.stmt))
}

// searchInStretches returns its version, or nil. before sets the answer to what no element has yet contradicted.
func searchInStretches(n *pass.Nest, before ir.Stmt) *version.Version {
	all := []ir.Stmt{n.Loop}
	if len(ir.CallsIn(all)) > 0 || n.File.WatchesExceptions || ir.ContainsExpr(all, ir.MayDivideByZero) {
		return nil // threads look at elements that the original may not
	}
	answer, start := ir.ScalarAssignment(before)
	isAll := start.(*ir.IntConst).Value != 0
	whole := build.WithBody(n.Loop, build.ReplaceStmts(n.Loop.Body, func(s ir.Stmt) ([]ir.Stmt, bool) {
		test, ok := s.(*ir.If)
		if !ok || ir.JumpAtEnd(test) != n.Loop.Done {
			return nil, false
		}
		if isAll {
			return []ir.Stmt{build.Assign(answer, ir.Join(ir.And, ir.NewRef(answer), ir.NewNot(test.Cond)))}, true
		}
		return []ir.Stmt{build.Assign(answer, ir.Join(ir.Or, ir.NewRef(answer), test.Cond))}, true
	}))
	shared := omp.Threads(n.Propose([]ir.Stmt{whole}, whole))
	if shared == nil || shared.Directive == nil || len(shared.Tests) > 0 || shared.Presumed != nil {
		return nil
	}
	v := version.New(version.Search)
	v.Did(version.Threads)
	v.NeedTrips(1)
	v.NeedsTwoThreads = true
	lo, hi, kind := n.Loop.Lo, n.Loop.Hi, n.Loop.Index.Type
	first, last := v.Temporary("first", kind), v.Temporary("last", kind)
	stretch := ir.Rebuild(shared.Directive)
	stretch.Body = []ir.Stmt{build.WithRange(stretch.Body[0].(*ir.Loop), ir.NewRef(first), ir.NewRef(last))}

	isOpen := ir.NewRef(answer)
	if !isAll {
		isOpen = ir.NewNot(isOpen)
	}
	done := build.Position(n.Loop, ir.NewRef(first))
	v.Body = []ir.Stmt{
		build.Assign(last, build.Plus(lo, build.Quotient(build.Position(n.Loop, hi), ir.NewInt(firstStretch, kind)))),
		build.WithRange(n.Loop, lo, ir.NewRef(last)),
		&ir.While{Cond: ir.Join(ir.And, isOpen, ir.NewBinary(ir.Lt, ir.NewRef(last), hi)), Body: []ir.Stmt{
			build.Assign(first, ir.Offset(ir.NewRef(last), 1)),
			build.Assign(last, build.Plus(ir.NewRef(last), build.Smaller(done, build.Minus(hi, ir.NewRef(last))))),
			stretch,
		}},
	}
	return v
}
