package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file sizes the copy of an array that each thread gets. A pool is far bigger
// than its use, and a dummy argument may be declared shorter or longer than it is.
//
//	REAL W(100000)
//	W(1) to W(N) are used       =>       each thread has a W(N)
//
//	REAL F(1)
//	F(1 + K*I), I from 0 to N   =>       each thread has an F(1 + K*N), if K >= 0

// StackArray is the size in bytes up to which a thread's copy of an array may go on its stack.
const StackArray = 16384

// Copy is the shape of a thread's copy of an array.
type Copy struct {
	// Bounds is nil for anything but an array.
	Bounds []ir.Dim
	// Whole is set if Bounds are the declared ones.
	Whole bool
	// Spills is set if the loop may go past the last of Bounds. Otherwise they hold every element that it may touch.
	Spills bool
	// Grows is set, with Spills, if only the run can tell how far the loop goes. The last of Bounds has no Upper.
	Grows bool
	// Tested is set if the copy is right only under the loop's Condition, and for two trips or more.
	Tested bool
	// Checked is set if a [Speculation] leaves it to the run to show that the array is work space.
	Checked bool
	// Parting is set if the copy stands only for a part of the array.
	Parting *Parting
	// View is set if the loop has no variable for the array.
	View *View
}

// sizer measures a group under a run-time test, which it may add to.
type sizer struct {
	*prover
	group []*access
	test  *sym.Cond
	// mayTest is set if the sizer may add to test, and hasTested once a result rests on that.
	mayTest, hasTested bool
	// isEarly is set if the bounds need to be right only just before the loop.
	isEarly bool
	// trimsColumns is set if the columns of a matrix are going to be copied only as far as they are used.
	trimsColumns bool
}

// writeBound returns nil if a bound cannot be written.
func (s *sizer) writeBound(value sym.Poly) ir.Expr {
	if s.isEarly {
		return s.exprBuilder().write(value)
	}
	return s.writeLasting(value)
}

// assuming runs a question about the iterations of a loop before which c holds.
func (p *prover) assuming(c *sym.Cond, question func()) {
	defer func(inRange *sym.Cond) { p.inRange = inRange }(p.inRange)
	p.inRange = p.table.And(p.inRange, c)
	question()
}

// require reports whether c holds in every iteration, if need be by a test that long loops can pass.
func (s *sizer) require(c *sym.Cond) bool {
	t := s.table
	if s.proves(s.inRange, c) {
		return true
	}
	if !s.mayTest {
		return false
	}
	s.hasTested = true
	test := s.test
	for _, broken := range s.cases(t.And(t.Not(c), s.inRange)) {
		if !isHopeless(test) && s.possible(t.And(broken, test)) {
			test = s.narrowed(test, broken, s.longLoops())
		}
	}
	if isHopeless(test) {
		return false
	}
	s.test = test
	return true
}

// requireForwardStrides asks that no variable stride is negative. Each end of a range is then one value.
func (s *sizer) requireForwardStrides() {
	t := s.table
	var strides []*sym.Cond
	for _, a := range s.group {
		for _, f := range s.loopsAround(a) {
			stride, _ := t.Split(a.address(t), f.counter)
			if !stride.IsConst() && mayRise(stride) && !stride.Any(s.counted) {
				strides = ir.AppendNew(strides, t.GE(stride, sym.Int(0)))
			}
		}
	}
	for _, forward := range strides {
		s.require(forward)
	}
}

// mayRise reports whether a stride looks positive.
func mayRise(stride sym.Poly) bool {
	isPositive := func(term sym.Term) bool { return term.Coef > 0 }
	return stride.IsConst() && stride.Const > 0 || slices.ContainsFunc(stride.Terms, isPositive)
}

// measure returns the greatest value that of may give for the group, if none is negative and it can be written.
func (s *sizer) measure(of func(*access) (span, bool)) (last sym.Poly, ok bool) {
	var touched span
	given := sym.True
	if s.mayTest {
		given = s.test
	}
	s.assuming(given, func() { touched, ok = s.hull(s.group, of) })
	s.hasTested = s.hasTested || given != sym.True
	return touched.hi, ok && s.writeBound(touched.hi) != nil && s.requireNonNegative(touched.lo)
}

