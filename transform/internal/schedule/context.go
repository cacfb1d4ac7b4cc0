package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// context is what the code around a group has settled.
type context struct {
	// facts hold of the symbols.
	facts []constraint
	// threaded is set once no more threads are wanted, and inRegion inside a loop that has them.
	threaded, inRegion bool
	// confined is set inside any tile loop, and reusesCache inside tiles that make data stay in the cache.
	confined, reusesCache bool
	// These are set inside the step of that name, which is then not taken again.
	stripped, blocked, tiled, diagonal bool
	// tiles are the ends of the tiles of a band, outermost first.
	tiles []interval
	// sweep is set inside a strip of rows that are to be jammed.
	sweep *sweep
	// busy are the variables of the input that the code around is using.
	busy    []*ir.Var
	buffers []*buffer
}

func (c context) knowing(facts ...constraint) context {
	c.facts = slices.Concat(c.facts, facts)
	return c
}

func (c context) using(v *ir.Var) context {
	c.busy = append(slices.Clip(c.busy), v)
	return c
}

func (c context) storing(b *buffer) context {
	c.buffers = append(slices.Clip(c.buffers), b)
	return c
}

// insideLoop returns the context of the body of a loop, which may have threads.
func (c context) insideLoop(threads bool) context {
	c.threaded = c.threaded || threads
	c.inRegion = c.inRegion || threads
	return c
}

// jams reports whether the code is in a strip of the statement's own rows.
func (c context) jams(s *statement) bool { return c.sweep != nil && c.sweep.statement == s }

// inside makes the body of a loop, and insideTile that of a loop over tiles.
type (
	inside     func(group, context) []ir.Stmt
	insideTile func(g group, c context, first, last affine) []ir.Stmt
)
