package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file lets new code ask an array for its own bounds, and says when it may.
//
//	SIZE(G%U, 1), where G is a pointer       =>       ASSOCIATED(G), and then ALLOCATED(G%U)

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

// sameAs returns a test for the expressions that compute what e does.
func sameAs(e ir.Expr) func(ir.Expr) bool {
	return func(other ir.Expr) bool { return ir.Same(other, e) }
}

// Prerequisites returns the tests, in order, without which e could touch what is absent, or has no storage.
func Prerequisites(e ir.Expr) (tests []ir.Expr) {
	require := func(name string, subject ir.Expr) {
		test := askWhether(name, subject)
		if !slices.ContainsFunc(tests, sameAs(test)) {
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
		case ir.IsAllocatable(e):
			require("allocated", e)
		case ir.IsPointer(e):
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
		isUnsized := isWholeName(e) && ir.IsArray(e) && e.Type().Size == 0 && syntax.IsDesignator(e)
		if isUnsized && !slices.ContainsFunc(arrays, sameAs(e)) {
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
	path := ir.Path(array)
	mayBeMissing := func(part ir.Expr) bool { return ir.IsDeferred(part) || ir.Is[*ir.Index](part) }
	if v := ir.VarOf(path[0]); v != nil && !v.Omittable && !slices.ContainsFunc(path[:len(path)-1], mayBeMissing) {
		return true
	}
	isSame := sameAs(array)
	loop, _ := p.site.stmt.(*ir.Loop)
	if loop != nil && (ir.Contains(loop.Lo, isSame) || ir.Contains(loop.Hi, isSame)) {
		return true
	}
	return slices.ContainsFunc(p.accesses, func(a *access) bool {
		return !a.isInCall() && slices.ContainsFunc(ir.Path(a.expr), isSame) && p.isOnlyInLoops(a)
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
	if !knowsItsBounds(array) || p.file.Language != ir.Fortran || p.code.Hidden["lbound"] || p.code.Hidden["ubound"] {
		return nil
	}
	if fixed := literalBounds(array); fixed != nil {
		return fixed
	}
	for k, d := range array.Type().Dims {
		lower := ask("lbound", array, k)
		if isOne(d.Start) || isOne(d.Lower) {
			lower = ir.NewInt(1, ir.Int32)
		}
		bounds = append(bounds, ir.Dim{Lower: lower, Upper: ask("ubound", array, k)})
	}
	return bounds
}

// knowsItsBounds leaves out the dummy arguments of old code, which may be declared shorter or longer than they are.
func knowsItsBounds(array ir.Expr) bool {
	t := array.Type()
	isBelieved := !syntax.IsDummy(ir.VarOf(array)) || syntax.IsDerived(t.Element())
	return syntax.HasDescriptor(t) || syntax.HasDeclaredSize(t) && isBelieved
}

// mayName reports whether a designator can be evaluated before the loop, once its [Prerequisites] hold.
func (p *prover) mayName(e ir.Expr) bool {
	return !slices.ContainsFunc(ir.Path(e), ir.IsExpr[*ir.Index]) || p.mayAsk(e)
}
