package regalloc

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
)

// id numbers the virtual registers from 0.
type id = int32

func idOf(r mir.Reg) id { return id(r - mir.FirstVirtual) }

func regOf(n id) mir.Reg { return mir.Reg(n) + mir.FirstVirtual }

// node is a virtual register.
type node struct {
	// neighbours are those of its file that are live where it is set, or set where it is live.
	neighbours []id
	// forbidden holds the machine's registers that it conflicts with, as bits from the first of its file.
	forbidden uint32
	// calls is how often it is live across one.
	calls float64
	// weight is how often it is used; partners are what it is copied to or from.
	weight   float64
	partners []mir.Reg
}

type graph struct {
	*allocator
	nodes   []node
	copies  []copyOf
	liveOut [][]id
	// across lists the registers that are live across each call.
	across map[*mir.Inst][]id
}

type copyOf struct {
	dst, src  id
	frequency float64
}

// liveness returns the registers that are live at the end of each block. It follows each
// back from its uses (Appel, "Modern compiler implementation", 19.6).
func (a *allocator) liveness() [][]id {
	count := len(a.Files)
	exposed, defining := make([][]*mir.Block, count), make([][]*mir.Block, count)
	isLast := func(list []*mir.Block, b *mir.Block) bool { return len(list) > 0 && list[len(list)-1] == b }
	for _, b := range a.Blocks {
		for i := range b.Insts {
			in := &b.Insts[i]
			for _, r := range in.Src {
				if n := idOf(r); n >= 0 && !isLast(defining[n], b) && !isLast(exposed[n], b) {
					exposed[n] = append(exposed[n], b)
				}
			}
			if n := idOf(in.Dst); n >= 0 && !isLast(defining[n], b) {
				defining[n] = append(defining[n], b)
			}
		}
	}
	liveOut, marks := make([][]id, len(a.Blocks)), make([]struct{ defines, liveOut id }, len(a.Blocks))
	for n := range id(count) {
		for _, b := range defining[n] {
			marks[b.Index].defines = n + 1
		}
		for work := exposed[n]; len(work) > 0; {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			for _, p := range b.Preds {
				if mark := &marks[p.Index]; mark.liveOut != n+1 {
					if mark.liveOut, liveOut[p.Index] = n+1, append(liveOut[p.Index], n); mark.defines != n+1 {
						work = append(work, p)
					}
				}
			}
		}
	}
	return liveOut
}

// liveSet holds the live virtual registers by file, and the live ones of the machine.
type liveSet struct {
	members [mir.NumFiles][]id
	// position is 1 plus the index among the members, or 0.
	position []int32
	files    []mir.File
	machine  mir.Set
}

func (s *liveSet) add(n id) {
	if list := &s.members[s.files[n]]; s.position[n] == 0 {
		*list = append(*list, n)
		s.position[n] = int32(len(*list))
	}
}

func (s *liveSet) remove(n id) {
	if list := &s.members[s.files[n]]; s.position[n] != 0 {
		last := (*list)[len(*list)-1]
		(*list)[s.position[n]-1], s.position[last] = last, s.position[n]
		*list, s.position[n] = (*list)[:len(*list)-1], 0
	}
}

func (a *allocator) interference() *graph {
	g := &graph{allocator: a, nodes: make([]node, len(a.Files)), liveOut: a.liveness(), across: map[*mir.Inst][]id{}}
	live := &liveSet{position: make([]int32, len(a.Files)), files: a.Files}
	for _, b := range a.Blocks {
		for _, n := range g.liveOut[b.Index] {
			live.add(n)
		}
		live.machine = 0
		g.keepCyclesApart(b)
		for i := range slices.Backward(b.Insts) {
			g.stepBack(&b.Insts[i], live, b.Frequency)
		}
		for file := range live.members {
			for len(live.members[file]) > 0 {
				live.remove(live.members[file][0])
			}
		}
	}
	seen := make([]id, len(g.nodes))
	for n := range g.nodes {
		g.nodes[n].neighbours = slices.DeleteFunc(g.nodes[n].neighbours, func(other id) bool {
			again := seen[other] == id(n+1)
			seen[other] = id(n + 1)
			return again
		})
	}
	return g
}

