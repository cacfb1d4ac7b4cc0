package deps

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file describes neighbouring statements together. They are analysed as the body of a loop of one trip, so that
// subscripts, covering writes and overlap tests mean for all of them what they mean for one loop.

// Sequence holds the facts about a list of statements, which are its parts.
type Sequence struct {
	// Whole is the loop of one trip, unclassified.
	Whole *Loop
	// Touches lists the accesses in order, less those to scratch scalars and to scalars that no part writes.
	Touches []*Touch

	p *prover
	// given is what the guard of the new code will have tested.
	given  *sym.Cond
	groups map[int][]*access
	ranges map[rangeQuestion]Range
}

// Touch is a read or a write by one part of a [Sequence].
type Touch struct {
	Expr  ir.Expr
	Part  int
	Write bool
	// Storage is the same for touches that may meet, once the overlap tests of the whole hold.
	Storage int
	// Var is the scalar or the array, or the pointer that is subscripted. It may be nil.
	Var    *ir.Var
	Scalar bool
	// Loops are those that move the address, from the longest stride to the shortest.
	Loops []*ir.Loop
	// Rank counts the different strides among them, leaving out the loops of a few trips.
	Rank int
	// Repeats is set if a long loop around the touch leaves its address alone, and some loop inside that moves it.
	Repeats bool

	a *access
}

// Through returns the site of the statements from this site's loop to a later loop of the same list.
func (s *Site) Through(last ir.Stmt) *Site { return &Site{scope: s.scope, stmt: last, state: s.state} }

// Separated returns the same site behind a guard that has made the tests of [Loop.Separate] for a sequence's Whole.
func (s *Site) Separated(whole *Loop) *Site {
	separated := &Site{scope: s.scope, stmt: s.stmt, state: s.state, separated: map[*sym.Atom]bool{}}
	whole.ask(func(p *prover) {
		changes := sym.NewTest(func(a *sym.Atom) bool {
			tag, ok := a.Tag.(entry)
			return ok && find(p.summary.start, tag.object) != nil
		})
		for _, group := range p.groupsOf(p.asMatrices(p.accesses)) {
			if base := group[0].base(); base != nil && !changes.Atom(base) {
				separated.separated[base] = true
			}
		}
	})
	return separated
}

// separateBase returns the base that an access goes through, if a guard around the site has told that from the others.
func (p *prover) separateBase(a *access) *sym.Atom {
	s := p.site
	for s != nil && s.separated == nil {
		s = s.scope.replaces
	}
	if s == nil {
		return nil
	}
	base := a.base()
	if table, _ := p.rowOf(a); table != nil && !s.separated[base] {
		base = p.table.Symbol(rowsOf{table: table})
	}
	if !s.separated[base] {
		return nil
	}
	return base
}

// areSeparated reports whether a guard around the site has found two groups not to overlap.
func (p *prover) areSeparated(a, b []*access) bool {
	x, y := p.separateBase(a[0]), p.separateBase(b[0])
	return x != nil && y != nil && x != y
}

// Sequence analyses parts that would follow a prelude, in place of the site's statements, which span locates.
// It returns nil if they have an obstacle, touch memory inside a call, or may leave the bounds of an array.
func (s *Site) Sequence(span ir.Span, prelude, parts []ir.Stmt) *Sequence {
	one := ir.NewInt(1, ir.Int32)
	once := &ir.Loop{Index: ir.NewTemporary("once", ir.Int32), Lo: one, Hi: one, Body: parts}
	once.Node = ir.Node{Span: span, Origin: ir.Rebuilt}
	q := &Sequence{given: sym.True, groups: map[int][]*access{}, ranges: map[rangeQuestion]Range{}}
	q.Whole = s.Replace(append(slices.Clip(prelude), once)).Site(once).Survey()

	understood := false
	q.Whole.ask(func(p *prover) {
		q.p = p
		q.Whole.findObstacles()
		isBeyond := func(a *access) bool { return a.isInCall() || a.write && isDescriptorAccess(a) }
		if len(q.Whole.Obstacles) > 0 || p.doubtsBounds || slices.ContainsFunc(p.accesses, isBeyond) {
			return
		}
		for _, group := range p.groupsOf(p.asMatrices(byElements(p.accesses))) {
			q.addGroup(group, s)
		}
		slices.SortStableFunc(q.Touches, func(a, b *Touch) int { return a.Part - b.Part })
		understood = true
	})
	if !understood {
		return nil
	}
	return q
}

