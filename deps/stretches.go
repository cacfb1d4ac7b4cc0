package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file tests at run time that pointers and targets are apart. It takes the addresses of elements, since that of a
// whole array with gaps may be the address of a copy.
//
//	DO I = 1, N              SIZE(P) .GT. 0 .AND. SIZE(Q) .GT. 0, and then
//	   P(I) = Q(I)    =>     LOC(P(UBOUND(P,1))) .LT. LOC(Q(LBOUND(Q,1))) .OR. ...

// stretch is the memory of a whole array or a scalar, provided that its tests hold.
type stretch struct {
	// first and last are the addresses of the elements at its ends.
	first, last ir.Expr
	element     *ir.Type
	tests       []ir.Expr
}

// designatorsApart returns a test that the arrays or scalars which two groups lie in share no byte, or nil.
func (p *prover) designatorsApart(a, b []*access) ir.Expr {
	x, y := p.stretchOf(a), p.stretchOf(b)
	if x == nil || y == nil {
		return nil
	}
	precedes := func(x, y *stretch) ir.Expr {
		if x.element.Kind != ir.Complex && x.element.IsScalar() && ir.SameScalar(x.element, y.element) {
			return ir.NewBinary(ir.Lt, x.last, y.first)
		}
		return ir.NewBinary(ir.Le, ir.Offset(x.last, x.element.Size), y.first)
	}
	apart := ir.Join(ir.OrElse, precedes(x, y), precedes(y, x))
	if x.first == x.last && y.first == y.last && x.element.Kind != ir.Complex && ir.SameScalar(x.element, y.element) {
		apart = ir.NewBinary(ir.Ne, x.first, y.first)
	}
	return ir.Join(ir.AndThen, slices.Concat(x.tests, y.tests, []ir.Expr{apart})...)
}

// endsOfStretch is [prover.endsOf] for a group that has no plain variable.
func (p *prover) endsOfStretch(group []*access) (start, end ir.Expr, exists []ir.Expr) {
	s := p.stretchOf(group)
	if s == nil {
		return nil, nil, nil
	}
	return s.first, ir.Offset(s.last, s.element.Size), append(Prerequisites(s.first), s.tests...)
}

// asksBounds reports whether a test of overlap is of that long kind.
func asksBounds(test ir.Expr) bool {
	return ir.Contains(test, func(e ir.Expr) bool { return syntax.Subject(e) != nil })
}

// stretchOf returns nil unless one designator holds all of a group, and means the same before the loop.
func (p *prover) stretchOf(group []*access) *stretch {
	whole := p.holderOf(group)
	if whole == nil || slices.ContainsFunc(inquiryNames, func(name string) bool { return p.code.Hidden[name] }) {
		return nil
	}
	t := syntax.DeclaredType(whole)
	address := func(e ir.Expr) ir.Expr { return &ir.AddressOf{Typed: ir.Typed{T: ir.Int64}, X: e} }
	s := &stretch{first: address(whole), element: t.Element()}
	if !s.element.IsScalar() {
		return nil // the size of a record is the compiler's to choose
	}
	s.last = s.first
	if t.Kind != ir.Array {
		return s
	}
	if !knowsItsBounds(whole) {
		return p.touchedStretch(group, s)
	}
	corner := func(name string) ir.Expr {
		element := &ir.Index{Typed: ir.Typed{T: s.element}, Base: whole}
		for k, d := range t.Dims {
			sub := ask(name, whole, k)
			if start, ok := ir.IntValue(d.Start); ok && name == "lbound" && !ir.IsConfigurable(d.Start) {
				sub = ir.NewInt(start, ir.Int32)
			}
			element.Subs = append(element.Subs, sub)
		}
		return address(element)
	}
	s.first, s.last = corner("lbound"), corner("ubound")
	size := &ir.Intrinsic{Typed: ir.Typed{T: ir.Int32}, Name: "size", Args: []ir.Expr{whole}}
	s.tests = []ir.Expr{ir.NewBinary(ir.Gt, size, ir.NewInt(0, ir.Int32))}
	switch {
	case isContiguous(whole):
	case len(t.Dims) == 1:
		s.tests = append(s.tests, ir.NewBinary(ir.Le, s.first, s.last))
	default:
		s.tests = append(s.tests, askWhether("is_contiguous", whole))
	}
	return s
}

var inquiryNames = []string{"loc", "size", "lbound", "ubound", "is_contiguous"}

// touchedStretch is stretchOf for a dummy argument whose declaration is not to be believed.
func (p *prover) touchedStretch(group []*access, s *stretch) *stretch {
	touched := p.blockOf(group)
	if touched == nil {
		return nil
	}
	s.first, s.last = touched.start, ir.Offset(touched.end, -s.element.Size)
	return s
}

// holderOf returns the longest designator that holds all of a group and has no subscripts at its end, or nil.
func (p *prover) holderOf(group []*access) ir.Expr {
	for _, a := range group {
		if !syntax.IsDesignator(a.expr) {
			continue
		}
		for _, whole := range slices.Backward(ir.Path(a.expr)) {
			if isWholeName(whole) && p.standsAlone(whole) && p.holds(whole, group) && p.mayName(whole) {
				return whole
			}
		}
	}
	if whole := p.spellBase(group[0].base()); whole != nil && p.holds(whole, group) {
		return whole
	}
	return nil
}

// holds reports whether every access of a group lies in a designator whose place the loop leaves alone.
func (p *prover) holds(whole ir.Expr, group []*access) bool {
	w := p.newWalker()
	s := w.section(whole)
	if s.base() == nil || s.size <= 0 || slices.ContainsFunc(w.accesses, p.mayChange) {
		return false
	}
	own := translate(p.known, nil).access(&access{location: s.location, guard: p.inRange})
	isPart := func(a axis) bool { return !a.isWhole }
	isWholeObject := len(s.dims) == len(s.axes) && !s.inRecord && !slices.ContainsFunc(s.axes, isPart)
	owners, _ := p.owners(own.origin)
	return !slices.ContainsFunc(group, func(a *access) bool {
		if isWholeObject && a.base() == own.base() {
			theirs, _ := p.owners(a.origin)
			return len(owners) > 0 && a.size == 0 || !slices.EqualFunc(owners, theirs, sym.Poly.Equal)
		}
		return a.isInCall() || !slices.ContainsFunc(ir.Path(a.expr), sameAs(whole))
	})
}
