package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file proves that the steps of a factorization can put off their work on the columns that they have not reached.
//
//	DO K = 1, N                      column J is touched only by iteration J of the inner loop,
//	   work on column K              until K comes to J
//	   DO J = K+1, N
//	      update column J from column K

// Delay says that iteration J of some inner loops may wait for as long as J is Ahead or more beyond the outer index,
// and that the iterations which wait may run one J after another, each through all the steps that it has missed.
type Delay struct {
	// Loops are in the order of the text. They step by 1, and end at one fixed bound.
	Loops []*ir.Loop
	Ahead int64
	// Inputs are the scalars that the outer loop sets for them.
	Inputs []*ir.Var
	// Test, if not nil, must hold before the outer loop, and so must the Separation.
	Test ir.Expr
	Separation
}

// delayProof is the search for a [Delay].
type delayProof struct {
	*prover
	outer *Loop
	// last is the final counter of the inner loop that must wait, and waiting lists all that do.
	last    sym.Poly
	waiting []*ir.Loop
}

// Delay returns nil unless the inner loop main can wait. Any of others that must then wait too does.
// All stand directly in the outer loop, or under its IFs.
func (l *Loop) Delay(main *ir.Loop, others []*ir.Loop) (delay *Delay) {
	l.ask(func(own *prover) {
		d := &delayProof{prover: own.site.newProver(proving), outer: l, waiting: []*ir.Loop{main}}
		ahead, ok := d.measureLead(main)
		if !ok || d.overrun != nil || len(l.Obstacles) > 0 {
			return
		}
		test, blocker := d.prove()
		for test == sym.False && blocker != nil {
			i := slices.IndexFunc(others, func(other *ir.Loop) bool { return ir.Stmt(other) == blocker.stmt })
			if i < 0 || !ir.Same(others[i].Hi, main.Hi) || !d.proves(d.inRange, d.table.GE(blocker.last, d.last)) {
				return
			}
			d.waiting = append(d.waiting, others[i])
			test, blocker = d.prove()
		}
		delay = d.result(test, ahead)
	})
	return delay
}

// measureLead returns how far beyond the outer index an inner loop starts, if that is a constant.
func (d *delayProof) measureLead(inner *ir.Loop) (ahead int64, ok bool) {
	i := slices.IndexFunc(d.accesses, func(a *access) bool { return d.waitingFrame(a) != nil })
	if i < 0 || !d.isInvariant(inner.Hi) || !d.summary.step.Is(1) {
		return 0, false
	}
	f := d.waitingFrame(d.accesses[i])
	d.last = f.last
	lead := d.known.Poly(d.newWalker().value(inner.Hi).Sub(d.summary.indexValue(d.table))).Sub(f.last)
	return lead.Const, f.counted && lead.IsConst()
}

func outermost(f *frame) *frame {
	for f != nil && f.outer != nil {
		f = f.outer
	}
	return f
}

// waitingFrame returns the loop that waits and holds an access, or nil.
func (d *delayProof) waitingFrame(a *access) *frame {
	f := outermost(a.frame)
	if f != nil && slices.ContainsFunc(d.waiting, func(loop *ir.Loop) bool { return ir.Stmt(loop) == f.stmt }) {
		return f
	}
	return nil
}

// prove returns the test under which the loops can wait. If that is False, it may name another loop that is to blame.
func (d *delayProof) prove() (test *sym.Cond, blocker *frame) {
	t := d.table
	test = sym.True
	for _, group := range d.groupsOf(d.asMatrices(d.accesses)) {
		if !isWritten(group) || d.scalarOf(group) != nil {
			continue
		}
		if columns, inside := d.inColumns(group); inside != sym.False {
			group = columns
			test = t.And(test, inside)
		}
		for i, a := range group {
			if d.waitingFrame(a) == nil {
				continue
			}
			for j, b := range group {
				if !a.write && !b.write {
					continue
				}
				for _, bad := range d.overtakes(a, b, j > i) {
					if d.possible(t.And(bad, test)) {
						test = t.And(test, d.avoid(bad, t.And(d.typical(a, b), test)))
					}
				}
				if isHopeless(test) && d.waitingFrame(b) == nil {
					return sym.False, outermost(b.frame)
				} else if isHopeless(test) {
					return sym.False, nil
				}
			}
		}
	}
	return test, nil
}

