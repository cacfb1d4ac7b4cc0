package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file lowers SUM, MAXLOC and the other intrinsic functions that run along a dimension, or over all of an array.

var (
	reductionOperators = map[string]string{
		"sum": "+", "dot_product": "+", "count": "+", "product": "*", "maxval": "max", "minval": "min",
		"all": "&&", "any": "||", "iall": "&", "iany": "|", "iparity": "^", "parity": "neqv",
	}
	searches = []string{"maxloc", "minloc", "findloc"}
)

func isReduction(e *ir.Intrinsic) bool {
	takesArray := len(e.Args) > 0 && e.Args[0].Type().Kind == ir.Array
	return takesArray && (reductionOperators[e.Name] != "" || e.Name == "norm2" || slices.Contains(searches, e.Name))
}

// A sweep runs its argument at each position that one element of a result depends on, and that the mask allows.
type sweep func(visit func())

// reduction returns the result, which lasts until the temporaries are freed.
func (f *function) reduction(e *ir.Intrinsic) place {
	array, t := e.Args[0], e.T.Element()
	if elem := array.Type().Element(); !elem.IsScalar() && e.Name != "findloc" {
		refuse(e.Span, "the intrinsic %s on strings", e.Spelling)
	}
	for _, arg := range e.Args {
		if arg != e.Arg("kind") {
			f.prepare(arg)
		}
	}
	extents, isSearch := f.shape(array), slices.Contains(searches, e.Name)
	if e.Arg("dim") == nil {
		over := func(visit func()) { f.eachElement(extents, func() { f.whereAllowed(e, visit) }) }
		if !isSearch {
			return f.keep(f.reduced(e, t, over), t)
		}
		result := f.newArray(place{t: t}, value{f.Int(int64(len(extents)))})
		for i, index := range f.search(e, len(extents), over) {
			f.move(result.at(int64(i)*t.Size, t), index)
		}
		return result
	}
	dim := constantDim(e, len(extents))
	result := f.newArray(place{t: t}, without(extents, dim))
	f.eachOf(result, func(to place) {
		others := f.position
		along := func(visit func()) {
			f.eachElement(extents[dim:dim+1], func() {
				f.at(slices.Insert(slices.Clone(others), dim, f.position[0]), func() { f.whereAllowed(e, visit) })
			})
		}
		if isSearch {
			f.move(to, f.search(e, len(extents), along)[dim])
		} else {
			f.store(to, f.reduced(e, t, along))
		}
	})
	return result
}

// whereAllowed runs visit unless the MASK of e is false at the position.
func (f *function) whereAllowed(e *ir.Intrinsic, visit func()) {
	mask := e.Arg("mask")
	if mask == nil || mask == e.Args[0] {
		visit()
		return
	}
	f.either(func(yes, no *ssa.Block) {
		if mayBeAbsent(mask) {
			given := f.NewBlock()
			f.Branch(f.isPresent(ir.VarOf(mask)), given, yes)
			f.Block = given
		}
		f.Branch(f.truth(mask), yes, no)
	}, func() { f.freeingTemps(visit) }, nil)
}

func (f *function) reduced(e *ir.Intrinsic, t *ir.Type, over sweep) value {
	if e.Name == "norm2" {
		return f.norm(e.Args[0], t, over)
	}
	operator := reductionOperators[e.Name]
	total := f.keep(f.identity(operator, t), t)
	over(func() {
		x := f.valueAs(e.Args[0], t)
		if e.Name == "dot_product" && t.Kind == ir.Logical {
			x, operator = f.combine("&&", x, f.valueAs(e.Args[1], t), t), "||"
		} else if e.Name == "dot_product" {
			x = f.arithmetic(ir.Mul, f.conjugate(x, t), f.valueAs(e.Args[1], t), t)
		}
		f.store(total, f.combine(operator, f.load(total), x, t))
	})
	if t.IsFloat() && (operator == "max" || operator == "min") {
		f.finishExtreme(e, total, over)
	}
	return f.load(total)
}

// finishExtreme mends a MAXVAL or a MINVAL that is still the infinity that it started as. As with gfortran,
// that of no elements is the farthest finite number, and that of nothing but NaNs is a NaN.
func (f *function) finishExtreme(e *ir.Intrinsic, total place, over sweep) {
	t := total.t
	infinity, farthest := f.identity(reductionOperators[e.Name], t), f.huge(t)
	if e.Name == "maxval" {
		farthest = f.negate(farthest, t)
	}
	f.when(f.compare(ir.Eq, f.load(total), infinity, t), func() {
		f.store(total, farthest)
		over(func() {
			f.store(total, f.selected(f.compare(ir.Eq, f.load(total), infinity, t), infinity, f.valueAs(e.Args[0], t)))
		})
	})
}

