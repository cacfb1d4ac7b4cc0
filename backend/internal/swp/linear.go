package swp

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/mir"
)

// This file shortens linear recurrences, whose every value is needed.

func operation(n *node) string {
	name, _, _ := strings.Cut(n.Op.Name, ".")
	return name
}

// foldScales takes out of a recurrence a last multiplication by a fixed power of two.
//
//	y(i) = p(i)*c                        y(i) = p(i)*c
//	p(i) = ... a*y(i-1) ...      =>      p(i) = ... (a*c)*p(i-1) ...
//
// This spares the rounding of a subnormal y, as a madd would, and changes nothing else.
func (b *body) foldScales() {
	for _, n := range b.nodes {
		at := slices.IndexFunc(n.args[:], func(arg operand) bool { return arg.node != nil })
		if operation(n) != "mul" || at < 0 || n.args[1-at].node != nil || !b.halves(n.Src[1-at]) {
			continue
		}
		p, scale := n.args[at], n.Src[1-at]
		if len(n.before) != 1 || p.before != nil || !b.reaches(n, p.node) {
			continue
		}
		for _, u := range b.uses()[n] {
			if u.distance() != 1 || !b.takeScale(u, scale) {
				continue
			}
			u.user.args[u.at].node = p.node
			if p.before == nil {
				p.before = []mir.Reg{b.exactly("div", "mul", n, n.before[0], scale)}
			}
		}
	}
}

// takeScale makes an instruction multiply a source by a fixed scale, if it can at no cost.
func (b *body) takeScale(u use, scale mir.Reg) bool {
	n, other := u.user, 1-u.at
	switch operation(n) {
	case "mul", "madd", "msub", "nmsub":
		if u.at < 2 && n.args[other].node == nil {
			n.Src[other] = b.exactly("mul", "div", n, n.Src[other], scale)
			return true
		}
	case "add":
		if n.args[other] != n.args[u.at] {
			n.Op, n.args[2], n.Src[2] = named("madd", n), n.args[other], n.Src[other]
			n.args[other], n.Src[other] = operand{}, scale
			return true
		}
	}
	return false
}

// exactly scales x before the loop, which then runs only if the inverse gives x again.
func (b *body) exactly(op, inverse string, like *node, x, scale mir.Reg) mir.Reg {
	scaled := b.prepare(named(op, like), x, scale)
	back := b.prepare(named(inverse, like), scaled, scale)
	b.premises = append(b.premises, mir.Inst{Op: named("c.eq", like), Src: [3]mir.Reg{back, x}})
	return scaled
}

// halves reports whether a register holds a constant among 1/2, 1/4 and so on, of either sign.
func (b *body) halves(r mir.Reg) bool {
	recipe := b.Recipes[r]
	if len(recipe) == 0 || !recipe[len(recipe)-1].IsLoad() {
		return false
	}
	var value float64
	if bytes := []byte(recipe[len(recipe)-1].Object.Contents[0].Bytes); len(bytes) == 4 {
		value = float64(math.Float32frombits(binary.BigEndian.Uint32(bytes)))
	} else {
		value = math.Float64frombits(binary.BigEndian.Uint64(bytes))
	}
	fraction, exponent := math.Frexp(value)
	return math.Abs(fraction) == 0.5 && exponent <= 0
}

// affine is scale*x + shift for the x of a recurrence. A missing scale is 1, and a missing shift 0.
type affine struct{ scale, shift *source }

// source is a value of the loop, or else a register that it does not set.
type source struct {
	operand
	reg mir.Reg
}

func sourceAt(n *node, at int) *source { return &source{n.args[at], n.Src[at]} }

// collapse makes one madd of each recurrence of sums and products that is linear in its own last value.
//
//	x(i) = z(i)*(y(i) - a*x(i-1))      =>      x(i) = (-a*z(i))*x(i-1) + z(i)*y(i)
func (b *body) collapse() {
	for _, n := range slices.Clone(b.nodes) {
		if n.before == nil || !slices.Contains(linearOperations, operation(n)) {
			continue
		}
		chain := b.chainOf(n)
		if len(chain) < 2 || !b.isLimitedBy(len(chain)*b.Timings[n.Op.Class].Latency, 1) {
			continue
		}
		var form affine
		for _, u := range chain {
			form = b.apply(form, u, n)
		}
		x := &source{operand: operand{n, 1}}
		switch {
		case form.scale == nil:
			n.become("add", x, form.shift)
		case form.shift == nil:
			n.become("mul", x, form.scale)
		default:
			n.become("madd", x, form.scale, form.shift)
		}
		b.dropUnused()
	}
}

