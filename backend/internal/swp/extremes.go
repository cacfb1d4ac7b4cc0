package swp

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/transform/machine"
)

// This file interleaves maxima and minima, so that a comparison need not wait for the last iteration's move.
//
//	s(i) = x(i) > s(i-1) ? x(i) : s(i-1)      =>      s(i) = x(i) > s(i-2) ? x(i) : s(i-2)
//
// merge.go then picks the best of the partial results. No bit changes: ties go by the place of the
// value, and the original loop runs after all where a NaN or the sign of a zero could tell the difference.

// rule says when a new value replaces the best so far.
type rule struct {
	// comparison is the instruction that orders the two.
	comparison *mir.Opcode
	isMaximum  bool
	// onFailure is set if it does so when the comparison fails, as all do that have a NaN.
	onFailure bool
}

func (r rule) isFloat() bool { return r.comparison.Class == machine.FloatCompare }

// takesTies reports whether the last of equal values wins.
func (r rule) takesTies() bool { return strings.HasPrefix(r.comparison.Name, "c.le") != r.onFailure }

// extreme is an interleaved maximum or minimum.
type extreme struct {
	rule
	// members index what the loop carries: the value, and then all that is noted with it.
	members []int
	// place is the first of those notes, if there are any. It is a counter, and so can settle ties.
	place *pointer
	// nowhere is the place before the first, and firstPlace what the note held before the loop.
	nowhere, firstPlace mir.Reg
	// checksZeros is set if the result may be either of two zeros.
	checksZeros bool
}

// checksNaNs reports whether a NaN makes the loop forget the values before it.
func (e *extreme) checksNaNs() bool { return e.isFloat() && e.onFailure }

// choice is a conditional move between a carried value and one that is offered in its place.
type choice struct {
	move, test *node
	offered    operand
	onFailure  bool
}

// choiceOn returns the conditional move among the users of a value.
func choiceOn(held operand, uses []use) (c choice, ok bool) {
	i := slices.IndexFunc(uses, func(u use) bool { return u.user.Op.IsTied && u.at != 1 })
	if i < 0 {
		return c, false
	}
	move, at := uses[i].user, uses[i].at
	movesOnFailure := strings.HasPrefix(move.Op.Name, "movf") || strings.HasPrefix(move.Op.Name, "movz")
	c = choice{move, move.args[1].node, move.args[2-at], movesOnFailure == (at == 2)}
	return c, move.args[at] == held && c.test != nil && move.args[1].distance == 0
}

// rule returns the rule of a choice whose test compares its two values.
func (c choice) rule(held operand) (r rule, ok bool) {
	name := c.test.Op.Name
	isOrdering := name == "slt" || name == "sltu" || strings.HasPrefix(name, "c.l")
	x, y := c.test.args[0], c.test.args[1]
	ok = isOrdering && c.offered.node != nil && (x == held && y == c.offered || x == c.offered && y == held)
	return rule{c.test.Op, (x == held) != c.onFailure, c.onFailure}, ok && c.test.before == nil
}

// choicesOf follows a carried value round to itself, through choices of one rule that nothing else reads.
func choicesOf(last *node, uses map[*node][]use) (choices []choice, common rule) {
	for held := (operand{last, 1}); len(uses[held.node]) == 2; {
		c, ok := choiceOn(held, uses[held.node])
		if !ok {
			break
		}
		r, ok := c.rule(held)
		if !ok || choices != nil && r != common || c.move != last && c.move.before != nil {
			break
		}
		choices = append(choices, c)
		common = r
		if c.move == last {
			return choices, common
		}
		held = operand{node: c.move}
	}
	return nil, common
}

// interleaveExtremes gives each maximum or minimum that holds the loop up several partial results.
func (b *body) interleaveExtremes() {
	// In a shorter loop, merging them takes longer than they save.
	const fewestTrips = 64
	if trips := b.loop.MostTrips; 0 < trips && trips < fewestTrips {
		return
	}
	for i := range b.carried {
		last, uses := b.carried[i].simple(), b.uses()
		if last == nil {
			continue
		}
		choices, rule := choicesOf(last, uses)
		latency := 0
		for _, c := range choices {
			latency += c.test.Latency(b.Pipeline, &c.move.Inst, 1) + b.Timings[c.move.Op.Class].Latency
		}
		ways, e := b.waysFor(latency), &extreme{rule: rule, members: []int{i}}
		if ways == 1 || !b.findNotes(e, choices, uses) || !b.keepsBits(e, choices) {
			continue
		}
		if e.place != nil {
			place := b.carried[e.members[1]].simple()
			e.firstPlace, place.before[0] = place.before[0], e.nowhere
		}
		for _, member := range e.members {
			c := &b.carried[member]
			c.interleave(ways, c.simple().before[0], uses)
		}
		b.extremes = append(b.extremes, e)
	}
}

// findNotes adds to e the other values that its tests choose. It fails unless they too can be interleaved.
func (b *body) findNotes(e *extreme, choices []choice, uses map[*node][]use) bool {
	for _, c := range choices {
		for _, u := range uses[c.test] {
			if u.user == c.move {
				continue
			}
			member := slices.IndexFunc(b.carried, func(other carried) bool { return other.simple() == u.user })
			note, ok := choiceOn(operand{u.user, 1}, uses[u.user])
			if !ok || member < 0 || len(choices) > 1 || len(uses[u.user]) > 1 ||
				note.move != u.user || note.test != c.test || note.onFailure != c.onFailure {
				return false
			}
			if counter := note.offered; e.place == nil && isCounter(counter) {
				e.place = counter.pointer
				e.members = slices.Insert(e.members, 1, member)
				e.nowhere = b.NewReg(mir.Integers)
				b.setup = append(b.setup, mir.Inst{
					Op: e.place.add, Dst: e.nowhere, Src: [3]mir.Reg{e.place.first}, Imm: counter.Imm - e.place.step,
				})
			} else {
				e.members = append(e.members, member)
			}
		}
	}
	return len(e.members) == 1 || e.place != nil
}

// isCounter reports whether a value steps too slowly to come round to its start.
func isCounter(v operand) bool {
	if v.node == nil || v.distance > 0 || v.pointer == nil || v.Op != v.pointer.add {
		return false
	}
	step := v.pointer.step
	return mir.FitsImmediate(v.Imm-step) && (v.Op == mir.AddImmediate || step == 1 || step == -1)
}

// keepsBits reports whether the interleaved loop is sure of the original's result, or can run that instead.
func (b *body) keepsBits(e *extreme, choices []choice) bool {
	mayBeNegative := func(c choice) bool { return !strings.HasPrefix(c.offered.Op.Name, "abs.") }
	e.checksZeros = e.isFloat() && e.place == nil && (e.takesTies() || slices.ContainsFunc(choices, mayBeNegative))
	if e.isFloat() && b.Exceptions == ssa.Watched {
		return false
	}
	return !e.checksZeros && !e.checksNaNs() || b.canRunAgain()
}
