package deps

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file is array data flow (Tu and Padua, "Automatic array privatization",
// 1993). To show that a write covers a read, it guesses the iteration of the
// write from the subscripts, and then only has to prove that the guess is run,
// comes first and hits the element. A bad guess costs precision, never safety.
//
//	DO J = 1, M
//	   W(J+1) = ...              the guess is J = K - 1, which is run if 2 <= K <= M + 1;
//	DO K = 2, M                  that always holds, so W is private to the loop around both
//	   ... = W(K)

// maxCovers bounds the writes that are tried for one read. Past fewCovers, the
// solver is unlikely to see that they add up.
const (
	maxCovers = 16
	fewCovers = 6
)

// exposure returns the condition under which group[i] reads a value from before
// its iteration. Only the writes for which counts holds, if it is set, cover.
func (p *prover) exposure(group []*access, i int, counts func(*access) bool) *sym.Cond {
	uncovered, complete := p.uncovered(group, i, group[i], counts)
	if instances := p.instances(group[i]); !complete && len(instances) != 1 {
		exposed := sym.False
		for _, read := range instances {
			if uncovered, _ := p.uncovered(group, i, read, counts); p.mayHappen(uncovered, read) {
				exposed = p.table.Or(exposed, uncovered)
			}
		}
		return exposed
	}
	if !p.mayHappen(uncovered, group[i]) {
		return sym.False
	}
	return uncovered
}

// mayHappen reports whether a read can be made under a condition, and stay within its bounds.
func (p *prover) mayHappen(c *sym.Cond, read *access) bool {
	bounds := read.inBounds(p.table)
	return p.possible(c) && (bounds == sym.True || p.possible(p.table.And(c, bounds)))
}

// uncovered returns the condition that no write has stored what a read, standing
// at position i, loads. The flag is false if too many writes cover a part each to trust it.
func (p *prover) uncovered(group []*access, i int, read *access, counts func(*access) bool) (*sym.Cond, bool) {
	t := p.table
	uncovered, tried := t.And(read.guard, p.inRange), 0
	for _, lockstep := range []bool{true, false} {
		for j := len(group) - 1; j >= 0 && tried < maxCovers; j-- {
			write := group[j]
			mayCover := write.write && (counts == nil || counts(write)) && !differ(write.location, read.location)
			if !mayCover || lockstep && j >= i {
				continue
			}
			shared := commonCounters(write, read)
			if !lockstep && (len(shared) == 0 || len(read.dims) == 0) {
				continue
			}
			covers := p.covering(write, read, shared, lockstep, j < i)
			if uncovered.Includes(covers) {
				return sym.False, true
			}
			if t.And(covers, read.guard) != sym.False {
				uncovered = t.And(uncovered, t.Not(without(t, covers, read.guard)))
				tried++
			}
		}
		if lockstep && tried > 0 && tried <= fewCovers && !p.possible(uncovered) {
			return sym.False, true
		}
	}
	return uncovered, tried <= fewCovers
}

// differ is a quick test that two elements of one array have unequal constant subscripts.
func differ(a, b location) bool {
	for i := range min(len(a.dims), len(b.dims)) {
		if x, y := a.dims[i].sub, b.dims[i].sub; x.IsConst() && y.IsConst() && x.Const != y.Const {
			return sameShape(a, b)
		}
	}
	return false
}

// without drops from c the conjuncts that known has too.
func without(t *sym.Table, c, known *sym.Cond) *sym.Cond {
	return t.And(slices.DeleteFunc(slices.Clone(c.Conjuncts()), known.Includes)...)
}

// covering returns a condition under which write has stored what read loads. With
// lockstep, both are taken in the same iteration of the loops that they share.
func (p *prover) covering(write, read *access, shared []*sym.Atom, lockstep, precedes bool) *sym.Cond {
	t, twin := p.table, p.twin.of(write)
	same := map[*sym.Atom]sym.Poly{}
	for _, counter := range shared {
		same[p.twin.Atom(counter).Atom()] = counter.Poly()
	}
	covers, guess := p.hitting(twin, read, same, lockstep)
	if covers == sym.False || lockstep {
		return covers
	}
	earlier := sym.False
	if precedes {
		earlier = sym.True
	}
	for _, counter := range slices.Backward(shared) {
		when := guess.Poly(p.twin.Atom(counter))
		earlier = t.Or(t.GT(counter.Poly(), when), t.And(t.EQ(counter.Poly(), when), earlier))
	}
	return t.And(covers, earlier)
}

// hitting guesses values for the counters of write, and returns the condition
// for it then to store exactly the location of target. Counters that subscripts
// leave open take their value from defaults, which if forced always apply.
func (p *prover) hitting(write, target *access, defaults map[*sym.Atom]sym.Poly, forced bool) (*sym.Cond, *sym.Subst) {
	t := p.table
	if !write.isExact() || write.size < target.size || write.base() != target.base() {
		return sym.False, nil
	}
	if write.size > target.size {
		return p.containing(write, target), t.Replacing(nil)
	}
	differences := []sym.Poly{write.address(t).Sub(target.address(t))}
	if sameShape(write.location, target.location) {
		differences = differences[:0]
		for i, d := range write.dims {
			differences = append(differences, d.sub.Sub(target.dims[i].sub))
		}
	}
	if slices.ContainsFunc(differences, func(d sym.Poly) bool { return d.IsConst() && d.Const != 0 }) {
		return sym.False, nil
	}
	counters, values := write.frame.counters(), map[*sym.Atom]sym.Poly{}
	for f := write.frame; f != nil; f = f.outer {
		if f.counted && f.last.Is(0) {
			values[f.counter] = sym.Int(0)
		}
	}
	for _, counter := range counters {
		if value, ok := defaults[counter]; ok && forced {
			values[counter] = value
		}
	}
	for _, difference := range slices.Backward(differences) {
		p.solve(t.Replacing(values).Poly(difference), counters, values)
	}
	for _, counter := range counters {
		if _, ok := values[counter]; !ok {
			values[counter] = defaults[counter]
		}
	}
	guess := t.Replacing(values)
	hits := []*sym.Cond{guess.Cond(write.guard)}
	for _, counter := range counters {
		if values[counter].Any(sym.Uses(counters...)) {
			return sym.False, nil
		}
		if a := values[counter].Atom(); a == nil || a.Kind != sym.Counter {
			hits = append(hits, t.GE(values[counter], sym.Int(0)))
		}
	}
	for _, difference := range differences {
		hits = append(hits, t.EQ(guess.Poly(difference), sym.Int(0)))
	}
	return t.And(hits...), guess
}

// solve picks values for the counters in difference that may make it zero, by
// dividing out their strides from the largest down.
func (p *prover) solve(difference sym.Poly, counters []*sym.Atom, values map[*sym.Atom]sym.Poly) {
	type open struct {
		counter *sym.Atom
		stride  sym.Poly
	}
	t := p.table
	var opens []open
	for _, counter := range counters {
		if stride, rest := t.Split(difference, counter); !stride.Is(0) {
			opens = append(opens, open{counter, stride})
			difference = rest
		}
	}
	slices.SortStableFunc(opens, func(a, b open) int {
		size := func(p sym.Poly) int64 { return sym.GCD(p.Content(), p.Const) }
		return cmp.Or(b.stride.Degree()-a.stride.Degree(), cmp.Compare(size(b.stride), size(a.stride)))
	})
	remaining, isRemainder := difference.Neg(), false
	for _, o := range opens {
		value, rest := t.Divide(remaining, o.stride)
		if o.stride.IsConst() && isRemainder {
			value = value.Add(t.Quo(rest, o.stride)) // a further digit of one flat subscript
		} else if o.stride.IsConst() && (len(opens) == 1 || value.Is(0)) {
			value = t.Quo(remaining, o.stride)
			isRemainder = !value.IsConst()
		}
		values[o.counter] = value
		remaining = remaining.Sub(t.Mul(value, o.stride))
	}
}

// privacy says whether each iteration could work on its own copy of a group's
// storage: nothing that it reads was written by an earlier iteration. If so,
// copyIn says whether it reads values from before the loop.
func (p *prover) privacy(group []*access) (private, copyIn bool) {
	t := p.table
	writes := p.distinct(where(group, (*access).isWrite))
	group = p.firstTouches(group)
	for i, read := range group {
		if read.write || read.covered {
			continue
		}
		exposed := p.exposure(group, i, nil)
		if exposed == sym.False {
			continue
		}
		copyIn = true
		for _, write := range writes {
			if p.possible(t.And(p.carries(write, read), p.later.Cond(exposed))) {
				return false, true
			}
		}
	}
	return true, copyIn
}

// cases takes a condition apart at the alternatives that involve no counter,
// which a projection would otherwise forget.
func (p *prover) cases(c *sym.Cond) (all []*sym.Cond) {
	t := p.table
	for waiting := slices.Clone(c.Disjuncts()); len(waiting) > 0; {
		c = waiting[0]
		waiting = waiting[1:]
		parts := c.Conjuncts()
		i := slices.IndexFunc(parts, func(part *sym.Cond) bool {
			return (part.Relation == sym.Some || part.Relation == sym.NonZero) && !part.Any(p.counted)
		})
		if i < 0 || len(all)+len(waiting) > maxPieces {
			all = append(all, c)
			continue
		}
		alternatives := parts[i].Parts
		if parts[i].Relation == sym.NonZero {
			alternatives = []*sym.Cond{t.GT(parts[i].Poly, sym.Int(0)), t.GT(sym.Int(0), parts[i].Poly)}
		}
		for _, alternative := range alternatives {
			if one := t.And(slices.Replace(slices.Clone(parts), i, i+1, alternative)...); p.possible(one) {
				waiting = append(waiting, one)
			}
		}
	}
	return all
}

// lastIterationRewrites reports whether all that any iteration writes is written
// by the last one too.
func (p *prover) lastIterationRewrites(group []*access) bool {
	t := p.table
	final := p.summary.counter.Poly().Add(p.gap.Poly()).Plus(1)
	isLast := t.And(p.inRange, p.atIteration(final), t.Not(p.atIteration(final.Plus(1))))
	writes := p.withoutRepeats(byMembers(where(group, (*access).isWrite)))
	varies := sym.Uses(p.summary.counter)
	for _, write := range writes {
		isAlwaysTheSame := write.isExact() && !write.address(t).Any(varies) && !write.guard.Any(varies)
		if isAlwaysTheSame {
			continue
		}
		missed := p.unwrittenLater(write, writes, t.And(write.guard, isLast))
		if p.possible(missed) {
			return false
		}
	}
	return true
}

// unwrittenLater narrows a condition to the cases in which none of writes stores what write did, in a later iteration.
func (p *prover) unwrittenLater(write *access, writes []*access, missed *sym.Cond) *sym.Cond {
	t, tried := p.table, 0
	for _, other := range slices.Concat([]*access{write}, writes) {
		defaults := map[*sym.Atom]sym.Poly{}
		for _, counter := range commonCounters(write, other) {
			defaults[p.later.Atom(counter).Atom()] = counter.Poly()
		}
		hits, _ := p.hitting(p.later.of(other), write, defaults, false)
		if write.guard.Includes(hits) {
			return sym.False
		}
		if hits != sym.False {
			missed = t.And(missed, t.Not(without(t, hits, write.guard)))
			tried++
		}
		if missed == sym.False || tried >= maxCovers {
			break
		}
	}
	return missed
}

type ownWrite struct {
	object *object
	stance stance
}

// writesBeforeReading reports whether the site's loop reads only those elements
// of an object that the same iteration has written.
func (s *Site) writesBeforeReading(o *object, stance stance) bool {
	question := ownWrite{o, stance}
	if _, asked := s.ownWrites[question]; !asked {
		covered := s.provesWritesFirst(o, stance)
		if s.ownWrites == nil {
			s.ownWrites = map[ownWrite]bool{}
		}
		s.ownWrites[question] = covered
	}
	return s.ownWrites[question]
}

func (s *Site) provesWritesFirst(o *object, stance stance) (covered bool) {
	summary := s.scope.r.summarizeLoop(s.stmt)
	touches := func(a *access) bool { return objectAt(a.base()) == o }
	if loop, ok := s.stmt.(*ir.While); ok && mentionsObject(loop.Init, o) {
		return false
	}
	isInHeader := slices.ContainsFunc(summary.header, touches)
	if summary.failure != nil || isInHeader || !slices.ContainsFunc(summary.accesses, touches) {
		return false
	}
	attempt(func() {
		p := s.newProverOf(stance, touches)
		covered = p.readsOnlyOwnWrites(p.accesses)
	})
	return covered
}

// readsOnlyOwnWrites reports whether every read of a group follows a write of the same iteration.
func (p *prover) readsOnlyOwnWrites(group []*access) bool {
	group = p.firstTouches(group)
	for i, a := range group {
		if !a.write && p.exposure(group, i, nil) != sym.False {
			return false
		}
	}
	return true
}

func mentionsObject(list []ir.Stmt, o *object) (found bool) {
	ir.Vars(list, func(v *ir.Var) { found = found || slices.Contains(o.Vars, v) })
	return found
}