// byElements leaves out the reads of descriptors, and widens each access to a section, which has no loop to align.
func byElements(accesses []*access) (kept []*access) {
	for _, a := range accesses {
		if isDescriptorAccess(a) {
			continue
		}
		if a.frame != nil && !ir.IsLoop(a.frame.stmt) {
			a = new(*a)
			a.location = a.somewhere()
			for a.frame != nil && !ir.IsLoop(a.frame.stmt) {
				a.frame = a.frame.outer
			}
		}
		kept = append(kept, a)
	}
	return kept
}

func (q *Sequence) addGroup(group []*access, site *Site) {
	isScalar := isScalarAccess(group[0])
	if isScalar && (!isWritten(group) || isScratchScalar(group, site)) {
		return
	}
	for _, component := range components(group) {
		storage := len(q.groups)
		q.groups[storage] = component
		for _, a := range component {
			touch := &Touch{Expr: a.expr, Part: a.top, Write: a.write, Storage: storage, Scalar: isScalar, a: a}
			if o := objectAt(a.base()); !isTarget(a.base()) && (o == nil || o.Owner == nil) {
				touch.Var = cmp.Or(indexedPointer(a.expr), syntax.RootVar(a.expr))
			}
			q.findMovers(touch)
			q.Touches = append(q.Touches, touch)
		}
	}
}

// isScratchScalar reports whether a scalar carries no value out of the iteration, or the loop, that sets it.
func isScratchScalar(group []*access, site *Site) bool {
	o := objectAt(group[0].base())
	isIndexOf := func(s ir.Stmt) bool {
		loop, ok := s.(*ir.Loop)
		return ok && site.scope.r.objectOf(loop.Index) == o
	}
	isIndex := slices.ContainsFunc(group, func(a *access) bool { return a.write && isIndexOf(a.stmt) })
	for _, a := range group {
		inOwnLoop := slices.ContainsFunc(framesOf(a), func(f *frame) bool { return isIndexOf(f.stmt) })
		switch {
		case a.write && a.frame == nil && !isIndexOf(a.stmt):
			return false
		case !a.write && (!a.covered || isIndex && !inOwnLoop):
			return false
		}
	}
	return o.Class() != ir.Global && !site.isLive(o)
}

// framesOf lists the loops around an access, outermost first.
func framesOf(a *access) (frames []*frame) {
	for f := a.frame; f != nil; f = f.outer {
		frames = slices.Insert(frames, 0, f)
	}
	return frames
}

// components divides the accesses to an array by a subscript that is a constant in all of them, as in F(I,J,2).
func components(group []*access) [][]*access {
	var divided [][]*access
	var keys [][]int64
	for _, a := range group {
		if !sameShape(a.location, group[0].location) {
			return [][]*access{group}
		}
	}
	for _, a := range group {
		var key []int64
		for k, d := range a.dims {
			if !slices.ContainsFunc(group, func(other *access) bool { return !other.dims[k].sub.IsConst() }) {
				key = append(key, d.sub.Const)
			}
		}
		i := slices.IndexFunc(keys, func(other []int64) bool { return slices.Equal(key, other) })
		if i < 0 {
			i = len(keys)
			keys = append(keys, key)
			divided = append(divided, nil)
		}
		divided[i] = append(divided[i], a)
	}
	return divided
}

// fewTrips is the most that a loop over components, or over the points of a stencil, is expected to have.
const fewTrips = 8

func (q *Sequence) findMovers(touch *Touch) {
	strides := map[*ir.Loop]magnitude{}
	var long []magnitude
	isInIdleLoop := false
	address := touch.a.address(q.p.table)
	for _, f := range framesOf(touch.a) {
		loop, counted := f.stmt.(*ir.Loop)
		stride := largestTerm(address, sym.Uses(f.counter))
		last := q.p.context.Poly(f.last)
		isLong := !last.IsConst() || last.Const >= fewTrips
		if !counted || stride == (magnitude{}) {
			isInIdleLoop = isInIdleLoop || isLong
			continue
		}
		touch.Repeats = touch.Repeats || isInIdleLoop && isLong
		strides[loop] = stride
		touch.Loops = append(touch.Loops, loop)
		if isLong {
			long = ir.AppendNew(long, stride)
		}
	}
	slices.SortStableFunc(touch.Loops, func(a, b *ir.Loop) int { return strides[b].compare(strides[a]) })
	touch.Rank = len(long)
}

