package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file makes, copies and drops Fortran's values. For a derived type that means its default
// values and its allocatable components.

// checkType refuses a type whose layout or behaviour is not known.
func (f *function) checkType(t *ir.Type, name string) {
	if why := whyUnsupported(t.Element()); why != "" {
		f.refuse("%s, whose %s", name, why)
	}
}

// whyUnsupported completes "whose", or returns "" if there can be objects of type t.
func whyUnsupported(t *ir.Type) string {
	switch {
	case t.KindUnseen:
		return "kind is not in sight"
	case t.Kind == ir.Unknown:
		return "type or rank is not in sight, or is not supported"
	case !t.RunsCode:
	case hasPart(t, func(part *ir.Type) bool { return part.Kind == ir.Unknown || part.KindUnseen }):
		return "type has a component that is not in sight, or is not supported"
	case hasPart(t, func(part *ir.Type) bool { return part.Definition != nil && part.Definition.HasFinal }):
		return "type has a final procedure"
	}
	return ""
}

// hasPart reports whether a test holds for t, or for the type of a component at any depth but behind a pointer.
func hasPart(t *ir.Type, test func(*ir.Type) bool) bool {
	seen := map[*ir.Field]bool{}
	var visit func(t *ir.Type) bool
	visit = func(t *ir.Type) bool {
		return test(t) || slices.ContainsFunc(t.Fields, func(field *ir.Field) bool {
			isNew := !seen[field]
			seen[field] = true
			return isNew && !field.Pointer && visit(field.Type.Element())
		})
	}
	return visit(t)
}

// isEmpty reports whether t is a record that gfortran gives no room, although its Size is 1.
func isEmpty(t *ir.Type) bool { return t.Definition != nil && len(t.Fields) == 0 && !t.Polymorphic }

// ownsMemory reports whether the elements of t may have allocatable components.
func ownsMemory(t *ir.Type) bool { return t.Element().Deep || t.Element().Polymorphic }

// hasDefaults reports whether a new object of type t is not wholly undefined.
func hasDefaults(t *ir.Type) bool { return ownsMemory(t) || t.Element().Initialized }

// move assigns one element of any type, and lets the two share what their components hold.
func (f *function) move(to, from place) {
	switch to.t.Kind {
	case ir.Character:
		f.moveText(to, from)
	case ir.Struct:
		if !isEmpty(to.t) {
			f.copyBytes(to, from, f.elementSize(to))
		}
	default:
		f.store(to, f.convert(f.load(from), from.t, to.t))
	}
}

// clone gives an undefined element a copy of another's value.
func (f *function) clone(to, from place) {
	if to.table != nil {
		f.cloneDynamic(to, from)
	} else if f.move(to, from); to.t.Deep {
		f.unshare(to)
	}
}

func (f *function) unshare(record place) { f.callHelper("unshare", record, (*function).unshareFields) }

// copyOf returns a temporary with the value of p.
func (f *function) copyOf(p place) place {
	copied := f.newOwner(p, f.extents(p))
	f.eachPair(copied, p, f.clone)
	return copied
}

// replace assigns one element of any type. Either may be behind a component of the other.
func (f *function) replace(to, from place) {
	bindsAssignment := func(part *ir.Type) bool {
		return part != to.t && part.Definition != nil && part.Definition.HasAssignment
	}
	if to.t.RunsCode && hasPart(to.t, bindsAssignment) {
		f.refuse("an assignment of a record that has a component with an assignment of its own")
	}
	if !ownsMemory(to.t) {
		f.move(to, from)
		return
	}
	f.freeingTemps(func() {
		fresh := f.newArray(to, nil)
		f.clone(fresh, from)
		f.releaseParts(to)
		f.move(to, fresh)
	})
}

// unshareFields gives each allocatable component of a record a copy of what it holds.
func (f *function) unshareFields(record place) {
	for _, field := range record.t.Fields {
		switch {
		case field.Allocatable:
			h := f.handleOfField(record, field)
			f.when(f.isSet(h), func() { f.allocateCopy(h, f.held(h)) })
		case !field.Pointer && field.Type.Element().Deep:
			f.eachOf(f.field(record, field), f.unshare)
		}
	}
}

// eachOf visits the elements of p, or p itself if it is a scalar.
func (f *function) eachOf(p place, visit func(element place)) {
	f.eachElement(f.extents(p), func() { visit(f.atPosition(p)) })
}

