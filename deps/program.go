// Package deps establishes facts about loops: symbolic values, aliasing,
// liveness, array data flow, routine summaries and dependences. It never edits
// the tree.
//
// One symbolic walk (walk.go) describes a loop body or a routine by the memory
// that it touches, in terms of the values that variables have on entry. Such a
// summary does not depend on where it is used, so it is made once and
// substituted into the enclosing loop or the caller. A [Site] adds what is
// known where a loop stands, and [Site.Analyze] classifies the loop.
package deps

import (
	"maps"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// Program holds the facts about one file of a program. It is not safe for concurrent use.
type Program struct {
	linked         *Linked
	file           *ir.File
	assumeAliasing bool
	table          *sym.Table
	objects        map[*ir.Var]*object
	routines       map[*ir.Routine]*routine
	overlaps       map[[2]*object]bool
	reaches        map[*ir.Routine]*reach
	// called holds the files that the file's calls may lead to.
	called  map[*ir.File]bool
	relied  map[*ir.Routine]bool
	closure *closure
	scopes  map[*ir.Routine]*Scope
	// threaded is what the program's own threads may run, and calls holds each routine's body as a loop of one trip.
	threaded *reach
	calls    map[*ir.Routine]*ir.Loop
	// world stands for files and devices, and constants for literal storage.
	world, constants *object
	// callDepth counts the routine summaries under way.
	callDepth int
	epochs    int
	// foreignSteps counts the expressions built for the summaries of other files' routines.
	foreignSteps int
	// configurable is set once a configurable constant has been evaluated.
	configurable bool
}

// NewProgram starts the analysis of a file on its own; see [Linked.Program].
func NewProgram(file *ir.File, assumeAliasing bool) *Program {
	return Link(file).Program(file, assumeAliasing)
}

// Program starts the analysis of one of the files. With assumeAliasing, dummy
// arguments may overlap each other and global storage.
func (l *Linked) Program(file *ir.File, assumeAliasing bool) *Program {
	p := &Program{
		linked: l, file: file, assumeAliasing: assumeAliasing, table: sym.NewTable(), objects: map[*ir.Var]*object{},
		routines: map[*ir.Routine]*routine{}, reaches: map[*ir.Routine]*reach{}, relied: map[*ir.Routine]bool{},
	}
	p.overlaps = map[[2]*object]bool{}
	p.scopes, p.calls = map[*ir.Routine]*Scope{}, map[*ir.Routine]*ir.Loop{}
	p.closure = &closure{root: p, peers: map[*ir.File]*Program{file: p}, lifetimes: map[extent]*lifetime{}, entries: map[*ir.Routine][]relation{}}
	p.world = p.objectOf(ir.NewVar("", ir.UnknownType, ir.Automatic))
	p.constants = p.objectOf(ir.NewVar("", ir.UnknownType, ir.Automatic))
	return p
}

// builtPerStep is how many expressions count as much as one linear system.
const builtPerStep = 100

// Steps measures the work so far, in linear systems solved, for budgets that are repeatable.
func (p *Program) Steps() int { return p.table.Steps + p.table.Built/builtPerStep }

// Release forgets the analyses of a routine's loops; what is needed again is worked out again.
// To ask more of a [Loop] that is already analysed, call restore first.
func (p *Program) Release(code *ir.Routine) (restore func()) {
	r, scope := p.routines[code], p.scopes[code]
	if scope == nil {
		return func() {}
	}
	loops, analyses := r.loops, map[*Site]*Loop{}
	r.loops = map[ir.Stmt]*loopSummary{}
	for _, site := range scope.sites {
		analyses[site], site.analysis = site.analysis, nil
	}
	return func() {
		maps.Copy(r.loops, loops)
		for site, analysis := range analyses {
			site.analysis = analysis
		}
	}
}

// routine holds the facts about one routine that do not depend on a place in it.
type routine struct {
	*Program
	code *ir.Routine
	// names maps each object to a variable that names it here.
	names map[*object]*ir.Var
	// exposed lists the scalars used here or in callees that can change
	// without being named.
	exposed []*object
	// assigned holds the objects that a statement here may define by name.
	assigned map[*object]bool
	// results holds the function results of the routine and its entries.
	results  map[*object]bool
	tangles  tangles
	pointers *pointerRoots
	// safeCalls is set only in the view of a routine that trusts one loop's hints.
	safeCalls *safeCalls

	// fixed puts in the values of the constants that are not configurable.
	fixed           *sym.Subst
	constantsByName map[string]*ir.Var

	loops       map[ir.Stmt]*loopSummary
	summary     *routineSummary
	summarizing bool
	// oversized is set if the routine has no summary because it is past a budget.
	oversized bool
}

func (p *Program) routine(code *ir.Routine) *routine {
	if r := p.routines[code]; r != nil {
		return r
	}
	r := &routine{Program: p, code: code, names: map[*object]*ir.Var{}, loops: map[ir.Stmt]*loopSummary{}}
	p.routines[code] = r
	r.tangles = findTangles(code.Body)
	r.assigned = p.assignedIn(code.Body)
	name := func(v *ir.Var) {
		if v.Storage == nil {
			return
		}
		if o := p.objectOf(v); r.names[o] == nil {
			r.names[o] = v
			if o.isScalar() && (o.class() != ir.Automatic || o.reachable) {
				r.exposed = append(r.exposed, o)
			}
		}
	}
	ir.Vars(code.Body, name)
	for _, v := range code.Vars {
		name(v)
	}
	r.exposeCalleeScalars()
	r.findResults()
	return r
}

func (r *routine) findResults() {
	r.results = map[*object]bool{}
	add := func(v *ir.Var) {
		if v != nil && v.Storage != nil {
			r.results[r.objectOf(v)] = true
		}
	}
	add(r.code.Result)
	ir.Walk(r.code.Body, func(s ir.Stmt) bool {
		if entry, ok := s.(*ir.Entry); ok {
			add(entry.Result)
		}
		return true
	})
}

func (r *routine) exposeCalleeScalars() {
	if r.callDepth >= maxCallDepth || !r.linked.outlines[r.code].lasting && !r.reachOf(r.code).lasting {
		return
	}
	r.callDepth++
	defer func() { r.callDepth-- }()
	listed := map[*object]bool{}
	for _, call := range r.linked.outlines[r.code].calls {
		for _, callee := range r.glanced(call, fewStatements) {
			for _, o := range r.routine(callee).exposed {
				if o.outlivesCalls() && r.names[o] == nil && !listed[o] && len(r.exposed) < maxExposed {
					listed[o] = true
					r.exposed = append(r.exposed, o)
				}
			}
		}
	}
}

// Limits that keep the analysis linear in the size of the file.
const (
	maxCallDepth = 40
	maxExposed   = 200
)

// assignedIn returns the objects that list may define by name.
func (p *Program) assignedIn(list []ir.Stmt) map[*object]bool {
	assigned := map[*object]bool{}
	definitions(list, func(target ir.Expr) {
		if v := rootVar(target); v != nil && v.Storage != nil {
			assigned[p.objectOf(v)] = true
		}
	}, p.mayDefineArg)
	return assigned
}

// mayDefineArg reports whether a call may store into an argument passed by reference.
func (p *Program) mayDefineArg(call *ir.Call, i int) bool {
	callees := p.Callees(call)
	if p.callSites().mayDefine(callees, call, i) {
		return true
	}
	p.relyOnReach(callees)
	return false
}

// definitions calls visit on each expression that list may store into.
func definitions(list []ir.Stmt, visit func(ir.Expr), definesArg func(*ir.Call, int) bool) {
	var inExpr func(ir.Expr) bool
	visitAll := func(targets []ir.Expr) {
		for _, target := range targets {
			ir.Inspect(target, func(e ir.Expr) bool { visit(e); return true })
		}
	}
	inExpr = func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Update:
			visit(e.Target)
		case *ir.ImpliedDo:
			visit(ir.NewRef(e.Index))
		case *ir.OpaqueExpr:
			visitAll(e.Operands)
		case *ir.BlockExpr:
			definitions(e.Body, visit, definesArg)
		case *ir.Call:
			for i, arg := range e.Args {
				if e.ByReference && definesArg(e, i) {
					visit(arg)
				}
			}
		}
		return true
	}
	ir.Walk(list, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			visit(s.Target)
		case *ir.Loop:
			visit(ir.NewRef(s.Index))
		case *ir.Opaque:
			visitAll(s.Operands)
		case *ir.IO:
			if s.Verb == "read" {
				visitAll(s.Items)
			}
			for _, spec := range s.Specs {
				if spec.Defined && spec.Value != nil {
					visit(spec.Value)
				}
			}
		}
		ir.Exprs(s, func(e ir.Expr) { ir.Inspect(e, inExpr) })
		return true
	})
}

// rootVar returns the variable that e is, or is a part of.
func rootVar(e ir.Expr) *ir.Var {
	switch e := e.(type) {
	case *ir.Ref:
		return e.Var
	case *ir.Index:
		if e.Base.Type().Kind != ir.Pointer {
			return rootVar(ir.Bare(e.Base))
		}
	case *ir.Member:
		return rootVar(ir.Bare(e.Base))
	case *ir.Substring:
		return rootVar(e.Base)
	case *ir.Paren:
		return rootVar(e.X)
	}
	return nil
}
