// Package swp overlaps the iterations of inner loops by modulo scheduling.
//
// It works on instructions that still have phis and virtual registers. A loop becomes a
// graph (body.go), loses what loads and recurrences it can (memory.go, algebra.go, extremes.go,
// linear.go), is unrolled, placed in a table of cycles (place.go), given registers, written out, and checked.
package swp

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/transform/machine"
)

// Options are the flags of the pipeliner.
type Options struct {
	*machine.Pipeline
	// MaxUnroll is 0 for no limit of the user's.
	MaxUnroll int
}

const (
	// maxUnroll is where the steps of pointers and the branch have ceased to count.
	maxUnroll = 32
	// A loop of more than maxNodes is left alone, and none is unrolled past maxUnrolledNodes.
	maxNodes, maxUnrolledNodes = 600, 160
	// usualTrips is assumed of a loop whose count is not known.
	usualTrips = 600
	// A search is made for kernels of up to maxSearched groups, and takes up to searchBudget steps.
	maxSearched, searchBudget = 32, 1500
)

// Func pipelines what it can of the inner loops of f, and reports on those of the source. An error is a fault of ours.
func Func(f *mir.Func, options Options) (reports []machine.Schedule, err error) {
	for _, l := range slices.Backward(f.Loops) {
		if !l.Innermost {
			continue
		}
		best, obstacle := options.plan(f, l)
		report := newReport(l, best, obstacle)
		if best == nil {
			l.Header.Notes = report.Comments()
		} else {
			code := best.expand()
			if err := code.check(); err != nil {
				return nil, fmt.Errorf("the schedule of line %d is wrong: %w", report.Line, err)
			}
			code.install(report.Comments())
		}
		if l.Source != nil && !l.Source.IsEdge {
			reports = append(reports, report)
		}
	}
	return reports, nil
}

// outcome is a schedule, with what stood in the way of a better one.
type outcome struct {
	*schedule
	bound
	lackedRegisters bool
	cost            float64
}

// bound is the least interval for an unrolling.
type bound struct {
	iterations, least int
	busiest           machine.Unit
	isRecurrence      bool
}

var errRegisters = errors.New("too few registers")

func errShort(l *mir.Loop) error { return fmt.Errorf("small trip count (%d)", l.MostTrips) }

func (o Options) plan(f *mir.Func, l *mir.Loop) (best *outcome, obstacle error) {
	switch {
	case l.Source != nil && l.Source.IsEdge:
		return nil, errors.New("it runs the few iterations at one end")
	case l.Source != nil && l.Source.IsCold:
		return nil, errors.New("the plan finds it cold")
	case l.HasCalls:
		return nil, errors.New("it has a call")
	case !slices.Contains(l.Header.Succs, l.Header):
		return nil, errors.New("it has an early exit, or branches that could not become conditional moves")
	case 0 < l.MostTrips && l.MostTrips <= maxReuse:
		return nil, errShort(l)
	case len(l.Header.Insts) > maxNodes:
		return nil, fmt.Errorf("it has more than %d instructions", maxNodes)
	}
	if l.IsFallback {
		o.MaxUnroll = 1
	}
	// Values that are kept from earlier iterations cost registers, so a loop that lacks those may do better without.
	for _, reuses := range []bool{true, false} {
		b, err := readBody(f, l, o.Pipeline)
		if err != nil {
			return nil, err
		}
		b.hoistLoads()
		if len(b.nodes) == 0 {
			return nil, errors.New("it only counts")
		}
		reuses = reuses && b.reuse()
		b.shortenRecurrences()
		b.tie(o.mostUnroll())
		b.orderMemory()
		b.presumeApart()
		if best, obstacle = o.improve(b, best); !reuses || best != nil && !best.lackedRegisters {
			break
		}
	}
	return best, obstacle
}

func (o Options) mostUnroll() int { return min(cmp.Or(o.MaxUnroll, maxUnroll), maxUnroll) }

