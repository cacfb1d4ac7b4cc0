package deps

import (
	"maps"
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file writes the values and the addresses of a trace in terms of the loops' indexes.
//
//	row = a + i*n;
//	for (j = 0; j < n; j++)
//	    *row++ = 0;              is a[(long)i * n + j]

// spelling is an expression of the nest whose value is one atom, and where it stands.
type spelling struct {
	expr ir.Expr
	at   *Point
}

// spellingOf returns how the nest writes an atom: one that it does not change, or a load.
func (t *Trace) spellingOf(a *sym.Atom) spelling {
	if t.spellings == nil {
		t.spellings = map[*sym.Atom]spelling{}
		for _, pt := range t.points {
			ir.Exprs(pt.Stmt, func(e ir.Expr) { ir.Inspect(e, pt.learnSpelling) })
		}
	}
	return t.spellings[a]
}

func (pt *Point) learnSpelling(e ir.Expr) bool {
	t, kind := pt.trace, e.Type().Kind
	isLoad := syntax.IsDesignator(e) && ir.VarOf(e) == nil
	if kind != ir.Integer && (kind != ir.Pointer || !isLoad) || ir.Is[*ir.Convert](e) && isLossless(e.(*ir.Convert)) {
		return true
	}
	if ir.Is[*ir.Paren](e) || ir.HasEffects(e) || !isLoad && !t.p.standsAlone(e) {
		return true
	}
	if a := t.inIndexes(pt.value(e)).Atom(); a != nil && t.spellings[a].expr == nil {
		t.spellings[a] = spelling{e, pt}
	}
	return true
}

func isLossless(e *ir.Convert) bool {
	from := e.X.Type()
	return from.Kind == ir.Integer && (from.Size < e.T.Size || e.T.Size == 8)
}

// ClosedForms writes closed forms for a nest in which some scalars are no longer to be assigned.
type ClosedForms struct {
	// IsKept reports whether a variable will still be changed. The others keep their values from before the nest.
	IsKept func(*ir.Var) bool
}

// builderFor returns a builder that can write a value, given in terms of indexes, at a point; or nil.
func (c ClosedForms) builderFor(pt *Point, value sym.Poly) *exprBuilder {
	before := pt.trace.p.exprBuilder()
	b := &exprBuilder{p: before.p, exprOf: map[*sym.Atom]ir.Expr{}, visible: before.visible}
	if !c.learn(pt, b, value) {
		return nil
	}
	return b
}

func (c ClosedForms) learn(pt *Point, b *exprBuilder, value sym.Poly) bool {
	return !slices.ContainsFunc(value.Terms, func(term sym.Term) bool { return !c.learnAtom(pt, b, term.Atom) })
}

func (c ClosedForms) learnAtom(pt *Point, b *exprBuilder, a *sym.Atom) bool {
	if e := c.atom(pt, a); e != nil {
		b.exprOf[a] = e
		return true
	}
	if a.Kind == sym.Symbol || a.Kind == sym.Counter || a.Kind == sym.Gate || a.Kind == sym.Wrapped {
		return false
	}
	failsAtom := func(factor *sym.Atom) bool { return !c.learnAtom(pt, b, factor) }
	failsValue := func(arg sym.Poly) bool { return !c.learn(pt, b, arg) }
	return !slices.ContainsFunc(a.Factors, failsAtom) && !slices.ContainsFunc(a.Args, failsValue)
}

// atom returns an expression for an atom as a whole, or nil.
func (c ClosedForms) atom(pt *Point, a *sym.Atom) ir.Expr {
	t := pt.trace
	switch tag := a.Tag.(type) {
	case indexOf:
		if slices.Contains(pt.Loops(), tag.loop) {
			return ir.NewRef(tag.loop.Stmt.(*ir.Loop).Index)
		}
		return nil
	case entry, named:
		e := t.p.exprBuilder().exprOf[a]
		if v := ir.VarOf(e); v == nil || c.IsKept(v) {
			return nil
		}
		return e
	case loaded:
		return c.load(pt, a)
	}
	if s := t.spellingOf(a); s.expr != nil && !varies(a.Poly()) && t.p.standsAlone(s.expr) {
		return s.expr
	}
	return nil
}

func (c ClosedForms) load(pt *Point, a *sym.Atom) ir.Expr {
	s := pt.trace.spellingOf(a)
	isOutOfScope := sym.NewTest(func(inner *sym.Atom) bool {
		index, ok := inner.Tag.(indexOf)
		return ok && !slices.Contains(pt.Loops(), index.loop)
	})
	if s.expr == nil || isOutOfScope.Atom(a) {
		return nil
	}
	if pt.trace.p.standsAlone(s.expr) {
		return s.expr
	}
	return c.designator(s.at, s.expr)
}

// designator writes a reference anew from its address, with no variable that the nest changes.
func (c ClosedForms) designator(pt *Point, e ir.Expr) ir.Expr {
	if member, ok := ir.Bare(e).(*ir.Member); ok {
		if base := c.designator(pt, member.Base); base != nil {
			return &ir.Member{Typed: ir.Typed{T: member.T}, Base: base, Field: member.Field}
		}
		return nil
	}
	a := pt.access(e)
	if a.size <= 0 || a.partial {
		return nil
	}
	return c.element(pt, pt.settled(a.address(pt.trace.p.table)), e.Type())
}

// tentatively runs a question, and drops what it has required if it has no answer.
func (t *Trace) tentatively(question func() ir.Expr) (answer ir.Expr) {
	required := t.required
	attempt(func() { answer = question() })
	if answer == nil {
		t.required = required
	}
	return answer
}

// Value returns the closed form of an integer or a pointer at a point, or nil. An integer may come in a wider type.
func (c ClosedForms) Value(pt *Point, e ir.Expr) ir.Expr {
	return pt.trace.tentatively(func() ir.Expr {
		value := pt.settled(pt.value(e))
		if e.Type().Kind == ir.Pointer {
			return c.pointer(pt, value, e.Type())
		}
		return c.integer(pt, pt.trace.inIndexes(value), e.Type().Size <= 4 && !e.Type().Unsigned)
	})
}

// Element returns a reference as an element of an array that the nest does not move, or nil.
func (c ClosedForms) Element(pt *Point, e ir.Expr) ir.Expr {
	return pt.trace.tentatively(func() ir.Expr { return c.designator(pt, e) })
}

// withStarts puts in the values that the variables which the nest changes are known to start from.
func (t *Trace) withStarts(value sym.Poly) sym.Poly {
	return t.p.table.NewSubst(func(_ *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		start, ok := a.Tag.(entry)
		if !ok || find(t.p.summary.start, start.object) == nil {
			return sym.Poly{}, false
		}
		return t.p.known.Atom(a), true
	}).Poly(value)
}

// integer writes a value that is given in terms of indexes. isNarrow says that it fits 32 bits.
func (c ClosedForms) integer(pt *Point, value sym.Poly, isNarrow bool) ir.Expr {
	value = pt.trace.withStarts(value)
	b := c.builderFor(pt, value)
	if b == nil {
		return nil
	}
	isStep := func(term sym.Term) bool { return isIndex(term.Atom) && term.Coef*term.Coef == 1 }
	onlyIndexes := len(slices.DeleteFunc(slices.Clone(value.Terms), isStep)) == 0
	// The parts of a product, or of a sum of data, may overflow where the whole does not.
	if onlyIndexes || isPlain(value) || isNarrow && value.Degree() <= 1 && !value.Any(sym.NewTest(isData)) {
		return b.write(value)
	}
	return b.writeWide(b.overOneDivisor(value))
}

// pointer writes an address as a pointer of the given type.
func (c ClosedForms) pointer(pt *Point, address sym.Poly, t *ir.Type) ir.Expr {
	if a := pt.trace.inIndexes(address).Atom(); a != nil {
		if same := c.atom(pt, a); same != nil && pt.trace.haveOneShape(same.Type().Elem, t.Elem) {
			return same
		}
	}
	element, ok := c.element(pt, address, t.Elem).(*ir.Index)
	if !ok || len(element.Subs) != 1 || element.Base.Type().Kind != ir.Pointer {
		return nil
	}
	if offset, isLiteral := ir.Literal(element.Subs[0]); isLiteral && offset == 0 {
		return element.Base
	}
	return ir.NewBinary(ir.Add, element.Base, element.Subs[0])
}

// element writes what lies at an address: it starts from the array or the pointer
// that the address is an offset from, and takes the offset apart by the strides of its type.
func (c ClosedForms) element(pt *Point, address sym.Poly, want *ir.Type) ir.Expr {
	t := pt.trace
	address = t.inIndexes(address)
	base := baseOf(address)
	if base == nil || isTarget(base) {
		return nil
	}
	root, offset := c.atom(pt, base), address.Sub(base.Poly())
	if o := objectAt(base); o != nil {
		v := t.nameFor(o)
		if v == nil || o.Owner != nil || v.Selector != nil {
			return nil
		}
		root, offset = ir.NewRef(v), address.Sub(t.p.newWalker().locateVar(v).origin)
	} else if root != nil {
		root, offset = c.throughPointer(pt, root, offset)
	}
	for root != nil && !isSameKind(root.Type(), want) {
		root, offset = c.inside(pt, root, offset)
	}
	if !offset.Is(0) {
		return nil
	}
	return root
}

// nameFor returns the one variable by which the nest names an object, or nil.
func (t *Trace) nameFor(o *object) *ir.Var {
	var names []*ir.Var
	for v := range maps.Keys(t.p.exprBuilder().visible) {
		if v.Storage != nil && t.p.objectOf(v) == o {
			names = append(names, v)
		}
	}
	if len(names) != 1 || o.Start < 0 && len(o.Vars) > 1 {
		return nil
	}
	return names[0]
}

// isSameKind reports whether an object of one type can be read as the other with no cast.
func isSameKind(a, b *ir.Type) bool {
	switch {
	case a.Kind != b.Kind || a.Volatile || b.Volatile || a.Kind == ir.Array:
		return false
	case a.Kind == ir.Pointer:
		return isSameKind(a.Elem, b.Elem)
	case a.Kind == ir.Struct:
		return len(a.Fields) > 0 && slices.Equal(a.Fields, b.Fields)
	}
	return a.IsScalar() && ir.SameScalar(a, b)
}

// haveOneShape is isSameKind for arrays too.
func (t *Trace) haveOneShape(a, b *ir.Type) bool {
	if a.Kind != ir.Array || b.Kind != ir.Array {
		return isSameKind(a, b)
	}
	x, okX := t.p.newWalker().sizeOf(a)
	y, okY := t.p.newWalker().sizeOf(b)
	return okX && okY && x.Equal(y) && t.haveOneShape(a.Elem, b.Elem)
}

// throughPointer returns the element of a pointer in which an offset lies, and the offset within that.
func (c ClosedForms) throughPointer(pt *Point, pointer ir.Expr, offset sym.Poly) (ir.Expr, sym.Poly) {
	target := pointer.Type().Elem
	size, ok := pt.trace.p.newWalker().sizeOf(target)
	if !ok || target.Kind == ir.Void {
		return nil, offset
	}
	position, within := pt.split(offset, size)
	if position.Is(0) && target.Kind == ir.Struct {
		return &ir.Deref{Typed: ir.Typed{T: target}, X: pointer}, within
	}
	sub := c.integer(pt, position, false)
	if sub == nil {
		return nil, offset
	}
	return &ir.Index{Typed: ir.Typed{T: target}, Base: pointer, Subs: []ir.Expr{sub}}, within
}

// inside returns the element or the member of an object in which an offset lies, and the offset within that.
func (c ClosedForms) inside(pt *Point, whole ir.Expr, offset sym.Poly) (ir.Expr, sym.Poly) {
	t := whole.Type()
	if t.Kind == ir.Array {
		return c.insideArray(pt, whole, offset)
	}
	for _, field := range t.Fields {
		holdsOffset := field.Offset <= offset.Const && offset.Const < field.Offset+field.Type.Size
		if holdsOffset && !t.Union && field.Bits == 0 && field.Name != "" {
			return &ir.Member{Typed: ir.Typed{T: field.Type}, Base: whole, Field: field}, offset.Plus(-field.Offset)
		}
	}
	return nil, offset
}

// insideArray requires that the subscripts stay in their bounds, but for the last of a whole variable.
func (c ClosedForms) insideArray(pt *Point, array ir.Expr, offset sym.Poly) (ir.Expr, sym.Poly) {
	t, table, w := array.Type(), pt.trace.p.table, pt.trace.p.newWalker()
	stride, ok := w.sizeOf(t.Elem)
	if !ok || t.Dims[0].Lower == nil {
		return nil, offset
	}
	position, within := pt.split(offset, stride)
	var lowers, extents, strides []sym.Poly
	elements := sym.Int(1)
	for k := range t.Dims {
		lower, extent, _ := w.dimension(&t.Dims[k])
		lowers = append(lowers, lower)
		extents = append(extents, extent)
		strides = append(strides, elements)
		elements = table.Mul(elements, extent)
	}
	subs := make([]ir.Expr, len(t.Dims))
	for k := len(subs) - 1; k >= 0; k-- {
		var sub sym.Poly
		sub, position = pt.split(position, strides[k])
		isOpenEnded := k == len(subs)-1 && ir.VarOf(array) != nil
		inBounds := table.Between(sym.Int(0), pt.trace.toCounters.Poly(sub), extents[k].Plus(-1))
		if !isOpenEnded && !pt.require(inBounds) {
			return nil, offset
		}
		subs[k] = c.integer(pt, sub.Add(lowers[k]), len(subs) > 1)
		if subs[k] == nil {
			return nil, offset
		}
	}
	return &ir.Index{Typed: ir.Typed{T: t.Elem}, Base: array, Subs: subs}, within
}
