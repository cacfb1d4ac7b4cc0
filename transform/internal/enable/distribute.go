package enable

import (
	"iter"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// cheap is the most operations that are better repeated than stored.
const cheap = 4

// Distribute gives each cycle of the dependence graph a loop of its own, so that the statements on no cycle can have
// threads (Allen and Kennedy, "Automatic translation of Fortran programs to vector form", 1987).
//
//	DO I = 2, N                      DO I = 2, N
//	   A(I) = A(I-1)/2       =>         A(I) = A(I-1)/2
//	   B(I) = SIN(A(I))              DO I = 2, N
//	                                    B(I) = SIN(A(I))
func Distribute(n *pass.Nest) iter.Seq[*pass.Rewrite] {
	return func(yield func(*pass.Rewrite) bool) {
		if !n.OnlyObstacles(deps.InputOutput) || !n.HasFixedBounds() {
			return
		}
		for _, tests := range []testHandling{wholeTests, repeatedTests, sharedTests} {
			if tests != wholeTests && n.IsFarOverBudget() {
				return
			}
			if r := distributeWith(n, tests, false); r != nil && !yield(r) {
				return
			}
		}
	}
}

// tallyShare is the most of a loop's work that [SetTalliesApart] leaves to one thread.
const tallyShare = 1.0 / 8

// SetTalliesApart is Distribute for a loop that computes much, and then adds a little to the elements that its result
// picks. Threads could keep sums of their own, but one thread's need no memory and keep the original's bits.
//
//	DO I = 1, N                      DO I = 1, N
//	   K = NEAREST(X(I))     =>         K_ALL(I) = NEAREST(X(I))
//	   S(K) = S(K) + X(I)            DO I = 1, N
//	                                    S(K_ALL(I)) = S(K_ALL(I)) + X(I)
func SetTalliesApart(n *pass.Nest) *pass.Rewrite {
	isRealTally := func(r deps.Reduction) bool { return r.Grows && r.Roundoff > 0 }
	if len(n.Facts.Obstacles) > 0 || !n.HasFixedBounds() || !slices.ContainsFunc(n.Facts.Reductions, isRealTally) {
		return nil
	}
	r := distributeWith(n, wholeTests, true)
	if r == nil {
		return nil
	}
	serial := 0.0
	for i, piece := range r.Pieces {
		if piece.Need == pass.Serial {
			serial += n.Cost.TotalOperations(piece.Loop.Body)
		} else {
			r.Pieces[i].Need = pass.Required
		}
	}
	if serial > tallyShare*n.Cost.TotalOperations(n.Loop.Body) {
		return nil
	}
	return r
}

// distributeWith distributes the loop with one handling of its IF statements, or returns nil.
func distributeWith(n *pass.Nest, tests testHandling, keepsCycles bool) *pass.Rewrite {
	v := version.New(version.Distribute)
	body, ok := flatBody(n.Loop, v)
	if !ok {
		return nil
	}
	if tests != wholeTests {
		if !slices.ContainsFunc(body, isSplittable) || tests == repeatedTests && !mayRepeatTests(n, body) {
			return nil
		}
		body = withTestsSplit(body, v, tests)
	}
	saves, starts := ClosedForms(n, v)
	body = gluedAtJumps(append(starts, body...))
	if len(body)-len(starts) < 2 || !ir.ContainsStmt(body, isUseful) {
		return nil
	}
	loop := build.WithBody(n.Loop, body)
	flat := n.Surveyed(append(saves, loop), loop)
	graph := flat.Facts.Graph()
	if graph == nil {
		return nil
	}
	d := &distribution{Nest: flat, Graph: graph, accumulators: accumulators(n), expanded: map[deps.Flow]*ir.Var{}}
	d.keepsCycles = keepsCycles
	r := d.rewrite(v)
	if r == nil {
		return nil
	}
	r.Finish = func(isFreed []bool) bool {
		d.finish(r, isFreed)
		v.Body = append(saves, v.Body...)
		return tests != repeatedTests || !v.NeedsTwoThreads
	}
	return r
}

// accumulators lists the variables whose cycles threads may be able to deal with.
func accumulators(n *pass.Nest) (vars []*ir.Var) {
	if len(n.Facts.Obstacles) > 0 {
		return ir.AssignedVars(n.Loop.Body)
	}
	for _, r := range n.Facts.Reductions {
		vars = append(vars, r.Var)
	}
	for _, p := range n.Facts.Private {
		if !p.Var.Type.IsScalar() || p.Last == deps.Sporadic {
			vars = append(vars, p.Var)
		}
	}
	for _, d := range n.Facts.Carried {
		if d.Var != nil && d.Var.Type.IsArithmetic() {
			vars = append(vars, d.Var)
		}
	}
	return vars
}

// isUseful reports whether s stores into an array, accumulates, or does enough work to be worth passing its result on.
func isUseful(s ir.Stmt) bool {
	v, value := ir.ScalarAssignment(s)
	stores := ir.Is[*ir.Assign](s) && (v == nil || ir.Mentions(value, v))
	return stores || ir.Is[*ir.Eval](s) || ir.IsLoop(s) || ir.Contains(value, ir.IsExpr[*ir.Call])
}

// part is the statements, by position, that go into one loop.
type part struct {
	members  []int
	parallel bool
}

type distribution struct {
	*pass.Nest
	*deps.Graph
	// recomputed statements are cheap, and are repeated wherever their value is needed.
	recomputed []bool
	// accumulators is as [accumulators] returns for the whole loop.
	accumulators []*ir.Var
	// keepsCycles is set if even those are to run on one thread.
	keepsCycles bool
	arrays      []*ir.Var
	expanded    map[deps.Flow]*ir.Var
	// strip is the range of the iterations whose values the arrays hold at one time.
	strip *ir.Loop
	// around runs code for each strip in turn, if there are strips.
	around func([]ir.Stmt) []ir.Stmt
}

// parts groups the statements into loops, of which some can have threads. It returns nil if there is no such way.
func (d *distribution) parts() []part {
	d.findRecomputed()
	parts := d.components(d.withFlowsTied())
	isCycle := func(p part) bool { return d.anyEdge(d.Carried, p, p) }
	if len(parts) < 2 || slices.ContainsFunc(parts, isCycle) {
		parts = d.components(d.Before)
	}
	if len(parts) < 2 {
		return nil
	}
	for i, p := range parts {
		parts[i].parallel = !isCycle(p) || !d.keepsCycles && d.looksParallel(p)
	}
	parts = d.fuse(parts)
	if d.keepsCycles {
		for i, p := range parts {
			isWorthTeam := d.Cost.TotalOperations(d.ownStatements(p)) > cost.Copy
			parts[i].parallel = p.parallel && isWorthTeam
		}
		parts = d.fuse(parts)
	}
	if len(parts) < 2 || !slices.ContainsFunc(parts, func(p part) bool { return p.parallel }) {
		return nil
	}
	return parts
}

// rewrite returns a piece for each part, or nil.
func (d *distribution) rewrite(v *version.Version) *pass.Rewrite {
	index := d.Loop.Index
	first := ir.NewTemporary(index.Name+"lo", index.Type)
	last := ir.NewTemporary(index.Name+"hi", index.Type)
	d.strip = build.WithRange(d.Loop, ir.NewRef(first), ir.NewRef(last))
	parts := d.parts()
	if parts == nil {
		return nil
	}
	r := &pass.Rewrite{Version: v, Pieces: make([]pass.Piece, len(parts))}
	// The last part first, so that each finds out what those before it must keep.
	for i, p := range slices.Backward(parts) {
		r.Pieces[i] = pass.Piece{Loop: build.WithBody(d.Loop, d.bodyOf(p)), Need: pass.Serial}
		if p.parallel && ir.ContainsStmt(d.ownStatements(p), isUseful) {
			r.Pieces[i].Need = pass.Optional
		}
	}
	d.around = func(body []ir.Stmt) []ir.Stmt { return body }
	if len(d.arrays) > 0 {
		if d.Goal == pass.ForLanes {
			return nil // the traffic through the arrays would cost what vectors gain
		}
		d.around = d.inStrips(r)
	}
	r.Scope = d.Site.Replace(d.around(r.Statements()))
	return r
}

// finish wraps the completed pieces in their strips and arrays, and charges for those.
func (d *distribution) finish(r *pass.Rewrite, isFreed []bool) {
	r.NeedTrips(1)
	r.Body = d.around(r.Body)
	if len(d.arrays) > 0 {
		r.Body = build.WithArrays(r.MayFail(), d.arrays, r.Body)
		r.NeedsTwoThreads = true
		d.Charge(r.Version, 0, cost.Copy*float64(len(d.arrays)), "passing values from one part to the next")
	}
	if slices.Contains(isFreed, false) {
		r.NeedsTwoThreads = true
		hidden := recurrenceSlack / 2 / max(d.Cost.TotalOperations(d.Loop.Body), 1)
		r.Cost = r.Cost.Plus(cost.Overhead(hidden, 0, pass.WhySmallShare))
	}
}

// stripLength is how many iterations pass their values through the new arrays at one time.
// It keeps those in the cache, and their size apart from the loop's.
func (d *distribution) stripLength() int64 { return d.Machine.L2 / 8 }

// inStrips limits loops to one strip, and returns a way to run code for each strip in turn.
func (d *distribution) inStrips(v *pass.Rewrite) func([]ir.Stmt) []ir.Stmt {
	for _, piece := range v.Pieces {
		piece.Loop.Lo, piece.Loop.Hi = d.strip.Lo, d.strip.Hi
	}
	first, last := ir.VarOf(d.strip.Lo), ir.VarOf(d.strip.Hi)
	v.Locals = append(v.Locals, first, last)
	strips := &version.Blocks{Loop: d.Loop}
	strips.Index = v.Temporary("istrip", first.Type)
	strips.Size = v.Temporary("lstrip", first.Type)
	lo, hi := strips.Bounds()
	return func(body []ir.Stmt) []ir.Stmt {
		each := strips.Each(append([]ir.Stmt{build.Assign(first, lo), build.Assign(last, hi)}, body...)...)
		return []ir.Stmt{build.Assign(strips.Size, build.Number(d.stripLength(), lo)), each}
	}
}

// recurrenceSlack is the work that a processor does for free while it waits on a recurrence.
const recurrenceSlack = 8.0

func (d *distribution) ownStatements(p part) (list []ir.Stmt) {
	for _, i := range p.members {
		list = append(list, d.Loop.Body[i])
	}
	return list
}

func (d *distribution) findRecomputed() {
	d.recomputed = make([]bool, len(d.Loop.Body))
	for i, s := range d.Loop.Body {
		v, value := ir.ScalarAssignment(s)
		if v == nil || d.isDear(s, v) {
			continue
		}
		if d.Site.LiveAfter(v) || slices.Contains(d.Carried[i], true) {
			continue
		}
		var inputs []*ir.Var
		feeds := false
		for _, flow := range d.Flows {
			feeds = feeds || flow.From == i
			if flow.To == i && d.recomputed[flow.From] {
				inputs = append(inputs, flow.Var)
			}
		}
		d.recomputed[i] = feeds && d.Facts.IsUnwritten(value, inputs...)
	}
}

// isDear reports whether the assignment of a scalar costs more than passing its value through an array.
func (d *distribution) isDear(s ir.Stmt, v *ir.Var) bool {
	operations := d.Cost.TotalOperations([]ir.Stmt{s})
	if v.Type.IsFloat() {
		return operations > cheap
	}
	return operations > 2*cost.Copy // a subscript is worth more than it costs: it keeps its closed form
}

// withFlowsTied returns edges whose components pass no scalar through an array.
func (d *distribution) withFlowsTied() [][]bool {
	edges := cloneEdges(d.Before)
	for _, flow := range d.Flows {
		edges[flow.To][flow.From] = edges[flow.To][flow.From] || !d.recomputed[flow.From]
	}
	return edges
}

func cloneEdges(edges [][]bool) [][]bool {
	cloned := make([][]bool, len(edges))
	for i := range cloned {
		cloned[i] = slices.Clone(edges[i])
	}
	return cloned
}

// components returns a graph's strongly connected components, by first statement.
func (d *distribution) components(edges [][]bool) (parts []part) {
	reaches := cloneEdges(edges)
	for via := range reaches {
		for i := range reaches {
			for j := range reaches {
				reaches[i][j] = reaches[i][j] || reaches[i][via] && reaches[via][j]
			}
		}
	}
	placed := slices.Clone(d.recomputed)
	for i := range reaches {
		var p part
		for j := i; j < len(reaches) && !placed[i]; j++ {
			if j == i || reaches[i][j] && reaches[j][i] {
				p.members = append(p.members, j)
			}
		}
		for _, j := range p.members {
			placed[j] = true
		}
		if p.members != nil {
			parts = append(parts, p)
		}
	}
	return parts
}

func (d *distribution) anyEdge(edges [][]bool, from, to part) bool {
	return slices.ContainsFunc(from.members, func(i int) bool {
		return slices.ContainsFunc(to.members, func(j int) bool { return edges[i][j] })
	})
}

// looksParallel reports whether a cycle is one that threads can deal with, such as a reduction.
func (d *distribution) looksParallel(p part) bool {
	own := d.ownStatements(p)
	accumulates := slices.ContainsFunc(d.accumulators, func(v *ir.Var) bool { return ir.CountUses(own, v) > 0 })
	if !accumulates && len(own) > 1 {
		return false
	}
	loop := build.WithBody(d.Loop, own)
	v := d.Driver.Solve(d.Propose([]ir.Stmt{loop}, loop))
	return v != nil && d.IsProfitable(v)
}

// fuse orders the components and joins neighbours of one kind (Kennedy and
// McKinley, "Typed fusion with applications to parallel and sequential code
// generation", 1993).
func (d *distribution) fuse(waiting []part) (parts []part) {
	for len(waiting) > 0 {
		isReady := func(p part) bool {
			return !slices.ContainsFunc(waiting, func(other part) bool {
				return other.members[0] != p.members[0] && d.anyEdge(d.Before, other, p)
			})
		}
		i := -1
		if last := len(parts) - 1; last >= 0 {
			i = slices.IndexFunc(waiting, func(p part) bool { return isReady(p) && d.canJoin(parts[last], p) })
		}
		if i >= 0 {
			joined := &parts[len(parts)-1]
			joined.members = append(joined.members, waiting[i].members...)
			slices.Sort(joined.members)
		} else {
			i = slices.IndexFunc(waiting, isReady)
			parts = append(parts, part{slices.Clone(waiting[i].members), waiting[i].parallel})
		}
		waiting = slices.Delete(waiting, i, i+1)
	}
	return parts
}

func (d *distribution) canJoin(a, b part) bool {
	return a.parallel == b.parallel && !(a.parallel && d.anyEdge(d.Carried, a, b))
}

// bodyOf returns a part's statements, with the scalars that cross into or out of
// it recomputed or passed through arrays.
func (d *distribution) bodyOf(p part) (body []ir.Stmt) {
	included := slices.Clone(p.members)
	for i := len(d.Loop.Body) - 1; i >= 0; i-- {
		for _, flow := range d.Flows {
			if flow.From == i && d.recomputed[i] && slices.Contains(included, flow.To) {
				included = ir.AppendNew(included, i)
			}
		}
	}
	slices.Sort(included)
	slot := build.Position(d.strip, ir.NewRef(d.Loop.Index))
	// loaded holds the array that each scalar has just got its value from.
	loaded := map[*ir.Var]*ir.Var{}
	for _, i := range included {
		for _, flow := range d.Flows {
			if flow.To == i && !slices.Contains(included, flow.From) && loaded[flow.Var] != d.arrayFor(flow) {
				loaded[flow.Var] = d.arrayFor(flow)
				body = append(body, build.Assign(flow.Var, ir.NewIndex(d.arrayFor(flow), slot)))
			}
		}
		body = append(body, d.Loop.Body[i])
		if own := d.Loop.Body[i : i+1]; ir.HasHiddenStores(own) {
			clear(loaded)
		} else {
			for _, v := range ir.AssignedVars(own) {
				delete(loaded, v)
			}
		}
		var stored []*ir.Var
		for _, flow := range d.Flows {
			if array := d.expanded[deps.Flow{Var: flow.Var, From: i}]; array != nil && !slices.Contains(stored, array) {
				body = append(body, ir.NewAssign(ir.NewIndex(array, slot), ir.NewRef(flow.Var)))
				stored = append(stored, array)
			}
		}
	}
	return body
}

func (d *distribution) arrayFor(flow deps.Flow) *ir.Var {
	key := deps.Flow{Var: flow.Var, From: flow.From}
	if d.expanded[key] == nil {
		d.expanded[key] = build.OnHeap(flow.Var.Name+"_all", build.TableOf(flow.Var.Type, d.stripLength()))
		d.arrays = append(d.arrays, d.expanded[key])
	}
	return d.expanded[key]
}
