package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// Header describes a loop before which an edit can put a statement, such as one that counts its runs.
type Header struct {
	// Trips is the number of iterations, as such a statement can compute it; or nil. For none it may be negative.
	Trips ir.Expr
}

// headerOf returns nil if no statement can be put before a loop.
func (p *planner) headerOf(c *candidate) *Header {
	for around := c.outer; around != nil; around = around.outer {
		if around.isOfArrays() {
			return nil // what it calls must be pure
		}
	}
	if c.leftAlone != "" || c.isOfArrays() || ir.Is[*ir.Cycle](c.stmt) || p.whyUneditable(c) != "" {
		return nil
	}
	if loop, ok := c.stmt.(*ir.Loop); ok {
		return &Header{Trips: tripsOf(loop, nil)}
	}
	if form := p.forms.FormOf(c.stmt); form != nil {
		return &Header{Trips: tripsOf(form.Loop, slices.Concat(form.Locals, ir.AssignedVars(form.Before)))}
	}
	return &Header{}
}

// tripsOf returns nil for a loop that may end early, or whose bounds name a variable that is not yet set.
func tripsOf(loop *ir.Loop, unset []*ir.Var) ir.Expr {
	trips := build.TripCount(loop)
	endsEarly := loop.Done != nil || len(ir.Escapes([]ir.Stmt{loop})) > 0
	if endsEarly || ir.HasEffects(trips) || !ir.IsWritable(trips) || ir.MentionsAny(trips, unset) {
		return nil
	}
	return trips
}
