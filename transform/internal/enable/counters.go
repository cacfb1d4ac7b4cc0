package enable

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// TabulateCounters finds the start of each iteration in a first pass over the counters alone, where they have no
// closed form.
//
//	DO I = 1, N                      K_START(0) = K
//	   DO J = 1, LEN(I)              DO I = 1, N
//	      K = K + 1          =>         K_START(I) = K_START(I-1) + MAX(LEN(I), 0)
//	      A(K) = ...                 DO I = 1, N
//	                                    K = K_START(I-1)
func TabulateCounters(n *pass.Nest) *pass.Rewrite {
	counters, loop := n.Facts.Counters(), n.Loop
	if len(counters) == 0 || !n.HasFixedBounds() {
		return nil
	}
	r := &pass.Rewrite{Version: version.New(version.Induction)}
	r.Note = "threads on " + loop.Index.Name + ", counters run first"
	r.NeedTrips(1)
	r.NeedsTwoThreads = true
	tables := &counterTables{Rewrite: r, loop: build.CopyLoop(loop)}
	for _, c := range counters {
		if !tables.add(c) {
			return nil
		}
	}
	firstPass := &ir.Loop{Index: loop.Index, Lo: loop.Lo, Hi: loop.Hi, Step: loop.Step, Body: tables.steps}
	r.Before = append(r.Before, firstPass)
	r.Loop = build.WithBody(tables.loop, slices.Concat(tables.starts, tables.loop.Body))
	n.Charge(r.Version, n.Cost.Operations(tables.steps), 0, "a first pass over its counters")
	r.Finish = func([]bool) bool {
		r.Body = build.WithArrays(r.MayFail(), tables.arrays, r.Body)
		return r.Verdict > version.Partial && r.Resume == nil
	}
	return r
}

type counterTables struct {
	*pass.Rewrite
	loop   *ir.Loop
	arrays []*ir.Var
	// steps are the body of the first pass, and starts stand at the top of the loop's.
	steps, starts []ir.Stmt
}

func (t *counterTables) add(c deps.Counter) (ok bool) {
	kind, first := c.Var.Type, ir.NewRef(c.Var)
	if c.Var.Type.Kind == ir.Pointer {
		kind = ir.Int64
		first = ir.NewInt(0, kind)
	}
	here, trips := build.Position(t.loop, ir.NewRef(t.loop.Index)), build.TripCount(t.loop)
	table := build.OnHeap(c.Var.Name+"_start", build.ArrayOf(kind, trips))
	start := ir.NewIndex(table, here)
	next := build.Plus(start, ir.NewConvert(c.Step, table.Type.Elem))
	t.arrays = append(t.arrays, table)
	t.Before = append(t.Before, ir.NewAssign(ir.NewIndex(table, build.Number(0, here)), first))
	t.steps = append(t.steps, ir.NewAssign(ir.NewIndex(table, ir.Offset(here, 1)), next))
	if c.Var.Type.Kind != ir.Pointer {
		t.starts = append(t.starts, build.Assign(c.Var, start))
		return true
	}
	// A pointer stays put until the end, so that the analysis still knows what the loop's addresses come from.
	walker, pointer := t.Temporary(c.Var.Name+"_at", c.Var.Type), ir.NewRef(c.Var)
	t.starts = append(t.starts, build.Assign(walker, build.Plus(pointer, start)))
	t.After = append(t.After, build.Assign(c.Var, build.Plus(pointer, ir.NewIndex(table, trips))))
	t.loop, ok = build.RewriteLoop(t.loop, build.Renaming(c.Var, walker))
	return ok
}
