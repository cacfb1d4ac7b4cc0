// Package schedule finds a faster order for the instances of a loop nest whose bounds
// and subscripts are affine, and writes the loops that run them in it.
//
// Package deps describes the nest as statements with polyhedral domains, from which come the
// dependences among them. New loops are then made from the outside in (arrange.go). Each step takes a
// group of pieces, which are the instances that the loops so far leave for one
// place, and either puts them in sequence or wraps them in one more loop, whose
// variable joins the parameters. Heuristics and the scheduler only propose a step:
// it is checked against the dependences that are still open before it is written.
package schedule

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/polyhedral"
	"github.com/restructure/restructure/transform/internal/kernel"
	"github.com/restructure/restructure/transform/machine"
)

// Request is a nest, with what is known of it and what may be done to it.
type Request struct {
	Loop    *ir.Loop
	Nest    *deps.Nest
	Scope   *deps.Scope
	Facts   *deps.Loop
	Levels  []deps.Level
	Machine machine.Description
	// Kernels makes the calls of packed products.
	Kernels kernel.Caller
	// Roundoff and MinWork are the options of those names.
	Roundoff int
	MinWork  int64
	// Enabled reports whether a step, one of the actions below, may be used.
	Enabled func(action string) bool
	// MayReorder reports whether the updates of a scalar may run in any order.
	MayReorder func(deps.Reduction) bool
	// AddsInLanes reports whether an innermost loop gets vectors for its sums if the nest keeps its order.
	AddsInLanes func(*ir.Loop) bool
	// Operations estimates the cost of statements, and IsVectorCode tells whether
	// all their operations have a vector form.
	Operations   func([]ir.Stmt) float64
	IsVectorCode func([]ir.Stmt) bool
}

// The actions that a plan reports.
const (
	Threads     = "threads"
	Simd        = "simd"
	Interchange = "interchange"
	Tile        = "tile"
	Skew        = "skew"
	Pack        = "pack"
	Jam         = "jam"
)

// Plan is new code for a nest.
type Plan struct {
	Body []ir.Stmt
	// Tests must hold for Body to be right and to pay, and so must the guard of the request's Nest.
	Tests []ir.Expr
	// KeepsLast is set if Body leaves the last iteration of the outermost loop to
	// be run as written, for the values that it leaves in variables.
	KeepsLast bool
	// SharedHeap and OwnHeap bound the arrays that Body allocates: once, and on each thread.
	SharedHeap, OwnHeap []*ir.Type
	// LeavesMuch is set if Tests may fail for a big nest: one that fits the cache, or has only a few rows.
	LeavesMuch bool
	// Cost compares Body with the nest as written.
	Cost Estimate
	// Actions lists what was done to each loop of the input.
	Actions []Action
	// Scratch lists the variables of the input in which Body may leave other values than the nest did.
	Scratch []*ir.Var
	// Reduced lists the scalars that are accumulated in another order.
	Reduced []*ir.Var
	// Reordered is set if floating-point sums run in another order.
	Reordered bool
}

// Action is one thing done to a loop.
type Action struct {
	Name string
	Loop *ir.Loop
}

// steps bounds the polyhedral work on one nest.
const steps = 1_000_000

// Nest returns a plan. If there is none, though a glance at the nest promised a
// gain, it says why.
func Nest(r Request) (plan *Plan, why string) {
	n := &scheduler{
		Request: r, indexType: r.Loop.Index.Type.Unqualified(), budget: polyhedral.NewBudget(steps),
		assigned: map[*ir.Var]bool{}, shared: map[*ir.Var]bool{}, tests: map[ir.Expr]test{},
		boundsTests: map[ir.Expr]bool{}, heap: map[*ir.Var]*ir.Type{},
	}
	defer func() {
		if !n.promising {
			why = ""
		}
	}()
	defer catch(&why)
	n.model()
	return n.plan(), ""
}

// refusal is the panic that abandons a nest.
type refusal string

func giveUp(why string) { panic(refusal(why)) }

// catch, when deferred, turns a refusal into its reason.
func catch(why *string) {
	if failure := recover(); ir.Is[refusal](failure) {
		*why = string(failure.(refusal))
	} else if failure != nil {
		panic(failure)
	}
}

