package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file tests at run time what a call that passes one array twice has really
// passed: most often separate parts of it, or the very same part to be updated in place.
//
//	DO I = 1, N                  LOC(Y) .EQ. LOC(X) .OR.
//	   Y(I) = 2*X(I)     =>      LOC(Y) + 4*N .LE. LOC(X) .OR. LOC(X) + 4*N .LE. LOC(Y)

// harmless returns a test that two groups, which may be one object, make no dependence; or nil.
// If keepsOrder is set each iteration runs as written, on the arrays themselves, and so they may also be the very same.
func (p *prover) harmless(a, b []*access, keepsOrder bool) ir.Expr {
	if p.file.Language == ir.C {
		test := p.apart(a, b)
		if test != nil && keepsOrder && p.GetsPointerTwice(p.code) {
			address := func(group []*access) ir.Expr {
				return ir.NewConvert(p.pointerTo(group, p.exprBuilder()), AddressType)
			}
			test = ir.Join(ir.OrElse, p.inPlace(a, b, ir.NewBinary(ir.Eq, address(a), address(b))), test)
		}
		return test
	}
	x, y := p.blockOf(a), p.blockOf(b)
	if x == nil || y == nil {
		return p.designatorsApart(a, b)
	}
	var same, rows ir.Expr
	if keepsOrder && p.seemsPassed(a, b, startAlike) {
		same = p.inPlace(a, b, ir.NewBinary(ir.Eq, x.address, y.address))
	}
	if p.seemsPassed(a, b, areOfMatrix) {
		rows = p.rowsApart(x, y)
	}
	return ir.Join(ir.OrElse, same, precedes(x, y), precedes(y, x), rows)
}

// inPlace returns a test that two groups start at one address, as same says, and then carry no dependence; or nil.
func (p *prover) inPlace(a, b []*access, same ir.Expr) ir.Expr {
	x, y := a[0].base(), b[0].base()
	isWhole := func(base *sym.Atom) bool {
		o := objectAt(base)
		return base != nil && (o == nil || o.Uniform && !o.IsScalar())
	}
	if !isWhole(x) || !isWhole(y) {
		return nil
	}
	together := slices.Clone(a)
	for _, other := range b {
		moved := *other
		moved.origin = other.origin.Sub(y.Poly()).Add(x.Poly())
		together = append(together, &moved)
	}
	for d := range p.carried(together) {
		if p.summary.height == 0 || p.meetsNearby(d) {
			return nil
		}
		return p.alsoApart(same, together)
	}
	return same
}

// alsoApart adds to a test the range test of a group, or returns nil.
func (p *prover) alsoApart(test ir.Expr, group []*access) ir.Expr {
	apart := p.rangesApart(group, false)
	if apart == sym.True {
		return test
	}
	if apart == sym.False || literals(apart) > maxLiterals {
		return nil
	}
	if written := p.exprBuilder().writeCond(apart); written != nil {
		return ir.Join(ir.AndThen, test, written)
	}
	return nil
}

// block is the part of a Fortran variable that a loop touches.
type block struct {
	group []*access
	// address is the variable's; start is the first byte touched and end the one after the last.
	address, start, end ir.Expr
	// extent gives the same range in units of stride bytes, which with bySubscripts are those of the slowest dimension.
	extent       span
	stride       sym.Poly
	bySubscripts bool
}

func addressOfVar(v *ir.Var) ir.Expr {
	return &ir.AddressOf{Typed: ir.Typed{T: ir.Int64}, X: ir.NewRef(v)}
}

func (p *prover) blockOf(group []*access) *block {
	v, hidden := p.soleName(group)
	if v == nil || hidden || !p.exprBuilder().visible[v] || p.code.Hidden["loc"] || v.Storage.Class == ir.Indirect {
		return nil
	}
	if syntax.HasDescriptor(v.Type) {
		return nil
	}
	b := &block{group: group, address: addressOfVar(v)}
	if v.Type.IsScalar() {
		b.start = b.address
		b.end = ir.Offset(b.address, v.Type.Size)
		return b
	}
	if v.Type.Kind != ir.Array {
		return nil
	}
	if stride, touched, ok := p.slowestRange(v, group); ok && p.delimit(b, stride, touched) {
		return b
	}
	return nil
}

// slowestRange returns the stride of an array's last dimension, and the subscripts that a group may use in it.
func (p *prover) slowestRange(v *ir.Var, group []*access) (stride sym.Poly, touched span, ok bool) {
	first, whole := group[0], p.newWalker().locateVar(v)
	touched, ok = p.hull(group, func(a *access) (span, bool) {
		s, ok := lastSubscript(a)
		hasOwnSubscripts := a.origin.Equal(whole.origin) && len(a.dims) == len(v.Type.Dims)
		return s, ok && hasOwnSubscripts && sameShape(a.location, first.location)
	})
	if !ok {
		return stride, touched, false
	}
	return first.dims[len(first.dims)-1].stride, touched, true
}

// fewElements at the start of an array may be counted as used when they are not.
const fewElements = 8

// delimit sets the range of a block, if that can be written.
func (p *prover) delimit(b *block, stride sym.Poly, touched span) bool {
	if touched.lo.IsConst() && 0 < touched.lo.Const && touched.lo.Const <= fewElements {
		touched.lo = sym.Int(0) // which keeps the test short
	}
	start, end := p.advance(b.address, stride, touched.lo), p.advance(b.address, stride, touched.hi.Plus(1))
	if start == nil || end == nil {
		return false
	}
	b.start, b.end = start, end
	b.extent = touched
	b.stride = stride
	return true
}

