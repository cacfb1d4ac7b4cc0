package lower

import (
	"cmp"
	"math"
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// arm is a range of values, and where they lead.
type arm struct {
	lo, hi int64
	target *ssa.Block
}

func (f *function) multiway(s *ir.Branch) {
	if s.Kind == ir.ByAddress && !f.isFortran() {
		f.computedGoto(s)
		return
	}
	x, t, after := f.value(s.Value), s.Value.Type(), f.NewBlock()
	if s.Kind == ir.BySign {
		notNegative := f.NewBlock()
		f.Branch(f.compare(ir.Lt, x, f.number(0, t), t), f.label(s.Targets[0]), notNegative)
		f.Block = notNegative
		f.Branch(f.compare(ir.Le, x, f.number(0, t), t), f.label(s.Targets[1]), f.label(s.Targets[2]))
		f.Block = after
		return
	}
	var arms []arm
	for i, target := range s.Targets {
		n := int64(i + 1)
		if s.Kind == ir.ByAddress {
			n = f.labelNumber(target).Aux
		}
		arms = append(arms, arm{n, n, f.label(target)})
	}
	f.dispatch(x[0], arms, after)
	if f.Block = after; s.Kind == ir.ByAddress {
		f.fail("the variable of an assigned GOTO holds none of its labels")
	}
}

// fail ends the program with a message.
func (f *function) fail(message string) {
	if f.isFortran() {
		f.library("_gfortran_runtime_error", f.Addr(f.literal(message+"\x00", 1)))
	} else {
		f.library("abort")
	}
	f.startUnreachable()
}

func (f *function) switchOn(s *ir.Switch) {
	otherwise := f.label(cmp.Or(s.Default, s.Done))
	if s.Value.Type().Kind == ir.Character {
		f.switchOnText(s, otherwise)
	} else {
		f.switchOnNumber(s, otherwise)
	}
	f.startUnreachable()
	f.statements(s.Body)
	f.placeLabel(s.Done)
}

func (f *function) switchOnNumber(s *ir.Switch, otherwise *ssa.Block) {
	x := f.integer(s.Value)
	limit := func(e ir.Expr, open int64) int64 {
		if e == nil {
			return open
		}
		folding := f.foldsLibrary
		f.foldsLibrary = true
		n := f.integer(e)
		if f.foldsLibrary = folding; n.Op != ssa.Const {
			refuse(e.At().Span, "this case, which it cannot reduce to a constant")
		}
		return n.Aux
	}
	var arms []arm
	for _, c := range s.Cases {
		if a := (arm{limit(c.Lo, math.MinInt64), limit(c.Hi, math.MaxInt64), f.label(c.Label)}); a.lo <= a.hi {
			arms = append(arms, a)
		} else if s.Value.Type().Unsigned && a.hi < 0 && a.lo >= 0 {
			arms = append(arms, arm{a.lo, math.MaxInt64, a.target}, arm{math.MinInt64, a.hi, a.target})
		}
	}
	// An unsigned value that is too big for an int matches no such case, however it is extended.
	isBig := func(a arm) bool { return a.lo < 0 || a.hi > math.MaxInt32 }
	if x.Op == ssa.ZeroExt && x.Aux == 4 && s.Value.Type().Size == 4 && !slices.ContainsFunc(arms, isBig) {
		x = f.Extend(x.Args[0], 4, false)
	}
	f.dispatch(x, arms, otherwise)
}

func (f *function) switchOnText(s *ir.Switch, otherwise *ssa.Block) {
	f.cachedPlaces[s.Value] = f.text(s.Value)
	for _, c := range s.Cases {
		matches, next := f.Int(1), f.NewBlock()
		if c.Lo != nil {
			matches = f.compareText(ir.Ge, s.Value, c.Lo)
		}
		if c.Hi != nil {
			matches = f.Op(ssa.And, matches, f.compareText(ir.Le, s.Value, c.Hi))
		}
		f.Branch(matches, f.label(c.Label), next)
		f.Block = next
	}
	delete(f.cachedPlaces, s.Value)
	f.Jump(otherwise)
}

// A jump table needs this many arms, and may have this many entries for each.
const minTableArms, maxTableSpread = 5, 8

func sortedArms(arms []arm) []arm {
	slices.SortFunc(arms, func(a, b arm) int { return cmp.Compare(a.lo, b.lo) })
	return slices.Compact(arms)
}

func isDense(sorted []arm) bool {
	return uint64(sorted[len(sorted)-1].hi-sorted[0].lo) < maxTableSpread*uint64(len(sorted))
}

// dispatch ends the block with a search of the arms.
func (f *function) dispatch(x *ssa.Value, arms []arm, otherwise *ssa.Block) {
	arms = sortedArms(arms)
	if len(arms) < minTableArms {
		for _, a := range arms {
			next, matches := f.NewBlock(), f.With(ssa.Eq, x, a.lo)
			if a.hi != a.lo {
				matches = f.With(ssa.LeU, f.With(ssa.Sub, x, a.lo), a.hi-a.lo)
			}
			f.Branch(matches, a.target, next)
			f.Block = next
		}
		f.Jump(otherwise)
		return
	}
	first, last, low, high := arms[0].lo, arms[len(arms)-1].hi, f.NewBlock(), f.NewBlock()
	if isDense(arms) {
		index := f.With(ssa.Sub, x, first)
		f.Branch(f.With(ssa.LeU, index, last-first), low, otherwise)
		f.Block = low
		f.jumpTable(index, arms, otherwise)
		return
	}
	middle := len(arms) / 2
	f.Branch(f.With(ssa.Lt, x, arms[middle].lo), low, high)
	f.Block = low
	f.dispatch(x, arms[:middle], otherwise)
	f.Block = high
	f.dispatch(x, arms[middle:], otherwise)
}

func (f *function) jumpTable(index *ssa.Value, arms []arm, otherwise *ssa.Block) {
	b, first := f.Block, arms[0].lo
	b.Control = index
	entry := func(target *ssa.Block) {
		if !slices.Contains(b.Succs, target) {
			b.Link(target)
		}
		b.Table = append(b.Table, slices.Index(b.Succs, target))
	}
	for _, a := range arms {
		for int64(len(b.Table)) < a.lo-first {
			entry(otherwise)
		}
		for int64(len(b.Table)) <= a.hi-first {
			entry(a.target)
		}
	}
}
