package lower

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file lowers the intrinsic functions that make an array out of whole arrays.

var reshapers = strings.Fields(`transpose spread reshape cshift eoshift pack unpack matmul transfer
	shape lbound ubound`)

func isTransformational(e *ir.Intrinsic) bool {
	return slices.Contains(reshapers, e.Name) || isReduction(e)
}

// transformational returns the result, which lasts until the temporaries are freed.
func (f *function) transformational(e *ir.Intrinsic) place {
	for i, arg := range e.Args {
		if i > 0 && mayBeAbsent(arg) && !(isReduction(e) && arg == e.Arg("mask")) {
			refuse(arg.At().Span, "an optional argument that is passed on to %s", e.Spelling)
		}
	}
	if isReduction(e) {
		return f.reduction(e)
	}
	switch e.Name {
	case "transpose":
		p := f.fromOne(f.whole(e.Args[0]))
		p.dims[0], p.dims[1], p.isStrided = p.dims[1], p.dims[0], true
		return p
	case "spread":
		return f.spread(e)
	case "reshape":
		return f.reshape(e)
	case "cshift", "eoshift":
		return f.shifted(e)
	case "pack":
		return f.gathered(e)
	case "unpack":
		return f.scattered(e)
	case "matmul":
		return f.matrixProduct(e)
	case "transfer":
		return f.reinterpreted(e)
	}
	list := f.boundsOf(e)
	result := f.newArray(place{t: e.T.Elem}, value{f.Int(int64(len(list)))})
	for i, bound := range list {
		f.store(result.at(int64(i)*e.T.Elem.Size, e.T.Elem), f.convert(value{bound}, ir.Int64, e.T.Elem))
	}
	return result
}

// constantDim returns the DIM argument, counted from 0, which is the first if there is none.
func constantDim(e *ir.Intrinsic, rank int) int {
	if e.Arg("dim") == nil || rank == 1 {
		return 0
	}
	dim, _ := ir.IntValue(e.Arg("dim"))
	if dim < 1 || int(dim) > rank {
		refuse(e.Span, "%s without a constant DIM", e.Spelling)
	}
	return int(dim) - 1
}

// without returns a list less its ith item.
func without(list value, i int) value { return slices.Delete(slices.Clone(list), i, i+1) }

// elementOf returns the element of p at a position, or p itself if it is a scalar.
func (f *function) elementOf(p place, position ...*ssa.Value) place {
	f.at(position, func() { p = f.atPosition(p) })
	return p
}

// inOrder visits each position of a shape with a count of those for which visit has returned 1.
func (f *function) inOrder(extents value, visit func(count *ssa.Value) (taken *ssa.Value)) *ssa.Value {
	count := f.keep(value{f.Int(0)}, ir.Int64)
	f.eachElement(extents, func() {
		n := f.load(count)[0]
		f.store(count, value{f.Op(ssa.Add, n, visit(n))})
	})
	return f.load(count)[0]
}

func (f *function) spread(e *ir.Intrinsic) place {
	source, dim := f.whole(e.Args[0]), constantDim(e, len(e.T.Dims))
	result := f.newOwner(source, slices.Insert(f.extents(source), dim, f.Max(f.integer(e.Arg("ncopies")), f.Int(0))))
	f.eachOf(result, func(to place) { f.clone(to, f.elementOf(source, without(f.position, dim)...)) })
	return result
}

// contiguous returns the value of e with no gaps between its elements.
func (f *function) contiguous(e ir.Expr) place {
	p := f.whole(e)
	if p.isStrided {
		return f.copyOf(p)
	}
	return p
}

func (f *function) reshape(e *ir.Intrinsic) place {
	source, shape := f.contiguous(e.Args[0]), f.whole(e.Arg("shape"))
	integers := func(p place) (list value) {
		for i := range e.T.Dims {
			element := f.elementOf(p, f.Int(int64(i)))
			list = append(list, f.convert(f.load(element), element.t, ir.Int64)[0])
		}
		return list
	}
	extents := integers(shape)
	if e.Arg("pad") != nil {
		source = f.padded(source, f.contiguous(e.Arg("pad")), f.product(extents...))
	}
	result := f.laidOut(source, extents)
	if e.Arg("order") == nil {
		return result
	}
	// The dimension that ORDER names first is the one along which the source runs.
	stride := f.elementSize(source)
	for _, dim := range integers(f.whole(e.Arg("order"))) {
		next := stride
		for i := range result.dims {
			isMeant := f.With(ssa.Eq, dim, int64(i+1))
			result.dims[i].stride = f.Op(ssa.Select, isMeant, stride, result.dims[i].stride)
			next = f.Op(ssa.Select, isMeant, f.Op(ssa.Mul, stride, extents[i]), next)
		}
		stride = next
	}
	result.isStrided = true
	return f.copyOf(result)
}

// padded returns count elements: those of source, and then those of pad again and again.
func (f *function) padded(source, pad place, count *ssa.Value) place {
	own, more := f.product(f.extents(source)...), f.Max(f.product(f.extents(pad)...), f.Int(1))
	source, pad = f.laidOut(source, value{own}), f.laidOut(pad, value{more})
	result := f.newOwner(source, value{count})
	f.eachOf(result, func(to place) {
		i := f.position[0]
		f.ifElse(f.Op(ssa.Lt, i, own), func() { f.clone(to, f.atPosition(source)) },
			func() { f.clone(to, f.elementOf(pad, f.Op(ssa.Rem, f.Op(ssa.Sub, i, own), more))) })
	})
	return result
}

