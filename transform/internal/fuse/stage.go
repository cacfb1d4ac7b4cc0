package fuse

import (
	"iter"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// stage is a statement of the run, as a perfect nest of rectangular loops that count up by one.
type stage struct {
	// levels are those loops, outermost first. Only their headers count: body is what the innermost runs.
	levels []*ir.Loop
	body   []ir.Stmt
	// locals are declared around body, and owned are the indexes that their own loops declare.
	locals, owned []*ir.Var
	// sunk are the scalar assignments that stood between the loops, and now open the body.
	sunk []ir.Stmt

	touches []*deps.Touch
	// window is where the stage runs, relative to the fused loop; see align.go.
	window window
	// groups numbers, at each level, the loop of the new code that the stage is in.
	groups []int
}

// newStage takes a counted loop apart, or returns nil.
func newStage(part Part) *stage {
	s := &stage{body: []ir.Stmt{part.Loop}, locals: slices.Clone(part.Locals)}
	if hasHiddenStores(s.body) {
		return nil
	}
	for s.descend() {
	}
	// The indexes and the sunk scalars will not end with the values that they had.
	for _, v := range append(s.indexes(), ir.AssignedVars(s.sunk)...) {
		isOwn := slices.Contains(s.owned, v) || slices.Contains(s.locals, v)
		if !isOwn && (v.Storage.Class == ir.Global || part.IsLiveAfter(v)) {
			return nil
		}
	}
	s.inlineRowPointers()
	for i, level := range s.levels {
		if _, renames := ir.Rewrite(s.body, build.Renaming(level.Index, level.Index)); !renames {
			s.countApart(i)
		}
	}
	return s
}

// hasHiddenStores reports whether list may store other than by its assignments. The analysis sees to calls.
func hasHiddenStores(list []ir.Stmt) bool {
	return ir.ContainsExpr(list, func(e ir.Expr) bool { return ir.Is[*ir.Update](e) || ir.Is[*ir.BlockExpr](e) })
}

// descend makes a level of the loop that ends the body, if only scalar assignments come before it.
func (s *stage) descend() bool {
	list, locals, ok := flatten(s.body, s.locals)
	if !ok || len(list) == 0 {
		return false
	}
	loop, isLoop := list[len(list)-1].(*ir.Loop)
	lets, jumps := list[:len(list)-1], ir.CountJumps(list)
	if !isLoop || !s.isRectangular(loop, lets) || jumps[loop.Done] > 0 || len(ir.Escapes(list)) > 0 ||
		!canSink(lets, loop) {
		s.body, s.locals = list, locals
		return false
	}
	s.levels = append(s.levels, loop)
	s.sunk = ir.AppendNew(s.sunk, lets...)
	s.body = slices.Concat(lets, loop.Body)
	if jumps[loop.Next] > 0 {
		s.body = append(s.body, &ir.LabelDef{Label: loop.Next})
	}
	s.locals = locals
	if i := slices.Index(locals, loop.Index); i >= 0 {
		s.owned = append(s.owned, loop.Index)
		s.locals = slices.Delete(locals, i, i+1)
	}
	return true
}

// flatten opens the block that ends a list, and drops what does nothing. It fails if two locals have one name.
func flatten(list []ir.Stmt, locals []*ir.Var) (_ []ir.Stmt, _ []*ir.Var, ok bool) {
	isBare := func(s ir.Stmt) bool {
		declare, ok := s.(*ir.Declare)
		return ok && !slices.ContainsFunc(declare.Inits, func(e ir.Expr) bool { return e != nil }) &&
			!slices.ContainsFunc(declare.Vars, func(v *ir.Var) bool { return !v.Type.IsScalar() })
	}
	list = slices.DeleteFunc(oneByOne(ir.WithoutNoOps(list, ir.CountJumps(list))), isBare)
	if len(list) == 0 {
		return list, locals, true
	}
	block, isBlock := list[len(list)-1].(*ir.Block)
	if !isBlock || slices.ContainsFunc(block.Locals, isBoundToBlock) {
		return list, locals, true
	}
	earlier := list[:len(list)-1]
	for _, v := range block.Locals {
		if usesName(earlier, v) || slices.ContainsFunc(locals, namesake(v)) {
			return nil, nil, false
		}
	}
	return flatten(slices.Concat(earlier, block.Body), slices.Concat(locals, block.Locals))
}

// isBoundToBlock reports whether only its own block can declare a variable, or give it its size.
func isBoundToBlock(v *ir.Var) bool { return v.OnHeap || v.Local != nil && v.Local.IsInBlock }

// oneByOne gives each scalar of a declaration a declaration of its own.
func oneByOne(list []ir.Stmt) (single []ir.Stmt) {
	for _, s := range list {
		declare, ok := s.(*ir.Declare)
		isPlain := func(v *ir.Var) bool { return v.Type.IsScalar() && v.Storage.Class == ir.Automatic }
		isWritable := func(init ir.Expr) bool { return init == nil || ir.IsWritable(init) }
		if !ok || len(declare.Vars) < 2 || len(declare.Inits) != len(declare.Vars) || !all(declare.Vars, isPlain) ||
			!all(declare.Inits, isWritable) {
			single = append(single, s)
			continue
		}
		for i := range declare.Vars {
			single = append(single, &ir.Declare{Vars: declare.Vars[i : i+1], Inits: declare.Inits[i : i+1]})
		}
	}
	return single
}

// namesake returns the test that a variable is written as v is. Temporaries get names of their own.
func namesake(v *ir.Var) func(*ir.Var) bool {
	return func(other *ir.Var) bool {
		return other == v || other.Name == v.Name && !v.Temporary && !other.Temporary
	}
}

func usesName(list []ir.Stmt, v *ir.Var) (uses bool) {
	ir.Vars(list, func(other *ir.Var) { uses = uses || namesake(v)(other) })
	return uses
}

func (s *stage) isRectangular(loop *ir.Loop, lets []ir.Stmt) bool {
	varying := append(ir.AssignedVars(append(slices.Clip(lets), loop)), s.indexes()...)
	step, literal := ir.LiteralStep(loop)
	isPlain := func(bound ir.Expr) bool {
		return !ir.MentionsAny(bound, varying) && ir.IsWritable(bound) && !ir.HasEffects(bound)
	}
	return literal && step == 1 && loop.Index.Type.Kind == ir.Integer && !loop.Index.Type.Unsigned &&
		isPlain(loop.Lo) && isPlain(loop.Hi)
}

// canSink reports whether some statements may run in each iteration of the loop that they precede. They must be
// assignments that a compiler will take out again.
func canSink(lets []ir.Stmt, loop *ir.Loop) bool {
	for i, let := range lets {
		v, value := ir.ScalarAssignment(let)
		changed := ir.AssignedVars(append(slices.Clone(lets[i:]), loop))
		isDear := func(e ir.Expr) bool { return ir.Is[*ir.Intrinsic](e) && e.Type().IsFloat() || ir.Is[*ir.Call](e) }
		if v == nil || ir.MentionsAny(value, changed) || ir.Contains(value, isDear) {
			return false
		}
		if slices.Contains(ir.AssignedVars([]ir.Stmt{loop}), v) {
			return false
		}
	}
	return true
}

func (s *stage) indexes() (indexes []*ir.Var) {
	for _, level := range s.levels {
		indexes = append(indexes, level.Index)
	}
	return indexes
}

// inlineRowPointers spells the uses of a pointer to a row as elements of the array, which they then all name.
//
//	double *row = w + i*n;   row[j]    =>    w[(long)(i*n) + j]
func (s *stage) inlineRowPointers() {
	for _, let := range s.sunk {
		pointer, value := ir.ScalarAssignment(let)
		element := elementsOf(value)
		if pointer.Type.Kind != ir.Pointer || element == nil || !slices.Contains(s.locals, pointer) {
			continue
		}
		rest := slices.DeleteFunc(slices.Clone(s.body), func(other ir.Stmt) bool { return other == let })
		rest, ok := ir.Rewrite(rest, func(e ir.Expr) ir.Expr {
			if use, ok := e.(*ir.Index); ok && ir.VarOf(ir.Bare(use.Base)) == pointer {
				return element(use.Subs[0])
			}
			return nil
		})
		if ok && len(rest) < len(s.body) && !ir.IsNamedIn(rest, pointer) && !isMeasured(rest, pointer) {
			s.body = rest
			s.locals = slices.DeleteFunc(s.locals, func(v *ir.Var) bool { return v == pointer })
		}
	}
}

// elementsOf returns a way to name the elements that follow an address, or nil.
func elementsOf(address ir.Expr) func(sub ir.Expr) ir.Expr {
	var base, offset ir.Expr
	switch address := ir.Bare(address).(type) {
	case *ir.Convert:
		if !address.Implicit {
			return nil
		}
		if address.X.Type().Kind == ir.Pointer && ir.SameScalar(address.X.Type().Elem, address.T.Elem) {
			return elementsOf(address.X)
		}
		base = address.X
	case *ir.Binary:
		if address.Op == ir.Add {
			base, offset = address.X, address.Y
		}
	case *ir.AddressOf:
		if first, ok := ir.Bare(address.X).(*ir.Index); ok {
			base, offset = first.Base, first.Subs[0]
		}
	}
	if decayed, ok := base.(*ir.Convert); ok && decayed.Implicit {
		base = decayed.X
	}
	if base == nil || !ir.IsWritable(address) || base.Type().Elem == nil || !base.Type().Elem.IsArithmetic() ||
		base.Type().Kind == ir.Pointer && ir.VarOf(base) == nil {
		return nil
	}
	return func(sub ir.Expr) ir.Expr {
		if offset != nil {
			sub = build.Plus(ir.NewConvert(offset, ir.Int64), ir.NewConvert(sub, ir.Int64))
		}
		return &ir.Index{Typed: ir.Typed{T: base.Type().Elem}, Base: base, Subs: []ir.Expr{sub}}
	}
}

// countApart gives a level a new index, from which the body sets the old one. No substitution then reaches a macro.
func (s *stage) countApart(i int) {
	old := s.levels[i].Index
	index := s.newIndex(i)
	s.body = slices.Insert(slices.Clone(s.body), 0, build.Assign(old, ir.NewRef(index)))
	if slices.Contains(s.owned, old) {
		s.locals = append(s.locals, old)
	}
}

func (s *stage) newIndex(i int) *ir.Var {
	level := ir.Rebuild(s.levels[i])
	level.Index = ir.NewTemporary(level.Index.Name, level.Index.Type.Unqualified())
	s.levels[i] = level
	s.owned = append(s.owned, level.Index)
	return level.Index
}

// separateIndexes renames the indexes that are something else in another stage, whose code may come to stand inside.
func (f *fusion) separateIndexes() bool {
	for _, s := range f.stages {
		for i, old := range s.indexes() {
			usesOtherwise := func(other *stage) bool {
				return !slices.ContainsFunc(other.indexes(), namesake(old)) && len(other.levels) > 0 &&
					usesName(other.body, old)
			}
			if slices.ContainsFunc(f.stages, usesOtherwise) {
				var ok bool
				if s.body, ok = ir.Rewrite(s.body, build.Renaming(old, s.newIndex(i))); !ok {
					return false
				}
			}
		}
	}
	return true
}

// link returns the stage as one statement, whose loops become its levels.
func (s *stage) link() ir.Stmt {
	s.body = ir.Copy(s.body)
	code := declaring(s.locals, s.body)
	for i, level := range slices.Backward(s.levels) {
		s.levels[i] = withBody(level, code)
		code = s.declaringIndex(s.levels[i])
	}
	if len(code) == 1 {
		return code[0]
	}
	return &ir.Block{Body: code}
}

// withBody returns a loop with the header of another.
func withBody(header *ir.Loop, body []ir.Stmt) *ir.Loop {
	loop := ir.Rebuild(header)
	*loop = ir.Loop{Node: loop.Node, Index: loop.Index, Lo: loop.Lo, Hi: loop.Hi, Body: body}
	return loop
}

func (s *stage) declaringIndex(loop *ir.Loop) []ir.Stmt {
	if slices.Contains(s.owned, loop.Index) {
		return declaring([]*ir.Var{loop.Index}, []ir.Stmt{loop})
	}
	return []ir.Stmt{loop}
}

// isFaithful checks what taking the loop apart took for granted: that the run leaves its bounds alone, that nothing
// else needs the indexes and the sunk scalars, and that the stage does not change what those were set from.
func (s *stage) isFaithful(facts *deps.Sequence) bool {
	for _, level := range s.levels {
		if !facts.Whole.IsInvariant(level.Lo) || !facts.Whole.IsInvariant(level.Hi) {
			return false
		}
	}
	scratch := append(s.indexes(), ir.AssignedVars(s.sunk)...)
	for _, touch := range s.touches {
		isSunk := len(s.sunk) > 0 && ir.ContainsExpr(s.sunk, func(e ir.Expr) bool { return e == touch.Expr })
		if touch.Scalar && slices.Contains(scratch, touch.Var) || isSunk && s.writes(touch.Storage) {
			return false
		}
	}
	return true
}

func (s *stage) writes(storage int) bool {
	return slices.ContainsFunc(s.touches, func(t *deps.Touch) bool { return t.Write && t.Storage == storage })
}

// keepsOrder reports whether the stage passes a scalar from one iteration to the next, as a reduction does.
func (s *stage) keepsOrder() bool {
	return slices.ContainsFunc(s.touches, func(t *deps.Touch) bool { return t.Scalar && t.Write })
}

// independentLevels counts the levels, from the outermost, of which no two iterations meet in an array.
func (s *stage) independentLevels(facts *deps.Sequence) int {
	for i, level := range s.levels {
		for a, b := range conflicts(facts, s, s) {
			if !a.Scalar && !facts.Distance(a, b, level, level).Is(0) {
				return i
			}
		}
	}
	return len(s.levels)
}

// conflicts yields the touches of two stages that may meet, where one or both are writes.
func conflicts(facts *deps.Sequence, first, second *stage) iter.Seq2[*deps.Touch, *deps.Touch] {
	return func(yield func(a, b *deps.Touch) bool) {
		for _, a := range first.touches {
			for _, b := range second.touches {
				if (a.Write || b.Write) && facts.MayMeet(a, b) && !yield(a, b) {
					return
				}
			}
		}
	}
}

// orderLoops gives each main stage the order of loops in which its arrays are laid out.
func (f *fusion) orderLoops() bool {
	changed := false
	for _, s := range f.stages {
		var order []*ir.Loop
		for _, touch := range s.touches {
			if touch.Rank != f.rank {
				continue
			}
			isInBody := func(loop *ir.Loop) bool { return !slices.Contains(s.levels, loop) }
			own := slices.DeleteFunc(slices.Clone(touch.Loops), isInBody)
			if len(own) == 0 || own[0] != touch.Loops[0] || order != nil && own[0] != order[0] {
				return false // a transpose, or a recurrence along the slowest dimension
			}
			if len(own) > len(order) {
				order = own
			}
		}
		order = ir.AppendNew(order, s.levels...)
		switch {
		case slices.Equal(order, s.levels):
		case !s.keepsOrder():
			s.levels = order
			changed = true
		case len(f.stages) == 1:
			f.NeedsNewOrder = true
		default:
			return false
		}
	}
	return !changed || f.survey()
}

// substitution returns the replacement of indexes by values, for [ir.Rewrite]. It folds the constants added to them.
func substitution(indexes []*ir.Var, values []ir.Expr) func(ir.Expr) ir.Expr {
	valueOf := func(e ir.Expr) ir.Expr {
		i := slices.Index(indexes, ir.VarOf(e))
		if i < 0 || ir.VarOf(values[i]) == indexes[i] {
			return nil
		}
		return ir.NewConvert(values[i], indexes[i].Type)
	}
	return func(e ir.Expr) ir.Expr {
		base, offset := ir.SplitOffset(e)
		if value := valueOf(base); value != nil {
			return ir.Offset(value, offset)
		}
		// The place of a row in a buffer is its distance from the start of the strip.
		place, ok := base.(*ir.Binary)
		if ok && place.Op == ir.Sub && ir.VarOf(place.Y) != nil && ir.VarOf(place.Y).Temporary &&
			valueOf(place.X) != nil && valueOf(place.Y) == nil {
			return ir.Offset(difference(valueOf(place.X), place.Y), offset)
		}
		return nil
	}
}
