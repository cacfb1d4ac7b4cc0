package fuse

import (
	"iter"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file writes the fused loop, in one of three shapes.

type shape uint8

const (
	// inRows runs one row of each stage in turn.
	//
	//	DO J = 1, M
	//	   row J of stage 1
	//	   IF (J .GE. 2) row J of stage 2
	inRows shape = iota
	// inBands does so within strips of rows, where some stage has a wide window.
	//
	//	DO JS = 2, M-1, 32
	//	   DO J = JS-2, JS+31
	//	      IF (J .LE. M-1) row J+1 of stage 1
	//	      IF (J .GE. JS .AND. J .LE. M-1) row J of stage 2
	inBands
	// inStrips is for single loops, which keep their vectors by running a whole strip each.
	//
	//	DO IS = 2, N-1, 256
	//	   DO I = IS-1, MIN(IS+256, N): stage 1
	//	   DO I = IS, MIN(IS+255, N-1): stage 2
	inStrips
)

func (f *fusion) chooseShape() shape {
	isWide := slices.ContainsFunc(f.stages, func(s *stage) bool { return s.window.isWide() }) ||
		slices.ContainsFunc(f.buffers, func(b *buffer) bool { return b.rows(true).isWide() })
	isOneLoop := f.stages[0].groups[0] == f.stages[len(f.stages)-1].groups[0]
	switch {
	case f.rank == 1 && (isWide || !isOneLoop):
		return inStrips
	case isWide:
		return inBands
	}
	return inRows
}

// lengthOfStrips returns the rows in a band, or the elements in a strip, whose buffers should fit the first cache.
func (f *fusion) lengthOfStrips(shape shape) int64 {
	if shape == inBands {
		return max(f.Machine.Block>>(f.rank-1), 2) // there are fewer planes than rows to share out
	}
	const longest, bytesPerElement = 512, 8
	length := int64(longest)
	for length > 4 && length*bytesPerElement*int64(max(len(f.buffers), 1)) > f.Machine.L1/4 {
		length /= 2
	}
	return length
}

func (f *fusion) generate() bool {
	f.group(f.stages, 0)
	shape := f.chooseShape()
	whole, ok := f.fusedRange()
	if !ok {
		return false
	}
	index, isOwned := f.commonIndex(f.stages, 0)
	f.Index = index
	if shape != inRows {
		f.strip = ir.NewTemporary(index.Name+"s", index.Type.Unqualified())
		f.stripLength = f.lengthOfStrips(shape)
	}
	if !f.useBuffers(shape) {
		return false
	}

	var body []ir.Stmt
	for group := range groupsAt(f.stages, 0) {
		if shape == inStrips {
			body = append(body, f.stripOf(group, whole)...)
		} else {
			body = append(body, f.rowOf(group, index, whole)...)
		}
	}
	if shape == inBands {
		first := ir.NewRef(f.strip)
		band := build.Count(index, ir.Offset(first, -f.warmUp()), ir.Offset(first, f.stripLength-1), body...)
		if body = []ir.Stmt{band}; isOwned {
			body = declaring([]*ir.Var{index}, body)
		}
	}
	body = declaring(f.buffersIn(f.stages, 0), body)
	if shape == inRows {
		f.Loop = build.Count(index, whole.lo, whole.hi, body...)
	} else {
		f.Loop = build.Count(f.strip, whole.lo, whole.hi, body...)
		f.Loop.Step = ir.NewInt(f.stripLength, f.strip.Type)
	}
	f.Loop.Node = ir.Node{Span: f.Span, Origin: ir.Rebuilt}
	if isOwned || shape != inRows {
		f.Locals = []*ir.Var{f.Loop.Index}
	}
	f.After = append(f.After, f.releases...)
	f.noteHomes()
	return !f.unwritable && !capturesName(declaring(f.Locals, slices.Concat(f.Before, []ir.Stmt{f.Loop}, f.After)), nil)
}

// fusedRange returns the rows of the fused loop: all on whose behalf some output is stored.
func (f *fusion) fusedRange() (whole interval, ok bool) {
	outputs := slices.DeleteFunc(slices.Clone(f.stages), func(s *stage) bool { return !f.isOutput(s) })
	rowsOf := func(s *stage) interval { return interval{s.levels[0].Lo, s.levels[0].Hi}.shifted(-s.window.first) }
	main := slices.IndexFunc(outputs, f.isMain)
	if main < 0 {
		return whole, false
	}
	whole = rowsOf(outputs[main])
	for _, s := range f.stages {
		if s.levels[0].Index.Type.Size > whole.lo.Type().Size {
			return whole, false
		}
	}
	for _, s := range outputs {
		if whole, ok = f.hull(whole, rowsOf(s)); !ok {
			return whole, false
		}
	}
	return whole, true
}

// commonIndex returns the index for a loop that some stages share, and whether the new code must declare it. That is
// one of their own, if no stage means something else by its name.
func (f *fusion) commonIndex(stages []*stage, level int) (index *ir.Var, isOwned bool) {
	chosen := stages[max(slices.IndexFunc(stages, f.isMain), 0)]
	index = chosen.levels[level].Index
	isFree := func(s *stage) bool {
		own := s.levels[level].Index
		return namesake(index)(own) || !usesName(s.body, index) && !slices.ContainsFunc(s.indexes(), namesake(index))
	}
	if all(stages, isFree) {
		return index, slices.Contains(chosen.owned, index)
	}
	return ir.NewTemporary(index.Name, index.Type.Unqualified()), true
}

// useBuffers rewrites the stages to use the buffers in place of the work arrays.
func (f *fusion) useBuffers(shape shape) bool {
	elements := map[*stage]map[ir.Expr]ir.Expr{}
	for _, b := range f.buffers {
		element := f.contract(b, shape)
		for _, u := range b.uses {
			if elements[u.stage] == nil {
				elements[u.stage] = map[ir.Expr]ir.Expr{}
			}
			elements[u.stage][u.Expr] = element(u)
		}
	}
	for _, s := range f.stages {
		if elements[s] == nil {
			continue
		}
		body, ok := ir.Rewrite(s.body, func(e ir.Expr) ir.Expr { return elements[s][e] })
		if !ok {
			return false
		}
		s.body = s.withoutUnused(body)
	}
	return f.boundMemory(shape)
}

// buffersIn returns the variables of the buffers that some stages declare inside a number of shared loops.
func (f *fusion) buffersIn(stages []*stage, depth int) (vars []*ir.Var) {
	for _, b := range f.buffers {
		home := b.depth
		if !b.v.Type.IsScalar() {
			home = 0 // one array serves all the iterations
		}
		if home == depth && slices.Contains(stages, b.uses[0].stage) {
			vars = append(vars, b.v)
		}
	}
	return vars
}

// groupsAt yields the stages that share each loop at a level.
func groupsAt(stages []*stage, level int) iter.Seq[[]*stage] {
	return func(yield func([]*stage) bool) {
		for len(stages) > 0 {
			n := 1
			for n < len(stages) && stages[n].groups[level] == stages[0].groups[level] {
				n++
			}
			if !yield(stages[:n]) {
				return
			}
			stages = stages[n:]
		}
	}
}

// warmUp is the number of steps that a band takes before its first output.
func (f *fusion) warmUp() (steps int64) {
	for _, s := range f.stages {
		steps = max(steps, s.window.last-s.window.first)
	}
	return steps
}

// endOfStrip returns the last row of the present strip plus an offset, or limit if that is less.
func (f *fusion) endOfStrip(offset int64, limit ir.Expr) ir.Expr {
	end := ir.Offset(ir.NewRef(f.strip), f.stripLength-1+offset)
	return ir.NewIntrinsic("min", end, ir.NewConvert(limit, end.Type()))
}

// lastRow returns the last row that a group of stages runs. Beyond what the outputs need, its buffers are not filled.
func (f *fusion) lastRow(group []*stage, whole interval) ir.Expr {
	own, needed := group[0].levels[0].Hi, ir.Offset(whole.hi, group[0].window.last)
	switch {
	case f.isAtLeast(own, needed):
		return needed
	case f.isAtLeast(needed, own) || f.isAtLeast(ir.Offset(whole.lo, group[0].window.last), own):
		return own
	case f.strip == nil || slices.ContainsFunc(group, f.isOutput):
		return own
	}
	return ir.NewIntrinsic("min", needed, ir.NewConvert(own, needed.Type()))
}

// rowOf returns what a group of stages does at one step of the fused loop.
func (f *fusion) rowOf(group []*stage, index *ir.Var, whole interval) []ir.Stmt {
	own, w := group[0].levels[0], group[0].window
	step := ir.NewRef(index)
	compare := func(op ir.Op, row ir.Expr) ir.Expr {
		return ir.NewBinary(op, step, ir.Offset(ir.NewConvert(row, index.Type), -w.last))
	}
	var tests []ir.Expr
	if f.strip != nil && w.last-w.first < f.warmUp() {
		tests = append(tests, compare(ir.Ge, ir.Offset(ir.NewRef(f.strip), w.first)))
	}
	last := f.lastRow(group, whole)
	startsLate := !f.isAtLeast(ir.Offset(whole.lo, w.first), own.Lo)
	endsEarly := f.strip != nil || !f.isAtLeast(own.Hi, ir.Offset(whole.hi, w.last))
	if (startsLate || endsEarly) && f.equal(own.Lo, last) {
		tests = append(tests, compare(ir.Eq, last))
	} else {
		if startsLate {
			tests = append(tests, compare(ir.Ge, own.Lo))
		}
		if endsEarly {
			tests = append(tests, compare(ir.Le, last))
		}
	}
	return build.When(ir.Join(ir.AndThen, tests...), f.inside(group, 0, ir.Offset(step, w.last)))
}

// stripOf returns the loop in which a group of stages runs its part of the present strip.
func (f *fusion) stripOf(group []*stage, whole interval) []ir.Stmt {
	own, w := group[0].levels[0], group[0].window
	if last := f.lastRow(group, whole); f.equal(own.Lo, last) {
		row, strip := ir.NewConvert(last, f.strip.Type), ir.NewRef(f.strip)
		isInStrip := ir.Join(ir.AndThen, ir.NewBinary(ir.Le, strip, ir.Offset(row, -w.first)),
			ir.NewBinary(ir.Gt, ir.Offset(strip, f.stripLength), ir.Offset(row, -w.last)))
		return build.When(isInStrip, f.inside(group, 0, row))
	}
	index, isOwned := f.commonIndex(group, 0)
	start := ir.Offset(ir.NewRef(f.strip), w.first)
	if !f.isAtLeast(ir.Offset(whole.lo, w.first), own.Lo) {
		start = ir.NewIntrinsic("max", start, ir.NewConvert(own.Lo, start.Type()))
	}
	end := f.endOfStrip(w.last, f.lastRow(group, whole))
	loop := withBody(own, f.inside(group, 0, ir.NewRef(index)))
	loop.Index = index
	loop.Lo, loop.Hi = ir.NewConvert(start, index.Type), ir.NewConvert(end, index.Type)
	if isOwned {
		return declaring([]*ir.Var{index}, []ir.Stmt{loop})
	}
	return []ir.Stmt{loop}
}

// inside returns what a group of stages runs inside their loop at a level, given the value of its index.
func (f *fusion) inside(stages []*stage, level int, value ir.Expr) (code []ir.Stmt) {
	for _, s := range stages {
		body, ok := ir.Rewrite(s.body, substitution([]*ir.Var{s.levels[level].Index}, []ir.Expr{value}))
		s.body = body
		f.unwritable = f.unwritable || !ok
	}
	if len(stages) == 1 && level+1 == len(stages[0].levels) {
		return declaring(f.buffersIn(stages, level+1), declaring(stages[0].locals, stages[0].body))
	}
	for group := range groupsAt(stages, level+1) {
		if level+1 == len(group[0].levels) {
			code = append(code, declaring(group[0].locals, group[0].body)...)
			continue
		}
		index, isOwned := f.commonIndex(group, level+1)
		loop := withBody(group[0].levels[level+1], f.inside(group, level+1, ir.NewRef(index)))
		loop.Index = index
		if isOwned {
			code = append(code, declaring([]*ir.Var{index}, []ir.Stmt{loop})...)
		} else {
			code = append(code, loop)
		}
	}
	return declaring(f.buffersIn(stages, level+1), code)
}

// noteHomes records which loop of the new code runs the iterations of each level of each stage.
func (f *fusion) noteHomes() {
	f.Homes = map[ir.Span]ir.Span{}
	for _, s := range f.stages {
		for level, loop := range s.levels {
			leader := f.stages[slices.IndexFunc(f.stages, func(other *stage) bool {
				return level < len(other.groups) && other.groups[level] == s.groups[level]
			})]
			f.Homes[loop.Span] = leader.levels[level].Span
		}
		f.Homes[s.levels[0].Span] = f.Span
	}
	last := lastOf(f.stages, f.isMain)
	for _, s := range f.absorbed {
		for level, loop := range s.levels {
			f.Homes[loop.Span] = f.Homes[last.levels[min(level, len(last.levels)-1)].Span]
		}
	}
}

// capturesName reports whether list uses a variable where a declaration of another hides it.
func capturesName(list []ir.Stmt, declared []*ir.Var) (captures bool) {
	check := func(v *ir.Var) {
		for _, nearest := range slices.Backward(declared) {
			if namesake(v)(nearest) {
				captures = captures || nearest != v
				return
			}
		}
	}
	for _, s := range list {
		outside := declared
		declared = slices.Concat(declared, ir.DeclaredBy(s))
		if loop, ok := s.(*ir.Loop); ok {
			check(loop.Index)
		}
		ir.Exprs(s, func(e ir.Expr) { ir.Vars([]ir.Stmt{&ir.Eval{X: e}}, check) })
		ir.Bodies(s, func(body []ir.Stmt) { captures = captures || capturesName(body, declared) })
		declared = outside
	}
	return captures
}