// shifted lowers CSHIFT and EOSHIFT.
func (f *function) shifted(e *ir.Intrinsic) place {
	source, shifts, dim := f.whole(e.Args[0]), f.whole(e.Arg("shift")), constantDim(e, len(e.T.Dims))
	var boundary place
	if e.Arg("boundary") != nil {
		boundary = f.whole(e.Arg("boundary"))
	} else if boundary = f.newArray(source, nil); source.length != nil {
		f.fill(boundary, ' ', source.length)
	} else {
		f.fill(boundary, 0, f.elementSize(source))
	}
	result := f.newOwner(source, f.extents(source))
	extent := result.dims[dim].upper
	f.eachOf(result, func(to place) {
		position, others := slices.Clone(f.position), without(f.position, dim)
		shift := f.elementOf(shifts, others...)
		by := f.convert(f.load(shift), shift.t, ir.Int64)[0]
		if e.Name == "cshift" {
			by = f.Op(ssa.Rem, by, extent)
			i := f.Op(ssa.Add, position[dim], f.Op(ssa.Select, f.With(ssa.Lt, by, 0), f.Op(ssa.Add, by, extent), by))
			position[dim] = f.Op(ssa.Select, f.Op(ssa.Lt, i, extent), i, f.Op(ssa.Sub, i, extent))
			f.clone(to, f.elementOf(source, position...))
			return
		}
		position[dim] = f.Op(ssa.Add, position[dim], by)
		f.ifElse(f.Op(ssa.LtU, position[dim], extent), func() { f.clone(to, f.elementOf(source, position...)) },
			func() { f.clone(to, f.elementOf(boundary, others...)) })
	})
	return result
}

// gathered lowers PACK.
func (f *function) gathered(e *ir.Intrinsic) place {
	source, mask := f.whole(e.Args[0]), f.whole(e.Arg("mask"))
	holds := func() *ssa.Value { return f.With(ssa.Ne, f.load(f.atPosition(mask))[0], 0) }
	var result place
	if e.Arg("vector") != nil {
		result = f.copyOf(f.whole(e.Arg("vector")))
	} else {
		result = f.newOwner(source, value{f.inOrder(f.extents(source), func(*ssa.Value) *ssa.Value { return holds() })})
	}
	f.inOrder(f.extents(source), func(count *ssa.Value) *ssa.Value {
		f.when(holds(), func() { f.replace(f.elementOf(result, count), f.atPosition(source)) })
		return holds()
	})
	return result
}

// scattered lowers UNPACK.
func (f *function) scattered(e *ir.Intrinsic) place {
	vector, mask, field := f.whole(e.Args[0]), f.whole(e.Arg("mask")), f.whole(e.Arg("field"))
	result := f.newOwner(vector, f.extents(mask))
	f.inOrder(f.extents(mask), func(count *ssa.Value) *ssa.Value {
		to, holds := f.atPosition(result), f.With(ssa.Ne, f.load(f.atPosition(mask))[0], 0)
		f.ifElse(holds, func() { f.clone(to, f.elementOf(vector, count)) }, func() { f.clone(to, f.atPosition(field)) })
		return holds
	})
	return result
}

// matrixProduct adds multiples of the columns of the first operand. A vector counts as a matrix of one row or column.
func (f *function) matrixProduct(e *ir.Intrinsic) place {
	a, b, t := f.fromOne(f.whole(e.Args[0])), f.fromOne(f.whole(e.Args[1])), e.T.Elem
	extents := append(f.extents(a)[:len(a.dims)-1], f.extents(b)[1:]...)
	single := []dimension{{f.Int(1), f.Int(1), f.Int(0)}}
	if len(a.dims) == 1 {
		a = a.withDimensions(slices.Concat(single, a.dims))
	} else if len(b.dims) == 1 {
		b = b.withDimensions(slices.Concat(b.dims, single))
	}
	rows, inner, columns := f.extent(a.dims[0]), f.extent(a.dims[1]), f.extent(b.dims[1])
	product := f.newArray(place{t: t}, value{rows, columns})
	f.fill(product, 0, f.bytesOfArray(product))
	load := func(p place) value { return f.convert(f.load(p), p.t, t) }
	plus, times := "+", "*"
	if t.Kind == ir.Logical {
		plus, times = "||", "&&"
	}
	f.countUp(columns, func(j *ssa.Value) {
		f.countUp(inner, func(k *ssa.Value) {
			factor := load(f.elementOf(b, k, j))
			f.eachElement(value{rows}, func() {
				term := f.combine(times, load(f.elementOf(a, f.position[0], k)), factor, t)
				sum := f.elementOf(product, f.position[0], j)
				f.store(sum, f.combine(plus, f.load(sum), term, t))
			})
		})
	})
	return f.laidOut(product, extents)
}

// reinterpreted lowers TRANSFER.
func (f *function) reinterpreted(e *ir.Intrinsic) place {
	source, model := f.contiguous(e.Args[0]), place{t: e.T.Element()}
	if ownsMemory(source.t) || ownsMemory(model.t) {
		refuse(e.Span, "a TRANSFER of allocatable components")
	}
	if model.t.Kind == ir.Character {
		model.length = f.whole(e.Args[1]).length
	}
	bytes, size := f.bytesOfArray(source), f.Max(f.elementSize(model), f.Int(1))
	var extents value
	if e.Arg("size") != nil {
		extents = value{f.Max(f.integer(e.Arg("size")), f.Int(0))}
	} else if e.T.Kind == ir.Array {
		extents = value{f.Op(ssa.Div, f.With(ssa.Sub, f.Op(ssa.Add, bytes, size), 1), size)}
	}
	result := f.newArray(model, extents)
	f.copyBytes(result, source, f.Min(bytes, f.bytesOfArray(result)))
	return result
}
