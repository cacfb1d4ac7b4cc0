package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file relates the iterations of different loops in a [Sequence].
//
//	DO I = 1, N
//	   W(I) = ...                 W(K-1) is stored by the iteration I = K-1,
//	DO K = 2, N                   so its distance I - K is -1
//	   ... = W(K-1)

// Range holds the integers from Least to Most, or all of them if it is not Bounded.
type Range struct {
	Least, Most int64
	Bounded     bool
}

// Is reports whether a value is all that the range holds.
func (r Range) Is(value int64) bool { return r.Bounded && r.Least == value && r.Most == value }

// maxDistance is where the search for the end of a range stops.
const maxDistance = 16

// MayMeet reports whether two touches may be to the same element.
func (q *Sequence) MayMeet(a, b *Touch) bool {
	meets := a.Storage == b.Storage
	if meets {
		q.Whole.ask(func(p *prover) { meets = p.possible(q.meeting(a, b)) })
	}
	return meets
}

// meeting returns the condition for a to meet the twin of b.
func (q *Sequence) meeting(a, b *Touch) *sym.Cond {
	p, twin := q.p, q.p.twin.of(b.a)
	return p.table.And(p.meet(a.a.location, twin.location), p.relevant(a.a.guard), p.relevant(twin.guard), q.given)
}

// Distance returns the index of x, a loop around a, less that of y, a loop around b, whenever the two touches meet.
func (q *Sequence) Distance(a, b *Touch, x, y *ir.Loop) (distance Range) {
	q.Whole.ask(func(p *prover) {
		from, okFrom := q.indexesAt(a)[x]
		to, okTo := q.indexesAt(b)[y]
		if okFrom && okTo {
			distance = q.rangeOf(from.Sub(p.twin.Poly(to)), q.meeting(a, b))
		}
	})
	return distance
}

// rangeQuestion is a value, as one atom, and the condition under which its range is wanted.
type rangeQuestion struct {
	value *sym.Atom
	holds *sym.Cond
}

func (q *Sequence) rangeOf(value sym.Poly, holds *sym.Cond) Range {
	if value.IsConst() {
		return Range{value.Const, value.Const, true}
	}
	key := rangeQuestion{q.p.table.Symbol(operation{name: "range"}, value), holds}
	if _, known := q.ranges[key]; !known {
		var r Range
		if r.Most, r.Bounded = q.upperBound(value, holds); r.Bounded {
			r.Least, r.Bounded = q.upperBound(value.Neg(), holds)
			r.Least = -r.Least
		}
		q.ranges[key] = r
	}
	return q.ranges[key]
}

// upperBound asks about one value after another, since the solver decides more than it can project.
func (q *Sequence) upperBound(value sym.Poly, holds *sym.Cond) (bound int64, ok bool) {
	t := q.p.table
	mayExceed := func(limit int64) bool { return q.p.possible(t.And(t.GT(value, sym.Int(limit)), holds)) }
	if !mayExceed(0) {
		for bound > -maxDistance && !mayExceed(bound-1) {
			bound--
		}
		return bound, true
	}
	if mayExceed(maxDistance) {
		return 0, false
	}
	for bound = 1; bound < maxDistance && mayExceed(bound); {
		bound++
	}
	return bound, true
}

// indexesAt returns the index of each loop around a touch, in terms of their counters. It leaves out a loop that does
// not step by one, or whose start depends on more than the indexes around it.
func (q *Sequence) indexesAt(touch *Touch) map[*ir.Loop]sym.Poly {
	p, indexes := q.p, map[*ir.Loop]sym.Poly{}
	w := p.newWalker()
	var known []*ir.Var
	isUnknown := func(e ir.Expr) bool {
		v := ir.VarOf(e)
		return v != nil && v.Type.IsScalar() && !slices.Contains(known, v) && !p.isInvariant(e)
	}
	for _, f := range framesOf(touch.a) {
		loop, counted := f.stmt.(*ir.Loop)
		if !counted || !f.counted {
			continue
		}
		step, literal := ir.LiteralStep(loop)
		if !literal || step*step != 1 || ir.Contains(loop.Lo, isUnknown) {
			continue
		}
		indexes[loop] = q.valueOf(loop.Lo, w).AddScaled(step, f.counter.Poly())
		w.bind(binding{p.objectOf(loop.Index), indexes[loop], true})
		known = append(known, loop.Index)
	}
	return indexes
}