// improve returns the cheapest schedule of b over all unrollings, unless best is cheaper still.
func (o Options) improve(b *body, best *outcome) (*outcome, error) {
	for file, count := range b.invariants() {
		if mir.File(file) == mir.Integers {
			count += len(b.pointers)
		}
		if count >= b.room(mir.File(file)) && best == nil {
			return nil, errRegisters
		}
	}
	edges := b.edges()
	markRecurrences(b.nodes, edges)
	var bounds []bound
	most := min(o.mostUnroll(), max(b.leastUnroll, maxUnrolledNodes/max(len(b.nodes), 1)))
	for times := b.leastUnroll; times <= most; times *= 2 {
		resources, busiest := b.resourceBound(times)
		least := recurrenceBound(edges, len(b.nodes), times, resources)
		bounds = append(bounds, bound{times, least, busiest, least > resources})
	}
	slices.SortStableFunc(bounds, func(x, y bound) int {
		return cmp.Compare(b.cost(x.iterations, x.least, 0), b.cost(y.iterations, y.least, 0))
	})
	obstacle, lacked := errors.New("no schedule was found"), make([]bool, len(bounds))
	// try reports whether a longer interval is still worth trying.
	try := func(i, interval int) bool {
		limit := bounds[i]
		if best != nil && b.cost(limit.iterations, interval, 0) >= best.cost {
			return false
		}
		s, lacks := unrolled(b, limit.iterations).scheduleAt(interval)
		if lacked[i] = lacked[i] || lacks; lacks {
			obstacle = errRegisters
		}
		if s == nil {
			return true
		}
		if trips := b.loop.MostTrips; trips > 0 && trips <= int64(s.threshold()) {
			obstacle = errShort(b.loop)
		} else if cost := b.cost(s.unroll, interval, s.risky); best == nil || cost < best.cost {
			best = &outcome{s, limit, lacked[i] && interval > limit.least, cost}
		}
		return false
	}
	// Every unrolling is tried at its bound before any is tried above it.
	var missed []int
	for i, limit := range bounds {
		if try(i, limit.least) {
			missed = append(missed, i)
		}
	}
	for _, i := range missed {
		least := bounds[i].least
		for interval := least + 1; interval <= 3*least+8 && try(i, interval); {
			interval += 1 + (interval-least)/4
		}
	}
	if best != nil {
		return best, nil
	}
	return nil, obstacle
}

// cost estimates the cycles of an iteration, with its share of those that the original loop is left to run.
func (b *body) cost(unroll, interval, risky int) float64 {
	const stallChance, sizePenalty, slowCyclesPerNode = 0.4, 0.0003, 2
	trips := float64(cmp.Or(b.loop.MostTrips, usualTrips))
	steady := (float64(interval) + stallChance*float64(risky)) / float64(unroll)
	leftover := float64(unroll) / 2 * slowCyclesPerNode * float64(len(b.nodes)) / trips
	return (steady + leftover) * (1 + sizePenalty*float64(unroll*len(b.nodes)))
}

// scheduleAt returns nil if it finds none, and then tells whether one failed only for want of registers.
func (k *kernel) scheduleAt(interval int) (found *schedule, lackedRegisters bool) {
	edges, random := k.edges(), rand.New(rand.NewPCG(1, 2))
	b := newBoard(k, edges, interval, true)
	if b == nil {
		if b = newBoard(k, edges, interval, false); b == nil {
			return nil, false
		}
	}
	accept := func() bool {
		if s := b.schedule(); s.allocate() {
			found = s
		}
		lackedRegisters = found == nil
		return found != nil
	}
	for range 2 {
		for _, leads := range leaders {
			if b.iterate(b.order(leads), random) && accept() {
				return found, false
			}
		}
		if b.capacity[banks] == 1 && !lackedRegisters {
			b.capacity[banks], b.risky = b.Capacity[machine.Memory], 1
		}
	}
	if budget := searchBudget; len(b.groups) <= maxSearched {
		b.reset()
		b.search(b.order(leaders[0]), &budget, accept)
	}
	return found, lackedRegisters
}
