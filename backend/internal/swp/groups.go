package swp

import (
	"slices"

	"github.com/restructure/restructure/transform/machine"
)

// group is the nodes that are placed as one: a multiplication and the fetch of its result, a pair of references, or a single node.
type group struct {
	members      []member
	claims       []claim
	preds, succs []link
	index        int
	// target is a time that suits its dependences and spreads the work evenly. A late group wants to be near its users instead.
	target         int
	isLate, isHard bool

	// row is the time modulo the interval.
	time, row, evictions int
	isPlaced             bool
}

type member struct {
	*node
	offset int
}

// claim holds a unit in one cycle, which counts from the group's time.
type claim struct {
	cycle int
	unit  machine.Unit
}

// link leads to a group that must be at least gap cycles before, or after.
type link struct {
	*group
	gap int
}

// banks is claimed by each cycle's references to floating-point data, if they are not to risk a conflict.
const banks = machine.NumUnits

// board is a kernel at one interval.
type board struct {
	*kernel
	interval int
	groups   []*group
	of       []member
	owners   []*group
	// used is the modulo reservation table.
	used     [][banks + 1]int
	capacity [banks + 1]int
	// risky counts the cycles that must hold two references which may meet in a bank.
	risky int
}

// newBoard returns nil if the dependences do not fit in the interval.
func newBoard(k *kernel, edges []edge, interval int, paired bool) *board {
	b := &board{kernel: k, interval: interval, of: make([]member, len(k.nodes)), owners: make([]*group, len(k.nodes)), used: make([][banks + 1]int, interval)}
	copy(b.capacity[:], k.Capacity[:])
	var partners map[*node]*node
	references := len(slices.DeleteFunc(slices.Clone(k.nodes), func(n *node) bool { return !isBanked(n) }))
	if b.capacity[banks] = references; k.BankBytes > 0 {
		if paired && references > interval {
			partners = k.bankPairs()
		}
		if b.risky = max(references-len(partners)-interval, 0); b.risky == 0 {
			b.capacity[banks] = 1
		}
	}
	for _, n := range k.nodes {
		switch {
		case b.owners[n.index] != nil:
		case n.Op.Class == machine.FromHiLo:
			b.join(b.owners[n.args[0].index], n, k.Timings[n.args[0].Op.Class].Latency)
		default:
			g := &group{index: len(b.groups)}
			if b.groups = append(b.groups, g); isBanked(n) {
				g.claims = append(g.claims, claim{0, banks})
			}
			if b.join(g, n, 0); partners[n] != nil {
				b.join(g, partners[n], 0)
			}
		}
	}
	if !b.link(edges) || !b.aim() {
		return nil
	}
	return b
}

func (b *board) join(g *group, n *node, offset int) {
	g.members, b.of[n.index], b.owners[n.index] = append(g.members, member{n, offset}), member{n, offset}, g
	for _, use := range b.Timings[n.Op.Class].Uses {
		for cycle := range use.Cycles {
			g.claims = append(g.claims, claim{offset + cycle, use.Unit})
		}
		g.isHard = g.isHard || use.Cycles > 1 || n.isRecurrent
	}
}

func (b *board) link(edges []edge) bool {
	for _, e := range edges {
		from, to := b.owners[e.from.index], b.owners[e.to.index]
		gap := b.of[e.from.index].offset + e.latency - e.distance*b.interval - b.of[e.to.index].offset
		if from == to && gap > 0 {
			return false
		} else if from != to && e.to != b.branch {
			from.succs, to.preds = append(from.succs, link{to, gap}), append(to.preds, link{from, gap})
		}
	}
	return true
}

// aim sets the targets: an even spread in the order of the text, with each group then delayed as its dependences ask.
func (b *board) aim() bool {
	const maxRounds = 24
	for _, g := range b.groups {
		g.target = g.members[0].index * b.interval / max(len(b.work()), 1)
	}
	for range maxRounds {
		changed := false
		for _, g := range b.groups {
			for _, p := range g.preds {
				if p.target+p.gap > g.target {
					g.target, changed = p.target+p.gap, true
				}
			}
		}
		if !changed {
			return true
		}
	}
	return false
}

// Orders of placement differ in which groups go at their targets, after the hard ones. What those need comes next, as late as it can be.
var leaders = []func(*group) bool{
	func(g *group) bool { return !g.members[0].IsLoad() },
	func(g *group) bool {
		return !slices.ContainsFunc(g.succs, func(l link) bool { return l.index > g.index && l.gap >= 0 })
	},
	func(*group) bool { return true },
}

// order is like that of Llosa, González, Ayguadé and Valero, "Swing modulo scheduling", 1996. It leaves out the branch.
func (b *board) order(leads func(*group) bool) (list []*group) {
	work := b.groups[:len(b.groups)-len(b.pointers)-1]
	listed := make([]bool, len(b.groups))
	add := func(g *group, isLate bool) { list, listed[g.index], g.isLate = append(list, g), true, isLate }
	pull := func(from int) {
		start := len(list)
		for i := from; i < len(list); i++ {
			for _, p := range list[i].preds {
				if !listed[p.index] && p.gap >= 0 {
					add(p.group, true)
				}
			}
		}
		slices.SortFunc(list[start:], func(x, y *group) int { return y.index - x.index })
	}
	for _, g := range work {
		if g.isHard {
			add(g, false)
		}
	}
	pull(0)
	for _, chosen := range []func(*group) bool{leads, leaders[len(leaders)-1]} {
		for _, g := range work {
			if !listed[g.index] && chosen(g) {
				add(g, false)
				pull(len(list) - 1)
			}
		}
	}
	return append(list, b.groups[len(work):len(b.groups)-1]...)
}