// Position names an element by the iteration in which a write would store it, were its loops long enough.
type Position struct {
	// Indexes has a value for each of the write's Loops, in terms of the indexes around the touch.
	Indexes []ir.Expr

	q             *Sequence
	touch, writer *Touch
	values        []sym.Poly
}

// Locate returns the position of a touch's element under a write, or nil.
func (q *Sequence) Locate(touch, writer *Touch) (position *Position) {
	q.Whole.ask(func(p *prover) {
		counters := q.solveFor(p.twin.of(writer.a), touch.a, writer.Loops)
		if counters == nil {
			return
		}
		found := &Position{q: q, touch: touch, writer: writer}
		names, byIndex := q.inTermsOfIndexes(touch)
		for _, loop := range writer.Loops {
			index, ok := q.indexesAt(writer)[loop]
			if !ok {
				return
			}
			value := counters.Poly(p.twin.Poly(index))
			found.values = append(found.values, value)
			found.Indexes = append(found.Indexes, names.write(byIndex.Poly(q.withoutGates(value, touch))))
		}
		if !slices.Contains(found.Indexes, nil) {
			position = found
		}
	})
	return position
}

// solveFor returns the values of the loops' counters at which write has the address of target, or nil.
func (q *Sequence) solveFor(write, target *access, loops []*ir.Loop) *sym.Subst {
	t := q.p.table
	isElement := !write.partial && !target.partial && write.size > 0 && write.size == target.size
	if !isElement || write.base() != target.base() {
		return nil
	}
	differences := []sym.Poly{target.address(t).Sub(write.address(t))}
	if sameShape(write.location, target.location) {
		differences = nil
		for i, d := range write.dims {
			differences = append(differences, target.dims[i].sub.Sub(d.sub))
		}
	}
	values, frames := map[*sym.Atom]sym.Poly{}, framesOf(write)
	for _, difference := range differences {
		var counters []*sym.Atom
		var strides []sym.Poly
		for _, loop := range loops {
			counter := frames[slices.IndexFunc(frames, func(f *frame) bool { return f.stmt == loop })].counter
			if stride, rest := t.Split(difference, counter); !stride.Is(0) {
				counters = append(counters, counter)
				strides = append(strides, stride.Neg())
				difference = rest
			}
		}
		for i, counter := range counters {
			values[counter] = nearestMultiple(t, difference, strides[i])
			difference = difference.Sub(t.Mul(values[counter], strides[i]))
		}
	}
	solution := t.Replacing(values)
	isLeft := func(difference sym.Poly) bool { return !solution.Poly(difference).Is(0) }
	isCircular := func(value sym.Poly) bool { return value.Any(sym.Uses(write.frame.counters()...)) }
	for _, value := range values {
		if isCircular(value) {
			return nil
		}
	}
	if len(values) != len(loops) || slices.ContainsFunc(differences, isLeft) {
		return nil
	}
	return solution
}

// nearestMultiple guesses how many strides make up a distance, and leave the least over.
func nearestMultiple(t *sym.Table, distance, stride sym.Poly) sym.Poly {
	if stride.IsConst() {
		half := (max(stride.Const, -stride.Const) - 1) / 2
		if distance.Const < 0 {
			half = -half
		}
		multiple, _ := t.Divide(distance.Plus(half), stride)
		return multiple
	}
	leading := slices.MaxFunc(stride.Terms, func(a, b sym.Term) int { return magnitudeOf(a).compare(magnitudeOf(b)) })
	multiple, _ := t.Divide(distance, leading.Atom.Poly().Scale(leading.Coef))
	return multiple
}

