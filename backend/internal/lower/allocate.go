package lower

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file allocates and frees, and makes pointers point.

// The values that gfortran gives STAT= when a statement fails.
const (
	notAllocated    = 1
	allocationFails = 5014
)

func isNull(e ir.Expr) bool {
	if opaque, ok := e.(*ir.OpaqueExpr); ok {
		return opaque.Function == "null"
	}
	if call, ok := e.(*ir.Call); ok {
		return isRuntimeCall(call) && call.Callee.(*ir.RoutineRef).Symbol == "_gfortran_null"
	}
	null, ok := e.(*ir.Intrinsic)
	return ok && null.Name == "null"
}

// spelledOut returns what an opaque expression means, or else e.
func spelledOut(e ir.Expr) ir.Expr {
	if opaque, ok := e.(*ir.OpaqueExpr); ok && opaque.Meaning != nil {
		return opaque.Meaning
	}
	return e
}

// modelFor returns what the elements of a handle are like, given a source for what its declaration leaves open.
func (f *function) modelFor(h handle, source place) place {
	model := place{t: h.t.Element()}
	switch {
	case model.t.Polymorphic:
		model.table, model.length = f.tableOf(source), source.length
	case h.lengthCell != nil:
		model.length = source.length
	case model.t.Kind == ir.Character:
		model.length = f.heldLength(h)
	}
	return model
}

// install makes a handle stand for new memory at start, and returns that.
func (f *function) install(h handle, start *ssa.Value, model place, lowers, extents value) place {
	model.base, model.object, model.align = start, h.object, max(model.t.Align, 1)
	p := f.startingAt(f.laidOut(model, extents), lowers)
	f.point(h, p)
	return p
}

// allocateLike gives a handle undefined memory for elements like the model.
func (f *function) allocateLike(h handle, model place, lowers, extents value) place {
	return f.install(h, f.malloc(f.Op(ssa.Mul, f.product(extents...), f.elementSize(model))), model, lowers, extents)
}

// allocateCopy gives a handle a copy of from, without freeing what it holds.
func (f *function) allocateCopy(h handle, from place) {
	f.eachPair(f.allocateLike(h, f.modelFor(h, from), f.lowerBounds(from), f.extents(from)), from, f.clone)
}

// release frees what a handle holds, if anything.
func (f *function) release(h handle) {
	if ownsMemory(h.t) {
		f.when(f.isSet(h), func() { f.releaseParts(f.held(h)) })
	}
	f.library("free", f.word(h.cell, dataAt))
	f.nullify(h)
}

// refit allocates anew unless a handle can take the value of a prepared expression, and returns what it holds.
func (f *function) refit(h handle, source ir.Expr) place {
	old, model := f.held(h), f.modelOf(source)
	if source.Type().Kind == ir.Array {
		return f.refitTo(h, f.startingAt(f.laidOut(model, f.shape(source)), f.lowerBoundsOf(source)))
	}
	return f.refitTo(h, f.startingAt(f.laidOut(model, f.extents(old)), f.lowerBounds(old)))
}

// refitTo is refit for a value that is like p.
func (f *function) refitTo(h handle, p place) place {
	old, model, extents := f.held(h), f.modelFor(h, p), f.extents(p)
	differs := f.With(ssa.Eq, old.base, 0)
	was := append(f.extents(old), old.length, old.table)
	wanted := append(slices.Clone(extents), model.length, model.table)
	for i := range was {
		if was[i] != nil {
			differs = f.Op(ssa.Or, differs, f.Op(ssa.Ne, was[i], cmp.Or(wanted[i], f.Int(0))))
		}
	}
	f.when(differs, func() {
		f.release(h)
		if fresh := f.allocateLike(h, model, f.lowerBounds(p), extents); ownsMemory(fresh.t) {
			f.fill(fresh, 0, f.bytesOfArray(fresh))
		}
	})
	return f.held(h)
}

