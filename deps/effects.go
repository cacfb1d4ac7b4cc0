package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file is what the walk does at a read, a store, or an input or output statement.

// record notes an access at the present point.
func (w *walker) record(l location, write bool, e ir.Expr) { w.recordEffect(l, write, e, 0) }

func (w *walker) recordEffect(l location, write bool, e ir.Expr, effect Cause) {
	if (effect == InputOutput || effect == Stops) && w.overlooksEffects() {
		return
	}
	if l.t != nil && l.t.Element().Volatile {
		w.affectWorld(Volatile, e)
	}
	if ownsStorage(l.t) && effect == 0 {
		w.record(w.anywhereIn(w.ownedBy(l, "")), write, e)
	}
	if l.size == unsized {
		l = l.somewhere()
	}
	o := objectAt(l.base())
	if w.sites != nil || w.unreachable || o == w.constants || w.peeking > 0 {
		return
	}
	a := access{location: l, write: write, effect: effect, expr: e, stmt: w.stmt, top: w.top}
	a.guard = w.path.guard(w.table)
	a.covered = !write && o != nil && w.isDefined(o)
	if !w.repeats(&a) {
		w.accesses = append(w.accesses, new(a))
	}
}

// repeats reports whether a reads a scalar as its statement has just done.
func (w *walker) repeats(a *access) bool {
	v := ir.VarOf(a.expr)
	for _, earlier := range slices.Backward(w.accesses) {
		if v == nil || a.write || earlier.write || earlier.stmt != a.stmt {
			break
		}
		if ir.VarOf(earlier.expr) == v && earlier.guard == a.guard && earlier.call == nil && earlier.size == a.size &&
			len(a.dims) == 0 && earlier.origin.Equal(a.origin) {
			return true
		}
	}
	return false
}

// assign returns the target's old value, for a compound assignment, and its new one.
func (w *walker) assign(target, value ir.Expr, compound bool) (old, stored sym.Poly) {
	t := target.Type()
	evaluate := func() {
		if t.IsScalar() && (!t.IsFloat() || isConstant(value)) {
			stored = w.value(value)
		} else {
			w.read(value)
			stored = w.fresh(t)
		}
	}
	var l location
	if compound {
		l = w.locate(target)
		w.record(l, false, target)
		old = w.load(l)
		outer := w.target
		w.target = &compoundTarget{target, old}
		evaluate()
		w.target = outer
	} else {
		evaluate()
		if reallocates(target, value) {
			w.assignAnew(target, value)
			return old, stored
		}
		if w.isArrayValue(target) {
			w.sweep(w.section(target), true, target)
			return old, stored
		}
		l = w.locate(target)
	}
	w.store(l, stored, target)
	if l.partial {
		stored = w.fresh(t)
	}
	return old, stored
}

func (w *walker) store(l location, value sym.Poly, e ir.Expr) {
	w.record(l, true, e)
	w.invalidate(l)
	if o := w.scalarAt(l); o != nil && !l.partial {
		w.bind(binding{o, value, true})
	}
}

// scalarAt returns the tracked scalar that l is exactly, or nil.
func (w *walker) scalarAt(l location) *object {
	o := objectAt(l.origin.Atom())
	if o != nil && len(l.dims) == 0 && l.size > 0 && o.IsScalar() && ir.SameScalar(l.t, o.ValueType()) {
		return o
	}
	return nil
}

// invalidate forgets the values that a write to l may change.
func (w *walker) invalidate(l location) {
	l = w.resolved(l)
	base := l.base()
	o := objectAt(base)
	if o != nil && o.IsScalar() {
		w.scramble(o)
	}
	if o == nil || !o.IsScalar() || o.Vars[0].Target {
		w.stores++
	}
	if o != nil && !w.aliases.HasAliases(o) {
		return
	}
	w.stores++
	for _, other := range w.exposedTo(l) {
		w.scramble(other)
	}
}

