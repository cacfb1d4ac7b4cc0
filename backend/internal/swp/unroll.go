package swp

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/transform/machine"
)

// kernel is some iterations of a body, side by side. From here on, these together count as one iteration.
type kernel struct {
	*body
	original *body
	unroll   int
	// advances holds the step of each pointer, and branch ends each pass. They are among the nodes.
	advances map[*pointer]*node
	branch   *node
}

func floorDiv(a, b int) int { return (a - mod(a, b)) / b }

func mod(a, b int) int {
	if a %= b; a < 0 {
		return a + b
	}
	return a
}

func unrolled(b *body, times int) *kernel {
	k := &kernel{body: new(*b), original: b, unroll: times, advances: map[*pointer]*node{}}
	k.nodes, k.orders, k.carried = nil, nil, slices.Clone(b.carried)
	copies := make([]node, times*len(b.nodes))
	// at finds the instance of n in an iteration, which counts from the first of the kernel.
	at := func(n *node, iteration int) operand {
		if n == nil {
			return operand{}
		}
		return operand{&copies[mod(iteration, times)*len(b.nodes)+n.index], -floorDiv(iteration, times)}
	}
	for j := range times {
		for _, n := range b.nodes {
			c := at(n, j).node
			*c = node{Inst: n.Inst, pointer: n.pointer, isRecurrent: n.isRecurrent}
			for i, arg := range n.args {
				c.args[i] = at(arg.node, j-arg.distance)
			}
			c.isInPlace = n.isInPlace && c.args[2].distance > 0
			for back := times - j; back <= len(n.before); back += times {
				c.before = append(c.before, n.before[back-1])
			}
			if k.nodes = append(k.nodes, c); n.pointer != nil {
				c.Imm += int64(j) * n.pointer.step
			}
		}
		for _, e := range b.orders {
			for d := e.distance; d == e.distance || e.andLater && d < e.distance+times; d++ {
				from := at(e.from, j-d)
				k.orders = append(k.orders, edge{from: from.node, to: at(e.to, j).node, latency: e.latency, distance: from.distance})
			}
		}
	}
	for i, c := range b.carried {
		k.carried[i].terms = nil
		for _, term := range c.terms {
			k.carried[i].terms = append(k.carried[i].terms, at(term.node, -term.distance))
		}
	}
	k.addControl()
	return k
}

func (k *kernel) addControl() {
	test := k.loop.Header.Insts[k.loop.Header.End()]
	for _, p := range k.pointers {
		n := &node{Inst: mir.Inst{Op: p.add, Dst: k.NewReg(mir.Integers), Imm: p.step * int64(k.unroll), Span: test.Span}, before: []mir.Reg{p.first}}
		n.args[0], k.advances[p], k.nodes = operand{n, 1}, n, append(k.nodes, n)
	}
	k.branch = &node{Inst: mir.Inst{Op: mir.BranchUnequal, Span: test.Span}, args: [3]operand{{node: k.advances[k.counter]}}}
	k.nodes = append(k.nodes, k.branch)
	k.number()
}

// work returns the nodes that come from the original.
func (k *kernel) work() []*node { return k.nodes[:len(k.nodes)-len(k.pointers)-1] }

func isBanked(n *node) bool {
	return n.Op.Class == machine.FloatLoad || n.Op.Class == machine.FloatStore
}

// bankPairs matches references that are sure to go to opposite banks, and so can issue together with no stall.
func (k *kernel) bankPairs() map[*node]*node {
	partners := map[*node]*node{}
	free := slices.DeleteFunc(slices.Clone(k.nodes), func(n *node) bool { return !isBanked(n) || n.isRecurrent })
	for len(free) > 1 {
		x := free[0]
		free = free[1:]
		if i := slices.IndexFunc(free, func(y *node) bool {
			return x.Op == y.Op && sameBase(x, y) && mod(int(y.Imm-x.Imm), int(2*k.BankBytes)) == int(k.BankBytes)
		}); i >= 0 {
			partners[x] = free[i]
			free = slices.Delete(free, i, i+1)
		}
	}
	return partners
}
