package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file lets new code ask an array for its own bounds and addresses, and says when it may.
//
//	DO I = 1, N              ASSOCIATED(P) .AND. ASSOCIATED(Q), and then
//	   P(I) = Q(I)    =>     LOC(P(UBOUND(P,1))) .LT. LOC(Q(LBOUND(Q,1))) .OR. ...

// ask returns SIZE, LBOUND or UBOUND of one dimension, counted from 0.
func ask(name string, array ir.Expr, k int) ir.Expr {
	args := []ir.Expr{array, ir.NewInt(int64(k+1), ir.Int32)}
	if len(syntax.DeclaredType(array).Dims) > 1 {
		return &ir.Intrinsic{Typed: ir.Typed{T: ir.Int32}, Name: name, Args: args}
	}
	// A vector may have more elements than a default integer counts.
	return &ir.Intrinsic{Typed: ir.Typed{T: ir.Int64}, Name: name, Args: append(args, ir.NewInt(8, ir.Int32))}
}

func askWhether(name string, subject ir.Expr) ir.Expr {
	return &ir.Intrinsic{Typed: ir.Typed{T: ir.Bool}, Name: name, Args: []ir.Expr{subject}}
}

// Prerequisites returns the tests, in order, without which e could touch what is absent, or has no storage.
func Prerequisites(e ir.Expr) (tests []ir.Expr) {
	require := func(name string, subject ir.Expr) {
		test := askWhether(name, subject)
		if !slices.ContainsFunc(tests, func(other ir.Expr) bool { return ir.Same(other, test) }) {
			tests = append(tests, test)
		}
	}
	var visit func(e ir.Expr, asked string)
	visit = func(e ir.Expr, asked string) {
		ir.Operands(e, func(operand ir.Expr) {
			if operand == syntax.Subject(e) {
				visit(operand, e.(*ir.Intrinsic).Name)
			} else {
				visit(operand, "")
			}
		})
		if v := ir.VarOf(e); v != nil && v.Omittable && asked != "present" {
			require("present", e)
		}
		switch {
		case asked == "present" || asked == "allocated" || asked == "associated":
		case syntax.IsAllocatable(e):
			require("allocated", e)
		case syntax.IsPointer(e):
			require("associated", e)
		}
	}
	if e != nil {
		visit(e, "")
	}
	return tests
}

// learnShapes finds spellings for the bounds that only the arrays themselves know: the loop's own, if it has any.
func (d *exprBuilder) learnShapes() {
	p := d.p
	if p.file.Language != ir.Fortran {
		return
	}
	var arrays []ir.Expr
	ir.WalkExprs([]ir.Stmt{p.site.stmt}, func(e ir.Expr) bool {
		if subject := syntax.Subject(e); subject != nil && e.Type().Kind == ir.Integer && e.At().HasText() {
			d.learnShape(e, subject)
		}
		isListed := func(other ir.Expr) bool { return ir.Same(other, e) }
		if isWholeName(e) && isArray(e) && e.Type().Size == 0 && syntax.IsDesignator(e) && !slices.ContainsFunc(arrays, isListed) {
			arrays = append(arrays, e)
		}
		return true
	})
	for _, array := range arrays {
		d.learnBounds(array)
	}
	for _, a := range where(p.accesses, (*access).isInCall) {
		d.learnFromCallee(a)
	}
}

func (d *exprBuilder) learnBounds(array ir.Expr) {
	for k, dim := range array.Type().Dims {
		if dim.Lower == nil || dim.Upper != nil {
			d.learnShape(ask("size", array, k), array)
			d.learnShape(ask("lbound", array, k), array)
		}
	}
}

func (d *exprBuilder) learnShape(inquiry, array ir.Expr) {
	p := d.p
	if p.code.Hidden[inquiry.(*ir.Intrinsic).Name] || !p.standsAlone(inquiry) || !p.mayAsk(array) {
		return
	}
	value := p.known.Poly(p.newWalker().peek(inquiry)).Atom()
	if value == nil || d.exprOf[value] != nil {
		return
	}
	switch value.Tag.(type) {
	case lowerIn, extentIn, extentOf, operation:
		d.exprOf[value] = inquiry
	}
}

