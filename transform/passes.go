package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// pass makes a version of a loop, or returns nil if it does not apply.
type pass struct {
	name string
	run  func(*nest) *version
}

// passes are tried in order, the least intrusive first, and the first version wins.
func passes() []pass {
	return []pass{
		{"pin", (*nest).pinBounds},
		{"promote", (*nest).promote},
		{protectPass, (*nest).protect},
		{"threads", (*nest).threads},
		{"structure", (*nest).structure},
		{"unswitch", (*nest).unswitch},
		{"select", (*nest).selectByBlocks},
		{"wraparound", (*nest).wrapAround},
		{"scan", (*nest).scan},
		{"search", (*nest).search},
		{"split", (*nest).splitIndex},
		{"lookahead", (*nest).saveBlockEdges},
		{"distribute", (*nest).distribute},
		{"nodesplit", (*nest).splitNodes},
	}
}

const protectPass = "protect"

// These steps are not tried in turn, but can be switched off like passes.
const (
	countedStep   = "counted"
	hoistStep     = "hoist"
	inductionStep = "induction"
	privatizeStep = "privatize"
	cloneStep     = "clone"
	inspectStep   = "inspect"
	stripStep     = "strips"
	simdStep      = "simd"
	frackStep     = "frack"
	regionStep    = "region"
	pipelineStep  = "pipeline"
)

// PassNames lists the passes, and then the other steps that can be switched off.
func PassNames() []string {
	var names []string
	for _, p := range passes() {
		names = append(names, p.name)
	}
	return append(append(names, reorderSteps...), countedStep, hoistStep, inductionStep, privatizeStep, cloneStep, inspectStep, stripStep, simdStep, frackStep, regionStep, pipelineStep)
}

func (u *unit) enabled(name string) bool { return !slices.Contains(u.Disable, name) }

// nest is a counted loop under consideration: one of the input, or a rewrite of one.
type nest struct {
	*planner
	// Options are the planner's, as the directives around the loop leave them.
	Options
	scope *deps.Scope
	loop  *ir.Loop
	site  *deps.Site
	facts *deps.Loop
	shape []deps.Level
	// source is set if the loop is one of the input, not a rewrite.
	source *candidate
	// isPart is set if the loop may run only a few of the input's iterations.
	isPart bool
	// tried lists the passes that led here. None is used twice on one path.
	tried  []string
	effort *effort
	// protected lists the reductions that a check around the loop allows to be reordered.
	protected []*ir.Var
}

// effort is shared by all the rewrites of one loop.
type effort struct {
	nests int
	// deadline is the analysis's step count at which no more passes are tried.
	deadline int
	// refusals are the reasons, other than dependences, why versions fell through.
	refusals []Reason
	// trusts lists the hints that the analysis has taken for true.
	trusts []*ir.Hint
	// keptOrder says why a nest that might gain by another order was not given one.
	keptOrder string
}

// These bound the rewrites of one loop that are analysed, and the steps that they take.
const (
	maxNests = 40
	maxSteps = 2500
)

func (p *planner) newNest(scope *deps.Scope, loop *ir.Loop, e *effort) *nest {
	return p.nestAt(scope, scope.Site(loop), loop, e)
}

func (p *planner) nestAt(scope *deps.Scope, site *deps.Site, loop *ir.Loop, e *effort) *nest {
	e.nests--
	e.trusts = ir.AppendNew(e.trusts, site.Analyze().Trusts...)
	return &nest{planner: p, Options: p.optionsAt(loop), scope: scope, loop: loop, site: site, facts: site.Analyze(), effort: e}
}

// propose returns the nest of a loop in list, when list stands in for n's loop.
func (n *nest) propose(list []ir.Stmt, loop *ir.Loop) *nest {
	return n.derived(n.site.Replace(list), loop)
}

// surveyed is propose for a loop that is only going to be taken apart.
func (n *nest) surveyed(list []ir.Stmt, loop *ir.Loop) *nest {
	other := *n
	other.scope, other.loop, other.source, other.shape = n.site.Replace(list), loop, nil, nil
	other.site = other.scope.Site(loop)
	other.facts = other.site.Survey()
	return &other
}

func (n *nest) derived(scope *deps.Scope, loop *ir.Loop) *nest {
	derived := n.newNest(scope, loop, n.effort)
	derived.tried, derived.isPart = slices.Clip(n.tried), n.isPart || slices.Contains(n.tried, "split")
	derived.protected = n.protected
	derived.NoParallel = derived.NoParallel || n.NoParallel
	return derived
}

// isOutOfEffort is also true of a serial loop that cannot be analysed once more within the budget.
func (n *nest) isOutOfEffort() bool {
	return n.effort.nests < 0 || n.program.Steps() > n.effort.deadline || n.isCostlySerial()
}

func (n *nest) isCostlySerial() bool {
	// Each dependence is one more that a rewrite would have to be rid of.
	return len(n.facts.Carried)*n.facts.Steps > 2*maxSteps
}

// best returns the first version that a pass finds, or nil.
func (n *nest) best() *version {
	before := n.tried
	defer func() { n.tried = before }()
	for _, p := range passes() {
		if n.isOutOfEffort() && p.name != "threads" {
			continue
		}
		if slices.Contains(before, p.name) || !n.enabled(p.name) {
			continue
		}
		n.tried = append(slices.Clip(before), p.name)
		if v := p.run(n); v != nil {
			if n.Trace != nil {
				n.Trace(p.name, n.routine, v.body)
			}
			return v
		}
	}
	return nil
}

func (n *nest) refuse(v *ir.Var, message, hint string) {
	reason := Reason{Message: Phrase{Format: message}, Hint: Phrase{Format: hint}}
	if v != nil {
		reason.Variable = v.Name
	}
	if !slices.ContainsFunc(n.effort.refusals, func(r Reason) bool { return r.Message.Format == message }) {
		n.effort.refusals = append(n.effort.refusals, reason)
	}
}

// hasFixedBounds reports whether the bounds can be evaluated again, anywhere in or
// around the loop.
func (n *nest) hasFixedBounds() bool {
	return !slices.ContainsFunc([]ir.Expr{n.loop.Lo, n.loop.Hi, n.loop.Step}, func(e ir.Expr) bool {
		return e != nil && !n.facts.IsInvariant(e)
	})
}

// onlyObstacles reports whether every obstacle has one of the causes.
func (n *nest) onlyObstacles(causes ...deps.Cause) bool {
	return !slices.ContainsFunc(n.facts.Obstacles, func(o deps.Obstacle) bool { return !slices.Contains(causes, o.Cause) })
}

// isAnalysed reports whether the loop is counted and all its effects have been followed.
func (n *nest) isAnalysed() bool {
	return n.onlyObstacles(deps.InputOutput, deps.Stops, deps.UnknownCall, deps.Leaves)
}
