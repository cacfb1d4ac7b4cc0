package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds the loops that are parallel if some arrays, which callees use in ways that cannot be followed, are
// work space. Whether they are is left to a check of their values while the loop runs.
//
//	DO J = 1, M
//	   copy A(:,J) to LINE
//	   CALL RFFTF(N, LINE, WSAVE)        =>       LINE(1:N) and WSAVE(1:N) are checked; A is saved
//	   copy LINE to A(:,J)

// Speculation holds the facts of a loop, given that no iteration uses what another left in its Checked arrays.
// Whatever those hold, the loop touches the same elements, and so runs without harm.
type Speculation struct {
	*Loop
	// Saved are the shared arrays that must get their old values back before an iteration can run a second time.
	Saved []Saved
}

// Saved is an array, and the part of it that a loop may write. Its bounds are right only before the loop.
type Saved struct {
	Var *ir.Var
	Copy
}

// Speculate returns nil unless a check of work arrays would free the loop at a site.
func (s *Site) Speculate() (result *Speculation) {
	plain := s.Analyze()
	if !plain.mayHaveHiddenWorkArrays() {
		return nil
	}
	attempt(func() {
		// Two arrays that are one, and are updated in place, could not run twice.
		l := &Loop{Stmt: plain.Stmt, test: sym.True, isReordered: true, Avoided: plain.Carried[:1:1]}
		l.p = s.seenThrough((*routineFacts).outline).newProver(proving)
		l.findObstacles()
		l.dropMagnitudes()
		partings, ok := l.p.setTablesAside()
		if !ok || len(l.Obstacles) > 0 || !l.p.onlyWritesFirst(plain) {
			return
		}
		l.classifyAccesses()
		if found := l.speculation(partings); found != nil {
			l.Presumed = ir.Join(ir.AndThen, s.premises(), l.viewedArraysExist())
			l.p = plain.p // later questions are about the loop as it is
			result = found
		}
	})
	return result
}

// mayHaveHiddenWorkArrays reports whether all that blocks a loop is arrays, of which a callee writes one.
func (l *Loop) mayHaveHiddenWorkArrays() bool {
	isOnScalar := func(d *Dependence) bool { return !d.Aliased && isScalarAccess(d.source) }
	isCalleesWrite := func(a *access) bool { return a.write && a.isInCall() }
	isOfCallee := func(d *Dependence) bool {
		return !d.Aliased && slices.ContainsFunc(l.p.groupOf(d.source), isCalleesWrite)
	}
	if len(l.Obstacles) > 0 || slices.ContainsFunc(l.Carried, isOnScalar) {
		return false
	}
	return slices.ContainsFunc(l.Carried, isOfCallee)
}

// dropMagnitudes takes the sizes that outlines have as magnitudes for positive, and tests that.
func (l *Loop) dropMagnitudes() {
	p, t := l.p, l.p.table
	plain := t.NewSubst(func(s *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		if a.Kind != sym.Maximum || !a.Args[0].Add(a.Args[1]).Is(0) || p.counted.Atom(a) {
			return sym.Poly{}, false
		}
		size := a.Args[0]
		if !mayRise(size) {
			size = a.Args[1]
		}
		l.test = t.And(l.test, t.GE(size, sym.Int(0)))
		return size, true
	})
	tr := translate(plain, nil)
	p.accesses = slices.Clone(p.accesses)
	for i, a := range p.accesses {
		if a.isRange() {
			p.accesses[i] = tr.access(a)
		}
	}
}

// onlyWritesFirst reports whether each array that blocks the plain loop looks like work space: a loop fills it
// before anything reads it. The state of a computation is read first, and its check would always fail.
func (p *prover) onlyWritesFirst(plain *Loop) bool {
	return !slices.ContainsFunc(plain.Carried, func(d *Dependence) bool {
		group := p.groupOf(d.source)
		return !d.Aliased && len(group) > 0 && !p.movesWithLoop(group) && !isFilledFirst(group)
	})
}

func (p *prover) movesWithLoop(group []*access) bool {
	varies := sym.Uses(p.summary.counter)
	return slices.ContainsFunc(group, func(a *access) bool {
		return a.write && a.size > 0 && a.address(p.table).Any(varies)
	})
}

func isFilledFirst(group []*access) bool {
	i := slices.IndexFunc(group, func(a *access) bool { return !a.write || a.frame != nil })
	return i >= 0 && group[i].write
}

// setTablesAside takes out of the prover's accesses the reads that have no end. It returns the partings of the arrays
// that are also written, and fails if a write may reach their tables.
func (p *prover) setTablesAside() (partings map[*sym.Atom]*Parting, ok bool) {
	partings = map[*sym.Atom]*Parting{}
	aside := map[*access]bool{}
	for _, group := range p.groups() {
		if !isWritten(group) || !slices.ContainsFunc(group, (*access).isRange) || p.movesWithLoop(group) {
			continue
		}
		writes := p.distinct(where(group, (*access).isWrite))
		isUnwritten := func(a *access) bool { return !a.write && !p.anyMeet([]*access{a}, writes) }
		isInTable := func(a *access) bool {
			mention := where(group, func(b *access) bool { return b.expr == a.expr })
			return a.isOpenRange() || a.isInCall() && len(where(mention, isUnwritten)) == len(mention)
		}
		parting := p.part(nil, group, func(a *access) bool { return !a.write && !a.hidden && isInTable(a) })
		if parting == nil {
			return nil, false
		}
		table := where(group, func(a *access) bool {
			isCalleesTable := parting.Passed[a.expr] != nil && a.isOpenRange() && !a.write
			return isCalleesTable || slices.Contains(parting.Table, a.expr)
		})
		if len(table) == 0 || len(where(table, isUnwritten)) < len(table) {
			continue // the whole array needs a length then
		}
		partings[group[0].base()] = parting
		for _, a := range table {
			aside[a] = true
		}
	}
	p.accesses = where(p.accesses, func(a *access) bool { return !aside[a] })
	p.shortenTables()
	return partings, true
}

