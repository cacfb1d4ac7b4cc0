package stack

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file tells the Fortran statements for which gfortran may hold a whole array value somewhere.
//
//	A = A + B            needs none
//	A = A(N:1:-1)        reads other elements than it stores
//	CALL F(A(1,:))       gathers its argument

var (
	// inquiries read no element of their argument.
	inquiries = strings.Fields(`size lbound ubound shape len kind rank present allocated associated is_contiguous
		storage_size sizeof epsilon huge tiny`)
	// folds reduce an array expression to a scalar as they go, unless they are given a dimension.
	folds = strings.Fields(`sum product maxval minval all any count dot_product iall iany iparity parity norm2`)
	// shuffles need their whole argument, or make their whole result, at once.
	shuffles = strings.Fields(`matmul transpose cshift eoshift pack unpack spread reshape transfer
		maxloc minloc findloc`)
)

// needsTemporary reports whether the compiler may hold a whole array value of a statement somewhere.
func needsTemporary(s ir.Stmt) (needs bool) {
	switch s := s.(type) {
	case *ir.Assign:
		if ir.IsArray(s.Target) && readsOtherPart(s.Value, s.Target) {
			return true
		}
		// A function on the right of a whole array writes straight into it.
		if call, ok := s.Value.(*ir.Intrinsic); ok && isWhole(s.Target) &&
			!slices.ContainsFunc(call.Args, isComputedArray) {
			return false
		}
	case *ir.Opaque:
		if m := s.Masked; m != nil && len(s.Bodies) == 0 {
			const simplest = 3 // a mask, a target and a value
			only, isAssignment := ir.Only[*ir.Assign](m.Body)
			if len(s.Operands) > simplest || isAssignment && readsOtherPart(only.Value, only.Target) {
				return true
			}
		}
		assignsArray := strings.HasPrefix(s.What, "an assignment") && ir.IsArray(s.Operands[0])
		if assignsArray && readsOtherPart(s.Operands[1], s.Operands[0]) {
			return true
		}
		if s.What == "ASSOCIATE" && slices.ContainsFunc(s.Operands, isComputedArray) {
			return true
		}
	}
	ir.Exprs(s, func(e ir.Expr) { needs = needs || holdsWhole(e) })
	return needs
}

func isComputedArray(e ir.Expr) bool { return ir.IsArray(e) && rootOf(e) == nil }

// readsOtherPart reports whether e reads the storage of target other than element by element in step with it.
func readsOtherPart(e, target ir.Expr) (reads bool) {
	v := rootOf(target)
	ir.Inspect(e, func(x ir.Expr) bool {
		call, _ := x.(*ir.Intrinsic)
		if other := rootOf(x); other != nil && v != nil {
			mayMeet := other.Storage == v.Storage && !areOtherComponents(x, target) ||
				other.Storage != v.Storage && other.Reachable && v.Reachable
			reads = reads || mayMeet && ir.IsArray(x) && !isSamePart(x, target)
			return false
		}
		if call != nil && slices.Contains(shuffles, call.Name) {
			reads = reads || v != nil && ir.Mentions(call, v)
		}
		return call == nil || !slices.Contains(inquiries, call.Name)
	})
	return reads
}

// isSamePart reports whether two references are the same array or the same section.
func isSamePart(a, b ir.Expr) bool {
	x, isSection := a.(*ir.Index)
	y, isSectionToo := b.(*ir.Index)
	if !isSection || !isSectionToo {
		return ir.Same(a, b)
	}
	return ir.Same(x.Base, y.Base) && slices.EqualFunc(x.Subs, y.Subs, isSameSubscript)
}

func isSameSubscript(a, b ir.Expr) bool {
	x, isRange := a.(*ir.Triplet)
	y, isRangeToo := b.(*ir.Triplet)
	if isRange && isRangeToo {
		return isSameSubscript(x.Lo, y.Lo) && isSameSubscript(x.Hi, y.Hi) && isSameSubscript(x.Step, y.Step)
	}
	return a == b || a != nil && b != nil && ir.Same(a, b)
}

// holdsWhole reports whether e passes an array value to a function, or gets one from it.
func holdsWhole(e ir.Expr) (holds bool) {
	ir.Inspect(e, func(x ir.Expr) bool {
		switch x := x.(type) {
		case *ir.Call:
			holds = holds || ir.IsArray(x) || slices.ContainsFunc(x.Args, isGathered)
		case *ir.Intrinsic:
			if slices.Contains(inquiries, x.Name) {
				return false
			}
			holds = holds || slices.Contains(shuffles, x.Name) || slices.Contains(folds, x.Name) && ir.IsArray(x)
		case *ir.OpaqueExpr:
			holds = holds || slices.Contains(shuffles, x.Function) || slices.Contains(folds, x.Function)
		case *ir.Binary:
			holds = holds || x.Op == ir.Concat
		case *ir.Aggregate:
			holds = true
		}
		return !holds
	})
	return holds
}

// isGathered reports whether an argument is copied: a section with gaps, or one component of an array's elements.
func isGathered(arg ir.Expr) bool {
	return ir.IsArray(arg) && !isContiguous(arg)
}

// isContiguous reports whether an argument is passed as it lies.
func isContiguous(arg ir.Expr) bool {
	section, ok := arg.(*ir.Index)
	if !ok || !isWhole(section.Base) {
		return isWhole(arg)
	}
	whole := true
	for _, sub := range section.Subs {
		triplet, ok := sub.(*ir.Triplet)
		if ir.IsArray(sub) && (!ok || !whole || triplet.Step != nil) {
			return false
		}
		whole = whole && ok && triplet.Lo == nil && triplet.Hi == nil
	}
	return true
}

// rootOf returns the variable that e is, or is a part of. Unlike [ir.LeadingVar], it stops at parentheses,
// which make a value, and at a substring.
func rootOf(e ir.Expr) *ir.Var {
	switch e := e.(type) {
	case *ir.Index:
		return rootOf(e.Base)
	case *ir.Member:
		return rootOf(e.Base)
	}
	return ir.VarOf(e)
}

// isWhole reports whether e is a variable, or a component of a single record.
func isWhole(e ir.Expr) bool {
	component, ok := e.(*ir.Member)
	return ir.VarOf(e) != nil || ok && !ir.IsArray(component.Base)
}

// areOtherComponents reports whether two parts of a variable lie in different components of it.
func areOtherComponents(a, b ir.Expr) bool {
	first, second := componentsOf(a), componentsOf(b)
	for i := range min(len(first), len(second)) {
		if first[i].Pointer || second[i].Pointer {
			return false
		}
		if first[i].Name != second[i].Name {
			return true
		}
	}
	return false
}

func componentsOf(e ir.Expr) []*ir.Field {
	switch e := e.(type) {
	case *ir.Index:
		return componentsOf(e.Base)
	case *ir.Member:
		return append(componentsOf(e.Base), e.Field)
	}
	return nil
}
