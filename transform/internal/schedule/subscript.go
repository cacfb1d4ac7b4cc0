package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// term is a form times a product of parameters, which are given by their columns in order.
type term struct {
	stride []int
	form   affine
}

// polynomial is a sum of terms with different strides.
type polynomial []term

func (p polynomial) plus(scale int64, q polynomial) polynomial {
	sum := slices.Clone(p)
	for _, t := range q {
		i := slices.IndexFunc(sum, func(other term) bool { return slices.Equal(other.stride, t.stride) })
		if i < 0 {
			i, sum = len(sum), append(sum, term{stride: t.stride})
		}
		sum[i].form = sum[i].form.Plus(scale, t.form)
	}
	return sum
}

// times multiplies by a polynomial that uses no loop.
func (p polynomial) times(factor polynomial) (product polynomial) {
	for _, t := range p {
		for _, f := range factor {
			stride := slices.Sorted(slices.Values(slices.Concat(t.stride, f.stride)))
			product = product.plus(f.form.Const, polynomial{{stride, t.form}})
			for symbol, coef := range f.form.Coefs {
				if coef != 0 {
					product = product.plus(coef, polynomial{{slices.Sorted(slices.Values(append(slices.Clone(stride), symbol))), t.form}})
				}
			}
		}
	}
	return slices.DeleteFunc(product, func(t term) bool { return t.form.Equal(affine{}) })
}

func (p polynomial) usesLoops() bool {
	return slices.ContainsFunc(p, func(t term) bool { return usesLoops(t.form) })
}

// isModest keeps the arithmetic on forms far from overflow.
func (p polynomial) isModest() bool {
	const limit = 1 << 24
	return !slices.ContainsFunc(p, func(t term) bool {
		return len(t.stride) > 3 || slices.ContainsFunc(append(slices.Clip(t.form.Coefs), t.form.Const), func(x int64) bool { return x > limit || x < -limit })
	})
}

// polynomialOf reads an integer expression in terms of the indexes of loops and of
// parameters. In a subscript, arithmetic as wide as an address may wrap around.
func (n *scheduler) polynomialOf(e ir.Expr, loops []*ir.Loop, inSubscript bool) (polynomial, bool) {
	e = ir.Bare(e)
	t := e.Type()
	if value, ok := ir.Literal(e); ok {
		p := polynomial{{form: constant(value)}}
		return p, p.isModest()
	}
	if d := slices.IndexFunc(loops, func(loop *ir.Loop) bool { return loop.Index == ir.VarOf(e) }); d >= 0 {
		return polynomial{{form: column(d)}}, true
	}
	if t.Kind != ir.Integer {
		return nil, false
	}
	if v := ir.VarOf(e); v != nil && v.Storage != nil && inSubscript && !ir.IsWritable(e) {
		// A variable that a macro names has that name outside it too.
		e = ir.NewRef(v)
	}
	if !t.Unsigned && !t.Wraps || inSubscript && t.Size == 8 {
		if p, ok := n.arithmeticOf(e, loops, inSubscript); ok {
			return p, p.isModest()
		}
	}
	if !n.isParameter(e) || !inSubscript && (t.Unsigned || t.Size > n.indexType.Size) {
		return nil, false
	}
	if t.Unsigned && t.Size == 8 {
		e = ir.NewConvert(e, ir.Int64)
	}
	return polynomial{{form: n.symbol(e)}}, true
}

func (n *scheduler) arithmeticOf(e ir.Expr, loops []*ir.Loop, inSubscript bool) (polynomial, bool) {
	if !inSubscript && !allWritable(e) {
		return nil, false
	}
	switch e := e.(type) {
	case *ir.Convert:
		if from := e.X.Type(); from.Kind == ir.Integer && (from.Size < e.T.Size || from.Size == 8 && e.T.Size == 8) {
			return n.polynomialOf(e.X, loops, inSubscript)
		}
	case *ir.Unary:
		p, ok := n.polynomialOf(e.X, loops, inSubscript)
		return polynomial{}.plus(-1, p), ok && e.Op == ir.Neg
	case *ir.Binary:
		if e.Op > ir.Mul {
			break
		}
		x, okX := n.polynomialOf(e.X, loops, inSubscript)
		y, okY := n.polynomialOf(e.Y, loops, inSubscript)
		switch {
		case !okX || !okY:
		case e.Op == ir.Add:
			return x.plus(1, y), true
		case e.Op == ir.Sub:
			return x.plus(-1, y), true
		case len(x) == 1 && len(x[0].stride) == 0 && x[0].form.IsConst():
			return y.times(x), true
		case !y.usesLoops() && (inSubscript || x.usesLoops()):
			return x.times(y), true
		case !x.usesLoops() && y.usesLoops():
			return y.times(x), true
		}
	}
	return nil, false
}