// assignAllocatable lowers an assignment to a whole allocatable scalar.
func (f *function) assignAllocatable(target, source ir.Expr) {
	f.freeingTemps(func() {
		if f.prepare(source) != nil { // it may be a part of what is freed
			f.remember(source, f.copyOf(f.whole(source)))
		}
		f.replace(f.refit(f.handleOf(target), source), f.whole(source))
	})
}

// outcome is how an ALLOCATE or a DEALLOCATE reports a failure. Without a status that ends the program.
type outcome struct {
	*function
	status, message ir.Expr
}

func (f *function) reporting(status, message ir.Expr, run func(outcome)) {
	o := outcome{f, status, message}
	f.freeingTemps(func() {
		if status != nil {
			f.store(f.place(status), value{f.Int(0)})
		}
		run(o)
	})
}

// attempt runs do unless fails is true.
func (o outcome) attempt(fails *ssa.Value, code int64, why string, do func()) {
	o.ifElse(fails, func() {
		if o.status == nil {
			o.fail(why)
			return
		}
		status := o.place(o.status)
		o.store(status, o.number(code, status.t))
		if o.message != nil {
			o.moveText(o.text(o.message), o.constantString(why))
		}
	}, do)
}

// allocateObject allocates with the bounds given, or else those of mold. It copies mold if that is a source.
func (o outcome) allocateObject(object ir.Expr, bounds []ir.Dim, mold place, isSource bool) {
	h := o.handleOf(object)
	var lowers, extents value
	for _, dim := range bounds {
		lower := o.boundOr(dim.Lower, o.Int(1))
		lowers = append(lowers, lower)
		extents = append(extents, o.extent(dimension{lower: lower, upper: o.integer(dim.Upper)}))
	}
	if bounds == nil && h.t.Kind == ir.Array {
		lowers, extents = o.lowerBounds(mold), o.extents(mold)
	}
	if mold.t == nil {
		mold.t = h.t.Element()
	}
	model, isTaken := o.modelFor(h, mold), o.Int(0)
	if !h.isPointer {
		isTaken = o.isSet(h)
	}
	o.attempt(isTaken, allocationFails, "Attempt to allocate an allocated object", func() {
		start := o.library("malloc", o.checkedSize(o.elementSize(model), extents))
		o.attempt(o.With(ssa.Eq, start, 0), allocationFails, "Allocation would exceed memory limit", func() {
			if p := o.install(h, start, model, lowers, extents); isSource {
				o.eachPair(p, mold, o.clone)
			} else {
				o.setDefaults(p)
			}
		})
	})
}

// checkedSize returns the bytes of an array: at least 1, and more than there can be if the product overflows.
func (f *function) checkedSize(size *ssa.Value, extents value) *ssa.Value {
	const tooMany = 1 << 62
	for _, extent := range extents {
		fits := f.Op(ssa.Le, extent, f.Op(ssa.Div, f.Int(tooMany), f.Max(size, f.Int(1))))
		size = f.Op(ssa.Select, fits, f.Op(ssa.Mul, size, extent), f.Int(tooMany))
	}
	return f.Max(size, f.Int(1))
}

func (o outcome) deallocateObject(object ir.Expr) {
	h := o.handleOf(object)
	isUnset := o.With(ssa.Eq, o.isSet(h), 0)
	o.attempt(isUnset, notAllocated, "Attempt to DEALLOCATE an unallocated object", func() { o.release(h) })
}

func (f *function) moveAllocation(source, target ir.Expr) {
	from, to := f.handleOf(source), f.handleOf(target)
	p := f.held(from)
	f.nullify(from) // first, since it may be a part of what the other holds
	f.release(to)
	f.point(to, p)
}

// target lowers the right side of a pointer assignment.
func (f *function) target(e ir.Expr) place {
	switch call, isCall := spelledOut(e).(*ir.Call); {
	case isCall && !call.Elemental && !isRuntimeCall(call):
		return f.resultOf(call)
	case e.Type().Kind == ir.Function:
		return place{base: f.addressOf(e), t: e.Type()}
	}
	return f.whole(e)
}

