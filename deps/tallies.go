package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file carries a fact about all the iterations of one loop into the data flow of later ones (Moon, Hall and
// Murphy, "Predicated array data-flow analysis for run-time parallelization", 1998).
//
//	DO K = 1, 9
//	   IF (Q(K) .GT. CUT) MISS = MISS + 1
//	DO K = 1, 9                                 where MISS has stayed as it was, no Q(K) is above CUT;
//	   IF (.NOT. Q(K) .GT. CUT) R(K) = ...      so all of R has been set, and R is private
//	IF (MISS .EQ. 0) ... = R(5)

type (
	// tally is the number of the iterations from 0 to its second argument in which its first is not zero.
	tally struct{}
	// eachIteration stands in a tally for the counter of its loop.
	eachIteration struct{}
	// settledLoad is the value of an element that one iteration sets at most before it reads it.
	settledLoad struct{ kind scalarKind }
)

func (tally) Range() (lo, hi int64, ok bool) { return 0, 1 << 40, true }

func isTally(a *sym.Atom) bool { return ir.Is[tally](a.Tag) }

// noteTallies finds the values after a loop of the scalars that count the iterations which pass a test on data, or
// that flag them. The walk has just ended an iteration.
func (w *walker) noteTallies(s *loopSummary) {
	if !s.counted || s.leaves || w.unreachable {
		return
	}
	for _, b := range w.bindings {
		if kind := b.object.ValueType().Kind; s.solved[b.object] || kind != ir.Integer && kind != ir.Logical {
			continue
		}
		if value, ok := w.tallied(s, b); ok {
			s.tallies = append(s.tallies, binding{object: b.object, value: value})
		}
	}
}

func (w *walker) tallied(s *loopSummary, b binding) (value sym.Poly, ok bool) {
	t, old := w.table, w.entryValue(b.object)
	count := func(c *sym.Cond) (sym.Poly, bool) {
		isOpen := sym.NewTest(func(a *sym.Atom) bool { return a == old.Atom() || isTally(a) })
		anyIteration := t.Replacing(map[*sym.Atom]sym.Poly{s.counter: t.Symbol(eachIteration{}).Poly()})
		passes := t.Select(anyIteration.Cond(s.iteration.Cond(c)), sym.Int(1), sym.Int(0))
		return t.Symbol(tally{}, passes, s.last).Poly(), isSmall(c) && !c.Any(isOpen) && !passes.IsConst()
	}
	if step := b.value.Sub(old).Atom(); step != nil && step.Kind == sym.Gate {
		when, added, ok := oneSided(t, step, sym.Int(0))
		if !ok || !added.Is(1) {
			return value, false
		}
		total, ok := count(when)
		return old.Add(total), ok
	}
	if flag := b.value.Atom(); flag != nil && flag.Kind == sym.Gate {
		when, set, ok := oneSided(t, flag, old)
		if !ok || !set.IsConst() {
			return value, false
		}
		total, ok := count(when)
		return t.Select(t.GT(total, sym.Int(0)), set, old), ok
	}
	return value, false
}

// oneSided takes apart a gate of which one arm is usual: it returns when the other is taken, and that arm.
func oneSided(t *sym.Table, gate *sym.Atom, usual sym.Poly) (when *sym.Cond, other sym.Poly, ok bool) {
	if gate.Args[0].Equal(usual) {
		return t.Not(gate.Cond), gate.Args[1], true
	}
	return gate.Cond, gate.Args[0], gate.Args[1].Equal(usual)
}

// withTallies returns a group in which the guard of each write also says when a tally of zero implies it.
func (p *prover) withTallies(group []*access) []*access {
	var tallies []*sym.Atom
	collect := sym.NewTest(func(a *sym.Atom) bool {
		if isTally(a) {
			tallies = ir.AppendNew(tallies, a)
		}
		return false
	})
	for _, read := range where(group, func(a *access) bool { return !a.write }) {
		read.guard.Any(collect)
	}
	if len(tallies) == 0 {
		return group
	}
	group = slices.Clone(group)
	for i, a := range group {
		if a.write {
			write := *a
			write.guard = p.guardWithTallies(a, tallies)
			group[i] = &write
		}
	}
	return group
}

func (p *prover) guardWithTallies(write *access, tallies []*sym.Atom) *sym.Cond {
	t, guard := p.table, sym.True
	for _, test := range write.guard.Conjuncts() {
		either := test
		for _, count := range tallies {
			if !test.Any(sym.NewTest(isTally)) {
				either = t.Or(either, p.impliedByNone(test, write, count))
			}
		}
		guard = t.And(guard, either)
	}
	return guard
}

// impliedByNone returns a condition under which a test in the guard of a write holds because a tally is zero.
func (p *prover) impliedByNone(test *sym.Cond, write *access, count *sym.Atom) *sym.Cond {
	t, each := p.table, p.table.Symbol(eachIteration{})
	fails := t.EQ(count.Args[0], sym.Int(0))
	counted, tested := loadsIn(fails), loadsIn(test)
	for _, x := range counted {
		for _, y := range tested {
			iteration := map[*sym.Atom]sym.Poly{}
			if baseOf(x.Args[0]) == baseOf(y.Args[0]) {
				p.solve(x.Args[0].Sub(y.Args[0]), []*sym.Atom{each}, iteration)
			}
			if len(iteration) == 0 {
				continue
			}
			settled := p.settling(write, count)
			known := t.Replacing(iteration).Cond(settled.Cond(fails))
			if t.Implies(known, settled.Cond(test)) {
				return t.And(t.EQ(count.Poly(), sym.Int(0)), t.Between(sym.Int(0), iteration[each], count.Args[1]))
			}
		}
	}
	return sym.False
}

// loadsIn lists the values in a condition that have been read from memory. The first argument of each is its address.
func loadsIn(c *sym.Cond) (loads []*sym.Atom) {
	c.Any(sym.NewTest(func(a *sym.Atom) bool {
		if isLoad(a) {
			loads = ir.AppendNew(loads, a)
		}
		return false
	}))
	return loads
}

func isLoad(a *sym.Atom) bool {
	u, isUnknown := a.Tag.(*unknown)
	return ir.Is[loaded](a.Tag) || isUnknown && u.isLoad
}

// settling returns the substitution that makes two loads of one address equal, if they surely are. It is for the loads
// that lead up to a write and to a tally, in one iteration of the loops around both.
func (p *prover) settling(write *access, count *sym.Atom) *sym.Subst {
	around := append([]*sym.Atom{p.summary.counter}, write.frame.counters()...)
	around = slices.DeleteFunc(around, func(counter *sym.Atom) bool { return !sym.Uses(counter).Atom(count) })
	return p.table.NewSubst(func(s *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		u, ok := a.Tag.(*unknown)
		if !ok || !u.isLoad {
			return sym.Poly{}, false
		}
		isOlder := func(counter *sym.Atom) bool { return !slices.ContainsFunc(a.Args[1:], counter.Poly().Equal) }
		if slices.ContainsFunc(around, isOlder) || !p.isSettled(baseOf(a.Args[0]), around) {
			return sym.Poly{}, false
		}
		return p.table.Symbol(settledLoad{kindOf(u.t)}, s.Poly(a.Args[0])).Poly(), true
	})
}

// isSettled reports whether no element at a base is stored into after it has been read, in one iteration of the loops
// with the given counters.
func (p *prover) isSettled(base *sym.Atom, around []*sym.Atom) bool {
	t := p.table
	// A summary leaves out the accesses that repeat others.
	hidesStore := func(a *access) bool {
		return a.write && (a.base() != base || a.isInCall()) && p.mayAlias(a.location, location{origin: base.Poly()})
	}
	group := where(p.accesses, func(a *access) bool { return a.base() == base })
	if base == nil || len(group) == 0 || slices.ContainsFunc(p.accesses, hidesStore) {
		return false
	}
	same := sym.True
	for _, counter := range around {
		same = t.And(same, t.EQ(counter.Poly(), p.twin.Atom(counter)))
	}
	for i, read := range group {
		for j, store := range group {
			if read.write || !store.write {
				continue
			}
			if p.possible(t.And(p.coincides(read, store), same, p.follows(store, read, j > i))) {
				return false
			}
		}
	}
	return true
}

// follows returns the condition that the twin of b runs after a. isLater says whether it does so in the text.
func (p *prover) follows(b, a *access, isLater bool) *sym.Cond {
	t, after := p.table, sym.False
	if isLater {
		after = sym.True
	}
	for _, counter := range slices.Backward(commonCounters(a, b)) {
		own, twin := counter.Poly(), p.twin.Atom(counter)
		after = t.Or(t.GT(twin, own), t.And(t.EQ(twin, own), after))
	}
	return after
}
