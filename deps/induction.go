package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// solveRecurrences finds, for each scalar that the walked iteration changed, its
// value at the start of an iteration. A scalar that grows by a polynomial in the
// counter, or by a constant factor, has a closed form (Gerlek, Stoltz and Wolfe,
// "Beyond induction variables", 1995). Each goes into values, under its entry symbol.
//
//	DO I = 1, N                      in iteration c, from 0:
//	   K = K + I          =>            K is K0 + c*(c+1)/2
//	   M = 2*M                          M is M0 * 2**c
func (w *walker) solveRecurrences(s *loopSummary, stable *sym.Subst, values map[*sym.Atom]sym.Poly) {
	entryOf := func(b binding) *sym.Atom { return w.entryValue(b.object).Atom() }
	changed := w.changedScalars()
	var unsolved []binding
	for _, b := range changed {
		if b.object == s.index {
			values[entryOf(b)] = s.indexValue(w.table)
			s.solved[b.object] = true
		} else {
			unsolved = append(unsolved, b)
		}
	}
	solveOne := func() bool {
		for i, b := range unsolved {
			if value, ok := w.closedForm(s, b, stable, values, unsolved); ok {
				values[entryOf(b)] = value
				s.solved[b.object] = true
				unsolved = slices.Delete(unsolved, i, i+1)
				return true
			}
		}
		for i, b := range unsolved {
			if value, ok := w.laggedValue(s, b, stable, values, unsolved); ok {
				values[entryOf(b)] = value
				unsolved = slices.Delete(unsolved, i, i+1)
				return true
			}
		}
		return false
	}
	for !w.unreachable && solveOne() {
	}
	for _, b := range unsolved {
		values[entryOf(b)] = w.fresh(b.object.ValueType(), s.counter.Poly())
	}
	for _, b := range changed {
		s.start = append(s.start, binding{b.object, values[entryOf(b)], b.defined})
	}
}

// changedScalars returns the bindings at the end of the iteration, and adds the
// scalars that change only on a way out of the loop.
func (w *walker) changedScalars() []binding {
	changed := slices.Clone(w.bindings)
	for _, a := range w.accesses {
		if o := objectAt(a.base()); a.write && o != nil && o.IsScalar() && find(changed, o) == nil {
			changed = append(changed, binding{o, w.fresh(o.ValueType()), false})
		}
	}
	return changed
}

// closedForm solves v = v + increment and v = factor*v, unless those use a scalar that is unsolved.
func (w *walker) closedForm(s *loopSummary, b binding, stable *sym.Subst, values map[*sym.Atom]sym.Poly,
	unsolved []binding) (sym.Poly, bool) {
	t, initial, valueType := w.table, w.entryValue(b.object), b.object.ValueType()
	if valueType.Kind != ir.Integer && valueType.Kind != ir.Pointer || valueType.Size > 8 {
		return sym.Poly{}, false
	}
	factor, increment := t.Split(b.value, initial.Atom())
	if factor.Is(0) {
		return sym.Poly{}, false
	}
	varying := usesAnyOf(unsolved)
	if factor.Any(varying) || increment.Any(varying) {
		return sym.Poly{}, false
	}
	known := t.Replacing(values)
	factor, increment = known.Poly(stable.Poly(factor)), known.Poly(stable.Poly(increment))
	if factor.Is(1) {
		sum, ok := w.sumBefore(increment, s, 0)
		if !ok && find(s.steps, b.object) == nil {
			s.steps = append(s.steps, binding{object: b.object, value: w.settleExtremes(increment, s)})
		}
		return initial.Add(sum), ok
	}
	if increment.Is(0) && !factor.Any(sym.Uses(s.counter)) {
		return t.Mul(initial, t.Symbol(power{}, factor, s.counter.Poly()).Poly()), true
	}
	return sym.Poly{}, false
}

func usesAnyOf(scalars []binding) *sym.Test {
	return sym.NewTest(func(a *sym.Atom) bool {
		tag, ok := a.Tag.(entry)
		return ok && find(scalars, tag.object) != nil
	})
}

// laggedValue solves an integer that each iteration sets afresh for the next, as LAST = I does. No closed form can
// be written for it, but it may be the bound of a loop whose trips a counter adds up.
func (w *walker) laggedValue(s *loopSummary, b binding, stable *sym.Subst, values map[*sym.Atom]sym.Poly,
	unsolved []binding) (sym.Poly, bool) {
	t, c, initial := w.table, s.counter.Poly(), w.entryValue(b.object)
	feeds := func(other binding) bool { return other.value.Any(sym.Uses(initial.Atom())) }
	isInteger := b.object.ValueType().Kind == ir.Integer
	if !isInteger || b.value.Any(usesAnyOf(unsolved)) || !slices.ContainsFunc(unsolved, feeds) {
		return sym.Poly{}, false
	}
	left := t.Replacing(values).Poly(stable.Poly(b.value))
	if left.Any(sym.NewTest(isData)) {
		return sym.Poly{}, false
	}
	previous := t.Replacing(map[*sym.Atom]sym.Poly{s.counter: c.Plus(-1)}).Poly(left)
	return t.Select(t.EQ(c, sym.Int(0)), initial, previous), true
}

// settleExtremes replaces each maximum or minimum that always goes one way inside the loop,
// such as the trip count MAX(N-J+1, 0) in a loop of J up to N.
func (w *walker) settleExtremes(p sym.Poly, s *loopSummary) sym.Poly {
	t, varies := w.table, sym.Uses(s.counter)
	return t.NewSubst(func(subst *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		if a.Kind != sym.Maximum && a.Kind != sym.Minimum || !varies.Atom(a) {
			return sym.Poly{}, false
		}
		args := subst.Polys(a.Args)
		for i, arg := range args {
			wins := t.GE(arg, args[1-i])
			if a.Kind == sym.Minimum {
				wins = t.GE(args[1-i], arg)
			}
			if t.Implies(s.inRange, wins) {
				return arg, true
			}
		}
		return sym.Poly{}, false
	}).Poly(p)
}

// settleWraps returns the substitution that drops each wrap-around which the
// loop's range rules out.
func (r *routineFacts) settleWraps(s *loopSummary) *sym.Subst {
	t := r.table
	return t.NewSubst(func(subst *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		if a.Kind != sym.Wrapped || !s.counted {
			return sym.Poly{}, false
		}
		value := subst.Poly(a.Args[0])
		return value, t.Implies(t.And(s.inRange, t.TypeRanges(s.last)), t.Between(a.Args[1], value, a.Args[2]))
	})
}
