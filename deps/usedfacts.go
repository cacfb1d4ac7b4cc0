package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds out which of the presumed facts a proof needs, by proving the loop again without each in turn.
// Whatever comes of that is a whole analysis of its own, which notes every fact that it has touched.
//
//	IF (LDA .EQ. 100 .AND. N .EQ. 50 .AND. K .EQ. 0)       =>       IF (K .EQ. 0)

// stepsToDropFacts bounds the further proofs of one loop. They are not charged to any other budget.
const stepsToDropFacts = 3000

// withFewestFacts returns an analysis as good as one that has cost so many steps, and that presumes no more.
func (s *Site) withFewestFacts(l *Loop, cost int) *Loop {
	t := s.scope.r.table
	defer func(steps, built int) { t.Steps, t.Built = steps, built }(t.Steps, t.Built)
	deadline := s.scope.r.Steps() + stepsToDropFacts
	doubting, all := *s, slices.Clone(l.p.presumed)
	for _, known := range all {
		isOnlyGround := len(l.p.presumed) == 1 && l.p.boundTests == sym.True
		if isOnlyGround || s.scope.r.Steps()+cost > deadline {
			break
		}
		if !slices.Contains(l.p.presumed, known) || l.sizesPrivateArrayBy(known.v) {
			continue
		}
		trial := doubting
		trial.withheld = append(slices.Clip(doubting.withheld), known.v)
		if other := trial.classify(presuming); other.isAsGoodAs(l) {
			l = other
			doubting = trial
		}
	}
	for _, known := range all {
		if !slices.Contains(l.p.presumed, known) {
			l.unneeded = ir.Join(ir.AndThen, l.unneeded, known.test())
		}
	}
	return l
}

// sizesPrivateArrayBy reports whether a constant bounds a private array, whose copies stay on the stack only while
// the guard fixes it.
func (l *Loop) sizesPrivateArrayBy(constant *ir.Var) bool {
	return slices.ContainsFunc(l.Private, func(private Private) bool {
		isSizedBy := func(d ir.Dim) bool { return d.Upper != nil && ir.Mentions(d.Upper, constant) }
		return slices.ContainsFunc(private.Var.Type.Dims, isSizedBy)
	})
}

// isAsGoodAs reports whether an analysis treats every variable as another does, under no longer a test.
func (l *Loop) isAsGoodAs(other *Loop) bool {
	if l.p == nil || l.rank() > other.rank() {
		return false
	}
	testsNoMore := len(l.Avoided) <= len(other.Avoided) && literals(l.test) <= literals(other.test) &&
		literals(l.p.boundTests) <= literals(other.p.boundTests)
	rewritesAlike := len(l.Reductions) == len(other.Reductions) && len(l.Inductions) == len(other.Inductions) &&
		len(l.Elements) == len(other.Elements)
	copiesAlike := slices.EqualFunc(l.Private, other.Private, func(a, b Private) bool {
		return a.Var == b.Var && a.CopyIn == b.CopyIn && a.Last == b.Last && a.Whole == b.Whole &&
			a.Spills == b.Spills && a.Tested == b.Tested && hasFixedSize(a.Bounds) == hasFixedSize(b.Bounds)
	})
	return testsNoMore && rewritesAlike && copiesAlike
}

func hasFixedSize(bounds []ir.Dim) bool {
	return !slices.ContainsFunc(bounds, func(d ir.Dim) bool {
		_, isFixed := ir.IntValue(d.Upper)
		return !isFixed
	})
}
