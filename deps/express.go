package deps

import (
	"maps"
	"math"
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// exprBuilder turns symbolic values back into expressions that mean the same just
// before a loop.
//
//	the entry value of N, less the load from &M + 8       =>       N - M(3)
type exprBuilder struct {
	p      *prover
	exprOf map[*sym.Atom]ir.Expr
	// visible holds the variables that can be named there.
	visible map[*ir.Var]bool
}

func (p *prover) exprBuilder() *exprBuilder {
	if p.builder != nil {
		return p.builder
	}
	d := &exprBuilder{p, map[*sym.Atom]ir.Expr{}, map[*ir.Var]bool{}}
	p.builder = d
	ir.Vars([]ir.Stmt{p.site.stmt}, d.learn)
	for _, a := range slices.Concat(translate(p.known, nil).all(p.summary.header), p.accesses) {
		if p.canLoadBefore(a) {
			d.exprOf[p.valueReadBy(a)] = a.expr
		} else if a.hidden && !a.write {
			d.learnShared(a)
		}
	}
	d.learnShapes()
	return d
}

// learn notes whether a variable can be named, and what it stands for; and the same for those in its bounds.
func (d *exprBuilder) learn(v *ir.Var) {
	if _, seen := d.visible[v]; seen {
		return
	}
	p := d.p
	d.visible[v] = !p.isDeclaredInside(v) && (v.Storage == nil || !v.Optional && !p.summary.locals[p.objectOf(v)])
	switch {
	case !d.visible[v]:
	case v.Storage == nil:
		d.exprOf[p.table.Symbol(named{v})] = ir.NewRef(v)
	case p.objectOf(v).IsScalar():
		d.exprOf[p.entryValue(p.objectOf(v)).Atom()] = ir.NewRef(v)
	case v.Type.Kind == ir.Integer && p.isSteady(v):
		if value := p.newWalker().peek(ir.NewRef(v)).Atom(); value != nil && d.exprOf[value] == nil {
			d.exprOf[value] = ir.NewRef(v)
		}
	}
	for t := v.Type; t != nil && v.Storage != nil; t = t.Elem {
		for _, dim := range t.Dims {
			syntax.VisitVars(dim.Lower, d.learn)
			syntax.VisitVars(dim.Upper, d.learn)
		}
	}
}

// learnShared finds the routine's own name for an integer that a callee reads from COMMON or from a global.
func (d *exprBuilder) learnShared(a *access) {
	p, o := d.p, objectAt(a.base())
	if o == nil || a.t == nil || a.t.Kind != ir.Integer || !a.isExact() || !o.OutlivesCalls() || o.Start < 0 {
		return
	}
	offset, value := a.address(p.table).Sub(o.Address.Poly()), p.valueReadBy(a)
	if o.IsScalar() {
		value = p.entryValue(o).Atom()
	}
	if !offset.IsConst() || d.exprOf[value] != nil {
		return
	}
	for _, v := range o.Vars {
		e := elementAt(v, offset.Const+o.Start-v.Offset)
		if e != nil && ir.SameScalar(e.Type(), a.t) && p.seesShared(v) {
			d.exprOf[value] = e
			return
		}
	}
}

// elementAt returns the scalar that lies so many bytes into a variable of one dimension or none; or nil.
func elementAt(v *ir.Var, offset int64) ir.Expr {
	t := v.Type
	switch {
	case offset < 0 || offset >= t.Size || t.Element().Volatile:
		return nil
	case t.IsScalar() && offset == 0:
		return ir.NewRef(v)
	case t.Kind != ir.Array || len(t.Dims) != 1 || !t.Elem.IsScalar() || offset%t.Elem.Size != 0:
		return nil
	}
	first, ok := ir.Literal(t.Dims[0].Lower)
	if !ok {
		return nil
	}
	return ir.NewIndex(v, ir.NewInt(first+offset/t.Elem.Size, ir.Int32))
}

// seesShared reports whether a variable that outlives the routine has its name where the loop stands.
func (p *prover) seesShared(v *ir.Var) bool {
	if v.Optional || v.Storage.ThreadPrivate || v.Storage.Class == ir.Indirect {
		return false
	}
	if p.file.Language == ir.Fortran {
		return p.canName(v)
	}
	isNamesake := func(other *ir.Var) bool { return other != v && other.Name == v.Name }
	isEarlier := v.Decl.Source == p.file.Source && v.Decl.Start < p.code.Span.Start
	isDeclared := isEarlier || ir.CountUses(p.code.Body, v) > 0 && v.Decl.Source != p.file.Source
	return slices.Contains(p.file.Globals, v) && isDeclared && !slices.ContainsFunc(p.code.Vars, isNamesake)
}

// canLoadBefore reports whether a read can be repeated before the loop: every iteration makes it, or it cannot fail.
func (p *prover) canLoadBefore(a *access) bool {
	if a.write || a.isInCall() || a.guard != sym.True && !p.isFixedElement(a) && !alwaysExists(a.expr) {
		return false
	}
	return p.isLoadable(a)
}

// isLoadable reports whether the expression of a read gives its value, and means the same before the loop.
func (p *prover) isLoadable(a *access) bool {
	return a.size > 0 && a.t.IsScalar() && !isDescriptorAccess(a) && !ir.IsArray(a.expr) && p.standsAlone(a.expr)
}

// isFixedElement reports whether an access is to a constant element inside a global array.
func (p *prover) isFixedElement(a *access) bool {
	o := objectAt(a.base())
	if o == nil || o.Class() != ir.Global || len(a.dims) == 0 || !a.origin.Equal(o.Address.Poly()) {
		return false
	}
	varies := func(d dimension) bool { return !d.sub.IsConst() }
	return !slices.ContainsFunc(a.dims, varies) && p.withinDeclaration(a) == sym.True
}

// isDeclaredInside reports whether v is a constant or a lasting variable whose name
// may mean nothing outside the loop.
func (p *prover) isDeclaredInside(v *ir.Var) bool {
	return v != nil && (v.Storage == nil || v.Storage.Class != ir.Automatic) && p.file.Language == ir.C &&
		v.Decl.Source != nil && p.site.stmt.At().Span.Overlaps(v.Decl)
}

// usesInnerName reports whether e names something for which isDeclaredInside holds.
func (p *prover) usesInnerName(e ir.Expr) bool {
	return ir.Contains(e, func(x ir.Expr) bool { return p.isDeclaredInside(ir.VarOf(x)) })
}

// standsAlone reports whether e can be copied out of the loop and name the same thing.
func (p *prover) standsAlone(e ir.Expr) bool {
	isLoopsOwn := func(x ir.Expr) bool {
		v := ir.VarOf(x)
		if !syntax.HasStorage(v) {
			return false
		}
		isSet := func(b binding) bool { return b.object.Root() == p.objectOf(v) }
		return slices.ContainsFunc(p.summary.start, isSet) || p.summary.locals[p.objectOf(v)]
	}
	return ir.IsWritable(e) && !ir.HasEffects(e) && !p.usesInnerName(e) && !ir.Contains(e, isLoopsOwn)
}

// with returns a builder that can write one more atom.
func (d *exprBuilder) with(a *sym.Atom, e ir.Expr) *exprBuilder {
	exprOf := maps.Clone(d.exprOf)
	exprOf[a] = e
	return &exprBuilder{d.p, exprOf, d.visible}
}

// canWrite reports whether an atom can be written, given that its parts can.
func (d *exprBuilder) canWrite(a *sym.Atom) bool {
	switch a.Kind {
	case sym.Gate, sym.Wrapped, sym.Counter:
		return false
	case sym.Quotient:
		return a.Args[1].IsConst()
	case sym.Symbol:
		// An address appears only inside a load, which is written as a whole.
		known := d.exprOf[a]
		return isPointer(a) || known != nil && known.Type().Kind == ir.Integer
	}
	return true
}

// writer builds integer expressions in one type.
type writer struct {
	*exprBuilder
	t      *ir.Type
	failed bool
}

// newWriter picks a type in which all of values can be computed.
func (d *exprBuilder) newWriter(values ...sym.Poly) *writer {
	if slices.ContainsFunc(values, d.needs64Bits) {
		return &writer{exprBuilder: d, t: ir.Int64}
	}
	return &writer{exprBuilder: d, t: ir.Int32}
}

func (d *exprBuilder) needs64Bits(p sym.Poly) bool {
	return max(p.Const, -p.Const) > math.MaxInt32 || slices.ContainsFunc(p.Terms, func(term sym.Term) bool {
		a := term.Atom
		if e := d.exprOf[a]; e != nil {
			return e.Type().Size > 4 || e.Type().Size == 4 && e.Type().Unsigned
		}
		// n*(n+1)/2 overflows before its value does.
		if a.Kind == sym.Exact || max(term.Coef, -term.Coef) > math.MaxInt32 {
			return true
		}
		isWide := func(factor *sym.Atom) bool { return d.needs64Bits(factor.Poly()) }
		return slices.ContainsFunc(a.Args, d.needs64Bits) || slices.ContainsFunc(a.Factors, isWide)
	})
}

// write returns p as an expression, or nil.
func (d *exprBuilder) write(p sym.Poly) ir.Expr {
	p = d.overOneDivisor(p)
	w := d.newWriter(p)
	if e := w.sum(p); !w.failed {
		return e
	}
	return nil
}

// writeOffset is write for a number of elements, which may be beyond the range of the variables that make it up.
func (d *exprBuilder) writeOffset(p sym.Poly) ir.Expr {
	if isPlain(p) {
		return d.write(p)
	}
	return d.writeWide(d.overOneDivisor(p))
}

// isPlain reports whether a value takes no sum and no product.
func isPlain(p sym.Poly) bool {
	a := p.Atom()
	switch {
	case a == nil:
		return p.IsConst()
	case a.Kind == sym.Symbol:
		return a.Tag != power{}
	case a.Kind == sym.Maximum && a.Args[0].Add(a.Args[1]).Is(0):
		return isPlain(a.Args[0]) || isPlain(a.Args[1])
	}
	return a.Kind != sym.Product && !slices.ContainsFunc(a.Args, func(arg sym.Poly) bool { return !isPlain(arg) })
}

// writeWide is write in 64-bit arithmetic.
func (d *exprBuilder) writeWide(p sym.Poly) ir.Expr {
	w := &writer{exprBuilder: d, t: ir.Int64}
	if e := w.sum(p); !w.failed {
		return e
	}
	return nil
}

// writeClosedForm is write for the value of an induction variable of type t. It
// returns nil if a part could overflow where the whole does not. A modest form is
// known to have no part much greater than the size of an array.
func (d *exprBuilder) writeClosedForm(p sym.Poly, t *ir.Type, modest bool) ir.Expr {
	outgrows := sym.NewTest(func(a *sym.Atom) bool {
		return a.Kind == sym.Exact && a.Args[0].Degree() > 2 || a.Tag == power{} && d.p.file.Language != ir.Fortran
	})
	if t.Size >= 8 && p.Any(outgrows) {
		return nil
	}
	p = d.overOneDivisor(p)
	w := d.newWriter(p)
	if isWideUnsigned(t) {
		w.t = t.Unqualified()
	} else if p.Any(outgrows) || !modest {
		w.t = ir.Int64
	}
	e := w.sum(p)
	switch {
	case w.failed:
		return nil
	case w.t.Size > t.Size && t.Kind == ir.Integer:
		return ir.NewConvert(e, t.Unqualified()) // or a compiler would warn
	}
	return e
}

// overOneDivisor turns j + (j*j - 3*j + 2)/2 - 1 into (j*j - j)/2.
func (d *exprBuilder) overOneDivisor(p sym.Poly) sym.Poly {
	i := slices.IndexFunc(p.Terms, func(term sym.Term) bool { return term.Atom.Kind == sym.Exact && term.Coef == 1 })
	if i < 0 {
		return p
	}
	quotient := p.Terms[i].Atom
	inside := sym.Int(p.Const)
	for _, term := range p.Terms {
		if quotient.Args[0].Any(sym.Uses(term.Atom)) {
			inside = inside.AddScaled(term.Coef, term.Atom.Poly())
		}
	}
	divisor := quotient.Args[1].Const
	joined := d.p.table.ExactQuo(quotient.Args[0].AddScaled(divisor, inside), divisor)
	return p.Sub(inside).Sub(quotient.Poly()).Add(joined)
}

func (w *writer) sum(p sym.Poly) ir.Expr {
	var plus, minus []ir.Expr
	for len(p.Terms) > 0 {
		var term ir.Expr
		var negative bool
		term, negative, p = w.leadingTerm(p)
		if negative {
			minus = append(minus, term)
		} else {
			plus = append(plus, term)
		}
	}
	switch {
	case len(plus) == 0 && (p.Const != 0 || len(minus) == 0):
		plus = []ir.Expr{ir.NewInt(p.Const, w.t)}
		p.Const = 0
	case len(plus) == 0:
		plus = []ir.Expr{&ir.Unary{Typed: ir.Typed{T: w.t}, Op: ir.Neg, X: minus[0]}}
		minus = minus[1:]
	}
	sum := plus[0]
	for _, term := range plus[1:] {
		sum = ir.NewBinary(ir.Add, sum, following(sum, term))
	}
	for _, term := range minus {
		sum = ir.NewBinary(ir.Sub, sum, following(sum, term))
	}
	return ir.Offset(sum, p.Const)
}

// following drops the conversion of an operand that follows a wide one, which implies it.
func following(first, e ir.Expr) ir.Expr {
	_, literal := ir.Literal(first)
	if convert, ok := e.(*ir.Convert); ok && !literal && e.Type() == ir.Int64 && !convert.X.Type().Unsigned {
		return widened(convert.X)
	}
	return e
}

// leadingTerm writes the first term of p, together with the others that share a
// factor with it, and returns what is left.
//
//	n*i + n*j + k       =>       (i + j)*n, and k is left
func (w *writer) leadingTerm(p sym.Poly) (term ir.Expr, negative bool, rest sym.Poly) {
	first := p.Terms[0]
	for _, other := range p.Terms {
		for _, factor := range other.Atom.Factors {
			multiple, rest := w.p.table.Split(p, factor)
			if slices.Contains(rest.Terms, first) || multiple.IsConst() {
				continue
			}
			negative = !slices.ContainsFunc(multiple.Terms, func(term sym.Term) bool { return term.Coef > 0 })
			if negative {
				multiple = multiple.Neg()
			}
			sum := w.sum(multiple)
			return ir.NewBinary(ir.Mul, sum, following(sum, w.atom(factor))), negative, rest
		}
	}
	size := ir.NewInt(max(first.Coef, -first.Coef), w.t)
	return ir.NewBinary(ir.Mul, size, w.atom(first.Atom)), first.Coef < 0, sym.Poly{Const: p.Const, Terms: p.Terms[1:]}
}

func (w *writer) atom(a *sym.Atom) ir.Expr {
	if known := w.exprOf[a]; known != nil && known.Type().Kind == ir.Integer {
		return ir.NewConvert(known, w.t)
	}
	switch {
	case w.t.Unsigned:
		// Sums and products wrap around harmlessly, but nothing else does.
		if signed := w.write(a.Poly()); signed != nil {
			return ir.NewConvert(signed, w.t)
		}
	case a.Kind == sym.Quotient, a.Kind == sym.Exact:
		return ir.NewBinary(ir.Div, w.sum(a.Args[0]), w.sum(a.Args[1]))
	case a.Kind == sym.Maximum && a.Args[0].Add(a.Args[1]).Is(0) && w.p.file.Language == ir.Fortran:
		return ir.NewIntrinsic("abs", w.sum(a.Args[0]))
	case a.Kind == sym.Maximum:
		return ir.NewIntrinsic("max", w.sum(a.Args[0]), w.sum(a.Args[1]))
	case a.Kind == sym.Minimum:
		return ir.NewIntrinsic("min", w.sum(a.Args[0]), w.sum(a.Args[1]))
	case a.Tag == power{} && w.p.file.Language == ir.Fortran:
		return ir.NewBinary(ir.Pow, w.sum(a.Args[0]), w.sum(a.Args[1]))
	case a.Tag == power{} && a.Args[0].Is(2):
		// C has no integer power. A shift past the width is undefined, where doubling 0 is not.
		shift := ir.NewIntrinsic("min", w.sum(a.Args[1]), ir.NewInt(8*w.t.Size-2, w.t))
		return ir.NewBinary(ir.Shl, ir.NewConvert(ir.NewInt(1, ir.Int32), w.t), shift)
	}
	w.failed = true
	return ir.NewInt(0, w.t)
}

// writeCond returns c as an expression, or nil.
func (d *exprBuilder) writeCond(c *sym.Cond) ir.Expr {
	if c == sym.True || c == sym.False {
		return ir.NewBool(c == sym.True)
	}
	if c.Relation < sym.All {
		return d.writeComparison(c)
	}
	c = withCommonPartsFirst(d.p.table, c)
	op, parts := ir.AndThen, c.Parts
	if c.Relation == sym.Some {
		op = ir.OrElse
		parts = d.joinSigns(parts)
	} else {
		parts = joinBounds(d.p.table, c).Conjuncts()
	}
	var joined ir.Expr
	for _, part := range parts {
		e := d.writeCond(part)
		if e == nil {
			return nil
		}
		joined = ir.Join(op, joined, e)
	}
	return joined
}

// joinSigns turns the alternatives x >= n and -x >= n into one about ABS(x).
func (d *exprBuilder) joinSigns(parts []*sym.Cond) []*sym.Cond {
	t := d.p.table
	for i, a := range parts {
		for j, b := range parts[:i] {
			x, even := a.Poly.Sub(b.Poly).DivExact(2)
			if a.Relation != sym.NonNegative || b.Relation != sym.NonNegative || !even || len(x.Terms) == 0 {
				continue
			}
			if x.Terms[0].Coef < 0 {
				x = x.Neg()
			}
			bound, _ := a.Poly.Add(b.Poly).DivExact(-2)
			joined := t.GE(t.Max(x, x.Neg()), bound)
			if bound.Is(1) {
				joined = t.NE(x, sym.Int(0))
			} else if len(x.Terms) > 1 || x.Const != 0 || d.p.file.Language != ir.Fortran {
				continue
			}
			parts = slices.Delete(slices.Clone(parts), i, i+1)
			parts[j] = joined
			return d.joinSigns(parts)
		}
	}
	return parts
}

var comparisons = map[sym.Relation]ir.Op{sym.NonNegative: ir.Ge, sym.Zero: ir.Eq, sym.NonZero: ir.Ne}

// writeComparison puts each term on the side where it is positive.
func (d *exprBuilder) writeComparison(c *sym.Cond) ir.Expr {
	var left, right sym.Poly
	for _, term := range c.Poly.Terms {
		if term.Coef > 0 {
			left = left.AddScaled(term.Coef, term.Atom.Poly())
		} else {
			right = right.AddScaled(-term.Coef, term.Atom.Poly())
		}
	}
	op, constant := comparisons[c.Relation], c.Poly.Const
	if op == ir.Ge && constant == -1 {
		op = ir.Gt
		constant = 0
	}
	if left.IsConst() {
		left, right = right, left
		op = op.Mirrored()
		constant = -constant
	}
	// Either side may be beyond the range of its variables, for values that the loop itself takes in its stride.
	x, y := d.writeOffset(left), d.writeOffset(right.Plus(-constant))
	switch {
	case x == nil || y == nil:
		return nil
	case x.Type().Size != y.Type().Size:
		return ir.NewBinary(op, widened(x), widened(y))
	}
	return ir.NewBinary(op, x, y)
}

// writeAddress returns an address as a pointer plus elements, or nil.
func (d *exprBuilder) writeAddress(address sym.Poly) ir.Expr {
	base := baseOf(address)
	pointer := d.exprOf[base]
	if pointer == nil {
		return nil
	}
	size, ok := d.p.newWalker().sizeOf(pointer.Type().Elem)
	elements, rest := d.p.table.Divide(address.Sub(base.Poly()), d.p.known.Poly(size))
	if !ok || !rest.Is(0) || pointer.Type().Elem.Kind == ir.Void {
		return nil
	}
	if elements.Is(0) {
		return pointer
	}
	if offset := d.writeOffset(elements); offset != nil {
		return ir.NewBinary(ir.Add, pointer, offset)
	}
	return nil
}

// insideLoop returns a builder and a substitution that write values in terms
// of the loop's index, for use inside its body.
func (d *exprBuilder) insideLoop(lo, step sym.Poly) (*exprBuilder, *sym.Subst) {
	p, t := d.p, d.p.table
	index := t.Symbol(operation{name: "index"})
	counter := t.Quo(index.Poly().Sub(lo), step)
	byIndex := t.Replacing(map[*sym.Atom]sym.Poly{p.summary.counter: counter})
	return d.with(index, ir.NewRef(p.site.stmt.(*ir.Loop).Index)), byIndex
}