// scheduler is the work on one request.
type scheduler struct {
	Request
	indexType *ir.Type
	budget    *polyhedral.Budget
	promising bool

	// assigned marks the scalars that the nest changes, and shared the variables
	// that it uses other than as scratch.
	assigned, shared map[*ir.Var]bool
	// locals are declared inside the nest.
	locals    []*ir.Var
	scratches []*scratch
	// reductions are the scalars that the whole nest only accumulates into. They have no accesses.
	reductions []deps.Reduction
	keepsLast  bool
	statements []*statement
	symbols    []ir.Expr
	// narrowed are the symbols that new code converts to a type that may not hold them.
	narrowed []ir.Expr
	// assumed constrains the parameters, and becomes a part of the guard.
	assumed []constraint
	// tests gives the test of the input that each new condition on data stands for.
	tests map[ir.Expr]test
	// boundsTests holds the new conditions that are on symbols alone.
	boundsTests map[ir.Expr]bool
	// heap gives, for each array on the heap, a type that is no smaller and that can be sized before the nest.
	heap map[*ir.Var]*ir.Type

	outcome
}

func (n *scheduler) assume(c constraint) { n.assumed = append(n.assumed, c) }

func (n *scheduler) model() {
	if t := n.indexType; t.Kind != ir.Integer || t.Unsigned || t.Size < 4 {
		giveUp("its index is not a signed integer")
	}
	n.promising = n.looksPromising()
	if !n.promising {
		giveUp("no other order promises much")
	}
	if n.Nest.Guard() == nil {
		giveUp("its arrays may overlap")
	}
	n.readVariables([]ir.Stmt{n.Loop}, nil)
	n.checkShadows()
	n.checkIndexes()
	members := n.readRuns()
	n.findReductions()
	n.readAccesses(members)
	outermost := n.domainOf(n.Nest.Outermost)
	n.assumed = append(n.assumed, n.project(outermost)...)
	for _, s := range n.statements {
		s.findUpdate()
		if n.keepsLast {
			step := int64(1)
			if s.runsDown(0) {
				step = -1
			}
			next := column(0).Offset(step)
			hasNext := mapped(outermost, func(a affine) affine { return a.Substitute(0, next) })
			s.domain = slices.Concat(hasNext, s.domain)
		}
	}
}

// plan arranges the nest in the order of its updates if that pays, and else lets
// those commute that may.
func (n *scheduler) plan() *Plan {
	g := n.wholeGroup()
	n.assumeLong(g)
	best := n.attempt(g)
	if soft := n.softened(g); soft != nil && !best.packs && !best.jams && len(g.pieces[n.lead(g)].free) >= 3 {
		if other := n.attempt(group{g.pieces, soft}); other.gain() > leastGain*best.gain() {
			best = other
			reordersSum := func(e edge) bool { return e.soft && g.pieces[e.Source].update.op == "+" }
			best.reordered = best.reordered || slices.ContainsFunc(soft, reordersSum)
		}
	}
	if best.gain() < leastGain && !best.packs && !best.jams {
		giveUp(cmp.Or(best.failure, "no other order gains enough"))
	}
	var used []*ir.Var
	ir.Vars(best.body, func(v *ir.Var) {
		v = n.canonical(v)
		if slices.Contains(n.locals, v) && !slices.Contains(used, v) {
			used = append(used, v)
		}
	})
	body, tests := build.Scoped(used, n.allocateOnce(n.spellBounds(best.body))), n.guard(g, best)
	shared, own := n.heapOf(body)
	return &Plan{
		SharedHeap: shared, OwnHeap: own, Cost: best.cost, Scratch: n.scratchVars(),
		Body: body, Tests: append(n.narrowingTests(), tests...),
		KeepsLast: n.keepsLast, Actions: best.actions, Reduced: n.reduced(),
		LeavesMuch: !best.packs && (best.has(Tile) || best.skipsNarrow),
		Reordered:  best.reordered || slices.ContainsFunc(n.reductions, changesBits),
	}
}

// attempt returns an outcome with no gain if the group cannot be arranged.
func (n *scheduler) attempt(g group) (result outcome) {
	defer catch(&result.failure)
	n.outcome = outcome{placements: map[*statement][]placement{}}
	body := n.arrange(g, context{facts: n.assumed, threaded: !n.Enabled(Threads)})
	n.body = body
	n.cost = n.estimate(g, n.outcome)
	return n.outcome
}
