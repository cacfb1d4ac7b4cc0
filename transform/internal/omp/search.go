package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/enable"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/rounding"
	"github.com/restructure/restructure/transform/internal/version"
)

// Search first finds, on threads, the iteration that will leave the loop. The
// iterations before it can then run in any order, and the plain loop does the rest
// (Rauchwerger and Padua, "Parallelizing WHILE loops for multiprocessor systems", 1995).
//
//	DO I = 1, N                       INEXT = the least I with X(I) < 0, found on threads
//	   IF (X(I) .LT. 0) EXIT    =>    PARALLEL DO I = 1, INEXT - 1
//	   Y(I) = SQRT(X(I))                 Y(I) = SQRT(X(I))
//	                                  the original loop, from INEXT on
func Search(n *pass.Nest) *version.Version {
	body := ir.Statements(n.Loop)
	at := slices.IndexFunc(body, func(s ir.Stmt) bool { return isExit(n, s) })
	if at < 0 || !hasUnitStep(n.Loop) || !n.IsAnalysed() {
		return nil
	}
	exit, others := body[at].(*ir.If), slices.Delete(slices.Clone(body), at, at+1)
	isElsewhere := func(o deps.Obstacle) bool { return !ir.HoldsStmt(exit.Then, o.Stmt) }
	if !ir.IsStraight(others) || slices.ContainsFunc(n.Facts.Obstacles, isElsewhere) {
		return nil
	}
	v, index := version.New(version.Search), n.Loop.Index
	v.Resume = v.Temporary(index.Name+"next", index.Type)
	v.Trips = 1
	v.NeedsTwoThreads = true
	whole := build.WithBody(n.Loop, others)
	staying := n.Propose([]ir.Stmt{whole}, whole)
	leaves := enable.Forward(staying, body[:at]).Apply(exit.Cond)
	if leaves == nil || !staying.HasFixedBounds() || !staying.Facts.IsUnwritten(leaves) {
		return nil
	}
	if ir.MayDivideByZero(leaves) || ir.HasEffects(leaves) {
		return nil
	}
	if n.MayRaise(leaves) {
		n.Refuse(nil, "threads would look past the exit, and could raise an exception that the program watches for", "")
		return nil
	}
	v.Body = findExit(n, v, leaves)
	if v.Body == nil {
		return nil
	}
	if len(whole.Body) == 0 {
		return v
	}
	before := build.WithRange(whole, n.Loop.Lo, build.Advanced(whole, ir.NewRef(v.Resume), -1))
	rest := build.WithRange(n.Loop, ir.NewRef(v.Resume), n.Loop.Hi)
	prefix := n.Propose([]ir.Stmt{before, rest}, before)
	if leavesNoTrace(prefix) {
		return v
	}
	inner := n.Driver.Solve(prefix)
	if inner == nil {
		return nil
	}
	size, _ := SizeTests(prefix, inner)
	v.Body = append(v.Body, prefix.Embed(v, inner, size)...)
	return v
}

// isExit reports whether s is an IF that, when it is true, always leaves the loop.
func isExit(n *pass.Nest, s ir.Stmt) bool {
	test, ok := s.(*ir.If)
	if !ok || len(test.Then) == 0 || len(test.Else) > 0 {
		return false
	}
	last := test.Then[len(test.Then)-1]
	jumps := ir.Is[*ir.Goto](last) || ir.Is[*ir.Return](last)
	return ir.Is[*ir.Stop](last) || jumps && slices.Contains(deps.Exits(n.Loop), last)
}

// leavesNoTrace reports whether the loop only sets scalars that nothing reads afterwards.
func leavesNoTrace(n *pass.Nest) bool {
	body := ir.Statements(n.Loop)
	return !slices.ContainsFunc(body, func(s ir.Stmt) bool {
		v, value := ir.ScalarAssignment(s)
		return v == nil || ir.HasEffects(value) || n.Site.LiveAfter(v)
	})
}

