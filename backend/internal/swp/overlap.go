package swp

import (
	"math/bits"
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file tests before the loop what could not be proved: that no reference touches what one later in the
// text touched an iteration or a few before. Where that fails, the original loop runs
// (Nicolau, "Run-time disambiguation", 1989).
//
//	for i: q[i] = p[i] + 1      =>      if q lies just above p: the original loop; else the pipelined one

// maxHazards bounds the tests before one loop.
const maxHazards = 12

// stream is the addresses that one base register takes.
type stream struct {
	// start gives the first of them, as an instruction with no offset.
	start mir.Inst
	step  int64
}

// hazard is two streams that must keep apart, with the bytes that each reference covers from its base.
type hazard struct {
	earlier, later               stream
	earlierOffsets, laterOffsets [2]int64
}

func streamOf(n *node) (s stream, ok bool) {
	s.start = mir.Inst{Op: mir.AddImmediate, Src: [3]mir.Reg{n.Src[0]}, Object: n.Object, Relocation: n.Relocation}
	if n.pointer != nil {
		s.start.Src[0], s.step = n.pointer.first, n.pointer.step
	}
	return s, n.Op.AddressOperands == 1 && n.args[0].node == nil && !n.hasLateBase && n.Relocation != "got_ofst"
}

// addHazard notes a test that makes an edge against the order of the text needless, if there is one.
func (b *body) addHazard(e edge) bool {
	earlier, knowsEarlier := streamOf(e.to)
	later, knowsLater := streamOf(e.from)
	isShift := bits.OnesCount64(uint64(max(b.counter.step, -b.counter.step))) == 1
	if !knowsEarlier || !knowsLater || sameBase(e.from, e.to) || earlier.step != later.step && !isShift {
		return false
	}
	covered := func(n *node) [2]int64 { return [2]int64{n.Imm, n.Imm + n.Access.Size} }
	h := hazard{earlier, later, covered(e.to), covered(e.from)}
	// References that are far apart have tests of their own, since the other stream may lie between them.
	const near = 64
	joins := func(x, y [2]int64) bool { return x[0]-near < y[1] && y[0]-near < x[1] }
	joined := func(x, y [2]int64) [2]int64 { return [2]int64{min(x[0], y[0]), max(x[1], y[1])} }
	for i, old := range b.hazards {
		if old.earlier == earlier && old.later == later &&
			joins(old.earlierOffsets, h.earlierOffsets) && joins(old.laterOffsets, h.laterOffsets) {
			b.hazards[i].earlierOffsets = joined(old.earlierOffsets, h.earlierOffsets)
			b.hazards[i].laterOffsets = joined(old.laterOffsets, h.laterOffsets)
			return true
		}
	}
	b.hazards = append(b.hazards, h)
	return true
}

// hoistLoads moves before the loop each load of a fixed address that tests can keep apart from all its stores.
func (b *body) hoistLoads() {
	list, uses := b.accesses(), b.uses()
	for _, load := range list {
		if _, isKnown := streamOf(load); !isKnown || !load.IsLoad() || load.pointer != nil || load.before != nil {
			continue
		}
		if b.FileOf(load.Dst) == mir.Floats && b.invariants()[mir.Floats] >= ssa.RealsHeldInCrowd {
			continue
		}
		tested := slices.Clone(b.hazards)
		isDisturbed := slices.ContainsFunc(list, func(n *node) bool {
			mayOverlap := n.IsStore() && !b.areApart(n, load)
			return mayOverlap && (n.pointer == nil || !b.addHazard(edge{from: n, to: load}))
		})
		if isDisturbed || len(b.hazards) > maxHazards/2 {
			b.hazards = tested
			continue
		}
		first := load.Inst
		first.Dst = b.NewReg(b.FileOf(load.Dst))
		b.setup = append(b.setup, first)
		for _, u := range uses[load] {
			u.user.args[u.at], u.user.Src[u.at] = operand{}, first.Dst
			u.user.hasLateBase = u.user.hasLateBase || u.at == 0
		}
	}
	b.dropUnused()
}

// presumeApart drops the dependences that tests can rule out, if the loop is then faster by enough.
func (b *body) presumeApart() {
	all, rest, tested := b.orders, []edge(nil), slices.Clone(b.hazards)
	for _, e := range all {
		if e.isUnproved && b.addHazard(e) {
			rest[len(rest)-1].andLater = true // its twin, which goes with the text, may have relied on it
		} else {
			rest = append(rest, e)
		}
	}
	if len(rest) < len(all) && len(b.hazards) <= maxHazards {
		pace := b.pace()
		b.orders = rest
		if 8*b.pace() <= 7*pace {
			return
		}
	}
	b.orders, b.hazards = all, tested
}

// doubtIfOverlap tests a hazard. The counter has span bytes to go, and up to window iterations are under way at once.
func (w *writer) doubtIfOverlap(h hazard, span mir.Reg, window int64) {
	base := func(s stream) mir.Reg {
		if s.start.Object == nil {
			return s.start.Src[0]
		}
		return w.add(s.start, mir.Integers)
	}
	// The first two references overlap if gap is strictly between low and high.
	gap := w.integer("dsubu", base(h.earlier), base(h.later))
	low, high := h.laterOffsets[0]-h.earlierOffsets[1], h.laterOffsets[1]-h.earlierOffsets[0]
	if step := h.earlier.step; step == h.later.step {
		low, high = low-max(step, step*window), high-min(step, step*window)
		w.doubtIf(w.withAny("sltiu", "sltu", w.plus(gap, -low-1), high-low-1))
		return
	}
	// Otherwise the two must keep apart throughout.
	rise, fall := max(h.earlier.step, 0)+max(-h.later.step, 0), max(-h.earlier.step, 0)+max(h.later.step, 0)
	distance := w.plus(gap, -low-1-rise)
	if rise != 0 {
		distance = w.integer("daddu", distance, w.timesTrips(span, rise))
	}
	width := w.plus(w.timesTrips(span, rise+fall), high-low-1-rise-fall)
	w.doubtIf(w.integer("sltu", distance, width))
}

// timesTrips multiplies n by the loop's count. The counter's step is a power of two.
func (w *writer) timesTrips(span mir.Reg, n int64) mir.Reg {
	step := max(w.counter.step, -w.counter.step)
	if n%step == 0 {
		return w.times(span, n/step)
	}
	return w.times(w.with("dsrl", span, int64(bits.TrailingZeros64(uint64(step)))), n)
}
