package swp

import (
	"errors"
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/transform/machine"
)

// node is an instruction of the loop, which has an instance in each iteration.
type node struct {
	mir.Inst
	// args stand for the sources that the loop computes; the others stay in Src.
	args [3]operand
	// pointer, if set, is the first source. Any version of it will do, with Imm made to fit.
	pointer *pointer
	// before holds the values of the instances before the first, the latest first. Some may be missing, as [mir.Zero].
	before      []mir.Reg
	isRecurrent bool
	// hasLateBase is set if the first source is one of setup's, and so comes too late for the tests of overlap.
	hasLateBase bool
	// isInPlace marks the first of the conditional moves that keep a carried value in one register.
	isInPlace bool
	index     int
	// time is the cycle of issue, from the start of the node's own iteration.
	time int
}

// operand is the result of a node, some iterations ago.
type operand struct {
	*node
	distance int
}

// pointer is an induction variable with a small constant step.
type pointer struct {
	first mir.Reg
	step  int64
	add   *mir.Opcode
}

// edge asks that to issue at least latency cycles after from did, distance iterations earlier.
type edge struct {
	from, to          *node
	latency, distance int
	// andLater extends it to every greater distance.
	andLater bool
	// isUnproved marks one that stands only because two addresses could not be compared.
	// It is listed just after the edge that goes the other way.
	isUnproved bool
}

// carried is what a phi of the original loop holds: a pointer, an operand,
// or the partial results of a sum or an extreme.
type carried struct {
	pointer *pointer
	terms   []operand
	add     *mir.Opcode
}

// body is a loop of one block as a graph.
type body struct {
	*mir.Func
	*machine.Pipeline
	loop *mir.Loop
	// nodes are in the order of the text. Orders are the edges that carry no value.
	nodes    []*node
	orders   []edge
	pointers []*pointer
	carried  []carried
	extremes []*extreme
	// leastUnroll gives each partial result that stays in place its own instructions.
	leastUnroll int
	// The loop ends when counter has reached end.
	counter *pointer
	end     mir.Reg
	// setup runs before the first iteration, once there are sure to be more than [maxReuse].
	setup []mir.Inst
	// premises are comparisons of what setup has computed. The original loop runs unless all hold.
	premises []mir.Inst
	hazards  []hazard
}

var errUncounted = errors.New("its trip count is not known when it starts")

// reader builds a body.
type reader struct {
	*body
	values map[mir.Reg]operand
	// offsets holds the registers that are a constant away from a pointer.
	offsets map[mir.Reg]pointerPlus
	phis    map[mir.Reg]*mir.Phi
	entry   int
}

type pointerPlus struct {
	*pointer
	offset int64
}

func readBody(f *mir.Func, l *mir.Loop, p *machine.Pipeline) (*body, error) {
	block := l.Header
	r := &reader{body: &body{Func: f, Pipeline: p, loop: l, leastUnroll: 1},
		entry:  slices.Index(block.Preds, l.Preheader),
		values: map[mir.Reg]operand{}, offsets: map[mir.Reg]pointerPlus{}, phis: map[mir.Reg]*mir.Phi{}}
	insts := block.Insts[:block.End()]
	for i := range block.Phis {
		r.readPhi(&block.Phis[i], insts)
	}
	for _, in := range insts {
		if in.Op == mir.Sync || in.Dst != mir.Zero && !in.Dst.IsVirtual() || in.Access != nil && in.Access.Volatile {
			return nil, errors.New("it has a volatile reference, a flush or a stack allocation")
		}
		n := &node{Inst: in}
		if r.nodes = append(r.nodes, n); in.Dst != mir.Zero {
			r.values[in.Dst] = operand{node: n}
		}
	}
	if !r.readTest(block) {
		return nil, errUncounted
	}
	for _, n := range slices.Clone(r.nodes) {
		r.connect(n)
	}
	for _, phi := range block.Phis {
		if at, ok := r.offsets[phi.Dst]; ok {
			r.carried = append(r.carried, carried{pointer: at.pointer})
		} else {
			r.carried = append(r.carried, carried{terms: []operand{r.operandOf(phi.Dst)}})
		}
	}
	r.dropUnused()
	return r.body, nil
}

func addsImmediate(op *mir.Opcode) bool { return op == mir.AddImmediate || op.Name == "addiu" }

