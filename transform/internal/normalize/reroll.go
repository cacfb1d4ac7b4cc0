package normalize

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// Reroll undoes unrolling by hand. It rolls up the unrolled loop, joins it to the loop that cleans up,
// and drops the IFs that only skip a loop of no iterations.
//
//	M = MOD(N, 2)
//	IF (M .NE. 0) THEN
//	   DO I = 1, M
//	      Y(I) = 0                    DO I = 1, N
//	DO I = M+1, N, 2           =>        Y(I) = 0
//	   Y(I) = 0
//	   Y(I+1) = 0
func Reroll(f *Form) bool {
	isUnrolled := func(s ir.Stmt) bool { return unrollingOf(s) > 1 }
	if len(f.Inlined) == 0 && !ir.ContainsStmt(f.Loop.Body, isUnrolled) || f.traced() == nil {
		return false
	}
	r := &reroller{Form: f, changed: f.scalars(ir.Integer)}
	return f.setBody(r.list(f.trace.Root.Bodies[0]))
}

func unrollingOf(s ir.Stmt) (step int64) {
	if loop, ok := s.(*ir.Loop); ok {
		step, _ = ir.LiteralStep(loop)
	}
	return step
}

type reroller struct {
	*Form
	changed []*ir.Var
}

// list asks its questions at the first point of a list: it only takes bounds that no statement in the list changes.
func (r *reroller) list(points []*deps.Point) (result []ir.Stmt) {
	for _, pt := range points {
		for _, s := range r.statement(pt, withPoints(pt.Stmt, pt, r.list)) {
			last := len(result) - 1
			for last >= 0 && isNoOp(result[last]) {
				last--
			}
			if last < 0 {
				result = append(result, s)
			} else if both := r.joined(pt, result[last], s); both != nil {
				result = append(result[:last], both)
			} else {
				result = append(result, s)
			}
		}
	}
	return result
}

func (r *reroller) statement(pt *deps.Point, s ir.Stmt) []ir.Stmt {
	switch s := s.(type) {
	case *ir.Loop:
		if rolled := r.rolled(pt, s); rolled != nil {
			return []ir.Stmt{rolled}
		}
	case *ir.If:
		fails := ir.NewNot(s.Cond)
		if r.actAlike(pt, s.Cond, s.Then, s.Else) {
			return build.Unchained(s.Else)
		}
		if r.actAlike(pt, fails, s.Else, s.Then) {
			return s.Then
		}
	}
	return []ir.Stmt{s}
}

// isFree reports whether a loop's bounds mean the same throughout its list, and nothing uses its index afterwards.
func (r *reroller) isFree(pt *deps.Point, loop *ir.Loop) bool {
	isAround := func(v *ir.Var) bool {
		return slices.ContainsFunc(pt.Loops(), func(outer *deps.Point) bool { return outer.Stmt.(*ir.Loop).Index == v })
	}
	mayChange := func(e ir.Expr) bool {
		v := ir.VarOf(e)
		if isElement(e) {
			return true
		}
		return v != nil && !isAround(v) && (slices.Contains(r.changed, v) || ir.IsIndexIn(r.Loop.Body, v))
	}
	return !ir.Contains(loop.Lo, mayChange) && !ir.Contains(loop.Hi, mayChange) && !r.isReadOutsideLoops(loop.Index) &&
		!r.isLiveAfter(loop.Index)
}

func (r *reroller) isReadOutsideLoops(index *ir.Var) (found bool) {
	ir.Walk(r.Loop.Body, func(s ir.Stmt) bool {
		ir.Exprs(s, func(e ir.Expr) { found = found || ir.Mentions(e, index) })
		loop, ok := s.(*ir.Loop)
		return !ok || loop.Index != index
	})
	return found
}

// flat returns the statements of a list that do something. It opens the blocks that declare nothing.
func flat(list []ir.Stmt) (result []ir.Stmt) {
	for _, s := range list {
		if block, ok := s.(*ir.Block); ok && len(block.Locals) == 0 {
			result = append(result, flat(block.Body)...)
		} else if !isNoOp(s) {
			result = append(result, s)
		}
	}
	return result
}

// rolled returns an unrolled loop with a step of 1, or nil.
func (r *reroller) rolled(pt *deps.Point, loop *ir.Loop) *ir.Loop {
	factor := unrollingOf(loop)
	if factor < 2 || !r.isFree(pt, loop) {
		return nil
	}
	body := flat(loop.Body)
	if sum, ok := ir.Only[*ir.Assign](body); ok {
		body = termByTerm(sum)
	}
	if len(body) == 0 || int64(len(body))%factor != 0 {
		return nil
	}
	first := body[:int64(len(body))/factor]
	for k := range factor {
		shifted, ok := respelledAll(first, replacing(loop.Index, ir.Offset(ir.NewRef(loop.Index), k)))
		if !ok || !r.areSame(shifted, body[k*int64(len(first)):][:len(first)]) {
			return nil
		}
	}
	rolled := ir.Rebuild(loop)
	rolled.Step, rolled.Body = nil, first
	rolled.Hi = ir.Offset(build.IndexAt(loop, build.TripCount(loop)), -1)
	for beyond := range factor {
		simple := ir.Offset(loop.Hi, beyond)
		areEmpty := ir.Join(ir.AndThen, isEmpty(rolled), ir.NewBinary(ir.Lt, simple, loop.Lo))
		if pt.Proves(nil, ir.Join(ir.OrElse, ir.NewBinary(ir.Eq, simple, rolled.Hi), areEmpty)) {
			rolled.Hi = simple
			break
		}
	}
	return rolled
}

