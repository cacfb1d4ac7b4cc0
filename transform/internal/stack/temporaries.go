package stack

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file repairs the Fortran statements for which gfortran makes a big array temporary. One of constant
// size would go on the stack under -fopenmp, so a zero that only the run knows is added to the bounds.
//
//	A = TRANSPOSE(A)     =>     A(1+IZERO:,1+IZERO:) = TRANSPOSE(A(1+IZERO:,1+IZERO:))

// Zero starts the name of the variable that holds the zero.
const Zero = "izero"

// Unsizing is a statement, and its parts whose size must not be a constant.
type Unsizing struct {
	Stmt ir.Span
	// Arrays are whole arrays and sections; Counts are integers, such as the copies that SPREAD makes.
	Arrays, Counts []ir.Expr
}

func (m *repairer) unsizeTemporaries() {
	ir.WalkWritten(m.routine.Body, func(s ir.Stmt) bool {
		if !needsTemporary(s) {
			return true
		}
		if isUnsized(s) {
			m.unsizedBefore = append(m.unsizedBefore, Unsizing{Stmt: s.At().Span})
		}
		u := &unsizer{Unsizing: Unsizing{Stmt: s.At().Span}}
		opaque, _ := s.(*ir.Opaque)
		u.isForall = opaque != nil && opaque.What == "FORALL"
		if opaque != nil && opaque.What == "ASSOCIATE" {
			u.visitArguments(opaque.Operands)
		} else {
			ir.Exprs(s, u.visit)
		}
		if opaque != nil {
			u.Counts = append(u.Counts, opaque.Starts...)
		}
		if u.bytes <= smallFrame {
			return true
		}
		hasParts := len(u.Arrays) > 0 || len(u.Counts) > 0
		if hasParts && !u.failed && m.canUnsize(s, u.Unsizing) {
			u.Stmt.End = min(u.Stmt.End, lastEnd(slices.Concat(u.Arrays, u.Counts)))
			m.Unsized = append(m.Unsized, u.Unsizing)
		} else {
			m.warn(s.At().Span, "-fopenmp may put a big temporary of this statement on the stack; "+
				"-frecursive says that it fits")
		}
		return true
	})
}

// isUnsized reports whether an earlier run has added the zero to a statement.
func isUnsized(s ir.Stmt) bool {
	addsZero := func(e ir.Expr) bool {
		sum, ok := e.(*ir.Binary)
		if !ok || sum.Op != ir.Add {
			return false
		}
		v := ir.VarOf(withoutConversion(sum.Y))
		return v != nil && strings.HasPrefix(strings.ToLower(v.Name), Zero)
	}
	return ir.ContainsExpr([]ir.Stmt{s}, addsZero)
}

func lastEnd(parts []ir.Expr) (end int) {
	for _, part := range parts {
		end = max(end, part.At().Span.End)
	}
	return end
}

func (m *repairer) canUnsize(s ir.Stmt, u Unsizing) bool {
	r := m.routine
	isHidden := func(e ir.Expr) bool {
		e = withoutConversion(e)
		return !e.At().HasText() || e.At().Span.Source != m.file.Source
	}
	return r.CanDeclare && !s.At().Pinned && !slices.ContainsFunc(slices.Concat(u.Arrays, u.Counts), isHidden) &&
		(!r.Pure || m.startsBefore()) && !r.Hidden["lbound"]
}

func withoutConversion(e ir.Expr) ir.Expr {
	if convert, ok := e.(*ir.Convert); ok && convert.Implicit {
		return convert.X
	}
	return e
}

// unsizer collects the parts of one statement that have a constant size.
type unsizer struct {
	Unsizing
	// bytes is the size of the biggest array value, and failed is set if one cannot be unsized.
	bytes  float64
	failed bool
	// isForall is set for a FORALL, which may hold all that it stores.
	isForall bool
}

func (u *unsizer) visit(e ir.Expr) {
	bytes := float64(max(e.Type().Element().Size, 1))
	extents, fixed := extentsOf(e)
	for _, extent := range extents {
		bytes *= extent
	}
	if fixed {
		u.bytes = max(u.bytes, bytes)
	}
	switch e := e.(type) {
	case *ir.Ref:
		if fixed && ir.IsArray(e) && e.Var.Storage != nil {
			u.Arrays = append(u.Arrays, e)
		}
	case *ir.Member:
		if !isWhole(e) {
			u.visit(e.Base)
		} else if fixed {
			u.Arrays = append(u.Arrays, e)
		}
	case *ir.Index:
		if v := rootOf(e); !isWhole(e.Base) {
			u.visit(e.Base)
		} else if fixed && ir.IsArray(e) {
			u.Arrays = append(u.Arrays, e)
		} else if v != nil && !ir.IsArray(e) && v.Type.Size > 0 && u.isForall {
			u.bytes = max(u.bytes, float64(v.Type.Size))
		}
		for _, sub := range e.Subs {
			if !ir.Is[*ir.Triplet](sub) {
				u.visit(sub)
			}
		}
	case *ir.Call:
		u.failed = u.failed || fixed && bytes > smallFrame
		u.visitArguments(e.Args)
	case *ir.OpaqueExpr:
		if e.Function == "" {
			u.visitArguments(e.Operands)
		} else if !slices.Contains(inquiries, e.Function) {
			ir.Operands(e, u.visit)
		}
	case *ir.Binary:
		if e.Op == ir.Concat && e.T.Size > smallFrame {
			u.bytes = float64(e.T.Size)
			u.failed = true
		}
		ir.Operands(e, u.visit)
	case *ir.Intrinsic:
		u.visitIntrinsic(e, fixed)
	case *ir.ImpliedDo:
		if fixed {
			u.Counts = append(u.Counts, e.Hi)
		}
	case *ir.AddressOf:
	default:
		ir.Operands(e, u.visit)
	}
}

// visitArguments leaves alone the arrays that a routine gets as they lie.
func (u *unsizer) visitArguments(args []ir.Expr) {
	for _, arg := range args {
		if !ir.IsArray(arg) || !isContiguous(arg) {
			u.visit(arg)
		}
	}
}

func (u *unsizer) visitIntrinsic(e *ir.Intrinsic, fixed bool) {
	switch {
	case slices.Contains(inquiries, e.Name):
	case e.Name == "spread" && fixed:
		u.visit(e.Args[0])
		u.Counts = append(u.Counts, e.Args[2])
	case e.Name == "reshape" && fixed:
		u.visit(e.Args[0])
		u.Counts = append(u.Counts, e.Args[1])
	default:
		ir.Operands(e, u.visit)
	}
}
