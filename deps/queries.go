package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// ask runs a question about a loop that has a summary. It is not run, or does not
// finish, if the loop is beyond the analysis.
func (l *Loop) ask(question func(p *prover)) {
	if l.p != nil && l.p.summary.counted {
		attempt(func() { question(l.p) })
	}
}

// IsInvariant reports whether e has no effects, and one value before and throughout the loop.
func (l *Loop) IsInvariant(e ir.Expr) (invariant bool) {
	if e == nil {
		return true
	}
	l.ask(func(p *prover) {
		w := p.newWalker()
		w.value(e)
		invariant = !slices.ContainsFunc(w.accesses, func(a *access) bool { return a.write || p.mayChange(a) })
	})
	return invariant
}

// mayChange reports whether the loop may write what a, evaluated before it, reads.
func (p *prover) mayChange(a *access) bool {
	o := objectAt(a.base())
	if o != nil && (find(p.summary.start, o) != nil || p.summary.locals[o]) {
		return true
	}
	read := translate(p.known, nil).access(a)
	return slices.ContainsFunc(p.accesses, func(write *access) bool {
		return write.write && p.possible(p.table.And(p.meet(read.location, write.location), p.inRange, write.guard))
	})
}

// IsUnwritten reports whether the loop leaves alone all the memory that e reads,
// at any value of its index, and all the scalars except those in allowed.
func (l *Loop) IsUnwritten(e ir.Expr, allowed ...*ir.Var) (unwritten bool) {
	l.ask(func(p *prover) {
		w := p.newWalker()
		w.value(e)
		unwritten = !slices.ContainsFunc(w.accesses, func(a *access) bool {
			o := objectAt(a.base())
			if o == p.summary.index || o != nil && slices.ContainsFunc(allowed, func(v *ir.Var) bool { return p.objectOf(v) == o }) {
				return a.write
			}
			anywhere := *a
			anywhere.location = a.somewhere()
			return a.write || p.mayChange(&anywhere)
		})
	})
	return unwritten
}

// RunsAtLeast reports whether the loop is proved to have n trips or more.
func (l *Loop) RunsAtLeast(n int64) (proved bool) {
	l.ask(func(p *prover) { proved = p.proves(sym.True, p.atIteration(sym.Int(n-1))) })
	return proved
}

// Decides reports whether cond, taken at the start of an iteration, is proved to
// have the same outcome in all of them, and which.
func (l *Loop) Decides(cond ir.Expr) (outcome, decided bool) {
	if !l.IsUnwritten(cond) {
		return false, false
	}
	l.ask(func(p *prover) {
		c := p.known.Cond(p.summary.iteration.Cond(p.newWalker().truth(cond)))
		outcome = p.proves(p.inRange, c)
		decided = outcome || p.proves(p.inRange, p.table.Not(c))
	})
	return outcome, decided
}

// ReadsSafely reports whether every access of the loop stays inside a declared
// variable whatever the data, provided that the test, if not nil, holds.
func (l *Loop) ReadsSafely() (test ir.Expr, safe bool) {
	l.ask(func(p *prover) {
		t, needed := p.table, sym.True
		for _, a := range p.distinct(p.accesses) {
			if outside := t.And(t.Not(p.withinDeclaration(a)), p.relevant(a.guard), p.inRange); p.possible(outside) {
				needed = t.And(needed, p.avoid(outside, p.typical(a, a)))
			}
		}
		if safe = needed == sym.True; !safe && needed != sym.False {
			test = p.dictionary().writeCond(p.dropImplied(needed, p.atIteration(sym.Int(0))))
			safe = test != nil
		}
	})
	return test, safe
}

// LeastDistance returns a number of iterations that every carried dependence spans
// at least. It is 1 if a scalar is carried or nothing better is known.
func (l *Loop) LeastDistance() (least int64) {
	least = 1
	l.ask(func(p *prover) {
		found := int64(0)
		for _, blocked := range l.Carried {
			if blocked.Aliased {
				return
			}
			for d := range p.carried(p.groupOf(blocked.source)) {
				if distance, _ := d.Distance(); found == 0 || distance < found {
					found = distance
				}
				if found == 1 {
					return
				}
			}
		}
		least = max(found, 1)
	})
	return least
}

func (p *prover) groupOf(a *access) []*access {
	return slices.DeleteFunc(slices.Clone(p.accesses), func(b *access) bool { return b.base() != a.base() })
}

// EarlyRead is a reference that always sees the value from before the loop, which
// a later iteration overwrites.
type EarlyRead struct {
	Expr ir.Expr
	// Reach is the most iterations that pass until then; 0 if there is no bound.
	Reach int64
}

// EarlyReads returns those early reads that every iteration makes.
func (l *Loop) EarlyReads() (reads []EarlyRead) {
	l.ask(func(p *prover) {
		for _, blocked := range l.Carried {
			group := p.groupOf(blocked.source)
			for i, a := range group {
				if !a.write && a.call == nil && a.guard == sym.True && a.size > 0 && len(a.dims) > 0 && a.t.IsScalar() {
					if read, ok := p.earlyRead(group, i); ok {
						reads = append(reads, read)
					}
				}
			}
		}
	})
	return reads
}

func (p *prover) earlyRead(group []*access, i int) (EarlyRead, bool) {
	read := group[i]
	found, overwritten, bounded := EarlyRead{Expr: read.expr}, false, true
	for j, write := range group {
		if !write.write {
			continue
		}
		if p.possible(p.carries(write, read)) || j < i && p.possible(p.coincides(write, read)) {
			return found, false
		}
		if holds := p.carries(read, write); p.possible(holds) {
			_, reach := p.newDependence(read, write, holds).Distance()
			found.Reach, overwritten, bounded = max(found.Reach, reach), true, bounded && reach > 0
		}
	}
	if !bounded {
		found.Reach = 0
	}
	return found, overwritten
}

// IsNamedOnly reports whether the loop reaches a scalar by this name alone, and
// not inside a call.
func (l *Loop) IsNamedOnly(v *ir.Var) (only bool) {
	l.ask(func(p *prover) {
		only = v.Storage != nil && p.objectOf(v).isScalar() && !slices.ContainsFunc(p.accesses, func(a *access) bool {
			return objectAt(a.base()) == p.objectOf(v) && (a.call != nil || ir.VarOf(a.expr) != v)
		})
	})
	return only
}

// IsSoleStore reports whether nothing else in the loop may write the array that target is in.
func (l *Loop) IsSoleStore(target ir.Expr) (sole bool) {
	l.ask(func(p *prover) {
		i := slices.IndexFunc(p.accesses, func(a *access) bool { return a.write && a.expr == target })
		sole = i >= 0 && !slices.ContainsFunc(p.accesses, func(a *access) bool {
			return a.write && a != p.accesses[i] && p.mayAlias(a.location, p.accesses[i].location)
		})
	})
	return sole
}