// mayAsk reports whether the descriptor of an array exists before the loop: it lies behind nothing that may be missing,
// or else the loop reaches it whenever its inner loops run.
func (p *prover) mayAsk(array ir.Expr) bool {
	path := syntax.Path(array)
	mayBeMissing := func(part ir.Expr) bool { return syntax.IsDeferred(part) || ir.Is[*ir.Index](part) }
	if v := ir.VarOf(path[0]); v != nil && !v.Omittable && !slices.ContainsFunc(path[:len(path)-1], mayBeMissing) {
		return true
	}
	isSame := func(e ir.Expr) bool { return ir.Same(e, array) }
	loop, _ := p.site.stmt.(*ir.Loop)
	if loop != nil && (ir.Contains(loop.Lo, isSame) || ir.Contains(loop.Hi, isSame)) {
		return true
	}
	return slices.ContainsFunc(p.accesses, func(a *access) bool {
		return !a.isInCall() && slices.ContainsFunc(syntax.Path(a.expr), isSame) && p.isOnlyInLoops(a)
	})
}

// isOnlyInLoops reports whether an access stands under no other tests than those of its counted loops.
func (p *prover) isOnlyInLoops(a *access) bool {
	ranges := p.inRange
	for f := a.frame; f != nil; f = f.outer {
		if !f.counted {
			return false
		}
		ranges = p.table.And(ranges, f.inRange)
	}
	return ranges.Includes(a.guard)
}

// mayCopy reports whether threads can have copies of an array or a record.
func (p *prover) mayCopy(v *ir.Var) bool {
	t := v.Type.Element()
	if v.Omittable || v.Storage.Class == ir.Indirect || ownsStorage(t) || t.RunsCode {
		return false
	}
	if !v.Allocatable {
		return !v.Optional
	}
	return v.Type.Kind == ir.Array && find(p.summary.start, p.objects.DescriptorOf(v)) == nil
}

// askedBounds returns the bounds that a whole array gives for itself, or nil if they are not to be believed.
func (p *prover) askedBounds(array ir.Expr) (bounds []ir.Dim) {
	t := array.Type()
	isSized := syntax.HasDescriptor(t) || syntax.HasDeclaredSize(t) && (!syntax.IsDummy(ir.VarOf(array)) || syntax.IsDerived(t.Elem))
	if !isSized || p.file.Language != ir.Fortran || p.code.Hidden["lbound"] || p.code.Hidden["ubound"] {
		return nil
	}
	if fixed := literalBounds(array); fixed != nil {
		return fixed
	}
	for k, d := range t.Dims {
		lower := ask("lbound", array, k)
		if isOne(d.Start) || isOne(d.Lower) {
			lower = ir.NewInt(1, ir.Int32)
		}
		bounds = append(bounds, ir.Dim{Lower: lower, Upper: ask("ubound", array, k)})
	}
	return bounds
}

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
	if !syntax.HasDescriptor(t) && !syntax.HasDeclaredSize(t) || syntax.IsDummy(ir.VarOf(whole)) && !syntax.HasDescriptor(t) {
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
		for _, whole := range slices.Backward(syntax.Path(a.expr)) {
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
	isWholeObject := len(s.dims) == len(s.axes) && !s.inRecord && !slices.ContainsFunc(s.axes, func(a axis) bool { return !a.isWhole })
	owners, _ := p.owners(own.origin)
	return !slices.ContainsFunc(group, func(a *access) bool {
		if isWholeObject && a.base() == own.base() {
			theirs, _ := p.owners(a.origin)
			return len(owners) > 0 && a.size == 0 || !slices.EqualFunc(owners, theirs, sym.Poly.Equal)
		}
		return a.isInCall() || !slices.ContainsFunc(syntax.Path(a.expr), func(e ir.Expr) bool { return ir.Same(e, whole) })
	})
}

// mayName reports whether a designator can be evaluated before the loop, once its [Prerequisites] hold.
func (p *prover) mayName(e ir.Expr) bool {
	return !slices.ContainsFunc(syntax.Path(e), ir.IsExpr[*ir.Index]) || p.mayAsk(e)
}
