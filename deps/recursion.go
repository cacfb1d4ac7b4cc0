package deps

import (
	"maps"
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file summarizes the routines that call each other, as a least fixed point (Cousot and Cousot, "Static
// determination of dynamic properties of recursive procedures", 1977). It first assumes that the recursive calls do
// nothing, and then adds to that assumption, widened, whatever a walk finds, until a walk finds nothing new.
//
//	void sum(tree *t, double *s) {          round 1: reads *t, updates *s
//	    *s += t->x;                         round 2: also reads through unknown pointers
//	    if (t->left) sum(t->left, s);       round 3: the same

// Limits on the routines of one cycle, and on the walks of each.
const (
	maxCycle  = 12
	maxRounds = 8
)

// summarizeCycle gives a summary to each of the routines that lead to each other, or to none.
func (r *routineFacts) summarizeCycle() {
	codes := r.CycleOf(r.code)
	var members []*routineFacts
	for _, code := range codes {
		member := r.callee(code)
		member.summarizing = true
		members = append(members, member)
	}
	// Without RECURSIVE, the calls of a Fortran routine may share its variables.
	isUnfit := func(code *ir.Routine) bool { return !code.Recursive || code.PresumesNoWrap }
	if traits := r.TraitsOf(r.code); len(codes) > maxCycle || traits.Indirect || slices.ContainsFunc(codes, isUnfit) {
		return
	}
	found := fixedPoint(members)
	for _, member := range members {
		member.summary = found[member]
	}
}

// fixedPoint returns nil if it finds none.
func fixedPoint(members []*routineFacts) map[*routineFacts]*routineSummary {
	assumed := map[*routineFacts]*coarseSummary{}
	for _, member := range members {
		assumed[member] = &coarseSummary{seen: map[coarseKey]bool{}}
		member.summary = &assumed[member].routineSummary
	}
	for range maxRounds {
		found, isNews := map[*routineFacts]*routineSummary{}, false
		for _, member := range members {
			found[member] = member.describeAfresh()
			if found[member] == nil {
				return nil
			}
			isNews = member.widenInto(assumed[member], found[member]) || isNews
		}
		if !isNews {
			return found
		}
	}
	return nil
}

// describeAfresh summarizes the routine, and neither uses nor keeps summaries of its loops.
func (r *routineFacts) describeAfresh() (s *routineSummary) {
	kept := maps.Clone(r.loops)
	clear(r.loops)
	attempt(func() { s = r.describe() })
	clear(r.loops)
	maps.Copy(r.loops, kept)
	return s
}

// coarseSummary has one access of each kind, of which a routine has only so many.
type coarseSummary struct {
	routineSummary
	seen map[coarseKey]bool
}

type coarseKey struct {
	// base is nil for a pointer that is neither an address nor a variable's value.
	base                             *sym.Atom
	kind                             scalarKind
	effect                           Cause
	write, hidden, isScalar, isFixed bool
}

// widenInto adds a summary's accesses to a coarse one, and reports whether any is of a new kind.
func (p *Program) widenInto(coarse *coarseSummary, s *routineSummary) (isNews bool) {
	for _, a := range s.accesses {
		c := a.widened(p.maybe())
		key := coarseKey{c.base(), scalarKind{}, c.effect, c.write, c.hidden, c.size > 0, a.base() == nil}
		if a.t != nil && !a.punned {
			c.t = a.t
			key.kind = kindOf(a.t.Element())
		}
		if a.base() != nil && (key.base == nil || ir.Is[*unknown](key.base.Tag)) {
			c.origin = p.fresh(ir.PointerTo(ir.UnknownType))
			key.base = nil
		}
		if !coarse.seen[key] {
			coarse.seen[key] = true
			coarse.accesses = append(coarse.accesses, &c)
			coarse.steps++
			coarse.hasEffects = coarse.hasEffects || hasEffect(&c)
			isNews = true
		}
	}
	return isNews
}

// IsUnchanged reports whether a parameter keeps its value throughout a call of its routine.
func (p *Program) IsUnchanged(code *ir.Routine, param *ir.Var) bool {
	return p.routine(code).neverChanges(p.objectOf(param))
}