var linearOperations = []string{"add", "sub", "mul", "madd", "msub", "nmsub", "neg"}

// chainOf returns the only path from the last value of n to its next, or nil if that is not linear.
func (b *body) chainOf(last *node) (chain []use) {
	depends := map[operand]bool{{last, 1}: true}
	for _, n := range b.nodes {
		depends[operand{node: n}] = depends[n.args[0]] || depends[n.args[1]] || depends[n.args[2]]
	}
	for n := last; slices.Contains(linearOperations, operation(n)); {
		var paths []use
		for i, arg := range n.args {
			if depends[arg] {
				paths = append(paths, use{n, i})
			}
		}
		if len(paths) != 1 {
			return nil
		}
		arg := n.args[paths[0].at]
		chain = slices.Insert(chain, 0, paths[0])
		n = arg.node
		if arg == (operand{last, 1}) {
			return chain
		}
	}
	return nil
}

func (n *node) become(name string, sources ...*source) {
	n.Op, n.args, n.Src = named(name, n), [3]operand{}, [3]mir.Reg{}
	for i, s := range sources {
		n.args[i], n.Src[i] = s.operand, s.reg
	}
}

// compute makes an operation before the loop if it can, and otherwise just before last.
func (b *body) compute(name string, last *node, sources ...*source) *source {
	n := &node{Inst: mir.Inst{Op: last.Op, Dst: b.NewReg(mir.Floats), Span: last.Span}}
	n.become(name, sources...)
	if n.args == [3]operand{} {
		return &source{reg: b.prepare(n.Op, n.Src[:]...)}
	}
	b.nodes = slices.Insert(b.nodes, last.index, n)
	b.number()
	return &source{operand{node: n}, n.Dst}
}

// apply returns the form of an instruction's result, given that of one of its sources.
func (b *body) apply(f affine, u use, last *node) affine {
	n := u.user
	times := func(x, y *source) *source { return b.compute("mul", last, x, y) }
	negative := func(x *source) *source { return b.compute("neg", last, x) }
	scaleBy := func(by *source) {
		if f.shift != nil {
			f.shift = times(f.shift, by)
		}
		if f.scale != nil {
			by = times(f.scale, by)
		}
		f.scale = by
	}
	shiftBy := func(by *source) {
		if f.shift != nil {
			by = b.compute("add", last, f.shift, by)
		}
		f.shift = by
	}
	negate := func() {
		if f.shift != nil {
			f.shift = negative(f.shift)
		}
		if f.scale == nil {
			f.scale = &source{reg: b.prepareOne(last)}
		}
		f.scale = negative(f.scale)
	}
	name := operation(n)
	subtracts := strings.HasSuffix(name, "sub")
	switch {
	case name == "neg":
		negate()
	case name == "mul":
		scaleBy(sourceAt(n, 1-u.at))
	case u.at == 2:
		if subtracts {
			negate()
		}
		shiftBy(times(sourceAt(n, 0), sourceAt(n, 1)))
	case name == "sub" && u.at == 1:
		negate()
		shiftBy(sourceAt(n, 0))
	default:
		term := sourceAt(n, 1-u.at)
		if name != "add" && name != "sub" {
			scaleBy(term)
			term = sourceAt(n, 2)
		}
		if subtracts {
			term = negative(term)
		}
		shiftBy(term)
	}
	if name == "nmsub" {
		negate()
	}
	return f
}

// prepareOne returns a register with the 1 of a node's precision.
func (b *body) prepareOne(like *node) mir.Reg {
	one := b.NewReg(mir.Integers)
	b.setup = append(b.setup, mir.Constant(one, 1)...)
	return b.prepare(mir.Named("cvt"+precision(like.Op)+".l"), b.prepare(mir.Named("dmtc1"), one))
}

// backSubstitute turns x(i) = s*x(i-d) + t(i) into s*s*x(i-2d) + (s*t(i-d) + t(i)), where s
// does not change (Kogge and Stone, "A parallel algorithm for the efficient solution
// of a general class of recurrence equations", 1973).
func (b *body) backSubstitute() {
	for _, n := range slices.Clone(b.nodes) {
		self := slices.IndexFunc(n.args[:], func(arg operand) bool { return arg.node == n })
		isMadd := strings.HasPrefix(n.Op.Name, "madd.")
		if self < 0 || self > 1 || !isMadd && operation(n) != "add" || isMadd && n.args[1-self].node != nil {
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
			n.before = append(n.before, slices.Repeat([]mir.Reg{b.prepare(mir.Named("dmtc1"))}, d)...)
			if isMadd {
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
