package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file speeds up MATMUL. The packed product beats the compiler's library only if it is compiled for wide vectors,
// since the library picks its kernel at run time. Otherwise each thread calls the library on a strip of the result.
//
//	C = MATMUL(A, B)    =>    PARALLEL DO J = 1, N, WIDTH
//	                             C(:,J:MIN(J+WIDTH-1,N)) = MATMUL(A, B(:,J:MIN(J+WIDTH-1,N)))

const (
	// libraryGain is how much faster than plain loops the library multiplies.
	libraryGain = 8
	// leastStrip is the width at which the library has paid for packing its left operand.
	leastStrip = 16
	// fixedStrips is their number where the result must not depend on the number of threads.
	fixedStrips = 16
)

// wideVector is the least size of a register, in bytes, with which the packed product wins.
const wideVector = 32

func (k *contest) enterProduct(array *ir.ArrayStatement) {
	// The default machine is a guess, which says nothing of the compiler's flags.
	if k.Machine != "" && k.machine().Vector >= wideVector && k.c.inPlace == nil {
		if o, estimate, ok := k.planReordered(k.c); ok {
			k.lead(o, estimate.Time(0))
			return
		}
	}
	k.enterStrips(array)
}

func (k *contest) enterStrips(array *ir.ArrayStatement) {
	c, n := k.c, k.c.nest
	if array.Strip == nil || n.Loop.Step != nil || !isIndependent(n) || n.Facts.NeedsNewCode() {
		c.whyNotThreaded = "its matrix product is best left to the library in one piece"
		return
	}
	v := version.New(version.Threads)
	v.Note, v.Reordered, v.Presumed = "threads on strips of the product", array.Rounds, n.Facts.Presumed
	v.Require(n.Facts.Condition)
	v.NeedTrips(1)

	kind := n.Loop.Index.Type
	first, last, width := v.Temporary("first", kind), v.Temporary("last", kind), v.Temporary("width", kind)
	strips := ir.NewInt(fixedStrips, kind)
	if !n.Reproducible {
		threads := v.Temporary("nthreads", ir.Int32)
		v.Body, strips = []ir.Stmt{&ir.CountThreads{Var: threads}}, ir.NewConvert(ir.NewRef(threads), kind)
	}
	share := ir.Offset(build.Quotient(build.Position(n.Loop, n.Loop.Hi), strips), 1)
	if n.MinWork > 0 {
		share = build.Greater(share, ir.NewInt(leastStrip, kind))
		v.ExtraSizeTests = []ir.Expr{n.AtLeast(2 * leastStrip)}
	}
	end := ir.Offset(build.Plus(ir.NewRef(first), ir.NewRef(width)), -1)
	each := build.Count(first, n.Loop.Lo, n.Loop.Hi,
		build.Assign(last, build.Smaller(end, n.Loop.Hi)), array.Strip(ir.NewRef(first), ir.NewRef(last)))
	each.Step = ir.NewRef(width)
	v.Body = append(v.Body, build.Assign(width, share),
		build.Directive("parallel for", each, ir.Clause{Name: "private", Vars: []*ir.Var{last}}))

	if isMatrix := len(array.Stmt.(*ir.Assign).Target.Type().Dims) > 1; isMatrix {
		k.enterOnly(v, libraryGain)
	} else {
		k.enterOnly(v, 1)
	}
}

// keepsLibraryCalls reports whether new code has left as written the statements whose loops would be slower than the
// compiler's library, or would round in a way that is not allowed.
func (p *planner) keepsLibraryCalls(c *candidate, v *version.Version, code []ir.Stmt) bool {
	var spans []ir.Span
	ir.Walk([]ir.Stmt{c.stmt}, func(s ir.Stmt) bool {
		if p.needsLibrary(s) {
			spans = append(spans, s.At().Span)
		}
		return true
	})
	hasOne := func(callee *ir.Routine) bool { return ir.ContainsStmt(callee.Body, p.needsLibrary) }
	keeps := !slices.ContainsFunc(v.Inlined, hasOne)
	ir.WalkWritten(code, func(s ir.Stmt) bool {
		keeps = keeps && !(ir.IsLoop(s) && slices.Contains(spans, s.At().Span) && c.stmt.At().Span != s.At().Span)
		return !ir.Is[*ir.Verbatim](s)
	})
	return keeps
}

func (p *planner) needsLibrary(s ir.Stmt) bool {
	block := ir.ArrayBlock(s)
	if block == nil {
		return false
	}
	isBig := block.Array.Elements < 0 || block.Array.Elements >= fewElements
	return block.Array.Multiplies && isBig || block.Array.Rounds && p.OptionsAt(s).Roundoff < 2
}
