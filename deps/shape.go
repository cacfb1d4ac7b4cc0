package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// Level is a loop in a nest, or in a routine that the nest calls. Its figures are
// estimates for a cost model, never proofs.
type Level struct {
	Stmt ir.Stmt
	// Outer is the position of the enclosing level; -1 for the first.
	Outer int
	// Known is the number of trips, if that is a constant at present; else -1.
	Known int64
	// Limit is a number of trips that declared bounds allow at most, or 0.
	Limit int64
	// Trips is about the greatest number of trips, written for use before the nest, or nil.
	Trips ir.Expr
	// Varies is set if the trips depend on the outermost loop; Sloped if on any.
	Varies, Sloped bool
	// Strided is set if a reference in this loop is sure not to step to a neighbouring element.
	Strided bool
	// Scattered counts the references that are not known to.
	Scattered int
}

// Levels returns the loop itself and the loops inside it, outer before inner.
func (l *Loop) Levels() (levels []Level) {
	l.ask(func(p *prover) {
		own := &p.summary.frame
		present := p
		if p.configurable || len(p.site.agreed()) > 0 {
			present = p.site.newProver(presuming)
		}
		frames := slices.Concat([]*frame{own}, p.summary.frames)
		for _, f := range frames {
			level := Level{Stmt: f.stmt, Outer: max(slices.Index(frames, f.outer), 0), Known: -1}
			var loops []*frame
			for outer := f.outer; outer != nil; outer = outer.outer {
				loops = append(loops, outer)
			}
			if f == own {
				level.Outer = -1
			} else {
				loops = append(loops, own)
			}
			if f.counted {
				present.measure(&level, f, loops, p.exprBuilder())
			}
			levels = append(levels, level)
		}
	})
	return levels
}

func (p *prover) measure(level *Level, f *frame, outer []*frame, names *exprBuilder) {
	level.Varies, level.Sloped = f.last.Any(sym.Uses(p.summary.counter)), f.last.Any(p.counted)
	strides := p.strides(f.counter)
	level.Limit, level.Strided = p.declaredLimit(f.counter), strides.Other > strides.MaybeUnit
	level.Scattered = strides.Other
	if length, isStrip := p.lengthOfStrip(f.last.Plus(1)); isStrip {
		level.Known, level.Varies, level.Sloped = length, false, false
		return
	}
	corners, ok := p.corners(f.last.Plus(1), outer, nil)
	if !ok {
		return
	}
	trips := corners[len(corners)-1]
	if known := p.context.Poly(trips); known.IsConst() {
		level.Known = max(known.Const, 0)
	} else if a := p.context.Poly(trips.Plus(-trips.Const)).Atom(); a != nil && a.Kind == sym.Minimum {
		for _, arg := range a.Args {
			if arg.IsConst() {
				level.Limit = max(arg.Const+trips.Const, 1)
			}
		}
	}
	if !trips.Any(sym.NewTest(func(a *sym.Atom) bool { return a.Kind == sym.Quotient && !a.Args[1].IsConst() })) {
		level.Trips = names.write(roughly(p.table, trips))
	}
}

// lengthOfStrip returns the trips of a loop such as MAX(IS, 2) to MIN(IS+63, N), in all strips but those at the ends.
func (p *prover) lengthOfStrip(trips sym.Poly) (length int64, ok bool) {
	inner := p.table.NewSubst(func(s *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		if a.Kind != sym.Minimum && a.Kind != sym.Maximum || a.Args[0].Any(p.counted) == a.Args[1].Any(p.counted) {
			return sym.Poly{}, false
		}
		return s.Poly(a.Args[slices.IndexFunc(a.Args, func(arg sym.Poly) bool { return arg.Any(p.counted) })]), true
	}).Poly(trips)
	return inner.Const, trips.Any(p.counted) && inner.IsConst() && inner.Const > 0
}

// roughly drops the small constants from a count.
func roughly(t *sym.Table, count sym.Poly) sym.Poly {
	if count.IsConst() {
		return count
	}
	count.Const = 0
	if a := count.Atom(); a != nil && a.Kind == sym.Quotient {
		return t.Quo(roughly(t, a.Args[0]), a.Args[1])
	}
	return count
}

func (p *prover) declaredLimit(counter *sym.Atom) (limit int64) {
	for _, a := range p.accesses {
		for _, d := range a.dims {
			if !d.declared || !d.extent.IsConst() {
				continue
			}
			if stride, _ := p.table.Split(d.sub, counter); stride.IsConst() && stride.Const != 0 {
				if trips := d.extent.Const/max(stride.Const, -stride.Const) + 1; limit == 0 || trips < limit {
					limit = trips
				}
			}
		}
	}
	return limit
}

// Strides counts a loop's array references by how they move from one iteration to the next.
type Strides struct {
	// Unit references step to the neighbouring element, and Other ones any other way.
	Unit, Other int
	// Of the Other references, Regular counts the loads that move by a fixed distance,
	// and MaybeUnit those whose one subscript moves by a variable, which is often 1.
	Regular, MaybeUnit int
	// UnitStores is set if a store is among the Unit references, and OtherStores if among the others.
	UnitStores, OtherStores bool
}

// Strides describes the references of the loop, including those in inner loops.
func (l *Loop) Strides() (strides Strides) {
	l.ask(func(p *prover) { strides = p.strides(p.summary.counter) })
	return strides
}

func (p *prover) strides(counter *sym.Atom) (strides Strides) {
	uses := sym.Uses(counter)
	for _, a := range p.accesses {
		if !a.origin.Any(uses) && !slices.ContainsFunc(a.dims, func(d dimension) bool { return d.sub.Any(uses) }) {
			continue
		}
		step, rest := p.table.Split(a.address(p.table), counter)
		if (step.Is(a.size) || step.Is(-a.size)) && a.size > 0 && !rest.Any(uses) {
			strides.Unit++
			strides.UnitStores = strides.UnitStores || a.write
			continue
		}
		strides.Other++
		strides.OtherStores = strides.OtherStores || a.write
		if rest.Any(uses) || step.Any(uses) || a.size <= 0 {
			continue
		}
		if !a.write {
			strides.Regular++
		}
		if len(a.dims) == 1 && isIncrement(step, a.size) && !rest.Any(p.counted) {
			strides.MaybeUnit++
		}
	}
	return strides
}

// isIncrement reports whether a step in bytes is a variable's worth of elements.
func isIncrement(step sym.Poly, size int64) bool {
	elements, whole := step.DivExact(size)
	return whole && elements.Atom() != nil
}