// advance returns address + stride*count, or nil. Without an address it returns the product alone.
func (p *prover) advance(address ir.Expr, stride, count sym.Poly) ir.Expr {
	if count.Is(0) && address != nil {
		return address
	}
	count = factored(p.table, count)
	factors := append([]sym.Poly{count}, factorsOf(stride)...)
	if stride.Is(1) && !count.IsConst() {
		factors = factorsOf(count)
	}
	offset := p.exprBuilder().writeProduct(factors)
	if address == nil || offset == nil {
		return offset
	}
	return ir.NewBinary(ir.Add, address, offset)
}

// factorsOf takes a stride apart into extents and the size of an element, as far as it can.
func factorsOf(stride sym.Poly) (factors []sym.Poly) {
	if terms := stride.Terms; stride.Const == 0 && len(terms) == 1 && terms[0].Atom.Kind == sym.Product {
		for _, factor := range terms[0].Atom.Factors {
			factors = append(factors, factor.Poly())
		}
		return append(factors, sym.Int(terms[0].Coef))
	}
	if bytes := stride.Content(); bytes > 0 && stride.Const%bytes == 0 {
		elements, _ := stride.DivExact(bytes)
		return []sym.Poly{elements, sym.Int(bytes)}
	}
	return []sym.Poly{stride}
}

// writeProduct returns a product in 64 bits, with its constants gathered in front; or nil.
func (d *exprBuilder) writeProduct(factors []sym.Poly) ir.Expr {
	var product ir.Expr
	constant := sym.Int(1)
	for _, factor := range factors {
		if factor.IsConst() {
			constant = constant.Scale(factor.Const)
			continue
		}
		e := d.writeWide(factor)
		switch {
		case e == nil:
			return nil
		case product == nil:
			product = e
		case factor.Atom() != nil:
			// Once the first variable is wide, so is the product.
			product = ir.NewBinary(ir.Mul, product, widened(d.writeOffset(factor)))
		default:
			product = ir.NewBinary(ir.Mul, product, e)
		}
	}
	if product == nil {
		return ir.NewInt(constant.Const, ir.Int64)
	}
	return ir.NewBinary(ir.Mul, ir.NewInt(constant.Const, ir.Int64), product)
}

// widened returns an integer as an operand of 64-bit arithmetic, which the other operand has to bring about.
func widened(e ir.Expr) ir.Expr {
	if _, literal := ir.Literal(e); literal || e.Type().Size == 8 {
		return ir.NewConvert(e, ir.Int64)
	}
	return &ir.Convert{Typed: ir.Typed{T: ir.Int64}, X: e, Implicit: true}
}

// rowsApart returns a test that two blocks of one matrix have no row in common, or nil.
func (p *prover) rowsApart(x, y *block) ir.Expr {
	a, b := x.group[0], y.group[0]
	if len(a.dims) != 2 || len(b.dims) != 2 || a.size != b.size || p.code.Hidden["modulo"] {
		return nil
	}
	above, okAbove := p.hull(x.group, firstSubscript)
	below, okBelow := p.hull(y.group, firstSubscript)
	if !okAbove || !okBelow {
		return nil
	}
	names := p.exprBuilder()
	bytes := func(value sym.Poly) ir.Expr { return names.writeProduct(factorsOf(value)) }
	pitchOfX, pitchOfY := a.dims[1].stride, b.dims[1].stride
	// Counted from the end of x's rows in some column, y's must start early enough to end before x's in the next.
	lead := bytes(above.hi.Plus(1).Sub(below.lo).Scale(a.size))
	rows := above.hi.Sub(above.lo).Add(below.hi.Sub(below.lo)).Plus(2)
	pitch, room := bytes(pitchOfX), bytes(pitchOfX.Sub(rows.Scale(a.size)))
	isAlike := names.writeCond(p.table.EQ(pitchOfX, pitchOfY))
	if lead == nil || pitch == nil || room == nil || isAlike == nil {
		return nil
	}
	gap := ir.NewBinary(ir.Sub, ir.NewBinary(ir.Sub, y.address, x.address), lead)
	divisor := ir.NewIntrinsic("max", pitch, ir.NewInt(1, ir.Int64))
	test := ir.NewBinary(ir.Le, ir.NewIntrinsic("modulo", gap, divisor), room)
	if !pitchOfX.Equal(pitchOfY) {
		test = ir.Join(ir.AndThen, test, isAlike)
	}
	columnsOf := func(rows span, pitch sym.Poly) Columns {
		if !rows.lo.IsConst() || rows.lo.Const < 0 || rows.lo.Const > fewElements {
			return Columns{}
		}
		return Columns{Used: bytes(rows.hi.Plus(1).Scale(a.size)), Pitch: bytes(pitch)}
	}
	p.columns[test] = [2]Columns{columnsOf(above, pitchOfX), columnsOf(below, pitchOfY)}
	return test
}

// Columns says that a loop uses only so many bytes at the top of each column of a block, and how far apart those start.
type Columns struct{ Used, Pitch ir.Expr }

// ColumnsOf returns what the two blocks of a test of overlap use, in its order, if an alternative of the test allows
// their columns to interleave and says no more than that.
func (p *Program) ColumnsOf(alternative ir.Expr) (columns [2]Columns, ok bool) {
	columns = p.columns[alternative]
	return columns, !slices.ContainsFunc(columns[:], func(c Columns) bool { return c.Used == nil || c.Pitch == nil })
}
