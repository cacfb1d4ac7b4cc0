package deps

import (
	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/jumps"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// routineFacts holds the facts about one routine that do not depend on a place in it.
type routineFacts struct {
	*Program
	code    *ir.Routine
	aliases *alias.Routine
	// apartPaths remembers the answers of inOtherBlocks.
	apartPaths map[pathPair]bool
	// names maps each object to a variable that names it here.
	names map[*object]*ir.Var
	// exposed lists the scalars used here or in callees that can change without being named. Of
	// them, so many are unnamed: only callees have a name for them.
	exposed []*object
	unnamed int
	// sharers remembers the answers of exposedTo.
	sharers map[*object][]*object
	// steady holds the names of ASSOCIATE that their selectors can stand for. It is nil until needed.
	steady map[*ir.Var]bool
	// origins remembers those of the routine's own pointers.
	origins map[*ir.Var][]origin
	// results holds the function results of the routine and its entries.
	results      map[*object]bool
	unstructured jumps.Unstructured
	// safeCalls is set only in the view of a routine that trusts one loop's hints.
	safeCalls *safeCalls
	view
	// entry, if set, is the ENTRY that summary is for.
	entry *ir.Entry

	// fixed puts in the values of the constants that are not configurable.
	fixed           *sym.Subst
	constantsByName map[string]*ir.Var

	loops       map[ir.Stmt]*loopSummary
	summary     *routineSummary
	summarizing bool
	// partings holds, in an outline, the uses of each array parameter.
	partings map[*ir.Var]*Parting
	// gap names the budget, if any, for lack of which the routine has no summary.
	gap Gap
}

// Limits that keep the analysis linear in the size of the file.
const (
	maxCallDepth = 40
	maxExposed   = 200
)

func (p *Program) routine(code *ir.Routine) *routineFacts {
	if r := p.routines[code]; r != nil {
		return r
	}
	r := &routineFacts{
		Program:      p,
		code:         code,
		aliases:      p.objects.Routine(code),
		apartPaths:   map[pathPair]bool{},
		sharers:      map[*object][]*object{},
		origins:      map[*ir.Var][]origin{},
		names:        map[*object]*ir.Var{},
		unstructured: jumps.Find(code.Body),
		loops:        map[ir.Stmt]*loopSummary{},
	}
	p.routines[code] = r
	ir.Vars(code.Body, r.noteName)
	for _, v := range code.Vars {
		r.noteName(v)
	}
	r.exposeCalleeScalars()
	r.findResults()
	return r
}

func (r *routineFacts) noteName(v *ir.Var) {
	if v.Storage == nil {
		return
	}
	r.noteObject(r.objectOf(v), v)
	if v.Allocatable || v.Pointer {
		r.noteObject(r.objects.DescriptorOf(v), v)
	}
}

func (r *routineFacts) noteObject(o *object, v *ir.Var) {
	if r.names[o] != nil {
		return
	}
	r.names[o] = v
	if o.IsScalar() && (o.Class() != ir.Automatic || o.Reachable) {
		r.exposed = append(r.exposed, o)
	}
}

// nameOf returns the routine's own name for an object, or else any.
func (r *routineFacts) nameOf(o *object) *ir.Var {
	if v := r.names[o]; v != nil {
		return v
	}
	return o.Vars[0]
}

func (r *routineFacts) findResults() {
	r.results = map[*object]bool{}
	add := func(v *ir.Var) {
		if syntax.HasStorage(v) {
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

// exposeCalleeScalars lets the walk follow the lasting scalars that only the routine's callees name.
func (r *routineFacts) exposeCalleeScalars() {
	if r.callDepth >= maxCallDepth {
		return
	}
	r.callDepth++
	defer func() { r.callDepth-- }()
	listed := map[*object]bool{}
	for _, call := range r.OutlineOf(r.code).Calls {
		for _, callee := range r.Callees(call) {
			if len(r.exposed) >= maxExposed || !r.TraitsOf(callee).HasLastingScalar {
				continue
			}
			for _, o := range r.routine(callee).exposed {
				lasts := o.OutlivesCalls() || callee.Host != nil && !r.routine(callee).declares(o)
				if lasts && r.names[o] == nil && !listed[o] && len(r.exposed) < maxExposed {
					listed[o] = true
					r.exposed = append(r.exposed, o)
				}
			}
		}
	}
	r.unnamed = len(listed)
}
