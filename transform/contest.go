package transform

import (
	"cmp"
	"math"
	"sync"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/panel"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
	"github.com/restructure/restructure/transform/internal/worth"
)

// contest compares the candidates for one loop. Times are as [cost.Estimate.Time] gives them, so that the loop as
// written takes 1. A candidate is built only if it could win, since building it takes analysis.
type contest struct {
	*planner
	c *candidate
	// inside plans the loops inside, once.
	inside func() outcome
	// best is the leader, and time its time.
	best outcome
	time float64
}

const (
	// margin is how much faster than the leader a candidate must be. They enter in order of preference.
	margin = 1.05
	// lanesTime is a SIMD directive alone. It gains little on what the compiler does, and threads get it too.
	lanesTime = 0.95
)

// idealTime is that of a loop whose work is all shared out.
var idealTime = cost.Estimate{}.Time(0)

// mayWin reports whether a candidate with the given time would take the lead. With the cost model off, the first does.
func (k *contest) mayWin(time float64) bool {
	if k.MinWork == 0 {
		return math.IsInf(k.time, 1)
	}
	return time*margin < k.time
}

// lead puts an outcome in front.
func (k *contest) lead(o outcome, time float64) {
	o.saving = cost.Saving{Operations: (1 - time) * k.cost.TotalOperations([]ir.Stmt{k.c.nest.Loop})}
	if o.threads {
		o.saving.Teams = 1
	}
	k.best = o
	k.time = time
}

// enter makes a version the leader, if it is faster and can be written. Otherwise it says why not, if that is of note.
func (k *contest) enter(v *version.Version, size []ir.Expr, time float64) (whyNot string) {
	if !k.mayWin(time) {
		return ""
	}
	o, whyNot := k.apply(k.c, v, size, sync.OnceValue(func() outcome { return k.planFallback(v) }))
	if whyNot == "" {
		if !v.Cost.LosesAlone() {
			o.member = k.asMember(k.c, v, size)
		}
		k.lead(o, time)
	}
	return whyNot
}

// planFallback plans the loops inside for the runs in which a version's guard fails. Few versions are worth that.
func (k *contest) planFallback(v *version.Version) outcome {
	if k.MinWork > 0 && k.alwaysPassed(k.c.stmt) != nil {
		return outcome{}
	}
	if k.MinWork == 0 || v.LeavesMuch || k.Plan != nil {
		return k.inside()
	}
	// What is said of a loop is about its chances without this version.
	for _, c := range k.all {
		if why, spared := c.whyNotThreaded, c.spared; c != k.c && k.c.holds(c) {
			defer func() { c.whyNotThreaded, c.spared = why, spared }()
		}
	}
	fallback := *k.planner
	fallback.guardedLoop = k.c.stmt
	return fallback.planInside(k.c.stmt)
}

// planReorderedAlone is planReordered without threads, for a nest that mostly runs inside those of its callers.
func (k *contest) planReorderedAlone() (outcome, cost.Estimate, bool) {
	alone, nest := *k.c, *k.c.nest
	nest.NoParallel = true
	alone.nest = &nest
	return k.planReordered(&alone)
}

// enterNewOrders offers the scheduler the nest, and failing that what the enabling passes make of it.
func (k *contest) enterNewOrders() {
	o, estimate, ok := k.planReordered(k.c)
	if !ok && k.c.spared == worth.Covered && k.guardedLoop == nil {
		o, estimate, ok = k.planReorderedAlone()
	}
	if ok {
		if k.mayWin(estimate.Time(0)) {
			k.lead(o, estimate.Time(0))
		}
		return
	}
	n, own := k.c.nest, k.c.version
	isRewritten := !n.HasFixedBounds() || own != nil && (own.IsCut() || own.Has(version.Promote, version.NodeSplit))
	if !isRewritten || k.keepsOrder || !ir.ContainsStmt(n.Loop.Body, ir.IsLoop) || k.WhyNoThreads() != "" {
		return
	}
	v := k.Solve(n.For(pass.ForOrder))
	if v == nil || !v.Has(namesAt(scheduling)...) || v.Has(version.Threads) && n.NoParallel {
		return
	}
	// Without facts of its own the version gets the input's premises, which do not cover these.
	if v.Facts == nil && v.Has(version.Inline, version.Unswitch, version.Hoist, version.Parity) {
		return
	}
	var size []ir.Expr
	var whyNot string
	if v.Has(version.Threads) { // on a piece that the scheduler left; it tests the sizes of the others itself
		size, whyNot = omp.SizeTests(n, v)
	}
	if whyNot == "" {
		k.enter(v, size, v.Cost.Time(0))
	}
}

