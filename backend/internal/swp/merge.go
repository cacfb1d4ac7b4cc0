package swp

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/mir"
)

// This file writes what follows a loop with interleaved sums, maxima or minima: it merges their
// partial results, and goes back to the original loop if that might have given another result.

// merge returns one value for each list of partial results.
func (w *writer) merge(terms [][]mir.Reg) (values []mir.Reg) {
	for _, e := range w.extremes {
		w.mergeExtreme(e, terms)
	}
	for i, c := range w.carried {
		list := terms[i]
		for len(list) > 1 {
			list = append(list[2:], w.emit(c.add.Name, w.FileOf(list[0]), list[0], list[1]))
		}
		if c.add != nil && w.FileOf(list[0]) == mir.Floats && w.Roundoff < 3 {
			w.doubtUnlessFinite(list[0])
		}
		values = append(values, list[0])
	}
	return values
}

// doubtUnlessFinite is for partial sums, which may overflow where the source's sum does not.
func (w *writer) doubtUnlessFinite(sum mir.Reg) {
	const fractionBits, greatestExponent = 52, 0x7ff
	exponent := w.with("andi", w.with("dsrl", w.integer("dmfc1", sum), fractionBits), greatestExponent)
	w.doubtIf(w.isZero(w.with("xori", exponent, greatestExponent)))
}

func (w *writer) mergeExtreme(e *extreme, terms [][]mir.Reg) {
	for len(terms[e.members[0]]) > 1 {
		values := terms[e.members[0]]
		if e.checksZeros {
			w.doubtIfBothZeros(e, values[0], values[1])
		}
		wins := w.beats(e, values[1], values[0])
		if e.place != nil {
			wins = w.settleTie(e, wins, values, terms[e.members[1]])
		}
		for _, member := range e.members {
			list := terms[member]
			terms[member] = append(list[2:], w.choose(w.carried[member], wins, list[1], list[0]))
		}
	}
	if e.place != nil {
		place := &terms[e.members[1]][0]
		*place = w.integer("movz", e.firstPlace, w.progress(e, *place), *place)
	}
}

// precision returns ".s" or ".d" for a floating-point operation, and "" for any other.
func precision(op *mir.Opcode) string {
	if dot := strings.LastIndex(op.Name, "."); dot >= 0 {
		return op.Name[dot:]
	}
	return ""
}

// beats returns a flag or an integer that is set if x is strictly better than y.
func (w *writer) beats(e *extreme, x, y mir.Reg) mir.Reg {
	if e.isMaximum {
		x, y = y, x
	}
	if e.isFloat() {
		return w.emit("c.lt"+precision(e.comparison), mir.Flags, x, y)
	}
	return w.integer(e.comparison.Name, x, y)
}

func (w *writer) choose(c carried, cond, yes, no mir.Reg) mir.Reg {
	name := "movn"
	if w.FileOf(cond) == mir.Flags {
		name = "movt"
	}
	return w.emit(name+precision(c.terms[0].Op), w.FileOf(yes), yes, cond, no)
}

// settleTie returns an integer that is set if the second of the values wins, or is equal and has the better place.
func (w *writer) settleTie(e *extreme, wins mir.Reg, values, places []mir.Reg) mir.Reg {
	earlier, later := w.progress(e, places[1]), w.progress(e, places[0])
	if e.takesTies() {
		earlier, later = later, earlier
	}
	byPlace, loses := w.integer("sltu", earlier, later), w.beats(e, values[0], values[1])
	name := "movn"
	if e.isFloat() {
		name = "movt"
	}
	return w.integer(name, w.with("daddiu", mir.Zero, 1), wins, w.integer(name, mir.Zero, loses, byPlace))
}

// progress returns how far a place is from [extreme.nowhere].
func (w *writer) progress(e *extreme, place mir.Reg) mir.Reg {
	name := "subu"
	if e.place.add == mir.AddImmediate {
		name = "dsubu"
	}
	if e.place.step < 0 {
		return w.integer(name, e.nowhere, place)
	}
	return w.integer(name, place, e.nowhere)
}

// doubtIfBothZeros is for a positive and a negative zero, of which the order alone says which is kept.
func (w *writer) doubtIfBothZeros(e *extreme, x, y mir.Reg) {
	fetch, shift := "dmfc1", "dsll"
	if precision(e.comparison) == ".s" {
		fetch, shift = "mfc1", "sll"
	}
	x, y = w.integer(fetch, x), w.integer(fetch, y)
	magnitudes := w.with(shift, w.integer("or", x, y), 1)
	w.doubtIf(w.integer("movn", mir.Zero, magnitudes, w.integer("xor", x, y)))
}

// watchesNaNs reports whether the loop must learn if it compared a NaN. The processor's flag tells, at no cost.
func (b *body) watchesNaNs() bool { return slices.ContainsFunc(b.extremes, (*extreme).checksNaNs) }

// clearInvalid returns the flag as it was.
func (w *writer) clearInvalid() (old mir.Reg) {
	status := w.add(mir.Inst{Op: mir.ReadStatus}, mir.Integers)
	old = w.with("andi", status, mir.InvalidFlag)
	w.writeStatus(w.integer("xor", status, old))
	return old
}

// doubtIfInvalid also sets the flag again, if it was set before the loop.
func (w *writer) doubtIfInvalid(old mir.Reg) {
	status := w.add(mir.Inst{Op: mir.ReadStatus}, mir.Integers)
	w.writeStatus(w.integer("or", status, old))
	w.doubtIf(w.with("andi", status, mir.InvalidFlag))
}

func (w *writer) writeStatus(r mir.Reg) {
	w.block.Insts = append(w.block.Insts, mir.Inst{Op: mir.WriteStatus, Src: [3]mir.Reg{r}})
	w.block.IsScheduled = true
}