func (r *reader) readPhi(phi *mir.Phi, insts []mir.Inst) {
	r.phis[phi.Dst] = phi
	for _, in := range insts {
		if in.Dst == phi.Args[1-r.entry] && addsImmediate(in.Op) && in.Src[0] == phi.Dst && in.Imm != 0 && max(in.Imm, -in.Imm) <= ssa.MaxCounterStep {
			p := &pointer{first: phi.Args[r.entry], step: in.Imm, add: in.Op}
			r.offsets[phi.Dst], r.offsets[in.Dst] = pointerPlus{p, 0}, pointerPlus{p, in.Imm}
			// The phi's own value, for the instructions that have no offset.
			n := &node{Inst: mir.Inst{Op: in.Op, Dst: phi.Dst, Src: in.Src, Span: in.Span}}
			r.nodes, r.values[phi.Dst] = append(r.nodes, n), operand{node: n}
		}
	}
}

func (r *reader) readTest(block *mir.Block) bool {
	if block.End() == len(block.Insts) {
		return false
	}
	test := block.Insts[block.End()]
	if block.Succs[0] != block {
		test.Op = test.Op.Opposite()
	}
	for i := range 2 {
		at, end := r.offsets[test.Src[i]], test.Src[1-i]
		if test.Op == mir.BranchUnequal && at.offset != 0 && r.values[end].node == nil && r.phis[end] == nil {
			r.counter, r.end = at.pointer, end
		}
	}
	return r.counter != nil
}

func (r *reader) connect(n *node) {
	for i, src := range n.Src {
		at, ok := r.offsets[src]
		if ok && i == 0 && n.Object == nil && (n.Op == at.add || n.Op.AddressOperands == 1 && at.add == mir.AddImmediate) {
			n.pointer, n.Imm = at.pointer, n.Imm+at.offset
		} else {
			n.args[i] = r.operandOf(src)
		}
	}
}

// operandOf returns no node for a register that the loop does not set.
func (r *reader) operandOf(reg mir.Reg) operand {
	phi := r.phis[reg]
	if known, ok := r.values[reg]; ok || phi == nil {
		return known
	}
	next := phi.Args[1-r.entry]
	source := r.values[next]
	// A node has one past, so a second phi of its result takes a copy.
	needsCopy := source.node == nil || len(source.before) != source.distance
	if needsCopy {
		source = operand{node: &node{Inst: r.Move(r.NewReg(r.FileOf(reg)), next)}}
		r.nodes = append(r.nodes, source.node)
	}
	source.before = append(source.before, phi.Args[r.entry])
	if r.values[reg] = (operand{source.node, source.distance + 1}); needsCopy {
		source.args[0] = r.operandOf(next)
	}
	return r.values[reg]
}

// dropUnused keeps what stores, traps and the next iteration need, and lists the pointers.
func (b *body) dropUnused() {
	used := map[*node]bool{nil: true}
	var mark func(*node)
	mark = func(n *node) {
		if !used[n] {
			used[n] = true
			for _, arg := range n.args {
				mark(arg.node)
			}
		}
	}
	for _, n := range b.nodes {
		if n.Dst == mir.Zero {
			mark(n)
		}
	}
	b.pointers = nil
	for _, c := range b.carried {
		for _, term := range c.terms {
			mark(term.node)
		}
		if c.pointer != nil {
			b.pointers = append(b.pointers, c.pointer)
		}
	}
	b.nodes = slices.DeleteFunc(b.nodes, func(n *node) bool { return !used[n] })
	b.number()
}

func (b *body) number() {
	for i, n := range b.nodes {
		n.index = i
	}
}

// use is a source of a node.
type use struct {
	user *node
	at   int
}

func (u use) distance() int { return u.user.args[u.at].distance }

func (b *body) uses() map[*node][]use {
	all := map[*node][]use{}
	for _, n := range b.nodes {
		for i, arg := range n.args {
			all[arg.node] = append(all[arg.node], use{n, i})
		}
	}
	return all
}

// copyFor puts a copy of a source just before its user, which then reads that.
func (b *body) copyFor(u use) *node {
	file := b.FileOf(u.user.Dst)
	n := &node{Inst: b.Move(b.NewReg(file), u.user.Src[u.at]), args: [3]operand{u.user.args[u.at]}}
	n.Span, u.user.args[u.at] = u.user.Span, operand{node: n}
	b.nodes = slices.Insert(b.nodes, u.user.index, n)
	b.number()
	return n
}

// edges returns all the dependences.
func (b *body) edges() []edge {
	var list []edge
	for _, n := range b.nodes {
		for i, arg := range n.args {
			if arg.node != nil {
				list = append(list, edge{from: arg.node, to: n, latency: arg.Latency(b.Pipeline, &n.Inst, i), distance: arg.distance})
			}
		}
	}
	return append(list, b.orders...)
}