// exposedTo returns the scalars, other than its own, that a write to l may change.
func (r *routineFacts) exposedTo(l location) []*object {
	o := objectAt(l.base())
	// Only behind a pointer does the answer depend on more than the object.
	isRemembered := o != nil || l.base() == nil
	if scalars, asked := r.sharers[o]; asked && isRemembered {
		return scalars
	}
	var scalars []*object
	for _, other := range r.exposed {
		if other != o && r.mayAlias(l, startOf(other)) {
			scalars = append(scalars, other)
		}
	}
	if isRemembered {
		r.sharers[o] = scalars
	}
	return scalars
}

func (w *walker) scramble(o *object) {
	w.bind(binding{o, w.fresh(o.ValueType()), w.isDefined(o)})
}

// mayWrite notes a write that may not happen, or not to all of l.
func (w *walker) mayWrite(l location, e ir.Expr) {
	l.partial = true
	w.record(l, true, e)
	w.invalidate(l)
}

func (w *walker) affectWorld(cause Cause, e ir.Expr) {
	w.recordEffect(location{origin: w.world.Address.Poly(), partial: true}, true, e, cause)
}

// touchEverything is what a routine that cannot be seen may do, its arguments aside.
func (w *walker) touchEverything(cause Cause, e ir.Expr) {
	w.recordEffect(location{partial: true}, true, e, cause)
	w.invalidate(location{})
}

// touchOperands reads and writes every variable in operands, and all else in reach.
func (w *walker) touchOperands(operands []ir.Expr, cause Cause, e ir.Expr) {
	for _, operand := range operands {
		ir.Inspect(operand, func(x ir.Expr) bool {
			if v := ir.VarOf(x); syntax.HasStorage(v) {
				w.touchArgument(x)
			}
			return true
		})
	}
	w.touchEverything(cause, e)
}

// touchArgument is touch for a designator, and for its descriptor.
func (w *walker) touchArgument(e ir.Expr) {
	w.touch(w.locate(e), e)
	if ir.IsDeferred(e) {
		w.touch(w.locateDescriptor(e), e)
	}
}

func (w *walker) touch(l location, e ir.Expr) {
	if w.scalarAt(l) == nil {
		l = l.somewhere()
	}
	w.record(l, false, e)
	w.mayWrite(l, e)
}

func (w *walker) transfer(s *ir.IO) {
	for _, spec := range s.Specs {
		if spec.Value != nil {
			w.transferItem(spec.Value, spec.Defined)
		}
	}
	for _, item := range s.Items {
		w.transferItem(item, s.Verb == "read")
	}
	w.affectWorld(InputOutput, nil)
	w.mayJump(s)
}

func (w *walker) transferItem(item ir.Expr, input bool) {
	if implied, ok := item.(*ir.ImpliedDo); ok {
		w.impliedDo(implied, input)
	} else if input && isScalarVar(item) && w.overlooksEffects() {
		w.store(w.locate(item), w.fresh(item.Type()), item)
	} else if input && syntax.IsDesignator(item) {
		w.mayWrite(w.locate(item), item)
	} else {
		w.read(item)
	}
}

// constructorLoop reads an implied DO of an array constructor, whose indexes belong to the statement.
func (w *walker) constructorLoop(e *ir.ImpliedDo) {
	ir.Inspect(e, func(x ir.Expr) bool {
		if loop, ok := x.(*ir.ImpliedDo); ok {
			w.open([]*ir.Var{loop.Index})
		}
		return true
	})
	w.impliedDo(e, false)
}

func (w *walker) impliedDo(e *ir.ImpliedDo, input bool) {
	w.readAll(e.Lo, e.Hi, e.Step)
	index := ir.NewRef(e.Index)
	w.store(w.locate(index), w.fresh(e.Index.Type), index)
	first := len(w.accesses)
	for _, item := range e.Items {
		w.transferItem(item, input)
	}
	for _, a := range w.accesses[first:] {
		if len(a.dims) > 0 {
			a.location = a.somewhere()
		}
	}
	w.mayWrite(w.locate(index), index)
}

func isConstant(e ir.Expr) bool {
	reads := false
	ir.Inspect(e, func(x ir.Expr) bool {
		reads = reads || syntax.IsDesignator(x)
		return !syntax.AsksType(x)
	})
	return !reads && !ir.HasEffects(e)
}