func (g *graph) stepBack(in *mir.Inst, live *liveSet, frequency float64) {
	// The two sides of a copy hold one value, and may share a register.
	source, file := mir.Zero, g.FileOf(in.Dst)
	if in.IsMove() {
		source = in.Src[0]
		g.noteCopy(in.Dst, source, frequency)
	}
	switch n := idOf(in.Dst); {
	case n >= 0:
		live.remove(n)
		for _, other := range live.members[file] {
			if regOf(other) != source {
				g.nodes[n].neighbours, g.nodes[other].neighbours = append(g.nodes[n].neighbours, other), append(g.nodes[other].neighbours, n)
			}
		}
		g.nodes[n].forbidden |= (live.machine &^ mir.Set(0).With(source)).In(file)
		g.nodes[n].weight += frequency
	case in.Dst != mir.Zero:
		live.machine &^= mir.Set(0).With(in.Dst)
		for _, other := range live.members[file] {
			if regOf(other) != source {
				g.nodes[other].forbidden |= 1 << (in.Dst - file.First())
			}
		}
	case in.Op == mir.Call:
		for file, members := range live.members {
			for _, other := range members {
				g.nodes[other].forbidden |= live.machine.In(mir.File(file))
				g.nodes[other].calls += frequency
			}
			g.across[in] = append(g.across[in], members...)
		}
		live.machine = 0
	}
	live.machine |= in.Passed
	for _, r := range in.Src {
		if live.machine = live.machine.With(r); r.IsVirtual() {
			live.add(idOf(r))
			g.nodes[idOf(r)].weight += frequency
		}
	}
}

func (g *graph) noteCopy(dst, src mir.Reg, frequency float64) {
	if dst.IsVirtual() {
		g.nodes[idOf(dst)].partners = append(g.nodes[idOf(dst)].partners, src)
	}
	if src.IsVirtual() {
		g.nodes[idOf(src)].partners = append(g.nodes[idOf(src)].partners, dst)
	}
	if dst.IsVirtual() && src.IsVirtual() && !g.Pinned[dst] && !g.Pinned[src] {
		g.copies = append(g.copies, copyOf{idOf(dst), idOf(src), frequency})
	}
}

// merge joins the two sides of each copy that it can, the most frequent first. It returns the new names, or nil.
func (g *graph) merge() []mir.Reg {
	parent := make([]id, len(g.nodes))
	for n := range parent {
		parent[n] = id(n)
	}
	find := func(n id) id {
		for parent[n] != n {
			parent[n], n = parent[parent[n]], parent[n]
		}
		return n
	}
	slices.SortStableFunc(g.copies, func(a, b copyOf) int { return cmp.Compare(b.frequency, a.frequency) })
	merged := false
	for _, c := range g.copies {
		big, small := find(c.dst), find(c.src)
		if len(g.nodes[big].neighbours) < len(g.nodes[small].neighbours) {
			big, small = small, big
		}
		x, y := &g.nodes[big], &g.nodes[small]
		if big == small || isBetterApart(x, y, c) || isBetterApart(y, x, c) || slices.ContainsFunc(y.neighbours, func(n id) bool { return find(n) == big }) {
			continue
		}
		x.neighbours = append(x.neighbours, y.neighbours...)
		x.weight += y.weight
		x.calls += y.calls
		parent[small], merged = big, true
		delete(g.Recipes, regOf(big))
	}
	if !merged {
		return nil
	}
	names := make([]mir.Reg, len(g.nodes))
	for n := range names {
		names[n] = regOf(find(id(n)))
	}
	return names
}

// isBetterApart keeps a register that a loop works with from needing one of the few that calls preserve.
func isBetterApart(busy, lasting *node, c copyOf) bool {
	return lasting.calls > 0 && busy.calls == 0 && busy.weight > 16*c.frequency
}