// magnitude orders terms by their likely size: by the number of their factors, then by their coefficient.
type magnitude struct {
	degree      int
	coefficient int64
}

func (m magnitude) compare(other magnitude) int {
	return cmp.Or(m.degree-other.degree, cmp.Compare(m.coefficient, other.coefficient))
}

func magnitudeOf(term sym.Term) magnitude {
	return magnitude{term.Atom.Poly().Degree(), max(term.Coef, -term.Coef)}
}

func largestTerm(value sym.Poly, among *sym.Test) (largest magnitude) {
	for _, term := range value.Terms {
		if size := magnitudeOf(term); among.Atom(term.Atom) && size.compare(largest) > 0 {
			largest = size
		}
	}
	return largest
}

// AssumeRun tells the analysis that a guard will test that each of some loops has a trip, outer before inner. What
// those loops are then sure to read may appear in the later tests of that guard.
func (q *Sequence) AssumeRun(loops []*ir.Loop) {
	q.Whole.ask(func(p *prover) {
		t, words := p.table, p.exprBuilder().exprOf
		for _, a := range p.accesses {
			running := sym.True
			for _, f := range framesOf(a) {
				if loop, counted := f.stmt.(*ir.Loop); counted && slices.Contains(loops, loop) {
					running = t.And(running, f.inRange)
					q.given = t.And(q.given, t.Replacing(map[*sym.Atom]sym.Poly{f.counter: sym.Int(0)}).Cond(f.inRange))
				}
			}
			if !a.write && running.Includes(a.guard) && p.isLoadable(a) {
				words[t.Symbol(loaded{kind: kindOf(a.t)}, a.address(t))] = a.expr
			}
		}
	})
}

// AssumeCondition takes as given what makes one of the parts parallel, overlap aside. It returns the test of that, or
// nil if there is nothing to test or no way to test it before the first part.
func (q *Sequence) AssumeCondition(part *Loop) (test ir.Expr) {
	q.Whole.ask(func(p *prover) {
		if part.test == nil || part.test == sym.True || part.test == sym.False || q.given.Includes(part.test) {
			return
		}
		if written := p.exprBuilder().writeCond(part.test); written != nil && p.isInvariant(written) {
			test = written
			q.given = p.table.And(q.given, part.test)
		}
	})
	return test
}

// IsCovered reports whether every read of some storage follows a write by the sequence itself. If guarded is set, it
// is enough that this holds under what has been assumed.
func (q *Sequence) IsCovered(storage int, guarded bool) (covered bool) {
	given := sym.True
	if guarded {
		given = q.given
	}
	q.Whole.ask(func(p *prover) {
		group := p.firstTouches(q.groups[storage])
		for i, a := range group {
			if a.write {
				continue
			}
			if exposed := p.exposure(group, i, nil); p.possible(p.table.And(exposed, given)) && !q.isSwept(a, given) {
				return
			}
		}
		covered = true
	})
	return covered
}

// isSwept reports whether an earlier part stores all that a read loads, by a write that its loops always make.
func (q *Sequence) isSwept(read *access, given *sym.Cond) bool {
	i := slices.IndexFunc(q.Touches, func(touch *Touch) bool { return touch.a == read })
	return i >= 0 && slices.ContainsFunc(q.Touches, func(write *Touch) bool {
		depth := len(framesOf(write.a))
		isAlwaysMade := len(write.Loops) == depth && inRanges(q.p.table, write.a, depth).Includes(write.a.guard)
		if !write.Write || write.Storage != q.Touches[i].Storage || write.Part >= read.top || !isAlwaysMade {
			return false
		}
		at := q.Locate(q.Touches[i], write)
		return at != nil && at.isRunIf(q.p.table.And(read.guard, given), len(framesOf(read)))
	})
}

// Difference returns x - y, if that is a constant before the sequence.
func (q *Sequence) Difference(x, y ir.Expr) (difference int64, constant bool) {
	q.Whole.ask(func(p *prover) {
		value := p.context.Poly(q.valueOf(x, p.newWalker()).Sub(q.valueOf(y, p.newWalker())))
		difference, constant = value.Const, value.IsConst()
	})
	return difference, constant
}

// valueOf evaluates an integer in the terms of the accesses.
func (q *Sequence) valueOf(e ir.Expr, w *walker) sym.Poly {
	return q.p.known.Poly(q.p.summary.iteration.Poly(w.value(e)))
}
