package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
)

// This file is the range test (Blume and Eigenmann, "The range test: a dependence test for symbolic, non-linear
// expressions", 1994), with a run-time test for what it cannot prove. It needs no linear system, so it serves where
// products of sizes defeat the solver.
//
//	DO L = 0, M - 1                       each L ends before the next starts:     JUMP > (N-1)*INC,
//	   DO I = 0, N - 1             =>     or all of them fit within one step of I: INC > (M-1)*JUMP
//	      X(L*JUMP + I*INC) = 0

// reach is the places that one access takes, as a range of numbers: of bytes, or of one subscript.
type reach struct {
	span
	write bool
	// loops are those inside the prover's own, innermost first.
	loops   []*frame
	happens *sym.Cond
}

// rangeTest compares the reaches of one array.
type rangeTest struct {
	*ranger
	own *frame
	// typical holds in the cases that are worth threads.
	typical *sym.Cond
	// eachIteration is set if the test may have the loop's counter in it, for a check of all iterations but the last.
	eachIteration bool
}

// Limits that keep the test short.
const (
	maxRangeEnds  = 6
	maxPoolPieces = 4
	maxModuli     = 3
)

// rangesApart returns a test under which no two iterations meet in a group, or False.
func (p *prover) rangesApart(group []*access, eachIteration bool) *sym.Cond {
	base := group[0].base()
	isVague := func(a *access) bool { return a.size <= 0 }
	if base == nil || p.counted.Atom(base) || slices.ContainsFunc(group, isVague) {
		return sym.False
	}
	rt := &rangeTest{ranger: p.newRanger(), eachIteration: eachIteration}
	rt.assumed = sym.True
	simpler := translate(rt.simplifying(), nil)
	group = simpler.all(p.distinct(group))
	rt.own = &frame{counter: p.summary.counter, last: simpler.Poly(p.last), counted: true}
	rt.own.inRange = simpler.Cond(p.inRange)
	if !isWritten(group) {
		return rt.assumed
	}
	rt.typical = rt.typicalOf(group)
	for _, reaches := range rt.views(group) {
		if test := rt.separate(reaches); test != sym.False {
			return p.table.And(rt.assumed, test)
		}
	}
	return sym.False
}

// views returns the ways to compare a group: by each subscript that the loop moves, or else by address.
func (rt *rangeTest) views(group []*access) (views [][]reach) {
	first := group[0]
	hasOtherShape := func(a *access) bool { return !sameShape(a.location, first.location) }
	if len(first.dims) < 2 || first.origin.Any(rt.counted) || slices.ContainsFunc(group, hasOtherShape) {
		var reaches []reach
		for _, a := range group {
			reaches = append(reaches, rt.bytesOf(a))
		}
		return [][]reach{reaches}
	}
	for k := range slices.Backward(first.dims) {
		var reaches []reach
		for _, a := range group {
			reaches = append(reaches, rt.newReach(a, span{a.dims[k].sub, a.dims[k].sub}))
		}
		views = append(views, reaches)
	}
	return views
}

func (rt *rangeTest) newReach(a *access, at span) reach {
	loops := framesOf(a)
	slices.Reverse(loops)
	happens := rt.table.And(rt.own.inRange, rt.relevant(a.guard))
	return reach{span{rt.settled(at.lo, happens), rt.settled(at.hi, happens)}, a.write, loops, happens}
}

// bytesOf takes a subscript that stays within its column, and that the loop does not step along, for the whole column.
func (rt *rangeTest) bytesOf(a *access) reach {
	t, l, base := rt.table, a.location, a.base()
	l.dims = slices.Clone(l.dims)
	var columns []*frame
	inside := sym.True
	for i, d := range l.dims[:max(len(l.dims)-1, 0)] {
		slope, _ := t.Split(d.sub, rt.own.counter)
		isInnerStep := rt.countersIn(d.sub) > 0 && !d.sub.Any(rt.opaque) && d.sub.Degree() == 1
		if d.bounded && slope.Is(0) && !d.sub.IsConst() && !d.extent.Any(rt.opaque) && !(isInnerStep && a.call == nil) {
			column := &frame{counter: t.NewCounter(), last: d.extent.Plus(-1), counted: true}
			columns = append(columns, column)
			l.dims[i].sub = column.counter.Poly()
			inside = t.And(inside, l.dims[i].isInside(t))
		}
	}
	offset := l.address(t).Sub(base.Poly())
	r := rt.newReach(a, span{offset, offset.Plus(a.size - 1)})
	r.loops = append(columns, r.loops...)
	r.happens = t.And(r.happens, inside)
	return r
}