func allWritable(e ir.Expr) bool {
	return !ir.Contains(e, func(x ir.Expr) bool { return !ir.IsWritable(x) })
}

// affineOf is polynomialOf for bounds and tests.
func (n *scheduler) affineOf(e ir.Expr, loops []*ir.Loop) (form affine, ok bool) {
	p, ok := n.polynomialOf(e, loops, false)
	for _, t := range p {
		form, ok = t.form, ok && len(t.stride) == 0
	}
	return form, ok
}

// isParameter reports whether e keeps its value, and can be evaluated before the nest.
func (n *scheduler) isParameter(e ir.Expr) bool {
	changes := ir.Contains(e, func(x ir.Expr) bool { return n.assigned[ir.VarOf(x)] })
	if changes || !ir.IsWritable(e) {
		return false
	}
	if v := ir.VarOf(e); v != nil && (v.Storage == nil || !v.Reachable && v.Storage.Class == ir.Automatic && len(v.Storage.Vars) == 1) {
		return !v.Optional
	}
	// The outermost loop's bounds are evaluated in any case.
	mayFail := ir.Contains(e, func(x ir.Expr) bool {
		isEvaluated := func(y ir.Expr) bool { return ir.Same(x, y) }
		return mayTrap(x) && !ir.Contains(n.Loop.Lo, isEvaluated) && !ir.Contains(n.Loop.Hi, isEvaluated)
	})
	return !mayFail && n.Facts.IsInvariant(e)
}

// mayTrap looks at the top node of an expression only.
func mayTrap(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Ref:
		return e.Var.Optional || e.Var.Storage != nil && e.Var.Storage.Class == ir.Indirect
	case *ir.Binary:
		divisor, _ := ir.Literal(e.Y)
		return e.T.Kind == ir.Integer && (e.Op == ir.Div || e.Op == ir.Rem || e.Op == ir.Pow) && divisor <= 0
	case *ir.Intrinsic:
		return e.T.Kind == ir.Integer && (e.Name == "mod" || e.Name == "modulo")
	}
	return ir.Is[*ir.Index](e) || ir.Is[*ir.Deref](e)
}

// flattened is a subscript such as i*n + j, waiting to be taken apart.
type flattened struct {
	access *access
	domain []constraint
	value  polynomial
}

// delinearize turns the one subscript that some accesses to an array have into
// several (Maslov, "Delinearization", 1992). If the array is written, it demands
// that each but the last stays within a window as wide as its stride.
func (n *scheduler) delinearize(list []flattened) {
	strides := [][]int{nil}
	for _, f := range list {
		for _, t := range f.value {
			if usesLoops(t.form) && !slices.ContainsFunc(strides, func(s []int) bool { return slices.Equal(s, t.stride) }) {
				strides = append(strides, t.stride)
			}
		}
	}
	slices.SortStableFunc(strides, func(a, b []int) int { return len(a) - len(b) })
	for _, f := range list {
		f.access.subs = slices.Repeat([]subscript{{exact: true}}, len(strides))
		for _, t := range f.value {
			n.place(t, strides, f.access.subs)
		}
	}
	for k := 1; k < len(strides) && list[0].access.array.written; k++ {
		width, ok := quotient(strides[k], strides[k-1])
		if !ok || len(width) != 1 {
			giveUp("its subscripts have strides that do not nest")
		}
		var domains [][]constraint
		for _, f := range list {
			domains = append(domains, append(slices.Clip(f.domain), f.access.subs[k-1].Equals(column(spare))))
		}
		lo, hi := n.hull(domains, nil)
		n.assume(column(width[0]).AtLeast(minus(hi, lo).Offset(1)))
	}
}

// place adds a term to the subscript with the greatest stride that divides its own.
func (n *scheduler) place(t term, strides [][]int, subs []subscript) {
	k := slices.IndexFunc(strides, func(s []int) bool { return slices.Equal(s, t.stride) })
	if k < 0 {
		giveUp("a subscript has a product that is no stride")
	}
	// A parameter that is itself the next stride belongs to the next subscript.
	if k+1 < len(strides) {
		if width, ok := quotient(strides[k+1], t.stride); ok && len(width) == 1 && !slices.ContainsFunc(t.form.Coefs[:min(len(t.form.Coefs), maxDepth)], func(c int64) bool { return c < 0 }) {
			subs[k+1].affine = subs[k+1].Offset(t.form.Coef(width[0]))
			t.form = t.form.Substitute(width[0], affine{})
		}
	}
	subs[k].affine = subs[k].Plus(1, t.form)
}

// quotient divides one product of parameters by another.
func quotient(product, divisor []int) (rest []int, ok bool) {
	rest = slices.Clone(product)
	for _, factor := range divisor {
		i := slices.Index(rest, factor)
		if i < 0 {
			return nil, false
		}
		rest = slices.Delete(rest, i, i+1)
	}
	return rest, true
}