// releaseParts frees what the components of p, or of its elements, hold.
func (f *function) releaseParts(p place) {
	if p.table != nil {
		f.releaseDynamic(p)
	} else if p.t.Element().Deep {
		f.eachOf(p, func(record place) { f.callHelper("release", record, (*function).releaseFields) })
	}
}

func (f *function) releaseFields(record place) {
	for _, field := range record.t.Fields {
		if field.Allocatable {
			f.release(f.handleOfField(record, field))
		} else if !field.Pointer && field.Type.Element().Deep {
			f.releaseParts(f.field(record, field))
		}
	}
}

// maxInlineDefaults is the size of the largest record that gets its default values without a call.
const maxInlineDefaults = 128

// setDefaults initializes an undefined object, or each of its elements.
func (f *function) setDefaults(p place) {
	if !hasDefaults(p.t) {
		return
	}
	f.eachOf(p, func(record place) {
		switch {
		case record.table != nil:
			f.setDynamicDefaults(record)
		case record.t.Size > maxInlineDefaults:
			f.callHelper("initialize", record, (*function).setFieldDefaults)
		default:
			f.setFieldDefaults(record)
		}
	})
}

func (f *function) setFieldDefaults(record place) {
	for _, field := range record.t.Fields {
		f.setField(record, field, field.Init)
	}
}

// setField gives an undefined component a value or, if init is nil, what its type has by default.
func (f *function) setField(record place, field *ir.Field, init ir.Expr) {
	switch {
	case field.Pointer && init == nil:
	case (field.Allocatable || field.Pointer) && (init == nil || isNull(init)):
		// The type of a pointer that is never named is not known, so this is not done by its handle.
		f.setWord(record, field.Offset+dataAt, f.Int(0))
		if field.Type.Element().Polymorphic || hasDeferredLength(field.Type) {
			f.nullify(f.handleOfField(record, field))
		}
	case field.Pointer:
		f.freeingTemps(func() { f.point(f.handleOfField(record, field), f.target(init)) })
	case field.Allocatable:
		f.freeingTemps(func() {
			h, from := f.handleOfField(record, field), f.whole(init)
			f.nullify(h)
			f.when(f.address(from), func() { f.allocateCopy(h, from) })
		})
	case init == nil:
		f.setDefaults(f.field(record, field))
	default:
		f.setValue(f.field(record, field), init)
	}
}

// setValue gives an undefined object, which no expression can name yet, the value of e.
func (f *function) setValue(p place, e ir.Expr) {
	f.freeingTemps(func() {
		f.prepare(e)
		f.eachOf(p, func(element place) { f.clone(element, f.elementAt(e)) })
	})
}

// structureConstructor lowers T(X, Y).
func (f *function) structureConstructor(e *ir.Aggregate) place {
	f.checkType(e.T, "a structure constructor")
	record := f.newArray(place{t: e.T}, nil)
	for _, field := range e.T.Fields {
		isGiven := func(given *ir.Field) bool {
			isParent := !slices.Contains(e.T.Fields, given)
			return given == field || isParent && slices.Contains(given.Type.Fields, field)
		}
		if !slices.ContainsFunc(e.Fields, isGiven) {
			f.setField(record, field, field.Init)
		}
	}
	for i, item := range e.Items {
		f.setField(record, e.Fields[i], item)
	}
	f.later(func() { f.releaseParts(record) })
	return record
}

// helperKey names a function that does some job for a derived type.
type helperKey struct {
	job, symbol string
}

// helper returns the function for a key. Since it is made once, types may be recursive.
func (u *unit) helper(key helperKey, at ir.Span, build func(*function)) *ssa.Object {
	if u.helpers[key] == nil {
		u.helpers[key] = u.newObject(key.job, ssa.Code)
		u.generate(u.helpers[key], at, build)
	}
	return u.helpers[key]
}

// generate defines a function that has no source and no result.
func (u *unit) generate(o *ssa.Object, at ir.Span, build func(*function)) {
	f := u.newRoutine(&ir.Routine{Name: o.Name}).newFunction(o, at)
	f.freeingTemps(func() { build(f) })
	f.returnNothing()
	f.finish()
}

// callHelper does a job on a record, in a function that takes its address.
func (f *function) callHelper(job string, record place, do func(g *function, record place)) {
	helper := f.helper(helperKey{job, record.t.Symbol}, *f.Builder.Span, func(g *function) {
		do(g, place{base: g.receiveWord(new(slots)), t: record.t, align: max(record.t.Align, 1)})
	})
	f.callWith(f.Addr(helper), f.address(record))
}