// assignPointer takes new lower bounds, or a new shape, if there are any. With no target it is NULLIFY.
func (f *function) assignPointer(pointer, target ir.Expr, bounds []ir.Dim) {
	if target == nil || isNull(target) {
		f.nullify(f.handleOf(pointer))
		return
	}
	f.freeingTemps(func() {
		p := f.target(target)
		var lowers value
		for _, dim := range bounds {
			lowers = append(lowers, f.integer(dim.Lower))
		}
		if bounds != nil && bounds[0].Upper != nil {
			p = f.remapped(p, lowers, bounds)
		} else if bounds != nil {
			p = f.startingAt(p, lowers)
		}
		f.point(f.handleOf(pointer), p)
	})
}

func (f *function) remapped(p place, lowers value, bounds []ir.Dim) place {
	var dims []dimension
	stride := f.dimensions(p)[0].stride
	for i, bound := range bounds {
		dims = append(dims, dimension{lowers[i], f.integer(bound.Upper), stride})
		stride = f.Op(ssa.Mul, stride, f.extent(dims[i]))
	}
	remapped := p.withDimensions(dims)
	remapped.isStrided, remapped.span = p.isStrided, p.span
	return remapped
}

// associated lowers the intrinsic of that name. The target may be nil.
func (f *function) associated(pointer, target ir.Expr) *ssa.Value {
	p := f.target(pointer)
	holds := f.With(ssa.Ne, p.base, 0)
	if target == nil {
		return holds
	} else if isNull(target) {
		return f.Int(0)
	}
	q := f.target(target)
	tests := value{f.Op(ssa.Eq, p.base, f.address(q))}
	for i, dim := range f.dimensions(q) {
		extent := f.extent(dim)
		hasSameStride := f.Op(ssa.Or, f.With(ssa.Eq, extent, 1), f.Op(ssa.Eq, dim.stride, p.dims[i].stride))
		tests = append(tests, f.With(ssa.Ne, extent, 0), f.Op(ssa.Eq, extent, f.extent(p.dims[i])), hasSameStride)
	}
	for _, test := range tests {
		holds = f.Op(ssa.And, holds, test)
	}
	return holds
}

// bindings lowers a statement that gives objects storage or names.
func (f *function) bindings(s *ir.Opaque) {
	switch s.Action {
	case ir.Allocates:
		f.reporting(s.Status, s.Message, func(o outcome) { o.allocate(s) })
	case ir.Deallocates:
		f.reporting(s.Status, s.Message, func(o outcome) {
			for _, b := range s.Bindings {
				o.deallocateObject(b.Object)
			}
		})
	case ir.Points:
		for _, b := range s.Bindings {
			f.assignPointer(b.Object, b.Source, b.Bounds)
		}
	case ir.Associates:
		f.within(func() {
			for _, b := range s.Bindings {
				f.bound[ir.VarOf(b.Object)] = f.selector(b.Source)
			}
		}, s.Bodies[0])
	case ir.Selects:
		f.selectType(s)
	}
}

// selector returns what a name of ASSOCIATE stands for.
func (f *function) selector(e ir.Expr) place {
	p := f.target(e)
	f.selectors[rootOf(e)] = true
	if _, isCall := spelledOut(e).(*ir.Call); !isDesignator(e) && !isCall {
		return f.copyOf(p) // even a mere view, such as TRANSPOSE gives, has a value of its own
	}
	if p.t.Kind == ir.Array {
		p.dims = f.dimensions(p)
	}
	return p
}

func (o outcome) allocate(s *ir.Opaque) {
	var mold place
	if b := s.Bindings[0]; b.Source != nil {
		mold = o.whole(b.Source)
	} else if mold.t = b.Type; b.Type != nil && b.Type.Kind == ir.Character && !hasDeferredLength(b.Type) {
		mold.length = o.declaredLengthNow(b.Type)
	}
	for _, b := range s.Bindings {
		o.allocateObject(b.Object, b.Bounds, mold, s.Copies)
	}
}
