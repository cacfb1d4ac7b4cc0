package deps

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file answers the questions that passes ask of a loop, besides its classification.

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
	l.ask(func(p *prover) { invariant = p.isInvariant(e) })
	return invariant
}

func (p *prover) isInvariant(e ir.Expr) bool {
	w := p.newWalker()
	w.value(e)
	varies := func(a *access) bool { return a.write || p.mayChange(a) }
	return !p.usesInnerName(e) && !slices.ContainsFunc(w.accesses, varies)
}

// writeLasting spells a value for use during and after the loop too, or returns nil.
func (p *prover) writeLasting(value sym.Poly) ir.Expr {
	if e := p.exprBuilder().write(value); e != nil && p.isInvariant(e) {
		return e
	}
	return nil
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
		unwritten = !p.usesInnerName(e) && !slices.ContainsFunc(w.accesses, func(a *access) bool {
			o := objectAt(a.base())
			isName := func(v *ir.Var) bool { return p.objectOf(v) == o }
			if o == p.summary.index || o != nil && slices.ContainsFunc(allowed, isName) {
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
		safe = needed == sym.True
		if !safe && needed != sym.False {
			test = p.exprBuilder().writeCond(p.dropImplied(needed, p.atIteration(sym.Int(0))))
			safe = test != nil
		}
	})
	return test, safe
}

// MayHold reports whether tests made just before the loop can all be true, as things stand.
func (l *Loop) MayHold(tests ...ir.Expr) bool {
	possible := true
	l.ask(func(p *prover) {
		if all := ir.Join(ir.AndThen, tests...); all != nil {
			all = ir.Join(ir.AndThen, all, l.unneeded)
			possible = p.possible(p.known.Cond(p.newWalker().truth(all)))
		}
	})
	return possible
}

// SafeLanes returns how many consecutive iterations may run together as one vector
// without breaking a Carried or Avoided dependence, and 0 if any number may. Private
// arrays are not allowed for.
func (l *Loop) SafeLanes() (lanes int64) {
	if !l.HasDependences() {
		return 0
	}
	lanes = 1
	isEverywhere := func(d *Dependence) bool { return d.Aliased || isScalarAccess(d.source) }
	l.ask(func(p *prover) {
		if !slices.ContainsFunc(slices.Concat(l.Carried, l.Avoided), isEverywhere) {
			lanes = p.leastDistance()
		}
	})
	return lanes
}

// leastDistance returns 0 if no array has a dependence that vector lanes could break.
func (p *prover) leastDistance() (least int64) {
	for _, group := range slices.DeleteFunc(p.groups(), isScalarGroup) {
		for _, source := range group {
			for _, sink := range group {
				if !source.write && !sink.write || feeds(source, sink) {
					continue
				}
				if holds := p.carries(source, sink); p.possible(holds) {
					distance, _ := p.newDependence(source, sink, holds).Distance()
					least = min(distance, cmp.Or(least, distance))
				}
				if least == 1 {
					return least
				}
			}
		}
	}
	return least
}

func isScalarAccess(a *access) bool {
	o := objectAt(a.base())
	return o != nil && o.IsScalar()
}

// feeds reports whether a write stores a value computed from a read. However many
// lanes there are, no compiler can then put the store first.
func feeds(read, write *access) bool {
	assignment, ok := write.stmt.(*ir.Assign)
	if !ok || write.expr != assignment.Target || ir.HasEffects(assignment.Value) {
		return false
	}
	return !read.write && read.stmt == write.stmt && !read.isInCall()
}

func (p *prover) groupOf(a *access) []*access {
	return where(p.accesses, func(b *access) bool { return b.base() == a.base() })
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
				if !a.write && a.isUnconditional() && len(a.dims) > 0 && a.t.IsScalar() {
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
			found.Reach = max(found.Reach, reach)
			overwritten = true
			bounded = bounded && reach > 0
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
		only = v.Storage != nil && p.objectOf(v).IsScalar() && !slices.ContainsFunc(p.accesses, func(a *access) bool {
			return objectAt(a.base()) == p.objectOf(v) && (a.call != nil || ir.VarOf(a.expr) != v)
		})
	})
	return only
}

// OnlyComputes reports whether the loop is known to have no input, output, STOP or unknown call.
func (l *Loop) OnlyComputes() (only bool) {
	l.ask(func(p *prover) {
		hasEffect := func(a *access) bool { return a.effect != 0 }
		only = p.summary.failure == nil && !slices.ContainsFunc(p.accesses, hasEffect)
	})
	return only
}

// IsOutOfReach reports whether no pointer or call in the loop may touch a scalar.
func (l *Loop) IsOutOfReach(v *ir.Var) (out bool) {
	l.ask(func(p *prover) {
		own := p.newWalker().locateVar(v)
		out = p.summary.failure == nil && !slices.ContainsFunc(p.accesses, func(a *access) bool {
			return (a.call != nil || ir.VarOf(a.expr) != v) && p.mayAlias(a.location, own)
		})
	})
	return out && !ir.TakesAddress([]ir.Stmt{l.Stmt}, v)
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

// StartsAsNumber reports whether a real scalar is known not to be a NaN when the loop starts.
func (l *Loop) StartsAsNumber(v *ir.Var) (known bool) {
	l.ask(func(p *prover) {
		isOpen := sym.NewTest(func(a *sym.Atom) bool {
			_, isOperation := a.Tag.(operation)
			return !isOperation && !ir.Is[named](a.Tag)
		})
		known = !p.valueIn(&p.site.state, p.objectOf(v)).Any(isOpen)
	})
	return known
}

// IsRepeatable reports whether the loop, run a second time, would do just what it did the first
// time, given that its reductions and induction variables start again from their old values.
func (l *Loop) IsRepeatable() (repeatable bool) {
	if l.IsBlocked() || len(l.Elements) > 0 {
		return false
	}
	l.ask(func(p *prover) {
		groups := p.groups()
		isScratch := func(group []*access) bool {
			is := func(v *ir.Var) bool {
				return v.Type.Kind != ir.Pointer && p.objectOf(v) == objectAt(group[0].base())
			}
			return slices.ContainsFunc(l.Private, func(x Private) bool { return is(x.Var) && x.IsFresh() }) ||
				slices.ContainsFunc(l.Reductions, func(x Reduction) bool { return is(x.Var) && x.Bounds == nil }) ||
				slices.ContainsFunc(l.Inductions, func(x Induction) bool {
					return p.objectOf(x.Var) == objectAt(group[0].base())
				})
		}
		for _, group := range groups {
			if !isWritten(group) || isScratch(group) {
				continue
			}
			// An argument may be passed twice, to be updated in place.
			hasTwin := slices.ContainsFunc(groups, func(other []*access) bool {
				mayBeSame := p.file.Language == ir.Fortran || p.GetsPointerTwice(p.code)
				return p.mayConflict(group, other) && other[0] != group[0] && mayBeSame
			})
			if hasTwin || !p.readsOnlyOwnWrites(group) {
				return
			}
		}
		repeatable = true
	})
	return repeatable
}

// StepsThroughArray reports whether the index moves a subscript in every iteration,
// so that the loop's range is no longer than an array.
func (l *Loop) StepsThroughArray() (steps bool) {
	l.ask(func(p *prover) {
		uses := sym.Uses(p.summary.counter)
		steps = slices.ContainsFunc(p.accesses, func(a *access) bool {
			step, rest := p.table.Split(a.address(p.table), p.summary.counter)
			return len(a.dims) > 0 && !step.Is(0) && !rest.Any(uses)
		})
	})
	return steps
}