// findExit returns code that sets v.resume to the first iteration in which leaves
// holds, or else to the last. It looks at stretches that double in length, so that
// an early exit wastes at most as much as was needed.
func findExit(n *pass.Nest, v *version.Version, leaves ir.Expr) []ir.Stmt {
	index, lo := n.Loop.Index, n.Loop.Lo
	found := ir.NewRef(v.Resume)
	earlier, isBefore := "min", ir.Lt
	if step, _ := ir.LiteralStep(n.Loop); step < 0 {
		earlier, isBefore = "max", ir.Gt
	}
	advanced := func(e ir.Expr, iterations int64) ir.Expr { return build.Advanced(n.Loop, e, iterations) }
	between := func(from, to ir.Expr, body []ir.Stmt) *ir.Loop {
		loop := build.Count(index, from, to, body...)
		loop.Step = n.Loop.Step
		return loop
	}
	note := build.When(leaves, []ir.Stmt{build.Assign(v.Resume, ir.NewIntrinsic(earlier, found, ir.NewRef(index)))})
	everywhere := build.WithBody(n.Loop, note)
	test, safe := n.Site.Replace([]ir.Stmt{everywhere}).Site(everywhere).Survey().ReadsSafely()
	if !safe {
		n.Refuse(nil, "threads would look past the exit, at elements that may not exist",
			"declare the arrays that the exit test reads with their true sizes")
	}
	if !safe || !isListable(n, index) {
		return nil
	}
	v.Require(test)
	v.Did(version.Threads)
	from := v.Temporary(index.Name+"from", index.Type)
	to := v.Temporary(index.Name+"to", index.Type)
	stretch := n.MinWork / int64(n.Cost.Operations(note)+1)
	v.Trips = 2*stretch + 1
	wide := func(e ir.Expr) ir.Expr { return ir.NewConvert(e, ir.Int64) }
	doubled := build.Minus(build.Times(ir.NewInt(2, ir.Int64), wide(ir.NewRef(from))), wide(lo))
	end := ir.NewIntrinsic(earlier, advanced(wide(found), -1), doubled)
	oneStretch := between(ir.NewRef(from), ir.NewRef(to), note)
	look := ir.Stmt(build.Directive("parallel for", oneStretch, build.Reduction(earlier, v.Resume)))
	if !rounding.CanName(n, earlier) {
		look = lookWithoutClause(v.Resume, oneStretch, earlier, leaves)
	}
	gallop := &ir.While{Cond: ir.NewBinary(isBefore, ir.NewRef(from), found), Body: []ir.Stmt{
		build.Assign(to, ir.NewConvert(end, index.Type)),
		look,
		build.Assign(from, advanced(ir.NewRef(to), 1)),
	}}
	code := []ir.Stmt{build.Assign(v.Resume, n.Loop.Hi), build.Assign(from, advanced(lo, stretch))}
	if stretch > 0 {
		probe := between(lo, advanced(lo, stretch-1), nil)
		probe.Done = &ir.Label{}
		stop := []ir.Stmt{build.Assign(v.Resume, ir.NewRef(index)), &ir.Goto{Target: probe.Done}}
		probe.Body = build.When(leaves, stop)
		code = append(code, probe)
	}
	return append(code, gallop)
}

// lookWithoutClause moves found to the first index of a stretch at which leaves holds, where no clause can name the
// intrinsic that picks the earlier of two. Each thread finds its own first, and they take turns to compare those.
func lookWithoutClause(found *ir.Var, stretch *ir.Loop, earlier string, leaves ir.Expr) ir.Stmt {
	index := stretch.Index
	own := ir.NewTemporary(index.Name+"own", index.Type.Unqualified())
	lower := func(v, other *ir.Var) []ir.Stmt {
		return []ir.Stmt{build.Assign(v, ir.NewIntrinsic(earlier, ir.NewRef(v), ir.NewRef(other)))}
	}
	loop := build.WithBody(stretch, build.When(leaves, lower(own, index)))
	shared := &ir.OpenMP{Construct: "for", Body: []ir.Stmt{loop}}
	each := []ir.Stmt{build.Assign(own, ir.NewRef(found)), shared, critical(lower(found, own))}
	return &ir.OpenMP{Construct: "parallel", Body: build.Scoped([]*ir.Var{own}, each)}
}