// norm keeps a sum of squares in units of the greatest magnitude so far, so that it cannot overflow (Hammarling's way).
func (f *function) norm(array ir.Expr, t *ir.Type, over sweep) value {
	do := func(op ir.Op, x, y value) value { return f.arithmetic(op, x, y, t) }
	scale, squares := f.keep(f.number(1, t), t), f.keep(f.number(0, t), t)
	over(func() {
		x, unit, sum := f.abs(f.value(array), t), f.load(scale), f.load(squares)
		f.ifElse(f.compare(ir.Lt, unit, x, t), func() {
			ratio := do(ir.Div, unit, x)
			f.store(squares, do(ir.Add, f.number(1, t), do(ir.Mul, sum, do(ir.Mul, ratio, ratio))))
			f.store(scale, x)
		}, func() {
			ratio := do(ir.Div, x, unit)
			f.store(squares, do(ir.Add, sum, do(ir.Mul, ratio, ratio)))
		})
	})
	return do(ir.Mul, f.load(scale), f.mathCall("sqrt", t, operand{f.load(squares), t}))
}

// search returns the subscripts, from 1, of the element that e looks for, or zeros.
func (f *function) search(e *ir.Intrinsic, rank int, over sweep) (found []place) {
	for range rank {
		found = append(found, f.keep(value{f.Int(0)}, ir.Int64))
	}
	t, back := e.Args[0].Type().Element(), f.Int(0)
	if e.Arg("back") != nil {
		back = f.truth(e.Arg("back"))
	}
	var best place
	if e.Name != "findloc" {
		best = f.keep(f.number(0, t), t)
		if e.Arg("back") == nil {
			over = f.afterPlainSearch(e, found, over)
		}
	}
	over(func() {
		var takes *ssa.Value
		if isFirst := f.With(ssa.Eq, f.load(found[0])[0], 0); e.Name == "findloc" {
			takes = f.Op(ssa.And, f.matches(e.Args[0], e.Arg("value")), f.Op(ssa.Or, isFirst, back))
		} else {
			x, held := f.value(e.Args[0]), f.load(best)
			order := map[string]ir.Op{"maxloc": ir.Gt, "minloc": ir.Lt}[e.Name]
			beats := f.Op(ssa.Or, f.compare(order, x, held, t), f.Op(ssa.And, back, f.compare(ir.Eq, x, held, t)))
			isFirstNumber := f.Op(ssa.And, f.compare(ir.Ne, held, held, t), f.compare(ir.Eq, x, x, t))
			takes = f.Op(ssa.Or, f.Op(ssa.Or, isFirst, isFirstNumber), beats)
			f.store(best, f.selected(takes, x, held))
		}
		for i, index := range found {
			f.store(index, f.selected(takes, value{f.With(ssa.Add, f.position[i], 1)}, f.load(index)))
		}
	})
	return found
}

// afterPlainSearch looks for the first element that beats an infinity, in a loop that pipelines well.
// It returns a sweep that runs only if there is none.
func (f *function) afterPlainSearch(e *ir.Intrinsic, found []place, over sweep) sweep {
	t, operator := e.Args[0].Type().Element(), e.Name[:len("max")]
	best := f.keep(f.identity(operator, t), t)
	over(func() {
		x, held := f.value(e.Args[0]), f.load(best)
		beats := f.compare(map[string]ir.Op{"max": ir.Gt, "min": ir.Lt}[operator], x, held, t)
		f.store(best, f.selected(beats, x, held))
		for i, index := range found {
			f.store(index, f.selected(beats, value{f.With(ssa.Add, f.position[i], 1)}, f.load(index)))
		}
	})
	return func(visit func()) { f.when(f.With(ssa.Eq, f.load(found[0])[0], 0), func() { over(visit) }) }
}

// matches compares two elements, which may be of different types.
func (f *function) matches(x, y ir.Expr) *ssa.Value {
	t, other := f.typeOf(x), f.typeOf(y)
	if t.Kind == ir.Character {
		return f.compareText(ir.Eq, x, y)
	}
	if other.Kind > t.Kind || other.Kind == t.Kind && other.Size > t.Size {
		t = other
	}
	return f.compare(ir.Eq, f.valueAs(x, t), f.valueAs(y, t), t)
}