func isEmpty(loop *ir.Loop) ir.Expr {
	if step, _ := ir.LiteralStep(loop); step < 0 {
		return ir.NewBinary(ir.Gt, loop.Hi, loop.Lo)
	}
	return ir.NewBinary(ir.Lt, loop.Hi, loop.Lo)
}

// termByTerm turns S = S + X + Y, which adds from the left, into S = S + X and S = S + Y.
func termByTerm(s *ir.Assign) []ir.Stmt {
	v := ir.VarOf(s.Target)
	sum, ok := s.Value.(*ir.Binary)
	if v == nil || !ok || sum.Op > ir.Sub || ir.Mentions(sum.Y, v) || v.Reachable {
		return nil
	}
	withLastTerm := &ir.Binary{Typed: ir.Typed{T: sum.T}, Op: sum.Op, X: ir.NewRef(v), Y: sum.Y}
	last := &ir.Assign{Target: ir.NewRef(v), Value: withLastTerm}
	if ir.VarOf(sum.X) == v {
		return []ir.Stmt{last}
	}
	if earlier := termByTerm(&ir.Assign{Target: s.Target, Value: sum.X}); earlier != nil {
		return append(earlier, last)
	}
	return nil
}

// joined returns one loop for two that do the same over adjoining ranges, or nil.
func (r *reroller) joined(pt *deps.Point, first, second ir.Stmt) *ir.Loop {
	if unrollingOf(first) != 1 || unrollingOf(second) != 1 {
		return nil
	}
	a, b := first.(*ir.Loop), second.(*ir.Loop)
	if !r.haveSameBody(a, b) || !r.isFree(pt, a) || !r.isFree(pt, b) {
		return nil
	}
	both := ir.Rebuild(a)
	both.Hi = b.Hi
	adjoin := ir.Join(ir.AndThen, ir.NewBinary(ir.Eq, b.Lo, ir.Offset(a.Hi, 1)),
		ir.NewBinary(ir.Le, a.Lo, b.Lo), ir.NewBinary(ir.Le, a.Hi, b.Hi))
	onlySecond := ir.Join(ir.AndThen, isEmpty(a), ir.NewBinary(ir.Eq, a.Lo, b.Lo))
	none := ir.Join(ir.AndThen, isEmpty(a), isEmpty(b), isEmpty(both))
	if !pt.Proves(nil, ir.Join(ir.OrElse, adjoin, onlySecond, none)) {
		return nil
	}
	return both
}

func (r *reroller) haveSameBody(a, b *ir.Loop) bool {
	if !ir.SameScalar(a.Index.Type, b.Index.Type) || a.Index != b.Index && ir.CountUses(b.Body, a.Index) > 0 {
		return false
	}
	renamed, ok := respelledAll(b.Body, replacing(b.Index, ir.NewRef(a.Index)))
	return ok && r.areSame(a.Body, renamed)
}

// actAlike reports whether general does just what special does whenever a condition holds.
func (r *reroller) actAlike(pt *deps.Point, given ir.Expr, special, general []ir.Stmt) bool {
	isData := func(e ir.Expr) bool { return isElement(e) || e.Type().IsFloat() }
	if ir.Contains(given, isData) || !ir.ContainsStmt(general, ir.IsLoop) {
		return false
	}
	a, b := r.working(pt, given, special), r.working(pt, given, general)
	return slices.EqualFunc(a, b, func(s, t ir.Stmt) bool {
		if unrollingOf(s) != 1 || unrollingOf(t) != 1 {
			return r.isSame(s, t)
		}
		x, y := s.(*ir.Loop), t.(*ir.Loop)
		sameRange := ir.Join(ir.AndThen, ir.NewBinary(ir.Eq, x.Lo, y.Lo), ir.NewBinary(ir.Eq, x.Hi, y.Hi))
		return r.haveSameBody(x, y) && r.isFree(pt, x) && r.isFree(pt, y) &&
			pt.Proves(given, ir.Join(ir.OrElse, sameRange, ir.Join(ir.AndThen, isEmpty(x), isEmpty(y))))
	})
}

// working drops the loops that do not run under a condition, and the first copies that change nothing.
func (r *reroller) working(pt *deps.Point, given ir.Expr, list []ir.Stmt) (result []ir.Stmt) {
	for _, s := range flat(list) {
		loop, isLoop := s.(*ir.Loop)
		if isLoop && unrollingOf(s) != 0 && r.isFree(pt, loop) && pt.Proves(given, isEmpty(loop)) {
			continue
		}
		if v, value := ir.ScalarAssignment(s); v != nil && result == nil && pt.SameValue(ir.NewRef(v), value) {
			continue
		}
		result = append(result, s)
	}
	return result
}

func (r *reroller) areSame(a, b []ir.Stmt) bool { return slices.EqualFunc(flat(a), flat(b), r.isSame) }

func (r *reroller) isSame(a, b ir.Stmt) bool {
	switch a := a.(type) {
	case *ir.Assign:
		b, ok := b.(*ir.Assign)
		return ok && r.isSameValue(a.Target, b.Target) && r.isSameValue(a.Value, b.Value)
	case *ir.If:
		b, ok := b.(*ir.If)
		return ok && r.isSameValue(a.Cond, b.Cond) && r.areSame(a.Then, b.Then) && r.areSame(a.Else, b.Else)
	}
	return false
}

// isSameValue is [ir.Same], but for subscripts that are equal as polynomials.
func (r *reroller) isSameValue(a, b ir.Expr) bool {
	return ir.SameExcept(a, b, func(x, y ir.Expr) (same, decided bool) {
		decided = x.Type().Kind == ir.Integer && y.Type().Kind == ir.Integer && !ir.Contains(x, isElement)
		return decided && r.trace.AreIdentical(x, y), decided
	})
}
