package deps

import (
	"iter"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// Reference is one end of a dependence.
type Reference struct {
	Expr  ir.Expr
	Stmt  ir.Stmt
	Write bool
	// Call is set if the access happens inside this call.
	Call *ir.Call
}

// Dependence says that Sink, in a later iteration, may touch what Source touched.
type Dependence struct {
	// Var names the storage, if anything does.
	Var          *ir.Var
	Source, Sink Reference
	// Aliased is set if the two reach the storage by different names or pointers.
	Aliased bool

	p            *prover
	source, sink *access
	// holds is the condition, on the counters of both iterations, for them to meet.
	holds *sym.Cond
	// usage is nil until needed.
	usage *Usage
}

func referenceTo(a *access) Reference { return Reference{a.expr, a.stmt, a.write, a.call} }

func (p *prover) newDependence(source, sink *access, holds *sym.Cond) *Dependence {
	writer := source
	if !writer.write {
		writer = sink
	}
	return &Dependence{
		Var: p.variableOf(writer), Source: referenceTo(source), Sink: referenceTo(sink),
		Aliased: source.base() != p.later.of(sink).base() || source.base() == nil,
		p:       p, source: source, sink: sink, holds: holds,
	}
}

func (p *prover) variableOf(a *access) *ir.Var {
	o := objectAt(a.base())
	if o != nil && (a.hidden || o.Owner != nil && !o.IsDescriptor()) {
		return p.nameOf(o)
	}
	return firstVar(a.expr)
}

// firstVar returns the leftmost variable in e, which may be nil.
func firstVar(e ir.Expr) (first *ir.Var) {
	ir.Contains(e, func(x ir.Expr) bool {
		first = ir.VarOf(x)
		return first != nil
	})
	return first
}

// meet returns the condition for two locations to share a byte.
//
// Subscripts are compared one by one where they can be. Building the comparison
// is itself the cheap tests of Goff, Kennedy and Tseng ("Practical dependence
// testing", 1991): constants that differ (ZIV) and the GCD test fold to false,
// and the strong SIV test is a look at the sign of the distance.
//
//	A(2*I, J) and A(2*K+1, J)       =>       false
//	A(I, J) and A(K+3, J)           =>       I = K + 3
func (p *prover) meet(a, b location) *sym.Cond {
	switch base := a.base(); {
	case base == nil || base != b.base():
		if p.mayAlias(a, b) {
			return sym.True
		}
		return sym.False
	case a.size == 0 || b.size == 0:
		return sym.True
	}
	if c, _ := alias.ComponentAt(a.base()); c.Owners > 0 {
		return p.meetInSlots(a, b)
	}
	return p.meetInObject(a, b)
}

// meetInObject is meet for two known places at one base.
func (p *prover) meetInObject(a, b location) *sym.Cond {
	t := p.table
	if sameShape(a, b) {
		return p.sameSubscripts(a, b)
	}
	if meet, decided := meetInElement(a, b); decided && meet {
		return p.sameSubscripts(a, b)
	} else if decided {
		return sym.False
	}
	apart := a.address(t).Sub(b.address(t))
	overlap := t.Between(sym.Int(1-a.size), apart, sym.Int(b.size-1))
	if _, aligned := apart.DivExact(a.size); aligned && a.size == b.size {
		overlap = t.EQ(apart, sym.Int(0))
	}
	return t.And(overlap, a.inBounds(t), b.inBounds(t))
}

func (p *prover) sameSubscripts(a, b location) *sym.Cond {
	equal := make([]*sym.Cond, len(a.dims))
	for i, d := range a.dims {
		equal[i] = p.table.EQ(d.sub, b.dims[i].sub)
		if equal[i] == sym.False || p.isNegativeGap(equal[i]) {
			return sym.False
		}
	}
	return p.table.And(equal...)
}

func (p *prover) isNegativeGap(c *sym.Cond) bool {
	return c.Relation == sym.Zero && len(c.Poly.Terms) == 1 && c.Poly.Terms[0].Atom == p.gap && c.Poly.Const > 0
}

// carries returns the condition for sink to touch in a later iteration what source touches.
func (p *prover) carries(source, sink *access) *sym.Cond {
	if isOnHeap(objectAt(source.base())) {
		return sym.False // each iteration has a block of its own
	}
	later := p.later.of(sink)
	meet := p.meet(source.location, later.location)
	if meet == sym.False {
		return meet
	}
	return p.table.And(meet, p.inRange, p.later.Cond(p.inRange), p.relevant(source.guard), p.relevant(later.guard))
}

// coincides returns the condition for two accesses to meet within one iteration.
func (p *prover) coincides(a, b *access) *sym.Cond {
	twin := p.twin.of(b)
	return p.table.And(p.meet(a.location, twin.location), p.inRange, a.guard, twin.guard)
}

// relevant drops from a guard the tests on data, which say nothing about another iteration.
func (p *prover) relevant(guard *sym.Cond) *sym.Cond {
	if !guard.Any(p.onData) {
		return guard
	}
	isOnData := func(c *sym.Cond) bool { return c.Any(p.onData) }
	return p.table.And(slices.DeleteFunc(slices.Clone(guard.Conjuncts()), isOnData)...)
}

func (p *prover) isData(a *sym.Atom) bool {
	switch tag := a.Tag.(type) {
	case operation:
		return p.counted.Atom(a)
	case *unknown:
		return tag.t.Kind == ir.Logical
	}
	return false
}

// distinct keeps one of each set of accesses that differ only in their statement.
func (p *prover) distinct(accesses []*access) []*access {
	type key struct {
		place *sym.Atom
		guard *sym.Cond
		size  int64
		write bool
	}
	seen := map[key]bool{}
	return slices.DeleteFunc(slices.Clone(accesses), func(a *access) bool {
		k := key{p.placeOf(a.location), p.relevant(a.guard), a.size, a.write}
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}

// placeOf returns an atom that is the same for equal locations.
func (p *prover) placeOf(l location) *sym.Atom {
	parts := []sym.Poly{l.origin, sym.Int(l.size)}
	for _, d := range l.dims {
		parts = append(parts, d.sub, d.stride)
	}
	return p.table.Symbol(operation{name: "place"}, parts...)
}

type dependenceKind struct{ sourceWrites, sinkWrites bool }

var (
	flow   = dependenceKind{sourceWrites: true}
	anti   = dependenceKind{sinkWrites: true}
	output = dependenceKind{sourceWrites: true, sinkWrites: true}
)

// carried yields the dependences that the loop carries among accesses, those
// that start at a write first.
func (p *prover) carried(accesses []*access) iter.Seq[*Dependence] {
	accesses = p.distinct(accesses)
	return func(yield func(*Dependence) bool) {
		for _, kind := range []dependenceKind{flow, anti, output} {
			for _, source := range accesses {
				for _, sink := range accesses {
					if source.write != kind.sourceWrites || sink.write != kind.sinkWrites {
						continue
					}
					holds := p.carries(source, sink)
					if p.possible(holds) && !yield(p.newDependence(source, sink, holds)) {
						return
					}
				}
			}
		}
	}
}

// Distance returns the least and the greatest number of iterations between
// Source and Sink. The greatest is 0 if it has no bound.
func (d *Dependence) Distance() (least, greatest int64) {
	least = 1
	attempt(func() {
		lo, hi, hasLo, hasHi := d.p.table.Range(d.p.gap, d.holds)
		if hasLo {
			least = lo + 1
		}
		if hasHi {
			greatest = hi + 1
		}
	})
	return least, greatest
}

// Direction returns the direction vector over this loop and the inner loops
// around both ends, such as "(<,>)".
func (d *Dependence) Direction() string {
	p, t := d.p, d.p.table
	directions := []string{"<"}
	attempt(func() {
		for _, counter := range commonCounters(d.source, d.sink) {
			from, to := counter.Poly(), p.later.Atom(counter)
			direction := ""
			for i, order := range []*sym.Cond{t.GT(to, from), t.EQ(to, from), t.GT(from, to)} {
				if t.Satisfiable(order, d.holds) {
					direction += "<=>"[i : i+1]
				}
			}
			directions = append(directions, strings.NewReplacer("<=>", "*", "=>", ">=").Replace(direction))
		}
	})
	return "(" + strings.Join(directions, ",") + ")"
}

func commonCounters(a, b *access) []*sym.Atom {
	others := b.frame.counters()
	return slices.DeleteFunc(a.frame.counters(), func(c *sym.Atom) bool { return !slices.Contains(others, c) })
}