// shortenTables cuts each endless read of an array that is not written to its first element, for the tests of overlap.
func (p *prover) shortenTables() {
	for i, a := range p.accesses {
		if a.isOpenRange() && !isWritten(p.groupOf(a)) {
			p.accesses[i] = translate(p.table.Replacing(map[*sym.Atom]sym.Poly{a.frame.counter: {}}), nil).first(a)
		}
	}
}

// first returns an access without its innermost loop, whose counter the translation replaces.
func (tr *translation) first(a *access) *access {
	once := *a
	once.frame = nil
	c := tr.access(&once)
	c.frame = a.frame.outer
	return c
}

// checkWorkArray makes private, subject to a check, an array that callees write in ways that are not followed.
func (l *Loop) checkWorkArray(group []*access) bool {
	p := l.p
	isUnfollowed := func(a *access) bool {
		return a.write && a.isInCall() && (!a.isExact() || a.address(p.table).Any(sym.NewTest(isUnknown)))
	}
	if !p.outlines || !slices.ContainsFunc(group, isUnfollowed) || !isFilledFirst(group) {
		return false
	}
	w := l.nameWorkArray(group)
	if w == nil || len(l.Carried) > 0 || !w.measureCopiedIn() {
		return false
	}
	w.CopyIn = true
	l.adoptWorkArray(w)
	return true
}

// speculation completes the facts of a loop that has been classified by outlines, or returns nil.
func (l *Loop) speculation(partings map[*sym.Atom]*Parting) *Speculation {
	p := l.p
	if l.IsBlocked() || len(l.Reductions) > 0 || len(l.Elements) > 0 {
		return nil
	}
	found, effects := &Speculation{Loop: l}, p.newInfluence()
	for _, group := range p.groups() {
		names := func(v *ir.Var) bool {
			isPointee := objectAt(group[0].base()) == nil
			return p.leadsToBase(v, group[0].base()) && (isPointee || v.Type.IsScalar() == isScalarGroup(group))
		}
		i := slices.IndexFunc(l.Private, func(x Private) bool { return names(x.Var) })
		switch {
		case i >= 0:
			private := &l.Private[i]
			private.Parting = partings[group[0].base()]
			if private.Last == Sporadic || private.CopyIn && !effects.startAt(private) {
				return nil
			}
			if private.CopyIn {
				private.Checked = true
				private.Last = Unused
			}
		case !isWritten(group):
		case isScalarGroup(group) && slices.ContainsFunc(l.Inductions, func(x Induction) bool { return names(x.Var) }):
		case partings[group[0].base()] != nil || !p.readsOnlyOwnWrites(group) && !found.save(group):
			return nil
		}
	}
	if !effects.hasStart() || effects.decides(l.Stmt.Body) {
		return nil
	}
	return found
}

// save adds a shared array to those whose old values are kept. The loop's test may have been written, and cannot grow.
func (s *Speculation) save(group []*access) bool {
	p := s.p
	v, hidden := p.soleName(group)
	if v == nil {
		v = p.solePointer(group)
	}
	if v == nil || hidden || v.Optional || isScalarGroup(group) || !isComparable(v.Type.Elem) {
		return false
	}
	measurer := s.newSizer(where(group, (*access).isWrite))
	measurer.isEarly = true
	measurer.trimsColumns = len(v.Type.Dims) == 2 && syntax.IsDummy(v) && !syntax.StatesItsSize(v)
	isUsable := func(c Copy) bool { return c.Bounds != nil && !c.Spills }
	shape := measurer.copyOf(v, true, isUsable)
	if !isUsable(shape) || measurer.trimsColumns && !measurer.trimColumns(v, shape.Bounds) {
		return false
	}
	if extra := without(p.table, measurer.test, s.test); extra != sym.True {
		test := p.exprBuilder().writeCond(extra)
		if test == nil {
			return false
		}
		s.test = measurer.test
		s.Condition = ir.Join(ir.AndThen, test, s.Condition)
	}
	s.Saved = append(s.Saved, Saved{v, shape})
	return true
}

// trimColumns ends the first of the bounds of a matrix at the last row that the group touches.
func (s *sizer) trimColumns(v *ir.Var, bounds []ir.Dim) bool {
	t, start := s.table, s.startOfGroup(v)
	stride, _ := s.slowestStride(v)
	columnOf := s.slowestSubscript(v)
	last, ok := s.measure(func(a *access) (span, bool) {
		column, ok := columnOf(a)
		row, whole := a.address(t).Sub(start).Sub(t.Mul(column.hi, stride)).DivExact(v.Type.Elem.Size)
		return span{row, row}, ok && whole && a.size <= v.Type.Elem.Size
	})
	first, literal := ir.Literal(bounds[0].Lower)
	bounds[0].Upper = s.writeLasting(last.Plus(first))
	return ok && literal && bounds[0].Upper != nil
}

// isComparable reports whether the elements of an array are floating-point numbers, or structs of nothing else.
func isComparable(t *ir.Type) bool {
	if t == nil {
		return false
	}
	t = t.Element()
	isOther := func(f *ir.Field) bool { return !f.Type.IsFloat() || f.Name == "" || f.Pointer || f.Allocatable }
	isStruct := t.Kind == ir.Struct && !t.Union
	return t.IsFloat() || isStruct && len(t.Fields) > 0 && !slices.ContainsFunc(t.Fields, isOther)
}
