package deps

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// Summaries multiply along the paths of a call graph, so they are widened: the
// accesses to a variable give way to one read and one write that may touch any
// part of it, and surely touch none. A step is one access, loop, atom or condition.
//
//	writes P(K+1) if M(3) = K
//	writes P(K+7) if M(9) = K + 1      =>       may write P(anywhere)
//	writes P(2*K) if ...
const (
	// A summary stays exact up to exactSteps, plus so many for each statement, plus
	// those of its largest callee as far as maxInherited.
	maxInherited      = 2000
	exactSteps        = 600
	stepsPerStatement = 20
	// maxRoutineAccesses bounds an exact summary whatever the size of its routine.
	maxRoutineAccesses = 2000
	// widenedSteps is the detail that widening keeps, for the variables that need least.
	widenedSteps = 300
	// maxValueSteps bounds each value that a widened summary keeps for a scalar.
	maxValueSteps = 12
	// maxWidenedAccesses is the size past which even a widened summary is dropped.
	maxWidenedAccesses = 400
	// maxAbsorbed is the steps that one walk takes from callees before it takes no more detail.
	maxAbsorbed = 20000
	// effectDiscount divides the allowance of code with input, output or an unknown
	// call. A loop around it stays serial, so detail seldom pays.
	effectDiscount = 8
)

func hasEffect(a *access) bool { return a.effect != 0 }

// fitted returns a routine's summary within its allowance, or nil if it touches too much.
func (w *walker) fitted(s *routineSummary) *routineSummary {
	allowance, kept := exactSteps+stepsPerStatement*w.OutlineOf(w.code).Size, widenedSteps
	if s.hasEffects {
		allowance /= effectDiscount
		kept /= effectDiscount
	}
	fits := func(s *routineSummary) bool {
		return s.steps <= allowance+min(w.largestCallee, maxInherited) && len(s.accesses) <= maxRoutineAccesses
	}
	if fits(s) {
		return s
	}
	if !s.hasEffects {
		if trim := w.trimmed(s); fits(trim) {
			return trim
		}
	}
	s = w.widen(s, kept)
	if len(s.accesses) > maxWidenedAccesses {
		w.gap = OverBudget
		return nil
	}
	return s
}

// affordable returns a callee's summary in the detail that the walk can still pay for.
func (w *walker) affordable(s *routineSummary) *routineSummary {
	cost := s.steps
	if s.hasEffects {
		cost *= effectDiscount
	}
	if w.sites != nil || w.absorbed <= maxAbsorbed {
		w.absorbed += cost
		w.largestCallee = max(w.largestCallee, s.steps)
		return s
	}
	if s.widest == nil {
		s.widest = w.widen(s, 0)
	}
	return s.widest
}

// widen returns a summary that allows for all that s does, with so many steps of detail.
func (p *Program) widen(s *routineSummary, detail int) *routineSummary {
	exact := cheapestBases(s.accesses, detail)
	wide := &routineSummary{hasEffects: s.hasEffects}
	type key struct {
		base   *sym.Atom
		write  bool
		effect Cause
		// scalar tells the accesses that keep their place.
		scalar bool
	}
	seen, frames, perhaps := map[key]bool{}, map[*frame]bool{}, p.maybe()
	for _, a := range s.accesses {
		if exact[a.base()] {
			wide.accesses = append(wide.accesses, a)
			for f := a.frame; f != nil; f = f.outer {
				frames[f] = true
			}
			continue
		}
		// The first read stands for the rest: no write that precedes it fails to precede them.
		c := a.widened(perhaps)
		if k := (key{c.base(), c.write, c.effect, c.size > 0}); !seen[k] {
			seen[k] = true
			wide.accesses = append(wide.accesses, new(c))
		}
	}
	wide.frames = slices.DeleteFunc(slices.Clone(s.frames), func(f *frame) bool { return !frames[f] })
	all := newMeter()
	plain := func(b binding) binding {
		if m := newMeter(); m.exceeds(maxValueSteps, b.value) {
			b.value = p.fresh(b.object.ValueType())
		}
		all.value(b.value)
		return b
	}
	for _, b := range s.exit {
		wide.exit = append(wide.exit, plain(b))
	}
	if s.result != nil {
		wide.result = new(plain(*s.result))
	}
	for _, a := range wide.accesses {
		all.access(a)
	}
	wide.steps = all.steps
	return wide
}

// widened returns an access that may happen anywhere in what a points into.
// A scalar keeps its place, since a caller may pass an element of an array for it.
func (a *access) widened(perhaps *sym.Cond) access {
	c := *a
	c.frame = nil
	if o := objectAt(a.origin.Atom()); o != nil && o.IsScalar() && len(a.dims) == 0 && a.size == o.ValueType().Size {
		c.guard = perhaps
		c.partial = a.write
		return c
	}
	c.location = a.somewhere()
	c.guard = sym.True
	if base := c.base(); base == nil || len(base.Args) > 0 {
		c.origin = sym.Poly{}
	}
	c.t = nil
	return c
}

// cheapestBases returns as many bases as can have all their accesses described in so many steps.
func cheapestBases(accesses []*access, steps int) map[*sym.Atom]bool {
	var bases []*sym.Atom
	meters := map[*sym.Atom]*meter{}
	for _, a := range accesses {
		base := a.base()
		if meters[base] == nil {
			meters[base] = newMeter()
			bases = append(bases, base)
		}
		if m := meters[base]; m.steps <= steps {
			m.limit = steps
			m.access(a)
		}
	}
	// Dummy arguments come first: they are what differs from one iteration of a caller's loop to the next.
	rank := func(base *sym.Atom) int {
		if o := objectAt(base); o != nil && o.Class() != ir.Reference {
			return steps + meters[base].steps
		}
		return meters[base].steps
	}
	slices.SortStableFunc(bases, func(a, b *sym.Atom) int { return cmp.Compare(rank(a), rank(b)) })
	cheapest := map[*sym.Atom]bool{}
	for _, base := range bases {
		if cost := meters[base].steps; cost <= steps {
			cheapest[base] = true
			steps -= cost
		}
	}
	return cheapest
}

// meter counts the steps that it takes to substitute into accesses and values.
type meter struct {
	// limit, if positive, is the count past which a meter need not be exact.
	steps, limit int
	atoms        *sym.Test
}

func newMeter() *meter {
	m := &meter{}
	m.atoms = sym.NewTest(func(*sym.Atom) bool {
		m.steps++
		return m.limit > 0 && m.steps > m.limit
	})
	return m
}

func (m *meter) value(p sym.Poly) { p.Any(m.atoms) }

func (m *meter) exceeds(limit int, p sym.Poly) bool {
	m.limit = limit
	return p.Any(m.atoms)
}

func (m *meter) access(a *access) {
	m.value(a.origin)
	a.guard.Any(m.atoms)
	for _, d := range a.dims {
		m.value(d.sub)
	}
	m.steps++
}
