// Package pass defines what a pass is given, a [Nest], and what an enabling pass returns, a [Rewrite].
//
// A pass reads its nest and changes nothing in it. It can have a rewrite of the loop analysed, say why it refused,
// and put questions to the [Driver].
package pass

import (
	"slices"
	"sync"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/clone"
	"github.com/restructure/restructure/transform/internal/stack"
	"github.com/restructure/restructure/transform/internal/version"
	"github.com/restructure/restructure/transform/machine"
)

// Options are the user's, as the directives around a loop leave them. See package transform for their meanings.
type Options struct {
	Roundoff     int
	MinWork      int64
	Machine      machine.Description
	Reproducible bool
	NoParallel   bool
	Disable      []string
	// Schedule, unless it is nil, is the clause that a plan asks for where any schedule is safe.
	Schedule *ir.Clause
}

// Enabled reports whether the user has left a pass on.
func (o Options) Enabled(name string) bool { return !slices.Contains(o.Disable, name) }

// Driver answers what only the planner of a routine knows.
type Driver interface {
	// Solve returns the first version that the passes find for a nest's goal, or nil.
	Solve(n *Nest) *version.Version
	// OptionsAt returns the options that hold for a loop.
	OptionsAt(loop ir.Stmt) Options
	// Outer returns the nest around the input's loop of which this is a copy, or nil.
	Outer(loop ir.Stmt) *Nest
	// Credit returns the step that reports what was done to a copy of an inner loop.
	Credit(loop ir.Stmt, done version.Record) func()
	// WhyNoThreads says why no loop of the routine is to get threads, if that is so.
	WhyNoThreads() string
	// Capacity returns the most bytes that any call gives an argument of the routine, or 0 if that is not known.
	Capacity(v *ir.Var) int64
}

// Context is what the nests of one routine share.
type Context struct {
	File    *ir.File
	Routine *ir.Routine
	Program *deps.Program
	Cost    *cost.Model
	Clones  *clone.Set
	Stack   *stack.Meter
	Driver  Driver

	// tripTests holds the number of trips that each test made by [Nest.AtLeast] ensures.
	tripTests map[ir.Expr]int64
}

// MayRaise reports whether evaluating e, where the original did not, could raise an exception that the program
// watches for.
func (c *Context) MayRaise(e ir.Expr) bool {
	return c.File.WatchesExceptions && ir.Contains(e, func(x ir.Expr) (computes bool) {
		ir.Operands(x, func(operand ir.Expr) { computes = computes || operand.Type().IsFloat() })
		return computes
	})
}

// Goal is what a loop is being rewritten for.
type Goal uint8

const (
	// ForThreads seeks a version that runs on threads.
	ForThreads Goal = iota
	// ForLanes seeks one that runs in vector lanes alone.
	ForLanes
	// ForOrder offers each rewritten loop to the scheduler, and gives threads to those that it leaves.
	ForOrder
)

// Nest is a counted loop and what is known of it: one of the input, or a rewrite of one.
type Nest struct {
	*Context
	Options
	Scope *deps.Scope
	Site  *deps.Site
	Loop  *ir.Loop
	Facts *deps.Loop

	Goal Goal
	// Path holds the places in the driver's table of the passes that led here.
	Path   []int
	Effort *Effort
	// IsPart is set if the loop may run only a few of the input's iterations.
	IsPart bool
	// InRegion is set if the loop is going to stand in a parallel region.
	InRegion bool
	// Protected lists the reductions that a check around the loop allows to be reordered.
	Protected []*ir.Var

	levels func() []deps.Level
}

// Effort is shared by all the rewrites of one loop: their budget, and their remarks for the report.
type Effort struct {
	// Refusals are the reasons, other than dependences, why versions fell through.
	Refusals []Refusal
	// Trusts lists the hints that the analysis has taken for true.
	Trusts []*ir.Hint
	// WhyOrderKept says why a nest that might gain by another order was not given one.
	WhyOrderKept string

	nests int
	// deadline is the analysis's step count at which no more passes are tried.
	deadline int
}

// Refusal says why a pass left a loop alone. Var and Hint may be empty.
type Refusal struct {
	Var           *ir.Var
	Message, Hint string
}

// These bound the rewrites of one loop that are analysed, and the steps that they take.
const (
	maxNests = 40
	maxSteps = 2500
)

// NewNest analyses a loop of scope.
func (c *Context) NewNest(scope *deps.Scope, loop *ir.Loop, e *Effort) *Nest {
	return c.NestAt(scope, scope.Site(loop), loop, e)
}

// NestAt is [Context.NewNest] for a site of the loop that knows more than scope does.
func (c *Context) NestAt(scope *deps.Scope, site *deps.Site, loop *ir.Loop, e *Effort) *Nest {
	e.nests++
	e.Trusts = ir.AppendNew(e.Trusts, site.Analyze().Trusts...)
	n := &Nest{Context: c, Options: c.Driver.OptionsAt(loop), Effort: e}
	n.describe(scope, site, loop, site.Analyze())
	return n
}

func (n *Nest) describe(scope *deps.Scope, site *deps.Site, loop *ir.Loop, facts *deps.Loop) {
	n.Scope = scope
	n.Site = site
	n.Loop = loop
	n.Facts = facts
	n.levels = sync.OnceValue(func() []deps.Level { return n.Cost.Levels(n.Routine, facts) })
}

