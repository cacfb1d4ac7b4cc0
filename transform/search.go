package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// search first finds, on threads, the iteration that will leave the loop. The
// iterations before it can then run in any order, and the plain loop does the rest
// (Rauchwerger and Padua, "Parallelizing WHILE loops for multiprocessor systems", 1995).
func (n *nest) search() *version {
	body := ir.Statements(n.loop)
	at := slices.IndexFunc(body, n.isExit)
	if at < 0 || n.loop.Step != nil || !n.isAnalysed() || !ir.IsStraight(slices.Delete(slices.Clone(body), at, at+1)) ||
		slices.ContainsFunc(n.facts.Obstacles, func(o deps.Obstacle) bool { return !ir.HoldsStmt(body[at].(*ir.If).Then, o.Stmt) }) {
		return nil
	}
	v, index := newVersion("search"), n.loop.Index
	v.resume, v.trips, v.extraWork = v.temporary(index.Name+"next", index.Type), 1, true
	whole := build.WithBody(n.loop, slices.Delete(slices.Clone(body), at, at+1))
	staying := n.propose([]ir.Stmt{whole}, whole)
	leaves := staying.forward(body[:at]).apply(body[at].(*ir.If).Cond)
	if leaves == nil || !staying.hasFixedBounds() || !staying.facts.IsUnwritten(leaves) || ir.MayDivideByZero(leaves) || ir.HasEffects(leaves) {
		return nil
	}
	if n.mayRaise(leaves) {
		n.refuse(nil, "threads would look past the exit, and could raise an exception that the program watches for", "")
		return nil
	}
	if v.body = n.findExit(v, leaves); v.body == nil {
		return nil
	}
	if len(whole.Body) == 0 {
		return v
	}
	before := build.WithRange(whole, n.loop.Lo, ir.Offset(ir.NewRef(v.resume), -1))
	rest := build.WithRange(n.loop, ir.NewRef(v.resume), n.loop.Hi)
	prefix := n.propose([]ir.Stmt{before, rest}, before)
	if prefix.leavesNoTrace() {
		return v
	}
	inner := prefix.best()
	if inner == nil {
		return nil
	}
	size, _ := prefix.sizeTests(inner)
	v.body = append(v.body, prefix.embed(v, inner, size)...)
	return v
}

// isExit reports whether s is an IF that, when it is true, always leaves the loop.
func (n *nest) isExit(s ir.Stmt) bool {
	test, ok := s.(*ir.If)
	if !ok || len(test.Then) == 0 || len(test.Else) > 0 {
		return false
	}
	last := test.Then[len(test.Then)-1]
	return ir.Is[*ir.Stop](last) || slices.Contains(deps.Exits(n.loop), last) && (ir.Is[*ir.Goto](last) || ir.Is[*ir.Return](last))
}

// leavesNoTrace reports whether the loop only sets scalars that nothing reads afterwards.
func (n *nest) leavesNoTrace() bool {
	body := ir.Statements(n.loop)
	return !slices.ContainsFunc(body, func(s ir.Stmt) bool {
		v, value := ir.ScalarAssignment(s)
		return v == nil || ir.HasEffects(value) || n.site.LiveAfter(v)
	})
}

// findExit returns code that sets v.resume to the first iteration in which leaves
// holds, or else to the last. It looks at stretches that double in length, so that
// an early exit wastes at most as much as was needed.
func (n *nest) findExit(v *version, leaves ir.Expr) []ir.Stmt {
	index, lo := n.loop.Index, n.loop.Lo
	found := ir.NewRef(v.resume)
	note := build.When(leaves, []ir.Stmt{build.Assign(v.resume, ir.NewIntrinsic("min", found, ir.NewRef(index)))})
	everywhere := build.WithBody(n.loop, note)
	test, safe := n.site.Replace([]ir.Stmt{everywhere}).Site(everywhere).Survey().ReadsSafely()
	if !safe {
		n.refuse(nil, "threads would look past the exit, at elements that may not exist", "declare the arrays that the exit test reads with their true sizes")
	}
	if !safe || n.routine.Hidden["min"] || !n.isListable(index) {
		return nil
	}
	v.require(test)
	v.did("threads")
	from, to := v.temporary(index.Name+"from", index.Type), v.temporary(index.Name+"to", index.Type)
	stretch := n.MinWork / int64(n.operations(note)+1)
	v.trips = 2*stretch + 1
	wide := func(e ir.Expr) ir.Expr { return ir.NewConvert(e, ir.Int64) }
	doubled := build.Minus(build.Times(ir.NewInt(2, ir.Int64), wide(ir.NewRef(from))), wide(lo))
	end := ir.NewIntrinsic("min", ir.Offset(wide(found), -1), doubled)
	gallop := &ir.While{Cond: ir.NewBinary(ir.Lt, ir.NewRef(from), found), Body: []ir.Stmt{
		build.Assign(to, ir.NewConvert(end, index.Type)),
		&ir.OpenMP{
			Construct: "parallel for", Clauses: []ir.Clause{{Name: "reduction", Modifier: "min", Vars: []*ir.Var{v.resume}}},
			Body: []ir.Stmt{build.Count(index, ir.NewRef(from), ir.NewRef(to), note...)},
		},
		build.Assign(from, ir.Offset(ir.NewRef(to), 1)),
	}}
	code := []ir.Stmt{build.Assign(v.resume, n.loop.Hi), build.Assign(from, ir.Offset(lo, stretch))}
	if stretch > 0 {
		probe := build.Count(index, lo, ir.Offset(lo, stretch-1))
		probe.Done = &ir.Label{}
		probe.Body = build.When(leaves, []ir.Stmt{build.Assign(v.resume, ir.NewRef(index)), &ir.Goto{Target: probe.Done}})
		code = append(code, probe)
	}
	return append(code, gallop)
}
