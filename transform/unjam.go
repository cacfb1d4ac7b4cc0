package transform

import (
	"github.com/restructure/restructure/transform/internal/enable"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/schedule"
	"github.com/restructure/restructure/transform/internal/version"
)

// enterUnjammed offers the scheduler a product without the register tiles that its author has given it. Nothing less
// than a packed product is sure to beat those.
func (k *contest) enterUnjammed() {
	n := k.c.nest.For(pass.ForOrder)
	if !n.Enabled(version.Reroll) || !n.Enabled(schedule.Pack) {
		return
	}
	n.NoParallel = n.NoParallel || k.WhyNoThreads() != ""
	r := enable.Unjam(n)
	if r == nil {
		return
	}
	packed := func(plain *pass.Nest) *version.Version {
		if v := k.newOrder(plain); v != nil && v.Has(schedule.Pack) {
			return v
		}
		return nil
	}
	if v := k.accept(version.Reroll, n.Complete(r, packed)); v != nil {
		k.enter(v, nil, v.Cost.Time(0))
	}
}