// separate sorts reaches into the pieces of a pool, and keeps each piece clear of itself and of the others.
func (rt *rangeTest) separate(reaches []reach) *sym.Cond {
	pieces := rt.piecesOf(reaches)
	if len(pieces) > maxPoolPieces {
		return sym.False
	}
	test := sym.True
	for i, piece := range pieces {
		test = rt.table.And(test, rt.apart(writesOf(piece), piece, true))
		for _, other := range pieces[:i] {
			if test != sym.False && len(writesOf(piece))+len(writesOf(other)) > 0 {
				test = rt.table.And(test, rt.apart(piece, other, false))
			}
		}
		if test == sym.False {
			break
		}
	}
	if !rt.isPlausible(test) {
		return sym.False
	}
	return test
}

func writesOf(reaches []reach) []reach {
	return slices.DeleteFunc(slices.Clone(reaches), func(r reach) bool { return !r.write })
}

// apart returns a test that no iteration touches through x what another touches through y.
func (rt *rangeTest) apart(x, y []reach, areOnePiece bool) *sym.Cond {
	if len(x) == 0 {
		return sym.True
	}
	ways := rt.waysApart(x, y, areOnePiece)
	for _, modulus := range rt.moduli(slices.Concat(x, y)) {
		restOfX, restOfY := rt.modulo(x, modulus), rt.modulo(y, modulus)
		for _, way := range rt.waysApart(restOfX, restOfY, areOnePiece) {
			ways = append(ways, func() *sym.Cond {
				test := way()
				if test == sym.False {
					return test
				}
				return rt.table.And(test, rt.fitsWithin(slices.Concat(restOfX, restOfY), modulus))
			})
		}
	}
	some, happens := sym.False, x[0].happens
	for _, r := range x[1:] {
		happens = rt.either(happens, r.happens)
	}
	for _, way := range ways {
		switch test := rt.attempt(way, happens); {
		case test == sym.False:
		case test == sym.True || test.Any(rt.counted):
			return test // a check of each iteration has no room for alternatives
		default:
			some = rt.table.Or(some, test)
		}
	}
	return some
}

// waysApart lists the tests to try: that iterations follow each other, or that x and y have no place in common at all.
func (rt *rangeTest) waysApart(x, y []reach, areOnePiece bool) (ways []func() *sym.Cond) {
	if direction := rt.commonDirection(x[0], y[0]); direction != 0 {
		ways = append(ways, func() *sym.Cond { return rt.follow(turned(x, direction), turned(y, direction)) })
	}
	if !areOnePiece {
		ways = append(ways, func() *sym.Cond { return rt.precede(x, y) }, func() *sym.Cond { return rt.precede(y, x) })
	}
	return ways
}

// attempt returns a test together with the signs that it assumes; or False if that would seldom hold.
// It leaves out what is true whenever the accesses happen.
func (rt *rangeTest) attempt(way func() *sym.Cond, happens *sym.Cond) *sym.Cond {
	t, before := rt.table, rt.assumed
	test := way()
	test = t.And(without(t, rt.assumed, before), test)
	rt.assumed = before
	if test == sym.False {
		return test
	}
	given := t.And(happens, rt.atIteration(sym.Int(1)))
	var open []*sym.Cond
	for _, c := range test.Conjuncts() {
		if c.Any(rt.counted) || !rt.holds(c, t.And(given, t.And(open...))) {
			open = append(open, c)
		}
	}
	if test = t.And(open...); !rt.isPlausible(test) {
		return sym.False
	}
	return test
}

func (rt *rangeTest) isPlausible(test *sym.Cond) bool {
	t := rt.table
	isRefuted := func(c *sym.Cond) bool {
		return c.Relation == sym.NonNegative && t.IsEvident(t.Not(c).Poly, rt.typical)
	}
	if test == sym.True || test == sym.False || slices.ContainsFunc(test.Conjuncts(), isRefuted) {
		return test == sym.True
	}
	return rt.possible(t.And(test, rt.assumed, rt.typical))
}

