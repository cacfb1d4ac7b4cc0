package lower

import (
	"cmp"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file divides loops among a team. Iterations are numbered from 0, whatever the index.

func (f *function) worksharingLoop(d directive) {
	loop := cmp.Or(d.Body...)
	if len(d.Body) != 1 && !f.isFortran() {
		loop = nil
	}
	all, chunk := f.canonical(loop), f.Int(0)
	schedule := cmp.Or(d.clause("schedule"), &ir.Clause{Modifier: "static"})
	if schedule.Arg != nil {
		chunk = f.integer(schedule.Arg)
	}
	all.trips = f.Max(all.trips, f.Int(0))
	f.withCopies(d, append(collapsedIndexes(d, loop), all.index), func() *ssa.Value {
		ranLast := f.keep(value{f.Int(0)}, ir.Int64)
		f.eachChunk(d, schedule.Modifier, chunk, all.trips, func(start, end *ssa.Value) {
			f.lanes = promisedLanes(d)
			part := progression{all.index, f.after(all, start), all.step, f.Op(ssa.Sub, end, start)}
			f.runLoop(part, loop)
			f.store(ranLast, value{f.Op(ssa.And, f.Op(ssa.Eq, end, all.trips), f.Op(ssa.Lt, start, end))})
		})
		return f.load(ranLast)[0]
	})
	f.endWorksharing(d)
}

// collapsedIndexes returns the indexes of the inner loops that COLLAPSE names. Only the outermost is divided.
func collapsedIndexes(d directive, loop ir.Stmt) (indexes []*ir.Var) {
	var depth int64
	if c := d.clause("collapse"); c != nil {
		depth, _ = ir.IntValue(c.Arg)
	}
	ir.Walk([]ir.Stmt{loop}, func(s ir.Stmt) bool {
		if inner, ok := s.(*ir.While); ok && len(inner.Init) == 1 && depth > 0 {
			if init, ok := inner.Init[0].(*ir.Assign); ok && ir.VarOf(init.Target) != nil {
				indexes = append(indexes, ir.VarOf(init.Target))
			}
			depth--
		}
		return depth > 0
	})
	return indexes
}

// canonical evaluates the bounds of a loop in the form that OpenMP requires.
func (f *function) canonical(s ir.Stmt) progression {
	switch s := s.(type) {
	case *ir.Loop:
		if s.Index.Type.Kind == ir.Integer {
			return f.progression(s.Index, s.Lo, s.Hi, s.Step)
		}
	case *ir.While:
		if p, ok := f.canonicalFor(s); ok {
			return p
		}
	}
	f.refuse("a shared loop that is not in OpenMP's canonical form")
	return progression{}
}

// withoutConversions strips what C adds around the operands of a loop's header.
func withoutConversions(e ir.Expr) ir.Expr {
	if convert, ok := ir.Bare(e).(*ir.Convert); ok && convert.Implicit {
		return withoutConversions(convert.X)
	}
	return ir.Bare(e)
}

func (f *function) canonicalFor(s *ir.While) (p progression, ok bool) {
	test, isTest := ir.Bare(s.Cond).(*ir.Binary)
	advance, isAdvance := cmp.Or(s.Post...).(*ir.Assign)
	if len(s.Init) != 1 || len(s.Post) != 1 || !isTest || !isAdvance || !test.Op.IsComparison() {
		return p, false
	}
	var first ir.Expr
	switch init := s.Init[0].(type) {
	case *ir.Assign:
		p.index, first = ir.VarOf(init.Target), init.Value
	case *ir.Declare:
		p.index, first = init.Vars[0], init.Inits[0]
	}
	isIndex := func(e ir.Expr) bool { return ir.VarOf(withoutConversions(e)) == p.index }
	sum, isSum := withoutConversions(advance.Value).(*ir.Binary)
	if p.index == nil || first == nil || !isSum || !isIndex(advance.Target) || isIndex(test.X) == isIndex(test.Y) ||
		isIndex(sum.X) == isIndex(sum.Y) || sum.Op != ir.Add && (sum.Op != ir.Sub || isIndex(sum.Y)) {
		return p, false
	}
	op, limit, stride, t := test.Op, test.Y, sum.Y, p.index.Type
	if isIndex(limit) {
		op, limit = op.Mirrored(), test.X
	}
	if isIndex(stride) {
		stride = sum.X
	}
	p.first = f.value(first)
	step, last := f.Extend(f.integer(stride), t.Size, false), f.integer(limit)
	if t.Kind == ir.Pointer {
		step = f.Op(ssa.Mul, step, f.sizeOf(t.Elem))
	}
	if sum.Op == ir.Sub {
		step = f.Op(ssa.Sub, f.Int(0), step)
	}
	switch op {
	case ir.Lt:
		last = f.With(ssa.Sub, last, 1)
	case ir.Gt:
		last = f.With(ssa.Add, last, 1)
	case ir.Ne:
		last = f.Op(ssa.Sub, last, step)
	}
	p.step, p.trips = value{step}, f.tripsBetween(f.convert(p.first, t, ir.Int64)[0], last, step)
	return p, true
}

// eachChunk runs body on each range of iterations that this thread gets. A chunk of 0 is the schedule's default.
func (f *function) eachChunk(d directive, schedule string, chunk, trips *ssa.Value, body func(start, end *ssa.Value)) {
	isOrdered := d.clause("ordered") != nil
	if schedule == "auto" {
		schedule = "static"
	}
	if schedule == "static" && !isOrdered {
		f.staticChunks(chunk, trips, body)
		return
	}
	start, end := f.temporary(ir.Int64), f.temporary(ir.Int64)
	args := value{f.Int(0), trips, f.Int(1)}
	switch schedule {
	case "static":
		args = append(args, chunk)
	case "dynamic", "guided":
		args = append(args, f.Max(chunk, f.Int(1)))
	case "runtime":
	default:
		f.refuse("the schedule %s", schedule)
	}
	if isOrdered {
		schedule = "ordered_" + schedule
	}
	top, done := f.NewBlock(), f.NewBlock()
	f.Branch(f.library("GOMP_loop_"+schedule+"_start", append(args, f.address(start), f.address(end))...), top, done)
	f.Block = top
	body(f.load(start)[0], f.load(end)[0])
	f.Branch(f.library("GOMP_loop_"+schedule+"_next", f.address(start), f.address(end)), top, done)
	f.Block = done
	f.library("GOMP_loop_end_nowait")
}

// staticChunks divides as GCC does, so that partial sums come out the same.
func (f *function) staticChunks(chunk, trips *ssa.Value, body func(start, end *ssa.Value)) {
	threads, thread := f.library("omp_get_num_threads"), f.library("omp_get_thread_num")
	if chunk.IsInt(0) {
		share, extra := f.Op(ssa.Div, trips, threads), f.Op(ssa.Rem, trips, threads)
		start := f.Op(ssa.Add, f.Op(ssa.Mul, share, thread), f.Min(thread, extra))
		body(start, f.Op(ssa.Add, f.Op(ssa.Add, start, share), f.Op(ssa.Lt, thread, extra)))
		return
	}
	first, round := f.Op(ssa.Mul, thread, chunk), f.Op(ssa.Mul, threads, chunk)
	f.countUp(f.tripsBetween(first, f.With(ssa.Sub, trips, 1), round), func(i *ssa.Value) {
		start := f.Op(ssa.Add, first, f.Op(ssa.Mul, i, round))
		body(start, f.Min(f.Op(ssa.Add, start, chunk), trips))
	})
}

// sections deals the sections out in turn.
func (f *function) sections(d directive) {
	list := d.Body
	if block, ok := cmp.Or(list...).(*ir.Block); ok && len(list) == 1 {
		list = block.Body
	}
	var sections [][]ir.Stmt
	for _, s := range list {
		if section, ok := s.(*ir.OpenMP); ok && section.Construct == "section" {
			sections = append(sections, section.Body)
		} else if sections == nil {
			sections = [][]ir.Stmt{{s}}
		} else {
			sections[len(sections)-1] = append(sections[len(sections)-1], s)
		}
	}
	f.withCopies(d, nil, func() (isMine *ssa.Value) {
		threads, thread := f.library("omp_get_num_threads"), f.library("omp_get_thread_num")
		for i, section := range sections {
			isMine = f.Op(ssa.Eq, f.Op(ssa.Rem, f.Int(int64(i)), threads), thread)
			f.when(isMine, func() { f.statements(section) })
		}
		return isMine
	})
	f.endWorksharing(d)
}
