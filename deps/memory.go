package deps

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file describes the C library's routines on memory as the loops that they are.
//
//	memset(row, 0, n*sizeof *row);      =>      writes row[c] for 0 <= c < n

// libraryCall steps over a call of a standard routine whose effects are known. It reports whether the call is one.
func (w *walker) libraryCall(call *ir.Call) (result sym.Poly, known bool) {
	switch w.ModelOf(call) {
	case calls.Fills:
		target := w.pointerArgument(call.Args[0])
		w.read(call.Args[1])
		w.touchBytes(call, target, w.value(call.Args[2]), true)
		return target.value, true
	case calls.Copies:
		target, source := w.pointerArgument(call.Args[0]), w.pointerArgument(call.Args[1])
		bytes := w.value(call.Args[2])
		w.touchBytes(call, source, bytes, false)
		w.touchBytes(call, target, bytes, true)
		return target.value, true
	case calls.Examines:
		for _, arg := range call.Args {
			w.readThrough(call, arg)
		}
		return w.fresh(call.T), true
	case calls.Reserves:
		w.readAll(call.Args...)
		return w.allocate(call), true
	case calls.Releases:
		w.release(call)
		return w.fresh(call.T), true
	case calls.StoresResults:
		w.storeResults(call)
		return w.fresh(call.T), true
	}
	return sym.Poly{}, false
}

// readThrough reads an argument and, if it is a pointer, anything that it points into.
func (w *walker) readThrough(call *ir.Call, arg ir.Expr) {
	if arg.Type().Kind != ir.Pointer {
		w.read(arg)
		return
	}
	w.touchInCall(call, arg, &access{location: location{origin: w.value(arg)}.somewhere(), guard: sym.True})
}

// storeResults describes a function such as modf, which takes numbers and sets what its pointers point to.
func (w *walker) storeResults(call *ir.Call) {
	var results []argument
	for _, arg := range call.Args {
		if arg.Type().Kind == ir.Pointer {
			results = append(results, w.pointerArgument(arg))
		} else {
			w.read(arg)
		}
	}
	for _, result := range results {
		w.touchBytes(call, result, sym.Int(result.expr.Type().Elem.Size), true)
	}
}

// touchBytes reads or writes so many bytes from where an argument points, in elements of its own type if they fit.
func (w *walker) touchBytes(call *ir.Call, from argument, bytes sym.Poly, write bool) {
	t, element := w.table, elementBehind(from.expr)
	bytes = w.withSizeOf(element, bytes)
	count, isWhole := bytes.DivExact(max(element.Size, 1))
	if !isWhole || element.Size <= 0 {
		element, count = byteType, bytes
	}
	// These routines may cover objects of any type.
	l := location{origin: from.value, size: element.Size, t: element, punned: true}
	a := &access{location: l, write: write, guard: sym.True}
	if !count.Is(1) {
		counter := t.NewCounter()
		a.guard = t.GT(count, counter.Poly())
		a.dims = []dimension{{sub: counter.Poly(), stride: sym.Int(element.Size)}}
		a.frame = &frame{stmt: &ir.Eval{X: call}, counter: counter, last: count.Plus(-1), counted: true}
		a.frame.inRange = a.guard
	}
	a.location = w.reshaped(a, from)
	w.touchInCall(call, from.expr, a)
}

// withSizeOf puts into a number of bytes the size of an element, which a header may make a configurable constant.
// The elements themselves are located by the size that they have at present.
func (w *walker) withSizeOf(element *ir.Type, bytes sym.Poly) sym.Poly {
	return w.table.NewSubst(func(_ *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		size, ok := presentValue(a)
		return size, ok && size.Is(element.Size) && strings.HasPrefix(a.Tag.(named).Name, "sizeof")
	}).Poly(bytes)
}

var byteType = &ir.Type{Kind: ir.Integer, Size: 1, Align: 1, Unsigned: true}

// touchInCall notes an access that a library routine makes through an argument.
func (w *walker) touchInCall(call *ir.Call, arg ir.Expr, a *access) {
	a.expr, a.stmt, a.call = arg, w.stmt, call
	if w.sites == nil && w.peeking == 0 {
		w.absorb(a, sym.True)
	}
	if !a.write {
		return
	}
	w.invalidate(a.location)
	if o := w.scalarAt(a.location); o != nil {
		w.bind(binding{o, w.fresh(o.ValueType()), true})
	}
}

// elementBehind returns the type of the elements that a pointer had before it was converted.
func elementBehind(pointer ir.Expr) *ir.Type {
	t := withoutPointerCasts(pointer).Type()
	if !slices.Contains([]ir.Kind{ir.Pointer, ir.Array}, t.Kind) {
		return byteType
	}
	return t.Elem.Element()
}
