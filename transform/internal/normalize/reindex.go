package normalize

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file gives loops new indexes. The old index is assigned in the body, and [Substitute] then removes it.

func previous(loop *ir.Loop, index ir.Expr) ir.Expr { return build.Advanced(loop, index, -1) }

// indexType returns the widest type in which a loop of the nest counts.
func (f *Form) indexType() *ir.Type {
	widest := f.Loop.Index.Type
	ir.Walk(f.Loop.Body, func(s ir.Stmt) bool {
		if loop, ok := s.(*ir.Loop); ok && loop.Index.Type.Size > widest.Size {
			widest = loop.Index.Type
		}
		return true
	})
	return widest.Unqualified()
}

func hasUnitStep(loop *ir.Loop) bool {
	step, _ := ir.LiteralStep(loop)
	return step == 1 || step == -1
}

// UnitSteps makes all the loops step by 1 or -1, in one type.
//
//	DO K = 1, N, 2              DO K2 = 0, (N+1)/2 - 1
//	   S = S + A(K)      =>        K = 1 + 2*K2
//	                               S = S + A(K)
func UnitSteps(f *Form) bool {
	t := f.indexType()
	isPlain := func(loop *ir.Loop) bool { return hasUnitStep(loop) && ir.SameScalar(loop.Index.Type, t) }
	if t.Kind != ir.Integer {
		return false
	}
	if !isPlain(f.Loop) {
		loop := f.unrolled(1, nil)
		return loop != nil && f.setUnrolled(loop, 1, f.isLiveAfter(f.Loop.Index))
	}
	return f.setBody(bottomUp(f.Loop.Body, func(s ir.Stmt) []ir.Stmt {
		loop, ok := s.(*ir.Loop)
		if !ok || isPlain(loop) {
			return []ir.Stmt{s}
		}
		if loop.Index.Type.Kind != ir.Integer || ir.ContainsExpr([]ir.Stmt{loop}, ir.HasEffects) {
			return []ir.Stmt{s}
		}
		if hasUnitStep(loop) {
			return reindexed(loop, t, func(e ir.Expr) ir.Expr { return e }, nil, false)
		}
		return counting(loop, t)
	}))
}

// CountStrides is [UnitSteps] once some loop has a step that is not known, whose multiples hide in the subscripts.
func CountStrides(f *Form) bool {
	hasStride := func(s ir.Stmt) bool {
		return ir.Is[*ir.Loop](s) && unrollingOf(s) == 0 && s.(*ir.Loop).Span.Source != nil
	}
	return ir.ContainsStmt([]ir.Stmt{f.Loop}, hasStride) && UnitSteps(f)
}

// pinned returns statements that save a loop's bounds and step, and the loop with those.
func pinned(loop *ir.Loop) (saves []ir.Stmt, locals []*ir.Var, header *ir.Loop) {
	header = ir.Rebuild(loop)
	for _, bound := range []*ir.Expr{&header.Lo, &header.Hi, &header.Step} {
		if *bound != nil && !ir.IsConstant(*bound) {
			v := ir.NewTemporary(loop.Index.Name+"_end", loop.Index.Type.Unqualified())
			saves = append(saves, build.Assign(v, *bound))
			locals = append(locals, v)
			*bound = ir.NewRef(v)
		}
	}
	return saves, locals, header
}

// replaceLoop returns a loop from lo to hi whose body sets the old index first. The old index also gets its last value.
func replaceLoop(old *ir.Loop, index *ir.Var, lo, hi, step, value ir.Expr) []ir.Stmt {
	loop := ir.Rebuild(old)
	loop.Index, loop.Step = index, step
	loop.Lo, loop.Hi = ir.NewConvert(lo, index.Type), ir.NewConvert(hi, index.Type)
	loop.Body = append([]ir.Stmt{build.Assign(old.Index, ir.NewConvert(value, old.Index.Type))}, old.Body...)
	trips := ir.NewIntrinsic("max", build.TripCount(old), build.Number(0, old.Lo))
	return build.Scoped([]*ir.Var{index}, []ir.Stmt{loop, build.Assign(old.Index, build.IndexAt(old, trips))})
}