// Levels returns the loop and the loops inside it, outer before inner.
func (n *Nest) Levels() []deps.Level { return n.levels() }

// Propose returns the nest of a loop in list, when list stands in for n's loop.
func (n *Nest) Propose(list []ir.Stmt, loop *ir.Loop) *Nest {
	return n.Derived(n.Site.Replace(list), loop)
}

// Surveyed is [Nest.Propose] for a loop that is only going to be taken apart.
func (n *Nest) Surveyed(list []ir.Stmt, loop *ir.Loop) *Nest {
	other, scope := *n, n.Site.Replace(list)
	site := scope.Site(loop)
	other.describe(scope, site, loop, site.Survey())
	return &other
}

// Derived returns the nest of a loop of scope, which holds a rewrite of n's.
func (n *Nest) Derived(scope *deps.Scope, loop *ir.Loop) *Nest {
	return n.DerivedAt(scope.Site(loop), loop)
}

// DerivedAt is [Nest.Derived] for a loop whose site is at hand.
func (n *Nest) DerivedAt(site *deps.Site, loop *ir.Loop) *Nest {
	derived := n.NestAt(site.Scope(), site, loop, n.Effort)
	derived.Goal = n.Goal
	derived.Path = slices.Clip(n.Path)
	derived.IsPart = n.IsPart
	derived.InRegion = n.InRegion
	derived.Protected = n.Protected
	derived.NoParallel = derived.NoParallel || n.NoParallel
	return derived
}

// StartBudget gives the rewrites of the loop their steps, from now on.
func (n *Nest) StartBudget() { n.Effort.deadline = n.Program.Steps() + maxSteps }

// For returns the same loop with another goal, and a budget of its own.
func (n *Nest) For(goal Goal) *Nest {
	other := *n
	other.Goal = goal
	other.Path = nil
	other.Effort = &Effort{}
	other.StartBudget()
	return &other
}

// IsOutOfEffort is also true of a serial loop that cannot be analysed once more within the budget.
func (n *Nest) IsOutOfEffort() bool {
	return n.Effort.nests > maxNests || n.Program.Steps() > n.Effort.deadline || n.IsCostlySerial()
}

// IsFarOverBudget reports whether a pass that is under way should stop too.
func (n *Nest) IsFarOverBudget() bool { return n.Program.Steps() > n.Effort.deadline+maxSteps }

// IsCostlySerial reports whether the loop has too many dependences for rewrites to be tried on.
func (n *Nest) IsCostlySerial() bool { return len(n.Facts.Carried)*n.Facts.Steps > 2*maxSteps }

// Refuse notes for the report why a pass leaves the loop alone. v may be nil.
func (n *Nest) Refuse(v *ir.Var, message, hint string) {
	if !slices.ContainsFunc(n.Effort.Refusals, func(r Refusal) bool { return r.Message == message }) {
		n.Effort.Refusals = append(n.Effort.Refusals, Refusal{v, message, hint})
	}
}

// HasFixedBounds reports whether the bounds can be evaluated again, anywhere in or around the loop.
func (n *Nest) HasFixedBounds() bool {
	return !slices.ContainsFunc([]ir.Expr{n.Loop.Lo, n.Loop.Hi, n.Loop.Step}, func(e ir.Expr) bool {
		return e != nil && !n.Facts.IsInvariant(e)
	})
}

// OnlyObstacles reports whether every obstacle has one of the causes.
func (n *Nest) OnlyObstacles(causes ...deps.Cause) bool {
	isOther := func(o deps.Obstacle) bool { return !slices.Contains(causes, o.Cause) }
	return !slices.ContainsFunc(n.Facts.Obstacles, isOther)
}

// IsAnalysed reports whether the loop is counted and all its effects have been followed.
func (n *Nest) IsAnalysed() bool {
	return n.OnlyObstacles(deps.InputOutput, deps.Stops, deps.UnknownCall, deps.Leaves)
}

// HasAliasedDependence reports whether a dependence comes from two names that may share storage.
func (n *Nest) HasAliasedDependence() bool {
	return slices.ContainsFunc(n.Facts.Carried, func(d *deps.Dependence) bool { return d.Aliased })
}

// CarriesThroughMemory reports whether the loop has a dependence on anything but an arithmetic scalar.
func (n *Nest) CarriesThroughMemory() bool {
	return slices.ContainsFunc(n.Facts.Carried, func(d *deps.Dependence) bool {
		return d.Var == nil || !d.Var.Type.IsArithmetic()
	})
}

// Shape returns the nest for the cost model.
func (n *Nest) Shape() cost.Nest { return cost.Nest{Model: n.Cost, Facts: n.Facts, Levels: n.Levels()} }

// Charge adds to a version of the loop some operations for each iteration: serial ones, and ones that threads share.
// what names them, for the report if the version does not pay.
func (n *Nest) Charge(v *version.Version, serial, shared float64, what string) {
	each := max(n.Cost.TotalOperations(n.Loop.Body), 1)
	v.Cost = v.Cost.Plus(cost.Overhead(serial/each, shared/each, "the body is too small to pay for "+what))
}

// IsProfitable reports whether a version is expected to pay at some size. With the cost model off, all are.
func (n *Nest) IsProfitable(v *version.Version) bool { return n.MinWork == 0 || v.Cost.Pays() }
