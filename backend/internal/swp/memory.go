package swp

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
)

// maxReuse is the most iterations for which a value is kept in place of loading it again.
const maxReuse = 4

func (b *body) accesses() []*node {
	return slices.DeleteFunc(slices.Clone(b.nodes), func(n *node) bool { return n.Access == nil })
}

// areApart reports whether two references never overlap in the loop.
func (b *body) areApart(x, y *node) bool {
	return x.Access.Apart(y.Access) || x.Access.InOtherPart(y.Access, b.loop.Source)
}

// meets reports whether y touches what x did, some iterations before. The two have one base.
func meets(x, y *node, step int64, distance int) bool {
	gap := y.Imm + step*int64(distance) - x.Imm
	return -y.Access.Size < gap && gap < x.Access.Size
}

func sameBase(x, y *node) bool {
	return x.Op.AddressOperands == 1 && y.Op.AddressOperands == 1 && x.pointer == y.pointer && x.Object == y.Object &&
		(x.pointer != nil || x.args[0] == y.args[0] && x.Src[0] == y.Src[0])
}

// orderMemory adds the dependences between loads and stores.
func (b *body) orderMemory() {
	list := b.accesses()
	for i, x := range list {
		for _, y := range list[i:] {
			if x.Access.InOtherPart(y.Access, b.loop.Source) {
				continue
			}
			if (x.IsStore() || y.IsStore()) && !x.Access.Apart(y.Access) {
				b.orderPair(x, y)
			} else if y.IsStore() && !x.Access.InOtherObject(y.Access) {
				b.order(x, y, 0, false) // the store may give the memory a new type
			}
		}
	}
}

func (b *body) order(from, to *node, distance int, andLater bool) {
	e := edge{from: from, to: to, distance: distance, andLater: andLater}
	if from.IsStore() && to.IsLoad() {
		e.latency = b.Timings[from.Op.Class].Latency
	}
	b.orders = append(b.orders, e)
}

// orderPair takes x and y in the order of the text.
func (b *body) orderPair(x, y *node) {
	shares := sameBase(x, y)
	switch {
	case shares && x.pointer != nil:
		step := x.pointer.step
		middle, spread := int((x.Imm-y.Imm)/step), int(8/max(step, -step))+1
		for d := middle - spread; d <= middle+spread; d++ {
			if !meets(x, y, step, d) || x == y && d >= 0 {
				continue
			} else if d >= 0 {
				b.order(x, y, d, false)
			} else {
				b.order(y, x, -d, false)
			}
		}
	case x == y:
		b.order(x, x, 1, false)
	case shares && !meets(x, y, 0, 0) && x.args[0].node == nil:
	default:
		forward, lanes := 0, b.lanes(x, y)
		if shares && !meets(x, y, 0, 0) {
			forward = 1
		}
		isChain := forward == 0 && lanes == 1 // which implies every greater distance
		if b.order(x, y, forward, !isChain); lanes > 0 {
			b.order(y, x, lanes, !isChain)
			b.orders[len(b.orders)-1].isUnproved = true
		}
	}
}

// lanes returns the least distance at which x may depend on y, which follows it in the text, or 0 if it never does.
func (b *body) lanes(x, y *node) int {
	source := b.loop.Source
	if source == nil || source.Lanes == nil || x.Access.Loop != source || y.Access.Loop != source || x.Access.Order >= y.Access.Order {
		return 1
	}
	return int(min(source.Lanes(), 64))
}

// reuse replaces each load of what an earlier iteration loaded or stored by that value (Callahan,
// Carr and Kennedy, "Improving register allocation for subscripted variables", 1990).
func (b *body) reuse() (changed bool) {
	list := b.accesses()
	// from tells whose memory the past of a node stands for.
	from, replaced := map[*node]*node{}, map[*node]operand{}
	for _, load := range list {
		source, distance := b.sourceOf(load, list)
		if source == nil || len(load.before) > 0 || replaced[source].node != nil {
			continue
		}
		value := operand{node: source}
		if source.IsStore() {
			value = source.args[1]
		}
		if value.node == nil || value.distance > 0 || replaced[value.node].node != nil || len(value.before) > 0 && from[value.node] != source {
			continue
		}
		for from[value.node] = source; len(value.before) < distance; {
			first := load.Inst
			first.Dst, first.Src[0] = b.NewReg(b.FileOf(load.Dst)), load.pointer.first
			first.Imm = source.Imm - int64(len(value.before)+1)*load.pointer.step
			b.setup, value.before = append(b.setup, first), append(value.before, first.Dst)
		}
		if value.node != load {
			replaced[load] = operand{value.node, distance}
		}
	}
	for _, n := range b.nodes {
		for i, arg := range n.args {
			if with, ok := replaced[arg.node]; ok {
				n.args[i] = with
			}
		}
	}
	b.dropUnused()
	return len(replaced) > 0
}

// sourceOf returns the store that last wrote what a load reads or, failing that, the earliest load of it.
func (b *body) sourceOf(load *node, list []*node) (source *node, distance int) {
	if !load.IsLoad() || load.pointer == nil {
		return nil, 0
	}
	step := load.pointer.step
	for d := range maxReuse + 1 {
		for _, x := range slices.Backward(list) {
			if d == 0 && x.index >= load.index || b.areApart(x, load) {
				continue
			}
			isKnown := sameBase(x, load)
			isSame := isKnown && d > 0 && x.Imm == load.Imm+int64(d)*step && b.sameForm(x, load)
			if isSame {
				source, distance = x, d
			}
			if x.IsStore() && (!isKnown || meets(x, load, step, d)) {
				return source, distance
			}
		}
	}
	return source, distance
}

func (b *body) sameForm(x, load *node) bool {
	held := x.Dst
	if x.IsStore() {
		held = x.Src[1]
	}
	return x.Access.Size == load.Access.Size && x.Access.Unsigned == load.Access.Unsigned && b.FileOf(held) == b.FileOf(load.Dst) && held != mir.Zero
}