func (s *sizer) requireNonNegative(value sym.Poly) bool {
	if least := value.Atom(); least != nil && least.Kind == sym.Minimum {
		return s.requireNonNegative(least.Args[0]) && s.requireNonNegative(least.Args[1])
	}
	return s.require(s.table.GE(value, sym.Int(0)))
}

// copyOf returns a shape for the copy of v, or none. If reads is set, every element in it exists in v.
// It takes a run-time test only if it would otherwise find no shape for which isUsable holds.
func (s *sizer) copyOf(v *ir.Var, reads bool, isUsable func(Copy) bool) Copy {
	if s.mayTest {
		return s.shape(v, reads)
	}
	if c := s.shape(v, reads); isUsable(c) {
		return c
	}
	s.mayTest = true
	s.requireForwardStrides()
	return s.shape(v, reads)
}

func (s *sizer) shape(v *ir.Var, reads bool) Copy {
	dims := s.currentDims(v)
	if len(dims) == 0 && !s.isEarly {
		bounds := s.askedBounds(ir.NewRef(v))
		return Copy{Bounds: bounds, Whole: bounds != nil}
	}
	if len(dims) == 0 {
		return Copy{}
	}
	declared := Copy{Bounds: dims, Whole: true}
	isSized := syntax.HasDeclaredSize(v.Type)
	isSmall := 0 < v.Type.Size && v.Type.Size <= StackArray
	isHidden := slices.ContainsFunc(s.group, func(a *access) bool { return a.hidden })
	if isSized && !syntax.IsDummy(v) && (isSmall || isHidden) {
		return declared
	}
	last, measured := s.lastTouched(v)
	var extent sym.Poly
	if isSized {
		_, extent, _ = s.newWalker().dimension(&v.Type.Dims[len(dims)-1])
		extent = s.known.Poly(extent)
	}
	fits := measured && isSized && s.proves(s.inRange, s.table.GT(extent, last))
	switch {
	case fits && (last.Plus(1).Equal(extent) || isSmall && !reads):
		return declared
	case measured && (fits || !reads):
		return s.copyUpTo(dims, last)
	case measured && isSized && !syntax.IsDummy(v):
		return s.copyUpTo(dims, s.table.Min(last, extent.Plus(-1)))
	case measured && s.requireReached(v, last):
		return s.copyUpTo(dims, last)
	case isSized && (!reads || syntax.StatesItsSize(v)):
		declared.Spills = syntax.IsDummy(v)
		return declared
	}
	return Copy{}
}

// currentDims returns the dimensions of an array or of what a pointer points to,
// if its bounds still have the values that they had when it was declared.
func (p *prover) currentDims(v *ir.Var) []ir.Dim {
	if v.Type.Kind == ir.Pointer {
		return []ir.Dim{{Lower: ir.NewInt(0, ir.Int32)}}
	}
	w := p.newWalker()
	isCurrent := func(bound *ir.Expr) bool {
		return *bound == nil ||
			ir.IsWritable(*bound) && w.declaredBound(bound).Atom() != p.table.Symbol(declared{bound})
	}
	for i := range v.Type.Dims {
		if d := &v.Type.Dims[i]; d.Lower == nil || v.Type.Size == 0 && !(isCurrent(&d.Lower) && isCurrent(&d.Upper)) {
			return nil
		}
	}
	return slices.Clone(v.Type.Dims)
}

// lastTouched returns the greatest subscript, counted from 0, that the group may use in v's slowest dimension.
func (s *sizer) lastTouched(v *ir.Var) (last sym.Poly, ok bool) {
	dims := s.currentDims(v)
	if _, literal := ir.Literal(dims[len(dims)-1].Lower); !literal {
		return last, false
	}
	return s.measure(s.slowestSubscript(v))
}

