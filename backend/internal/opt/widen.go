package opt

import (
	"math"
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file serves the counters of C that may wrap around by their type, but cannot by the test of their loop.
// They then have a trip count, and subscripts that step evenly.
//
//	for (unsigned i = 0; i < n; i++) a[i] = 0;        for (long i = 0; i < (long)n; i++) a[i] = 0;

func (o *optimizer) widenCounters() {
	o.FindLoops()
	changed := false
	for _, l := range o.Loops {
		s := surveyOf(l)
		if len(l.Latch.Succs) != 2 || l.Latch.Table != nil || l.Latch.Succs[0] != l.Header {
			continue
		}
		for _, phi := range slices.Clone(l.Header.Phis()) {
			test := l.Latch.Control
			if test.Op.IsComparison() && test.Args[0] == phi.From(l.Latch) && !s.varies(test.Args[1]) {
				changed = s.widenShort(phi) || o.widenUnsigned(s, phi) || changed
			}
		}
	}
	if changed {
		o.Resolve()
		o.number()
	}
}

// constantStep returns what next adds to phi in 32 bits, or 0.
func constantStep(phi, next *ssa.Value) int64 {
	if next.Op != ssa.Add || !next.Word || next.Args[0] != phi || next.Args[1].Op != ssa.Const {
		return 0
	}
	return next.Args[1].Aux
}

// widenShort drops the narrowing of a char or a short that rises between constants.
func (s *survey) widenShort(phi *ssa.Value) bool {
	test, first, next := s.Latch.Control, phi.From(s.Preheader), phi.From(s.Latch)
	if next.Op != ssa.SignExt && next.Op != ssa.ZeroExt || next.Aux >= 4 || test.Op != ssa.Lt && test.Op != ssa.Le {
		return false
	}
	limit, step := test.Args[1], constantStep(phi, next.Args[0])
	most := int64(1)<<(8*next.Aux-truth(next.Op == ssa.SignExt)) - 1
	isConstant := first.Op == ssa.Const && limit.Op == ssa.Const
	if step <= 0 || !isConstant || first.Aux < 0 || max(first.Aux, limit.Aux) > most-step {
		return false
	}
	next.ReplaceBy(next.Args[0])
	return true
}

// widenUnsigned gives a twin of 64 bits to a counter that rises by one while it is under a limit.
func (o *optimizer) widenUnsigned(s *survey, phi *ssa.Value) bool {
	cond, first, next := s.Latch.Control, phi.From(s.Preheader), phi.From(s.Latch)
	if cond.Op != ssa.LtU || !cond.Word || constantStep(phi, next) != 1 || next.NoWrap {
		return false
	}
	limit, startsLow := cond.Args[1], first.Op == ssa.Const && 0 <= first.Aux && first.Aux < math.MaxInt32
	guards(s.Preheader, func(guard *ssa.Value, holds bool) {
		startsLow = startsLow || holds && guard.Op == ssa.LtU && guard.Args[0] == first && guard.Args[1] == limit
	})
	if !startsLow {
		return false
	}
	before := o.at(s.Preheader)
	wide := o.newInduction(s, before.Extend(first, 4, true), o.Int(1))
	s.Latch.Control = o.at(s.Latch).Op(ssa.LtU, wide.From(s.Latch), before.Extend(limit, 4, true))
	for _, b := range s.Blocks {
		for _, v := range slices.Clone(b.Values) {
			switch {
			case v.Op != ssa.ZeroExt || v.Aux != 4:
			case v.Args[0] == phi:
				v.ReplaceBy(wide)
			case b.Loop == s.Loop && b.Dominates(s.Latch):
				o.stepWrapping(s, &v.Args[0], phi)
			}
		}
	}
	return true
}

// stepWrapping makes an induction variable of a subscript such as k*n + j, which may wrap around as it likes.
func (o *optimizer) stepWrapping(s *survey, use **ssa.Value, counter *ssa.Value) {
	before := sized{o.at(s.Preheader), true}
	var linear func(v *ssa.Value) (first, step *ssa.Value)
	linear = func(v *ssa.Value) (first, step *ssa.Value) {
		if v == counter {
			return v.From(s.Preheader), o.Int(1)
		}
		if !v.Word || v.Op != ssa.Add && v.Op != ssa.Mul || s.varies(v.Args[0]) == s.varies(v.Args[1]) {
			return nil, nil
		}
		moving, fixed := v.Args[0], v.Args[1]
		if s.varies(fixed) {
			moving, fixed = fixed, moving
		}
		if first, step = linear(moving); first == nil {
			return nil, nil
		}
		if v.Op == ssa.Mul {
			step = before.op(ssa.Mul, step, fixed)
		}
		return before.op(v.Op, first, fixed), step
	}
	if first, step := linear(*use); first != nil {
		phi, entry := o.NewPhi(s.Header, ssa.Int), slices.Index(s.Header.Preds, s.Preheader)
		phi.Args[entry], phi.Args[1-entry] = first, sized{o.at(s.Latch), true}.op(ssa.Add, phi, step)
		*use = phi
	}
}