// withoutGates turns the choices that clamp a subscript, as i > 0 ? i-1 : 0 does, into extremes, which can be written.
func (q *Sequence) withoutGates(value sym.Poly, touch *Touch) sym.Poly {
	p, t := q.p, q.p.table
	return t.NewSubst(func(s *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		if a.Kind != sym.Gate {
			return sym.Poly{}, false
		}
		x, y := s.Poly(a.Args[0]), s.Poly(a.Args[1])
		for _, extreme := range []sym.Poly{t.Max(x, y), t.Min(x, y)} {
			if p.proves(inRanges(t, touch.a, len(framesOf(touch.a))), t.EQ(a.Poly(), extreme)) {
				return extreme, true
			}
		}
		return sym.Poly{}, false
	}).Poly(value)
}

// inRanges returns the condition that the outer loops around an access, down to a depth, are running.
func inRanges(t *sym.Table, a *access, depth int) *sym.Cond {
	running := sym.True
	for _, f := range framesOf(a)[:depth] {
		running = t.And(running, f.inRange)
	}
	return running
}

// inTermsOfIndexes returns a substitution of indexes for the counters around a touch, and a way to write those.
func (q *Sequence) inTermsOfIndexes(touch *Touch) (*exprBuilder, *sym.Subst) {
	t, names := q.p.table, q.p.exprBuilder()
	indexes, counters := q.indexesAt(touch), map[*sym.Atom]sym.Poly{}
	for depth, f := range framesOf(touch.a) {
		loop, _ := f.stmt.(*ir.Loop)
		if index, ok := indexes[loop]; ok {
			symbol := t.Symbol(operation{name: "index"}, sym.Int(int64(depth)))
			step, start := t.Split(index, f.counter)
			counters[f.counter] = t.Mul(step, symbol.Poly().Sub(t.Replacing(counters).Poly(start)))
			names = names.with(symbol, ir.NewRef(loop.Index))
		}
	}
	return names, t.Replacing(counters)
}

// IsRun reports whether the write's loops run this iteration, throughout the given number of loops around the touch.
// Tests around the touch are not relied on.
func (at *Position) IsRun(depth int) bool {
	t := at.q.p.table
	return at.isRunIf(t.And(inRanges(t, at.touch.a, depth), at.q.given), depth)
}

func (at *Position) isRunIf(given *sym.Cond, depth int) (run bool) {
	q, loops := at.q, framesOf(at.touch.a)[:depth]
	slices.Reverse(loops)
	q.Whole.ask(func(p *prover) {
		// The solver is weak on products, whose greatest value is at a corner of the loops.
		isAtMost := func(value, limit sym.Poly) bool {
			exceeds := func(value sym.Poly) bool { return !p.proves(given, p.table.GE(limit, value)) }
			if !exceeds(value) {
				return true
			}
			corners, ok := p.corners(value, loops, given)
			return ok && !slices.ContainsFunc(corners, exceeds)
		}
		for i, loop := range at.writer.Loops {
			if !p.isInvariant(loop.Lo) || !p.isInvariant(loop.Hi) {
				return
			}
			lo, hi := q.valueOf(loop.Lo, p.newWalker()), q.valueOf(loop.Hi, p.newWalker())
			if step, _ := ir.LiteralStep(loop); step < 0 {
				lo, hi = hi, lo
			}
			if !isAtMost(at.values[i], hi) || !isAtMost(at.values[i].Neg(), lo.Neg()) {
				return
			}
		}
		run = true
	})
	return run
}

// Offset returns the position's index in one dimension, less that of a loop around the touch.
func (at *Position) Offset(dimension int, loop *ir.Loop) (offset Range) {
	q := at.q
	q.Whole.ask(func(p *prover) {
		if index, ok := q.indexesAt(at.touch)[loop]; ok {
			offset = q.rangeOf(at.values[dimension].Sub(index), p.table.And(p.relevant(at.touch.a.guard), q.given))
		}
	})
	return offset
}

// Agrees reports whether two touches have the same position whenever they meet. A subscript that runs on into the
// next row of a flat array gives one element two positions.
func (at *Position) Agrees(other *Position) (agrees bool) {
	q := at.q
	q.Whole.ask(func(p *prover) {
		same := sym.True
		for i, value := range at.values {
			same = p.table.And(same, p.table.EQ(value, p.twin.Poly(other.values[i])))
		}
		agrees = p.proves(q.meeting(at.touch, other.touch), same)
	})
	return agrees
}
