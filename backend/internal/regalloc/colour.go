package regalloc

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
)

// allowed returns the colours that a register could have if it had no neighbours.
func (g *graph) allowed(n id) uint32 {
	colours := g.Files[n].Allocatable() &^ g.nodes[n].forbidden
	if g.needsPreserved(n) {
		colours &= g.Files[n].Preserved()
	}
	if g.MovesStack && g.Files[n] == mir.Integers {
		colours &^= 1 << mir.FramePointer
	}
	return colours
}

// worth is what spilling a register would cost for each conflict that it ends.
func (g *graph) worth(n id) float64 {
	r, worth := regOf(n), g.nodes[n].weight/float64(len(g.nodes[n].neighbours)+1)
	switch {
	case g.rank[r] == momentary || g.Files[n] > mir.Floats:
		return math.Inf(1)
	case g.Pinned[r]:
		return math.MaxFloat64
	case g.Recipes[r] != nil:
		return worth / 2
	}
	return worth
}

// order returns the registers so that each that is sure of a colour comes after the neighbours that it allowed for.
func (g *graph) order() (stack []id) {
	var easy, byWorth []id
	degree, worth, removed := make([]int, len(g.nodes)), make([]float64, len(g.nodes)), make([]bool, len(g.nodes))
	room := func(n id) int { return bits.OnesCount32(g.allowed(n)) }
	for n := range id(len(g.nodes)) {
		switch degree[n] = len(g.nodes[n].neighbours); {
		case g.nodes[n].weight == 0:
		case degree[n] < room(n):
			easy = append(easy, n)
		default:
			byWorth, worth[n] = append(byWorth, n), g.worth(n)
		}
	}
	slices.SortStableFunc(byWorth, func(a, b id) int { return cmp.Compare(worth[a], worth[b]) })
	// Short lives are coloured last, so that they do not use up the registers that need no saving.
	slices.SortStableFunc(easy, func(a, b id) int { return cmp.Compare(degree[a], degree[b]) })
	for len(easy)+len(byWorth) > 0 {
		var n id
		if len(easy) > 0 {
			n, easy = easy[0], easy[1:]
		} else {
			n, byWorth = byWorth[0], byWorth[1:]
		}
		if removed[n] {
			continue
		}
		removed[n], stack = true, append(stack, n)
		for _, other := range g.nodes[n].neighbours {
			if degree[other]--; degree[other] == room(other)-1 {
				easy = append(easy, other)
			}
		}
	}
	slices.Reverse(stack)
	return stack
}

// palette is the state of one colouring.
type palette struct {
	*graph
	colours []mir.Reg
	// used holds the colours given so far, and next is where the search for one starts.
	used [mir.NumFiles]uint32
	next [mir.NumFiles]int
}

// colour returns a register of the machine for each virtual one, or else those that must be spilled.
func (g *graph) colour() (colours []mir.Reg, spilled []mir.Reg) {
	p := &palette{graph: g, colours: make([]mir.Reg, len(g.nodes))}
	for _, n := range g.order() {
		free, wanted := g.allowed(n), uint32(0)
		for _, other := range g.nodes[n].neighbours {
			if free &^= p.bit(p.colours[other], n); p.colours[other] == mir.Zero {
				wanted |= p.wishes(other)
			}
		}
		if free == 0 {
			spilled = append(spilled, g.victim(n))
		} else {
			p.give(n, free, wanted)
		}
	}
	return p.colours, spilled
}

// victim returns n, or for a register that cannot be spilled the cheapest of its neighbours.
func (g *graph) victim(n id) mir.Reg {
	if g.worth(n) >= math.MaxFloat64 {
		n = slices.MinFunc(g.nodes[n].neighbours, func(a, b id) int { return cmp.Compare(g.worth(a), g.worth(b)) })
	}
	if math.IsInf(g.worth(n), 1) {
		panic("an instruction needs more registers than there are")
	}
	return regOf(n)
}

// bit returns a register of the machine as a colour of n's file.
func (p *palette) bit(r mir.Reg, n id) uint32 {
	if r == mir.Zero {
		return 0
	}
	return 1 << (r - p.Files[n].First())
}

// wishes returns the colours that would save a copy.
func (p *palette) wishes(n id) (colours uint32) {
	for _, partner := range p.nodes[n].partners {
		if partner.IsVirtual() {
			partner = p.colours[idOf(partner)]
		}
		colours |= p.bit(partner, n)
	}
	return colours
}

// give prefers a colour that saves a copy, then one that no neighbour wants, and one that need
// not be saved. Among equals it goes round, which leaves the scheduler freer.
func (p *palette) give(n id, free, wanted uint32) {
	file := p.Files[n]
	if saving := p.savingCost(n); saving > preservingCost {
		free = cmp.Or(free&file.Preserved(), free)
	} else if saving > 0 {
		free = cmp.Or(free&file.Preserved()&p.used[file], free&^file.Preserved(), free)
	}
	if spare := free &^ (file.Preserved() | 1<<mir.CallTarget); file == mir.Integers && !p.HasCalls && spare != 0 {
		free &^= 1 << mir.CallTarget // which can then stand in for $gp
	}
	cheap := free & (^file.Preserved() | p.used[file])
	choice := cmp.Or(free&p.wishes(n), free&^file.Preserved()&^wanted, cheap&^wanted, cheap, free)
	colour := (p.next[file] + bits.TrailingZeros32(bits.RotateLeft32(choice, -p.next[file]))) % 32
	p.colours[n], p.next[file] = file.First()+mir.Reg(colour), (colour+1)%32
	p.used[file] |= 1 << colour
}