// turned returns reaches as they are, or mirrored for a direction of -1.
func turned(reaches []reach, direction int64) []reach {
	reaches = slices.Clone(reaches)
	for i, r := range reaches {
		if direction < 0 {
			reaches[i].span = span{r.hi.Neg(), r.lo.Neg()}
		}
	}
	return reaches
}

// follow returns a test that whatever an iteration touches through x or y lies below all that later ones touch
// through the other.
func (rt *rangeTest) follow(x, y []reach) *sym.Cond {
	t, test := rt.table, sym.True
	c := rt.own.counter
	steps := []*frame{{counter: c, last: rt.own.last.Plus(-1), counted: true}}
	hasNext := t.And(rt.own.inRange, rt.atIteration(c.Poly().Plus(1)))
	for _, pair := range [][2][]reach{{x, y}, {y, x}} {
		tops, okTops := rt.ends(pair[0], 1, nil)
		depths, okDepths := rt.ends(pair[1], -1, nil)
		if !okTops || !okDepths {
			return sym.False
		}
		for _, depth := range depths {
			next := rt.at(depth, c, c.Poly().Plus(1))
			for _, top := range tops {
				test = t.And(test, rt.alwaysNegative(top.Add(next), steps, hasNext))
			}
			if test == sym.False {
				return test
			}
			test = t.And(test, rt.alwaysNegative(next.Sub(depth).Plus(-1), steps, hasNext))
		}
	}
	return test
}

// alwaysNegative returns a test that a value is below zero in each iteration of some loops.
func (rt *rangeTest) alwaysNegative(value sym.Poly, loops []*frame, given *sym.Cond) *sym.Cond {
	t, assumed := rt.table, rt.assumed
	isNegative := func(value sym.Poly) *sym.Cond {
		numerator, _ := t.Fraction(value)
		return t.GT(sym.Int(0), numerator)
	}
	tops, ok := rt.tops(value, loops, given)
	if ok && !slices.ContainsFunc(tops, func(top sym.Poly) bool { return top.Any(rt.opaque) }) {
		test := sym.True
		for _, top := range tops {
			test = t.And(test, isNegative(top))
		}
		return test
	}
	rt.assumed = assumed
	if rt.eachIteration && len(loops) > 0 {
		return isNegative(value)
	}
	return sym.False
}

// precede returns a test that all of x, in any iteration, lies below all of y.
func (rt *rangeTest) precede(x, y []reach) *sym.Cond { return rt.spanBelow(x, y, sym.Int(0)) }

// fitsWithin returns a test that no two places among some reaches are a whole modulus apart.
func (rt *rangeTest) fitsWithin(all []reach, modulus sym.Poly) *sym.Cond {
	return rt.spanBelow(all, all, modulus)
}

// spanBelow returns a test that the top of x less the bottom of y is below a limit.
func (rt *rangeTest) spanBelow(x, y []reach, limit sym.Poly) *sym.Cond {
	tops, okTops := rt.ends(x, 1, rt.own)
	depths, okDepths := rt.ends(y, -1, rt.own)
	if !okTops || !okDepths {
		return sym.False
	}
	test := sym.True
	for _, top := range tops {
		for _, depth := range depths {
			test = rt.table.And(test, rt.alwaysNegative(top.Add(depth).Sub(limit), nil, sym.True))
		}
	}
	return test
}

// ends returns the tops of some reaches, or for a direction of -1 their negated bottoms: in one iteration, or
// throughout the outermost loop if that is given.
func (rt *rangeTest) ends(reaches []reach, direction int64, outermost *frame) (ends []sym.Poly, ok bool) {
	var kept []corner
	isInner := sym.NewTest(func(a *sym.Atom) bool { return a.Kind == sym.Counter && a != rt.own.counter })
	for _, r := range turned(reaches, direction) {
		loops := r.loops
		if outermost != nil {
			loops = append(slices.Clip(loops), outermost)
		}
		tops, ok := rt.tops(r.hi, loops, r.happens)
		if !ok || slices.ContainsFunc(tops, func(top sym.Poly) bool { return top.Any(isInner) }) {
			return nil, false
		}
		kept = rt.keepGreatest(kept, tops, rt.table.And(r.happens, rt.assumed))
		if len(kept) > maxRangeEnds {
			return nil, false
		}
	}
	for _, c := range kept {
		ends = append(ends, c.value)
	}
	return ends, true
}