// enterDelayedUpdates tries to run a factorization in panels.
func (k *contest) enterDelayedUpdates() {
	n := k.c.nest.For(pass.ForThreads)
	if k.keepsOrder || !n.Enabled(version.Delay) || !k.mayWin(cost.OfPanels(true, true).Time(0)) {
		return
	}
	n.NoParallel = n.NoParallel || k.WhyNoThreads() != ""
	if v := k.accept(version.Delay, panel.DelayUpdates(n, k.normalFormOf)); v != nil {
		k.enter(v, v.ExtraSizeTests, v.Cost.Time(0))
	}
}

// enterPartialSums needs no rival: the version has vectors, and threads where they pay.
func (k *contest) enterPartialSums() {
	if !k.mayWin(idealTime) {
		return
	}
	if v := k.accept(version.PartialSums, omp.PartialSums(k.c.nest, k.c.version)); v != nil {
		k.enter(v, nil, idealTime)
	}
}

// enterThreads tries the loop's own version, strips of its inner loops, and a pipeline.
func (k *contest) enterThreads() {
	c, n := k.c, k.c.nest
	if n.NoParallel {
		c.whyNotThreaded = "threads are switched off"
		return
	}
	own := c.version
	if own != nil && k.MinWork > 0 && onlyRepeats(n.Loop, own) && k.inside().threads {
		c.whyNotThreaded = "an inner loop gets the threads, and needs no copy of an array"
		return
	}
	if own != nil && k.mayWin(idealTime) {
		c.whyNotThreaded = k.enterThreaded(own, n.Levels()[0].Known)
	}
	// These two are for a loop that is serial, or that threads free only at a price.
	if own != nil && own.Verdict > Partial && own.Cost.Time(0) <= idealTime*margin {
		return
	}
	if k.mayWin(idealTime) {
		k.enterThreaded(k.accept(version.Strips, omp.Strips(n)), 0)
	}
	if k.mayWin(idealTime) {
		k.enterThreaded(k.accept(version.Pipeline, omp.Pipeline(n)), 0)
	}
}

// enterOnly enters the one version that a statement may have, if it has so many times the usual least work.
func (k *contest) enterOnly(v *version.Version, times int64) {
	n := *k.c.nest
	n.MinWork *= times
	size, whyNot := omp.SizeTests(&n, v)
	if whyNot = cmp.Or(whyNot, k.WhyNoThreads()); n.NoParallel {
		whyNot = "threads are switched off"
	}
	if whyNot == "" {
		whyNot = k.enter(v, size, idealTime)
	}
	k.c.whyNotThreaded = whyNot
}

// enterThreaded enters a version, which may be nil, whose threads share some iterations. It says why it does not lead.
func (k *contest) enterThreaded(v *version.Version, iterations int64) (whyNot string) {
	if v == nil {
		return ""
	}
	size, whyNot := omp.SizeTests(k.c.nest, v)
	whyNot = cmp.Or(whyNot, k.WhyNoThreads())
	if whyNot != "" {
		return whyNot
	}
	return k.enter(v, size, v.Cost.Time(max(iterations, 0)))
}

// enterLanes tries vectors alone.
func (k *contest) enterLanes() {
	if !k.mayWin(lanesTime) {
		return
	}
	if k.isRowHelper() && k.c.nest.Facts.Strides().Other > 0 {
		return // once it has inlined the loop, the compiler may know the strides
	}
	if v, size := k.vectorVersion(k.c); v != nil && !k.leavesToCompiler(k.c, v) {
		k.enter(v, size, lanesTime)
	}
	if !k.mayWin(lanesTime) || k.c.isOfArrays() {
		return
	}
	if v := k.accept(version.Simd, assertedVectors(k.c.nest)); v != nil {
		k.enter(v, nil, lanesTime)
	}
}

// winner returns the leader, unless the loops inside do better by themselves.
func (k *contest) winner() outcome {
	c := k.c
	if math.IsInf(k.time, 1) {
		return k.inside()
	}
	if !k.mayWin(idealTime) || !k.inside().threads || k.best.threads && k.inside().leavesMuch {
		return k.best
	}
	if !k.mayWin(c.nest.Shape().TimeAfter(k.inside().saving, c.nest.MinWork)) {
		return k.best
	}
	if c.version != nil && c.whyNotThreaded == "" {
		c.whyNotThreaded = "an inner loop gains more by threads"
		if known := c.nest.Levels()[0].Known; 0 <= known && known < cost.VectorTrips {
			c.whyNotThreaded = "it has few iterations, so a loop inside it gets the threads"
		}
	}
	return k.inside()
}
