package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
)

// prover answers questions about one loop, with what is known at its site.
type prover struct {
	*routineFacts
	site    *Site
	summary *loopSummary
	// constants puts in the values of named constants; known also those of variables
	// that are constant at the site; context all that the site knows of each variable.
	constants, known, context *sym.Subst
	stance                    stance
	// agreed holds what the callers agree on, if the stance takes that. presumed lists
	// the equalities that have been used, and boundTests the bounds that were believed.
	agreed     map[*sym.Atom]relation
	presumed   []relation
	boundTests *sym.Cond
	// binTest is what each iteration must pass for its bins to be believed.
	binTest *sym.Cond
	// doubtsBounds is set if a subscript may leave its dimension. overrun, if set,
	// may even leave its variable for another that the loop uses.
	doubtsBounds bool
	overrun      *access

	// last, inRange and accesses are the summary's, with the known values put in.
	last     sym.Poly
	inRange  *sym.Cond
	accesses []*access
	// gap is the number of iterations between an access and its later twin.
	gap *sym.Atom
	// later and twin rename an access into a later iteration, or the same one.
	later, twin *renaming
	// counted finds what depends on a counter, and onData what tests on data do.
	counted, onData *sym.Test
	// signs, while it is not nil, collects what hulls have assumed; see [Loop.assumingSigns].
	signs *sym.Cond
	// facts hold at the site. The list is nil until needed.
	facts []*sym.Cond
	// reached is set once the facts have been seen not to contradict each other.
	reached bool
	// deadline is the table's step count at which the prover stops trying.
	deadline int
	builder  *exprBuilder
}

// stepsPerLoop is the number of linear systems that one loop may cost.
const stepsPerLoop = 30000

func (s *Site) newProver(stance stance) *prover { return s.newProverOf(stance, nil) }

// newProverOf returns a prover that knows only the chosen accesses, or all if chosen is nil.
func (s *Site) newProverOf(stance stance, chosen func(*access) bool) *prover {
	s = s.afterInit()
	r := s.scope.r
	t := r.table
	p := &prover{routineFacts: r, site: s, summary: r.summarizeLoop(s.stmt), stance: stance, boundTests: sym.True}
	p.learnValues()
	p.deadline = t.Steps + stepsPerLoop
	p.counted = sym.NewTest(func(a *sym.Atom) bool { return a.Kind == sym.Counter })
	p.onData = sym.NewTest(p.isData)
	p.gap = t.NewCounter()
	p.later = p.newRenaming(p.summary.counter.Poly().Add(p.gap.Poly()).Plus(1))
	p.twin = p.newRenaming(p.summary.counter.Poly())
	if p.summary.failure != nil {
		return p
	}
	p.inRange = p.known.Cond(p.summary.inRange)
	p.last = p.known.Poly(p.summary.last)
	p.accesses = p.summary.accesses
	if chosen != nil {
		p.accesses = where(p.accesses, chosen)
	}
	if p.usesKnownValue() {
		p.accesses = translate(p.known, nil).all(p.accesses)
	}
	p.accesses = s.mended.filter(p.accesses)
	if p.summary.counted {
		p.presumeRanges()
		p.doubtBounds()
	}
	return p
}

// presumeRanges narrows the accesses by what the stance allows a guard to test.
func (p *prover) presumeRanges() {
	p.binTest = sym.True
	if p.stance >= presuming {
		p.unwrap()
	}
	if p.stance == limitingBins {
		p.limitBins()
	}
	p.builder = nil // which knows the accesses as they were
}