func counting(old *ir.Loop, t *ir.Type) []ir.Stmt {
	saves, locals, header := pinned(old)
	index := ir.NewTemporary(old.Index.Name, t)
	value := build.IndexAt(header, ir.NewConvert(ir.NewRef(index), old.Index.Type))
	code := replaceLoop(header, index, ir.NewInt(0, t), ir.Offset(build.TripCount(header), -1), nil, value)
	return build.Scoped(locals, append(saves, code...))
}

// reindexed returns a loop of unit step whose new index is forward of the old, and the old backward of the new.
// A nil backward is the identity.
func reindexed(old *ir.Loop, t *ir.Type, forward, backward func(ir.Expr) ir.Expr, isMirrored bool) []ir.Stmt {
	saves, locals, header := pinned(old)
	index := ir.NewTemporary(old.Index.Name, t)
	value := ir.NewRef(index)
	if backward != nil {
		value = backward(value)
	}
	var step ir.Expr
	if oldStep, _ := ir.LiteralStep(old); oldStep < 0 != isMirrored {
		step = ir.NewInt(-1, t)
	}
	code := replaceLoop(header, index, forward(header.Lo), forward(header.Hi), step, value)
	return build.Scoped(locals, append(saves, code...))
}

// Align counts an inner loop with the value that most of its subscripts have.
//
//	DO I = 1, N-K                            DO I2 = K+1, N
//	   A(K+I,J) = T*A(K+I,K)         =>         A(I2,J) = T*A(I2,K)
func Align(f *Form) bool {
	nest, _ := f.Nest()
	if nest == nil {
		return false
	}
	return f.setBody(build.ReplaceStmts(f.Loop.Body, func(s ir.Stmt) ([]ir.Stmt, bool) {
		loop, ok := s.(*ir.Loop)
		if !ok || f.isLiveAfter(loop.Index) {
			return nil, false
		}
		coefs, around := commonestSubscript(nest, loop)
		if coefs == nil {
			return nil, false
		}
		return aligned(loop, coefs, around), true
	}))
}

// commonestSubscript returns the coefficients that more than half of the subscripts which step with a loop give
// to the loops around it and, last, to itself. It returns nil if there is nothing to gain by them.
func commonestSubscript(nest *deps.Nest, loop *ir.Loop) (coefs []int64, around []*ir.Loop) {
	var uses [][]int64
	for _, s := range nest.Statements {
		depth := slices.Index(s.Loops, loop)
		for _, a := range s.Accesses {
			for _, sub := range a.Subs {
				if sub.Exact && depth >= 0 && depth < len(sub.Loops) && sub.Loops[depth] != 0 {
					uses = append(uses, sub.Loops)
					around = s.Loops[:depth]
				}
			}
		}
	}
	for _, candidate := range uses {
		differs := func(other []int64) bool { return !slices.Equal(other, candidate) }
		agreeing := slices.DeleteFunc(slices.Clone(uses), differs)
		if 2*len(agreeing) <= len(uses) || len(candidate) != len(around)+1 {
			continue
		}
		own := candidate[len(around)]
		isSkewed := slices.ContainsFunc(candidate[:len(around)], func(c int64) bool { return c != 0 })
		step, _ := ir.LiteralStep(loop)
		if own*own == 1 && (isSkewed || own < 0 && step < 0) {
			return candidate, around
		}
	}
	return nil, nil
}

func aligned(loop *ir.Loop, coefs []int64, around []*ir.Loop) []ir.Stmt {
	t := loop.Index.Type.Unqualified()
	offset := ir.NewInt(0, t)
	for d, outer := range around {
		if coefs[d] != 0 {
			offset = build.Plus(offset, build.Times(ir.NewInt(coefs[d], t), ir.NewRef(outer.Index)))
		}
	}
	if coefs[len(around)] > 0 {
		shift := func(e ir.Expr) ir.Expr { return build.Plus(e, offset) }
		return reindexed(loop, t, shift, func(e ir.Expr) ir.Expr { return build.Minus(e, offset) }, false)
	}
	if _, isZero := ir.Literal(offset); isZero {
		return counting(loop, t) // a count down becomes a count up
	}
	mirror := func(e ir.Expr) ir.Expr { return build.Minus(offset, e) }
	return reindexed(loop, t, mirror, mirror, true)
}
