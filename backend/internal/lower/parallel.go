package lower

import (
	"cmp"
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file lowers OpenMP's constructs to calls of libgomp.

// region is the body of a parallel construct, which becomes a function of its own.
// That takes the address of a context, with a cell for each thing that it needs of its parent.
type region struct {
	parent  *function
	context *ssa.Value
	// cells holds what fills each, in the parent.
	cells   []func(cell place)
	changed map[*ir.Var]bool
}

// cellSize holds any scalar.
const cellSize = 32

func (f *function) newCell(t *ir.Type, fill func(cell place)) (x value) {
	r := f.region
	cell := place{base: r.context, offset: cellSize * int64(len(r.cells)), t: t, align: 8, punned: true}
	r.cells = append(r.cells, func(context place) { fill(context.at(0, t)) })
	f.atEntry(func() { x = f.load(cell) })
	return x
}

// capture reaches a variable of the parent: by a copy if the region only reads it.
func (f *function) capture(v *ir.Var) place {
	r, parent := f.region, f.region.parent
	var original place
	// Finding the place only adds to the parent's prologue, so that it is good later too.
	parent.atEntry(func() { original = parent.storageOf(v) })
	isOwn := original.object != nil && original.base == parent.Addr(original.object)
	isAssociated := v.Selector != nil || f.selectors[v] || f.inherited[v.Storage] != nil
	hasOneName := !v.Reachable && len(v.Storage.Vars) == 1 && !isAssociated
	if isOwn && hasOneName && v.Type.IsScalar() && !v.Type.Volatile && !r.changed[v] {
		original.t = v.Type
		x := f.newCell(v.Type, func(cell place) { parent.store(cell, parent.load(original)) })
		f.atEntry(func() { f.bound[v] = f.keep(x, v.Type) })
		return f.bound[v]
	}
	f.bound[v] = f.carry(original, func(x *ssa.Value) *ssa.Value {
		return f.newCell(ir.Int64, func(cell place) { parent.store(cell, value{x}) })[0]
	})
	return f.bound[v]
}

// directive is an OpenMP statement, or what is left of a combined one.
type directive struct {
	*ir.OpenMP
	words []string
}

func (d directive) clause(name string) *ir.Clause {
	if i := slices.IndexFunc(d.Clauses, func(c ir.Clause) bool { return c.Name == name }); i >= 0 {
		return &d.Clauses[i]
	}
	return nil
}

var knownClauses = strings.Fields(`private firstprivate lastprivate shared default reduction copyin if num_threads schedule nowait
	ordered collapse safelen simdlen aligned proc_bind critical flush read write update capture`)

func (f *function) directive(s *ir.OpenMP) {
	for _, c := range s.Clauses {
		if !slices.Contains(knownClauses, c.Name) || c.Name == "ordered" && c.Arg != nil {
			f.refuse("the clause %s", c.Name)
		}
	}
	f.construct(directive{s, strings.Fields(s.Construct)})
}

func (f *function) construct(d directive) {
	body := func() { f.statements(d.Body) }
	switch strings.Join(d.words, " ") {
	case "parallel", "parallel for", "parallel for simd", "parallel sections":
		f.parallel(d)
	case "for", "for simd":
		f.worksharingLoop(d)
	case "sections":
		f.sections(d)
	case "simd":
		f.lanes = promisedLanes(d)
		body()
	case "single":
		f.withCopies(d, nil, func() *ssa.Value { f.when(f.library("GOMP_single_start"), body); return nil })
		f.endWorksharing(d)
	case "master":
		f.when(f.With(ssa.Eq, f.library("omp_get_thread_num"), 0), body)
	case "critical":
		f.critical(d, body)
	case "atomic", "ordered":
		f.between("GOMP_"+d.words[0], body)
	case "barrier":
		f.library("GOMP_barrier")
	case "flush":
		f.New(ssa.Value{Op: ssa.Fence})
	case "threadprivate":
	default:
		f.refuse("the directive %s", d.Construct)
	}
}

func (f *function) between(prefix string, body func(), args ...*ssa.Value) {
	f.library(prefix+"_start", args...)
	body()
	f.library(prefix+"_end", args...)
}

func (f *function) critical(d directive, body func()) {
	name := d.clause("critical")
	if name == nil {
		f.between("GOMP_critical", body)
		return
	}
	lock := f.symbol(".gomp_critical_user_" + name.Modifier)
	lock.Home, lock.Size, lock.Align = ssa.Common, 8, 8
	f.between("GOMP_critical_name", body, f.Addr(lock))
}

// endWorksharing waits for the team, unless told not to or the region ends here.
func (f *function) endWorksharing(d directive) {
	if d.clause("nowait") == nil && !strings.HasPrefix(d.Construct, "parallel") {
		f.library("GOMP_barrier")
	}
}

// promisedLanes returns what a SIMD directive says of the elements of shared arrays.
func promisedLanes(d directive) func() int64 {
	isArray := func(v *ir.Var) bool { return !isLoneScalar(v) }
	var lanes int64
	for _, c := range d.Clauses {
		if c.Name == "safelen" {
			lanes, _ = ir.IntValue(c.Arg)
			lanes = max(lanes, 1)
		} else if c.Name != "shared" && c.Name != "aligned" && (c.HasSection || slices.ContainsFunc(c.Vars, isArray)) {
			return nil
		}
	}
	if !slices.Contains(d.words, "simd") || d.clause("collapse") != nil {
		return nil
	}
	return func() int64 { return lanes }
}

func (f *function) parallel(d directive) {
	threads := f.Int(0)
	if c := d.clause("num_threads"); c != nil {
		threads = f.valueAs(c.Arg, ir.Int32)[0]
	}
	if c := d.clause("if"); c != nil {
		threads = f.Op(ssa.Select, f.truth(c.Arg), threads, f.Int(1))
	}
	name := strings.TrimLeft(cmp.Or(f.code.Symbol, "region"), ".") + "._omp_fn"
	team := f.newFunction(f.newObject(name, ssa.Code), d.Span)
	team.result, team.callsAlloca, team.ReturnsTwice = f.result, f.callsAlloca, f.ReturnsTwice
	team.region = &region{parent: f, context: team.receiveWord(new(slots)), changed: changedIn([]ir.Stmt{d.OpenMP})}
	team.regionBody(d)
	team.returnNothing()
	team.finish()
	f.locate(&d.Node)
	context := f.temporary(&ir.Type{Size: cellSize * int64(len(team.region.cells)), Align: stackAlignment})
	context.punned = true
	for i, fill := range team.region.cells {
		fill(context.at(cellSize*int64(i), nil))
	}
	f.library("GOMP_parallel", f.Addr(team.Func.Object), f.address(context), threads, f.Int(0))
}

func (f *function) regionBody(d directive) {
	f.copyIn(d)
	f.withCopies(directive{OpenMP: &ir.OpenMP{}}, f.loopIndexes(d), func() *ssa.Value {
		if len(d.words) > 1 {
			f.construct(directive{d.OpenMP, d.words[1:]})
		} else {
			f.withCopies(d, nil, func() *ssa.Value { f.statements(d.Body); return nil })
		}
		return nil
	})
}

// loopIndexes returns those of Fortran's loops in a region that no clause names. They are private.
func (f *function) loopIndexes(d directive) (indexes []*ir.Var) {
	named := map[*ir.Var]bool{}
	note := func(index *ir.Var) {
		if !named[index] && !index.Storage.ThreadPrivate {
			named[index], indexes = true, append(indexes, index)
		}
	}
	for _, c := range d.Clauses {
		for _, v := range c.Vars {
			named[v] = true
		}
	}
	var visit func(s ir.Stmt) bool
	visit = func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Loop:
			note(s.Index)
		case *ir.IO:
			ir.WalkExprs([]ir.Stmt{s}, func(e ir.Expr) bool {
				if loop, ok := e.(*ir.ImpliedDo); ok {
					note(loop.Index)
				}
				return true
			})
		case *ir.OpenMP:
			// The index of a shared loop is private to that loop alone.
			if loop, ok := cmp.Or(s.Body...).(*ir.Loop); ok && strings.Contains(s.Construct, "for") {
				ir.WalkWritten(loop.Body, visit)
				return false
			}
			return !strings.HasPrefix(s.Construct, "parallel")
		}
		return true
	}
	ir.WalkWritten(d.Body, visit)
	return indexes
}

// copyIn gives each thread the first thread's value of its own variables.
func (f *function) copyIn(d directive) {
	for _, c := range d.Clauses {
		if c.Name != "copyin" {
			continue
		}
		for _, v := range c.Vars {
			if hasHandle(v) || ownsMemory(v.Type) {
				f.refuse("COPYIN of %s, which is allocatable or a pointer, or has such components", v.Name)
			}
			parent, own := f.region.parent, f.variable(v)
			first := own
			first.offset, first.object = 0, nil
			first.base = f.newCell(ir.Int64, func(cell place) { parent.store(cell, value{parent.address(parent.variable(v))}) })[0]
			f.when(f.library("omp_get_thread_num"), func() { f.copyBytes(own, first, f.bytesOfArray(own)) })
		}
		f.library("GOMP_barrier")
	}
}
