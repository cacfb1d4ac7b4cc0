package pointsto

import (
	"cmp"
	"slices"
	"sync"

	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file says where a program starts, what the code around it can reach, and how often each routine is analysed.

// program is the solution for all the files.
type program struct {
	*solver
	graph *calls.Graph
	views map[*ir.File]*calls.View
	// instances holds the analyses of each routine. Among them is the shared one, which
	// stands for all the calls that have none of their own.
	instances map[*ir.Routine][]*instance
	shared    map[*ir.Routine]*instance
	isCloned  map[*ir.Routine]bool
	freshness map[*ir.Routine]*freshness
	// reaches holds a *reach for each routine that has been asked about.
	reaches sync.Map
	// unread lists the instances whose bodies have yet to be turned into constraints.
	unread []*instance
	// lasting holds the blocks of static variables, of global ones by their symbols, and of routines.
	lasting map[any]*block
	isOpen  bool
	// hasFailed is set if the program does what the tree does not show.
	hasFailed bool
}

// instance is a routine as some of its calls run it.
type instance struct {
	*program
	routine *ir.Routine
	file    *ir.File
	// registers hold the scalars whose address is never taken, and locals the other automatic variables.
	registers map[*ir.Var]*node
	locals    map[*ir.Var]*block
}

// These budgets count statements. The clones may add so many to a program, and
// the sets of places shrink as it grows, so that the work for each statement stays bounded.
const (
	maxCloned         = 30_000
	placesInAll       = 1_000_000
	fewestPlaces      = 8
	mostPlaces        = 128
	stepsPerStatement = 400
)

// solved returns nil for a program that is beyond the analysis. If fromAnywhere is set, any routine may be called from
// out of sight.
func solved(graph *calls.Graph, fromAnywhere bool) *program {
	p := &program{
		graph: graph, views: map[*ir.File]*calls.View{}, lasting: map[any]*block{},
		instances: map[*ir.Routine][]*instance{}, shared: map[*ir.Routine]*instance{},
		freshness: map[*ir.Routine]*freshness{},
	}
	for _, file := range graph.Files() {
		p.views[file] = graph.ViewFrom(file)
	}
	size := p.chooseClones()
	p.solver = newSolver(min(max(placesInAll/max(size, 1), fewestPlaces), mostPlaces), p.callFromOutside)
	p.start(fromAnywhere)
	for !p.hasFailed && p.steps <= stepsPerStatement*(size+maxCloned) {
		if last := len(p.unread) - 1; last >= 0 {
			in := p.unread[last]
			p.unread = p.unread[:last]
			in.statements(in.routine.Body)
		} else if !p.propagate() {
			return p
		}
	}
	return nil
}

// routines yields those written in C.
func (p *program) routines(yield func(*ir.Routine) bool) {
	for _, file := range p.graph.Files() {
		for _, r := range file.Routines {
			if file.Language == ir.C && !yield(r) {
				return
			}
		}
	}
}

// chooseClones picks the routines to be analysed for each call: the smallest
// first, counting their own clones. It returns the size of the program with them.
func (p *program) chooseClones() (size int) {
	plain := p.sizeWithClones(0)
	for _, limit := range []int{maxCloned, 400, 80, 16, 4} {
		if size = p.sizeWithClones(limit); size <= plain+maxCloned {
			return size
		}
	}
	return p.sizeWithClones(0)
}

// sizeWithClones clones the routines that have at most so many statements, and do not close a cycle of calls.
func (p *program) sizeWithClones(limit int) (total int) {
	const underWay = -1
	p.isCloned = map[*ir.Routine]bool{}
	sizes, closesCycle := map[*ir.Routine]int{}, map[*ir.Routine]bool{}
	var measure func(r *ir.Routine)
	measure = func(r *ir.Routine) {
		if sizes[r] != 0 {
			closesCycle[r] = closesCycle[r] || sizes[r] == underWay
			return
		}
		sizes[r] = underWay
		size := 1 + p.graph.OutlineOf(r).Size
		for _, call := range p.graph.OutlineOf(r).Calls {
			for _, callee := range p.views[p.graph.FileOf(r)].DefinitionsOf(syntax.CalleeName(call)) {
				measure(callee)
				if p.isCloned[callee] {
					size += sizes[callee]
				}
			}
		}
		sizes[r] = size
		p.isCloned[r] = size <= limit && !closesCycle[r] && passesPointers(r)
		total += size
	}
	for r := range p.routines {
		measure(r)
	}
	return total
}

func passesPointers(r *ir.Routine) bool {
	mayPoint := func(v *ir.Var) bool { return v != nil && (v.Type.Kind == ir.Pointer || v.Type.Kind == ir.Struct) }
	return mayPoint(r.Result) || slices.ContainsFunc(r.Params, mayPoint)
}

// start adds the initial values, and the calls that come from outside.
func (p *program) start(fromAnywhere bool) {
	hasMain := false
	for r := range p.routines {
		hasMain = hasMain || syntax.IsMain(r)
		if fromAnywhere || syntax.IsMain(r) || r.Escapes && hasHiddenCalls(p.graph.FileOf(r)) {
			p.escapeBlock(p.blockOfRoutine(r))
		}
	}
	isFortran := func(file *ir.File) bool { return file.Language != ir.C }
	if fromAnywhere || !hasMain || p.graph.IsLibrary() || slices.ContainsFunc(p.graph.Files(), isFortran) {
		p.open()
	}
	defined := map[*block]bool{}
	for v, file := range p.lastingVars {
		p.newInstance(nil, file).initialize(v)
		if linkage := file.Linkage[v.Name]; v.Storage.Class != ir.Global || linkage != nil && linkage.Defined {
			defined[p.lastingBlock(v)] = !fromAnywhere && !slices.Contains(libraryVariables, v.Name)
		}
		p.hasFailed = p.hasFailed || len(file.Aliases) > 0 || v.Storage.Class == ir.Indirect
	}
	for v := range p.lastingVars {
		if b := p.lastingBlock(v); !defined[b] {
			p.escapeBlock(b)
		}
	}
}

// hasHiddenCalls reports whether an attribute may have a routine of the file run where no call shows it.
func hasHiddenCalls(file *ir.File) bool {
	for _, linkage := range file.Linkage {
		if linkage.Kept || linkage.Weak || linkage.Constructor || linkage.Destructor || linkage.Alias != "" {
			return true
		}
	}
	return false
}

// lastingVars yields the static and global variables of C, some more than once.
func (p *program) lastingVars(yield func(*ir.Var, *ir.File) bool) {
	for _, file := range p.graph.Files() {
		if file.Language != ir.C {
			continue
		}
		vars := slices.Clone(file.Globals)
		for _, r := range file.Routines {
			vars = append(vars, r.Vars...)
		}
		seen := map[*ir.Var]bool{}
		for _, v := range vars {
			if v.Storage == nil || v.Storage.Class == ir.Automatic || seen[v] {
				continue
			}
			seen[v] = true
			if !yield(v, file) {
				return
			}
		}
	}
}

// open lets code out of sight name all that the files export.
func (p *program) open() {
	if p.isOpen {
		return
	}
	p.isOpen = true
	for r := range p.routines {
		if !r.Private {
			p.escapeBlock(p.blockOfRoutine(r))
		}
	}
	for v := range p.lastingVars {
		if v.Storage.Class == ir.Global {
			p.escapeBlock(p.lastingBlock(v))
		}
	}
}

// callFromOutside lets code out of sight call a routine that has escaped.
func (p *program) callFromOutside(b *block) {
	if b.routine == nil {
		return
	}
	callee := p.sharedInstance(b.routine)
	for _, param := range b.routine.Params {
		callee.assignVar(param, param.Type, p.fromOutside)
	}
	if result := b.routine.Result; result != nil {
		callee.escapeValue(callee.valueOfVar(result), result.Type)
	}
}

func (p *program) newInstance(r *ir.Routine, file *ir.File) *instance {
	in := &instance{program: p, routine: r, file: file, registers: map[*ir.Var]*node{}, locals: map[*ir.Var]*block{}}
	if r != nil {
		p.instances[r] = append(p.instances[r], in)
		p.unread = append(p.unread, in)
		p.hasFailed = p.hasFailed || r.Unreadable
	}
	return in
}

func (p *program) sharedInstance(r *ir.Routine) *instance {
	if p.shared[r] == nil {
		p.shared[r] = p.newInstance(r, p.graph.FileOf(r))
	}
	return p.shared[r]
}

func (p *program) blockOfRoutine(r *ir.Routine) *block {
	if p.lasting[r] == nil {
		p.lasting[r] = &block{routine: r}
	}
	return p.lasting[r]
}

// keyOf identifies a static or a global variable in every file.
func keyOf(v *ir.Var) any {
	if v.Storage.Class == ir.Global {
		return cmp.Or(v.Symbol, v.Name)
	}
	return v
}

func (p *program) lastingBlock(v *ir.Var) *block {
	key := keyOf(v)
	if p.lasting[key] == nil {
		p.lasting[key] = &block{}
	}
	return p.lasting[key]
}

func isRegister(v *ir.Var) bool {
	return v.Storage.Class == ir.Automatic && !v.Reachable && v.Type.IsScalar()
}

func (in *instance) register(v *ir.Var) *node {
	if in.registers[v] == nil {
		in.registers[v] = &node{}
	}
	return in.registers[v]
}

func (in *instance) existingBlock(v *ir.Var) *block {
	if v.Storage.Class == ir.Automatic {
		return in.locals[v]
	}
	return in.lasting[keyOf(v)]
}

func (in *instance) blockOf(v *ir.Var) *block {
	if v.Storage.Class != ir.Automatic {
		return in.lastingBlock(v)
	}
	if in.locals[v] == nil {
		in.locals[v] = &block{}
	}
	return in.locals[v]
}
