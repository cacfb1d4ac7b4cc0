package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// Scope is a statement list together with what is known around it: a routine's
// body, or code that is proposed in place of a loop.
type Scope struct {
	r     *routineFacts
	list  []ir.Stmt
	sites map[ir.Stmt]*Site
	// calls is kept only in a closed program.
	calls map[*ir.Call]*callPoint
	// replaces is the loop that the list would stand in for, if any.
	replaces *Site
	// epoch is that of the values on entry to the routine, and seen holds [Scope.seenCalls]. Both are kept in the root.
	epoch int
	seen  []*sym.Subst
	// In proposed code, liveness takes everything for live at the end, and ownUses nothing.
	liveness, ownUses *liveness
	// arrayLiveness holds the finer analysis of one array, made on demand.
	arrayLiveness map[*object]*liveness
}

// Site is a loop together with what is known where it stands.
type Site struct {
	scope    *Scope
	stmt     ir.Stmt
	state    state
	analysis *Loop
	// guardedBy, if set, is a loop around this one whose Condition holds.
	guardedBy *Loop
	// separated, if set, holds the bases of which a guard around the site has found no two to overlap.
	separated map[*sym.Atom]bool
	// supposed are assertions that the source lacks; see [Site.Suppose].
	supposed []*ir.Hint
	mended   mended
	// withheld are the variables and constants of which nothing is to be presumed.
	withheld []*ir.Var
	// ownWrites holds the answers of writesBeforeReading, which liveness asks for in every round.
	ownWrites map[ownWrite]bool
}

// Scope returns the scope of a routine's body.
func (p *Program) Scope(code *ir.Routine) *Scope {
	if p.scopes[code] == nil {
		p.scopes[code] = &Scope{r: p.routine(code), list: code.Body}
	}
	return p.scopes[code]
}

// Replace returns the scope of statements that would stand in for the site's
// loop. Their loops and labels must be their own; see [ir.Copy].
func (s *Site) Replace(list []ir.Stmt) *Scope { return &Scope{r: s.scope.r, list: list, replaces: s} }

// Scope returns the scope that the site is in.
func (s *Site) Scope() *Scope { return s.scope }

// root returns the scope of the routine's own body.
func (s *Scope) root() *Scope {
	for s.replaces != nil {
		s = s.replaces.scope
	}
	return s
}

// valueOnEntry returns the value that a scalar had when the routine was called.
func (s *Scope) valueOnEntry(v *ir.Var) sym.Poly {
	return s.r.table.Symbol(entry{s.r.objectOf(v), s.root().epoch}).Poly()
}

// walk finds what is known at each loop and call.
func (s *Scope) walk() {
	if s.sites != nil {
		return
	}
	w := s.r.newWalker()
	w.epoch = w.nextEpoch()
	s.epoch = w.epoch
	if s.replaces != nil {
		w.state = s.replaces.state.assuming(sym.True)
	} else if s.r.IsClosed() {
		s.calls = map[*ir.Call]*callPoint{}
	}
	s.sites = map[ir.Stmt]*Site{}
	w.sites = s
	attempt(func() { w.list(s.list) })
}

// Site returns the site of a loop in the scope, at any depth.
func (s *Scope) Site(loop ir.Stmt) *Site {
	s.walk()
	if s.sites[loop] == nil {
		s.r.epochs++
		s.sites[loop] = &Site{scope: s, stmt: loop, state: state{epoch: s.r.epochs}}
	}
	return s.sites[loop]
}

// visit notes the site of a loop, and returns it, if the walk is collecting sites.
func (w *walker) visit(loop ir.Stmt) *Site {
	if w.sites == nil {
		return nil
	}
	site := &Site{scope: w.sites, stmt: loop, state: w.assuming(sym.True)}
	if w.unreachable {
		site.state = state{epoch: w.nextEpoch()}
	}
	w.sites.sites[loop] = site
	return site
}

// visitBody collects the sites inside a loop.
func (w *walker) visitBody(s *loopSummary, here *sym.Subst) {
	hasCallsToNote := w.sites.calls != nil && slices.ContainsFunc(s.accesses, (*access).isInCall)
	if s.height == 0 && !hasCallsToNote {
		return
	}
	before, pending := w.assuming(sym.True), w.pending
	w.pending = map[*ir.Label][]state{}
	w.invalidateAll(s.accesses, here)
	for _, b := range s.start {
		w.bind(binding{b.object, here.Poly(b.value), false})
	}
	w.path = w.path.and(here.Cond(s.inRange))
	w.iterate(s.stmt)
	w.state, w.pending = before, pending
}

// maxFacts bounds how far back the conditions around a loop are consulted.
const maxFacts = 24

// facts returns the nearest conditions that hold at the site.
func (s *Site) facts() []*sym.Cond {
	var facts []*sym.Cond
	for p := s.state.path; p != nil && len(facts) < maxFacts; p = p.outer {
		facts = append(facts, p.cond.Conjuncts()...)
	}
	return slices.Clip(facts[:min(len(facts), maxFacts)])
}

// LiveAfter reports whether the value that the loop leaves in v may be used.
func (s *Site) LiveAfter(v *ir.Var) bool { return s.isLive(s.scope.r.objectOf(v)) }

func (s *Site) isLive(o *object) bool {
	scope := s.scope
	loop, isWhile := s.stmt.(*ir.While)
	if isWhile && o.Class() == ir.Automatic && slices.Contains(loop.Locals, o.Vars[0]) {
		return false
	}
	if !scope.mayBeLive(s.stmt, o) {
		return false
	}
	if scope.r.isSeenOutside(o) {
		mayBeDead := scope.replaces == nil && !scope.r.file.SignedWraps
		return !mayBeDead || !scope.isDeadAfter(s.stmt, o) && !scope.isLentAndDead(s.stmt, o)
	}
	if o.ValueType().Kind != ir.Array || scope.r.code.PresumesNoWrap {
		return true
	}
	if scope.arrayLiveness[o] == nil {
		if scope.arrayLiveness == nil {
			scope.arrayLiveness = map[*object]*liveness{}
		}
		scope.arrayLiveness[o] = scope.solveLiveness(o, scope.isLiveAtEnd)
	}
	return scope.arrayLiveness[o].after(s.stmt, o)
}
