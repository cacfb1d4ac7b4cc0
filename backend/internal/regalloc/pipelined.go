package regalloc

import (
	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/transform/machine"
)

// keepCyclesApart stops a load in a pipelined loop from overwriting what an
// operation of its own cycle reads, at which the R8000 would stall.
func (g *graph) keepCyclesApart(b *mir.Block) {
	for i, load := range b.Insts {
		if load.Cycle == 0 || load.Op.Class != machine.FloatLoad {
			continue
		}
		for k := i - 1; k >= 0 && b.Insts[k].Cycle == load.Cycle; k-- {
			for _, r := range b.Insts[k].Src {
				isArithmetic := b.Insts[k].Op.Class >= machine.FloatMove
				if isArithmetic && g.Pinned[r] && g.FileOf(r) == mir.Floats && r != load.Dst {
					x, y := &g.nodes[idOf(r)], &g.nodes[idOf(load.Dst)]
					x.neighbours = append(x.neighbours, idOf(load.Dst))
					y.neighbours = append(y.neighbours, idOf(r))
				}
			}
		}
	}
}