// learnValues makes the substitutions constants, context and known.
func (p *prover) learnValues() {
	t := p.table
	p.constants = p.fixedConstants()
	if p.stance != proving {
		p.agreed = p.site.agreed()
		p.constants = t.NewSubst(p.constantValue)
	}
	p.context = t.NewSubst(func(subst *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		if tag, ok := a.Tag.(entry); ok && tag.epoch == 0 {
			return p.constants.Poly(p.valueIn(&p.site.state, tag.object)), true
		}
		return p.constantValue(subst, a)
	})
	p.known = t.NewSubst(func(subst *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		if _, ok := a.Tag.(entry); ok {
			value := p.context.Atom(a)
			return value, value.IsConst()
		}
		return p.constantValue(subst, a)
	})
}

func (p *prover) usesKnownValue() bool {
	changes := func(value sym.Poly) bool { return !p.known.Poly(value).Equal(value) }
	changesDimension := func(d dimension) bool { return changes(d.sub) || changes(d.stride) || changes(d.extent) }
	return slices.ContainsFunc(p.accesses, func(a *access) bool {
		return changes(a.origin) || p.known.Cond(a.guard) != a.guard || a.frame != nil && changes(a.frame.last) ||
			slices.ContainsFunc(a.dims, changesDimension)
	})
}

// renaming gives accesses counters of their own, so that they can be compared
// with the originals.
type renaming struct {
	*translation
	renamed map[*access]*access
}

func (p *prover) newRenaming(counter sym.Poly) *renaming {
	subst := p.table.NewSubst(func(_ *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		if a == p.summary.counter {
			return counter, true
		}
		if a.Kind == sym.Counter {
			return p.table.NewCounter().Poly(), true
		}
		return sym.Poly{}, false
	})
	return &renaming{translate(subst, nil), map[*access]*access{}}
}

func (r *renaming) of(a *access) *access {
	if r.renamed[a] == nil {
		r.renamed[a] = r.access(a)
	}
	return r.renamed[a]
}

// possible reports whether c may hold at the site. False is a proof.
func (p *prover) possible(c *sym.Cond) bool {
	t := p.table
	switch {
	case c == sym.False:
		return false
	case c == sym.True || t.Steps > p.deadline:
		return true
	}
	inContext := p.context.Cond(c)
	facts := p.factsAbout(inContext)
	possible, firm := t.Solve(append([]*sym.Cond{inContext}, facts...)...)
	if !possible && len(facts) > 0 && !p.reached {
		// Code that a constant switches off is still no place for a wrong directive.
		p.reached = true
		if !t.Satisfiable(p.facts...) {
			p.facts = p.facts[:0]
			return p.possible(c)
		}
	}
	// What the site knows can also bury a simple contradiction.
	knowsNothing := inContext == c && len(facts) == 0
	return possible && (firm || knowsNothing || t.Satisfiable(c))
}

// proves reports whether c holds at the site whenever given does.
func (p *prover) proves(given, c *sym.Cond) bool {
	return given.Includes(c) || !p.possible(p.table.And(p.table.Not(c), given))
}

// factsAbout returns the site's facts that share an unknown with c, directly or
// through one other fact.
func (p *prover) factsAbout(c *sym.Cond) []*sym.Cond {
	if p.facts == nil {
		p.facts = []*sym.Cond{}
		for _, fact := range p.site.facts() {
			if isSmall(fact) {
				p.facts = append(p.facts, p.constants.Cond(fact))
			}
		}
	}
	if len(p.facts) == 0 {
		return nil
	}
	return p.table.Related(c, p.facts)
}

// isSmall leaves out the sprawling disjunctions that argument checks produce.
func isSmall(c *sym.Cond) bool {
	budget := 8
	var visit func(*sym.Cond) bool
	visit = func(c *sym.Cond) bool {
		budget--
		return budget >= 0 && !slices.ContainsFunc(c.Parts, func(part *sym.Cond) bool { return !visit(part) })
	}
	return visit(c)
}

// atIteration returns the condition that the loop runs iteration k, counted from 0.
func (p *prover) atIteration(k sym.Poly) *sym.Cond {
	return p.table.Replacing(map[*sym.Atom]sym.Poly{p.summary.counter: k}).Cond(p.inRange)
}