// slowestSubscript returns a way to tell where an access of the group lies in v's slowest dimension.
func (s *sizer) slowestSubscript(v *ir.Var) func(*access) (span, bool) {
	t, start := s.table, s.startOfGroup(v)
	stride, isSized := s.slowestStride(v)
	return func(a *access) (span, bool) {
		if a.size <= 0 || !isSized {
			return span{}, false
		}
		offset := a.address(t).Sub(start)
		if stride.IsConst() && stride.Const > 0 {
			element, within := t.Divide(offset, stride)
			if within.IsConst() && within.Const >= 0 && within.Const+a.size <= stride.Const {
				return span{element, element}, true
			}
		}
		subscript, ok := lastSubscript(a)
		hasOwnSubscripts := ok && a.origin.Equal(start) && a.dims[len(a.dims)-1].stride.Equal(stride)
		if hasOwnSubscripts && sameShape(a.location, a.location) {
			return subscript, true
		}
		// A callee that is given a column may be shown to stay in it.
		column, within := t.Divide(offset, stride)
		staysInColumn := t.Between(sym.Int(0), within, stride.Plus(-a.size))
		return span{column, column}, a.isInCall() && !stride.IsConst() && s.require(t.Or(t.Not(a.guard), staysInColumn))
	}
}

// startOfGroup returns the address of the array that v is, or points to.
func (s *sizer) startOfGroup(v *ir.Var) sym.Poly {
	if v.Type.Kind == ir.Array {
		return s.newWalker().locateVar(v).origin
	}
	return s.group[0].base().Poly()
}

// slowestStride returns the bytes between the elements of v that differ by one in their slowest subscript.
func (p *prover) slowestStride(v *ir.Var) (stride sym.Poly, ok bool) {
	w := p.newWalker()
	stride, ok = w.sizeOf(v.Type.Elem)
	for i := range len(v.Type.Dims) - 1 {
		_, extent, _ := w.dimension(&v.Type.Dims[i])
		stride = p.table.Mul(stride, extent)
	}
	return p.known.Poly(stride), ok
}

// requireReached reports whether the loop surely touches v at a slowest subscript of last or more, so that all of v
// up to there exists. Each access is tried in the iteration of its loops that takes it furthest.
func (s *sizer) requireReached(v *ir.Var, last sym.Poly) bool {
	t, subscriptOf := s.table, s.slowestSubscript(v)
	if len(v.Type.Dims) > 1 && !s.trimsColumns {
		return false // the last column may be short
	}
	if greater := last.Plus(-last.Const).Atom(); greater != nil && greater.Kind == sym.Maximum {
		isMissed := func(end sym.Poly) bool { return !s.requireReached(v, end.Plus(last.Const)) }
		return !slices.ContainsFunc(greater.Args, isMissed)
	}
	reached := sym.False
	for _, a := range s.withoutRepeats(slices.Clone(s.group)) {
		at, _ := subscriptOf(a)
		furthest := corner{at.hi, t.And(s.inRange, a.guard)}
		for _, f := range s.loopsAround(a) {
			counter := sym.Int(0)
			if stride, _ := t.Split(furthest.value, f.counter); f.counted && mayRise(stride) {
				counter = f.last
			}
			there := t.Replacing(map[*sym.Atom]sym.Poly{f.counter: counter})
			isRun := t.GE(counter, sym.Int(0))
			furthest = corner{there.Poly(furthest.value), t.And(there.Cond(furthest.needed), isRun)}
		}
		happens := t.And(furthest.needed, s.test)
		if !happens.Any(s.onData) && s.proves(happens, t.GE(furthest.value, last)) && !s.proves(happens, reached) {
			reached = t.Or(reached, s.dropImplied(furthest.needed, s.test))
		}
	}
	return s.require(reached)
}

// copyUpTo returns a copy whose slowest dimension ends at last, counted from 0.
func (s *sizer) copyUpTo(dims []ir.Dim, last sym.Poly) Copy {
	slowest := &dims[len(dims)-1]
	first, _ := ir.Literal(slowest.Lower)
	slowest.Upper = s.writeBound(last.Plus(first))
	if slowest.Upper == nil {
		return Copy{}
	}
	return Copy{Bounds: dims}
}

// growingCopy returns a copy of v whose slowest dimension has no end, or none.
func (p *prover) growingCopy(v *ir.Var) Copy {
	dims := p.currentDims(v)
	if len(dims) == 0 {
		return Copy{}
	}
	slowest := &dims[len(dims)-1]
	if _, literal := ir.Literal(slowest.Lower); !literal {
		return Copy{}
	}
	slowest.Upper = nil
	return Copy{Bounds: dims, Spills: true, Grows: true}
}
