package swp

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/mir"
)

// This file shortens recurrences by changing the order of floating-point operations.

const maxWays = 8

// isAddend reports whether a source is added, as it is, to the other terms of the result.
func isAddend(u use) bool {
	name, _, _ := strings.Cut(u.user.Op.Name, ".")
	return name == "madd" && u.at == 2 || name == "nmsub" && u.at == 2 || name == "sub" && u.at == 0 || name == "add"
}

// named returns the floating-point operation with the precision of n.
func named(name string, n *node) *mir.Opcode { return mir.Named(name + n.Op.Name[len(n.Op.Name)-2:]) }

func (b *body) prepare(op *mir.Opcode, sources ...mir.Reg) mir.Reg {
	in := mir.Inst{Op: op, Dst: b.NewReg(mir.Floats)}
	copy(in.Src[:], sources)
	b.setup = append(b.setup, in)
	return in.Dst
}

// isLimitedBy reports whether a recurrence takes longer than the loop's resources do.
func (b *body) isLimitedBy(latency, distance int) bool {
	cycles, _ := b.resourceBound(maxUnroll)
	return latency*maxUnroll > cycles*distance
}

// interleaveSums gives each sum that nothing else reads as many partial sums as keep the adders busy.
// Below roundoff 3 the original loop runs after all if one overflows, so the loop must be free of effects.
func (b *body) interleaveSums() {
	hasEffect := func(n *node) bool { return n.IsStore() || n.Access != nil && n.Access.Volatile }
	if b.Roundoff < 3 && slices.ContainsFunc(b.nodes, hasEffect) {
		return
	}
	uses := b.uses()
	for i := range b.carried {
		c := &b.carried[i]
		if len(c.terms) != 1 || len(c.terms[0].before) != 1 {
			continue
		}
		last := c.terms[0].node
		latency, isSum := b.chainLatency(last, uses)
		// Partial sums in single precision can lose far more than the last bits.
		isSum = isSum && (b.Roundoff >= 3 || strings.HasSuffix(last.Op.Name, ".d"))
		ways := 1
		for isSum && ways < maxWays && b.isLimitedBy(latency, ways) {
			ways *= 2
			c.add = named("add", last)
		}
		for len(c.terms) < ways {
			last.before, c.terms = append(last.before, b.prepare(mir.Named("dmtc1"))), append(c.terms, operand{last, len(c.terms) + 1})
			uses[last][0].user.args[uses[last][0].at].distance = ways
		}
	}
}

// chainLatency follows a result round to itself, through additions that nothing else reads.
func (b *body) chainLatency(last *node, uses map[*node][]use) (latency int, isSum bool) {
	for n := last; len(uses[n]) == 1 && isAddend(uses[n][0]) && (n == last) == (uses[n][0].distance() == 1) && (n == last || n.before == nil); {
		latency += b.Timings[n.Op.Class].Latency
		if n = uses[n][0].user; n == last {
			return latency, true
		}
	}
	return 0, false
}

// backSubstitute turns x(i) = s*x(i-d) + t(i) into s*s*x(i-2d) + (s*t(i-d) + t(i)), where s
// does not change (Kogge and Stone, "A parallel algorithm for the efficient solution of a general class of recurrence equations", 1973).
func (b *body) backSubstitute() {
	for _, n := range slices.Clone(b.nodes) {
		self := slices.IndexFunc(n.args[:], func(arg operand) bool { return arg.node == n })
		isMadd := strings.HasPrefix(n.Op.Name, "madd.")
		if self < 0 || self > 1 || !isMadd && !strings.HasPrefix(n.Op.Name, "add.") || isMadd && n.args[1-self].node != nil {
			continue
		}
		term := 1 - self
		if isMadd {
			term = 2
		}
		for d := n.args[self].distance; d == len(n.before) && d < maxWays && !b.reaches(n, n.args[term].node) &&
			b.isLimitedBy(b.Timings[n.Op.Class].Latency, d); d *= 2 {
			t := n.args[term].node
			if t == nil || t.before != nil {
				t = b.copyFor(use{n, term})
			}
			t.before = slices.Clone(n.before)
			two := &node{Inst: n.Inst, args: n.args}
			two.Dst, two.args[self] = b.NewReg(mir.Floats), operand{t, d}
			n.args[term], n.args[self].distance = operand{node: two}, 2*d
			if n.before = append(n.before, slices.Repeat([]mir.Reg{b.prepare(mir.Named("dmtc1"))}, d)...); isMadd {
				n.Src[1-self] = b.prepare(named("mul", n), n.Src[1-self], n.Src[1-self])
			}
			b.nodes = slices.Insert(b.nodes, n.index, two)
			b.number()
		}
	}
}

// reaches reports whether to is computed from from.
func (b *body) reaches(from, to *node) bool {
	return to != nil && reachable(from, b.edges(), len(b.nodes), false)[to.index]
}