// inColumns is [prover.asColumns] for the columns that the loops which wait go through, if calls hide those.
func (d *delayProof) inColumns(group []*access) (columns []*access, test *sym.Cond) {
	i := slices.IndexFunc(group, func(a *access) bool { return a.write && d.waitingFrame(a) != nil })
	isMatrix := func(a *access) bool { return len(a.dims) > 1 && sameShape(a.location, group[0].location) }
	if i < 0 || !slices.ContainsFunc(group, func(a *access) bool { return !isMatrix(a) }) {
		return nil, sym.False
	}
	stride, _ := d.table.Split(group[i].address(d.table), d.waitingFrame(group[i]).counter)
	return d.asColumns(group, stride)
}

// overtakes returns the conditions for b to meet a, which waits, and to come before it where it used to come after.
func (d *delayProof) overtakes(a, b *access, followsInText bool) []*sym.Cond {
	t := d.table
	// The loops have one end, so what they have left to run names a column.
	remaining := func(x *access) sym.Poly { return outermost(x.frame).last.Sub(outermost(x.frame).counter.Poly()) }
	at := func(step *renaming, meets *sym.Cond) *sym.Cond {
		bad := t.And(meets, t.GE(step.Poly(d.last), remaining(a)))
		if d.waitingFrame(b) != nil {
			bad = t.And(bad, t.Not(t.EQ(remaining(a), remaining(step.of(b)))))
		}
		return bad
	}
	conditions := []*sym.Cond{at(d.later, d.carries(a, b))}
	if followsInText {
		conditions = append(conditions, at(d.twin, d.coincides(a, b)))
	} else if d.waitingFrame(b) != nil {
		waitsToo := t.GE(d.last, remaining(d.twin.of(b)))
		conditions = append(conditions, at(d.twin, t.And(d.coincides(a, b), waitsToo)))
	}
	return conditions
}

// scalarOf returns the variable of a group, if it is a scalar that carries nothing out of a step.
func (d *delayProof) scalarOf(group []*access) *ir.Var {
	for _, private := range d.outer.Private {
		isScratch := !private.CopyIn && !private.Hidden && private.Last == Unused
		if isScratch && isScalarGroup(group) && d.objectOf(private.Var) == objectAt(group[0].base()) {
			return private.Var
		}
	}
	return nil
}

// inputs lists the scalars that the loops which wait take from their step. Any that they set must be their own.
func (d *delayProof) inputs() (inputs []*ir.Var, ok bool) {
	for _, group := range d.groupsOf(d.accesses) {
		v := d.scalarOf(group)
		for _, loop := range d.waiting {
			inside := where(group, func(a *access) bool { return a.frame != nil && outermost(a.frame).stmt == loop })
			switch {
			case v == nil || len(inside) == 0 || v == loop.Index:
			case !isWritten(inside):
				inputs = ir.AppendNew(inputs, v)
			case !d.isOwnScratch(loop, v):
				return nil, false
			}
		}
	}
	isSetInside := func(v *ir.Var) bool {
		return slices.ContainsFunc(d.waiting, func(loop *ir.Loop) bool { return d.isOwnScratch(loop, v) })
	}
	leavesIndex := func(loop *ir.Loop) bool { return d.site.scope.Site(loop).LiveAfter(loop.Index) }
	return inputs, !slices.ContainsFunc(d.waiting, leavesIndex) && !slices.ContainsFunc(inputs, isSetInside)
}

func (d *delayProof) isOwnScratch(loop *ir.Loop, v *ir.Var) bool {
	return v == loop.Index || slices.ContainsFunc(d.site.scope.Site(loop).Analyze().Private, func(p Private) bool {
		return p.Var == v && !p.CopyIn && p.Last == Unused
	})
}

func (d *delayProof) result(test *sym.Cond, ahead int64) *Delay {
	if test == sym.False {
		return nil
	}
	inputs, ok := d.inputs()
	apart := d.separation(d.outer.Stmt)
	if !ok || apart == nil {
		return nil
	}
	delay := &Delay{Ahead: ahead, Inputs: inputs, Separation: *apart}
	ir.Walk(d.outer.Stmt.Body, func(s ir.Stmt) bool {
		if loop, ok := s.(*ir.Loop); ok && slices.Contains(d.waiting, loop) {
			delay.Loops = append(delay.Loops, loop)
		}
		return true
	})
	if test = d.simplify(test, 1); test != sym.True {
		delay.Test = d.exprBuilder().writeCond(test)
		if delay.Test == nil || literals(test) > maxLiterals {
			return nil
		}
	}
	return delay
}
