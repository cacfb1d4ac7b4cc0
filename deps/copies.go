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
}

// copyOf returns a shape for the copy of v, or none. If reads is set, every element in it exists in v.
func (p *prover) copyOf(v *ir.Var, group []*access, reads bool) Copy {
	dims := p.currentDims(v)
	if len(dims) == 0 {
		return Copy{}
	}
	declared := Copy{Bounds: dims, Whole: true}
	isSized := syntax.HasDeclaredSize(v.Type)
	isSmall := 0 < v.Type.Size && v.Type.Size <= StackArray
	isHidden := slices.ContainsFunc(group, func(a *access) bool { return a.hidden })
	if isSized && !syntax.IsDummy(v) && (isSmall || isHidden) {
		return declared
	}
	last, measured := p.lastTouched(v, group)
	var extent sym.Poly
	if isSized {
		_, extent, _ = p.newWalker().dimension(&v.Type.Dims[len(dims)-1])
		extent = p.known.Poly(extent)
	}
	fits := measured && isSized && p.proves(p.inRange, p.table.GT(extent, last))
	switch {
	case fits && (last.Plus(1).Equal(extent) || isSmall && !reads):
		return declared
	case measured && (fits || !reads):
		return p.copyUpTo(dims, last)
	case measured && isSized && !syntax.IsDummy(v):
		return p.copyUpTo(dims, p.table.Min(last, extent.Plus(-1)))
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

// lastTouched returns the greatest subscript, counted from 0, that a group may use in v's slowest dimension.
func (p *prover) lastTouched(v *ir.Var, group []*access) (last sym.Poly, ok bool) {
	whole, dims := location{origin: group[0].base().Poly()}, p.currentDims(v)
	if v.Type.Kind == ir.Array {
		whole = p.newWalker().locateVar(v)
	}
	touched, ok := p.hull(group, func(a *access) (span, bool) {
		if len(dims) == 1 && a.size == v.Type.Elem.Size && a.size > 0 {
			element, exact := a.address(p.table).Sub(whole.origin).DivExact(a.size)
			return span{element, element}, exact
		}
		s, ok := lastSubscript(a)
		return s, ok && a.call == nil && a.origin.Equal(whole.origin) && sameShape(a.location, a.location)
	})
	_, literal := ir.Literal(dims[len(dims)-1].Lower)
	if !ok || !literal || !p.proves(p.inRange, p.table.GE(touched.lo, sym.Int(0))) {
		return last, false
	}
	return touched.hi, p.writeLasting(touched.hi) != nil
}

// copyUpTo returns a copy whose slowest dimension ends at last, counted from 0.
func (p *prover) copyUpTo(dims []ir.Dim, last sym.Poly) Copy {
	slowest := &dims[len(dims)-1]
	first, _ := ir.Literal(slowest.Lower)
	slowest.Upper = p.writeLasting(last.Plus(first))
	if slowest.Upper == nil {
		return Copy{}
	}
	return Copy{Bounds: dims}
}
