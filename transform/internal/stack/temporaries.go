package stack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file finds the Fortran statements for which gfortran makes a big array temporary. One of constant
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

// rootOf returns the variable that e is, or is a part of.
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

// extentsOf returns the shape of an array value, if the compiler knows it. Where only the product counts it may be
// flat.
func extentsOf(e ir.Expr) (extents []float64, fixed bool) {
	if component, ok := e.(*ir.Member); ok && ir.IsArray(component.Base) {
		return extentsOf(component.Base)
	}
	if !ir.IsArray(e) {
		return nil, false
	}
	switch e := e.(type) {
	case *ir.Index:
		if !isWhole(e.Base) {
			return extentsOf(e.Base)
		}
		return sectionExtents(e)
	case *ir.Intrinsic:
		if extents, fixed, known := intrinsicExtents(e); known {
			return extents, fixed
		}
	case *ir.ImpliedDo:
		length, fixed := rangeLength(e.Lo, e.Hi, e.Step)
		return []float64{length * float64(len(e.Items))}, fixed
	case *ir.Ref, *ir.Member, *ir.Call:
		return declaredExtents(e)
	}
	ir.Operands(e, func(x ir.Expr) {
		if !fixed {
			extents, fixed = extentsOf(x)
		}
	})
	return extents, fixed
}

func declaredExtents(e ir.Expr) (extents []float64, fixed bool) {
	for _, d := range e.Type().Dims {
		length, ok := rangeLength(d.Lower, d.Upper, nil)
		if v := ir.VarOf(e); !ok && v != nil && v.Local != nil && v.Local.Bytes > 0 {
			return []float64{float64(v.Local.Bytes / max(v.Type.Element().Size, 1))}, true
		} else if !ok {
			return nil, false
		}
		extents = append(extents, length)
	}
	return extents, true
}

func rangeLength(lo, hi, step ir.Expr) (float64, bool) {
	first, okFirst := ir.IntValue(lo)
	last, okLast := ir.IntValue(hi)
	stride, okStride := ir.IntValue(step)
	if step == nil {
		stride = 1
		okStride = true
	}
	if !okFirst || !okLast || !okStride || stride == 0 {
		return 0, false
	}
	return float64(max((last-first)/stride+1, 0)), true
}

func sectionExtents(e *ir.Index) (extents []float64, fixed bool) {
	for i, sub := range e.Subs {
		var length float64
		switch triplet, ok := sub.(*ir.Triplet); {
		case ok:
			d := e.Base.Type().Dims[i]
			length, fixed = rangeLength(cmp.Or(triplet.Lo, d.Lower), cmp.Or(triplet.Hi, d.Upper), triplet.Step)
		case ir.IsArray(sub):
			var vector []float64
			vector, fixed = extentsOf(sub)
			if fixed {
				length = vector[0]
			}
		default:
			continue
		}
		if !fixed {
			return nil, false
		}
		extents = append(extents, length)
	}
	return extents, fixed
}

// intrinsicExtents knows the functions whose result may be bigger than any argument.
func intrinsicExtents(e *ir.Intrinsic) (extents []float64, fixed, known bool) {
	first, fixed := extentsOf(e.Args[0])
	switch {
	case e.Name == "matmul":
		second, fixedToo := extentsOf(e.Args[1])
		if !fixed || !fixedToo {
			return nil, false, true
		}
		return slices.Concat(first[:len(first)-1], second[1:]), true, true
	case e.Name == "spread" && len(e.Args) > 2:
		copies, ok := ir.IntValue(e.Args[2])
		return append(first, float64(copies)), ok && (fixed || !ir.IsArray(e.Args[0])), true
	case e.Name == "reshape":
		shape, ok := e.Args[1].(*ir.Aggregate)
		if !ok {
			return first, fixed, true
		}
		for _, item := range shape.Items {
			length, constant := ir.IntValue(item)
			extents = append(extents, float64(length))
			ok = ok && constant
		}
		return extents, ok, true
	case e.Name == "transpose":
		slices.Reverse(first)
		return first, fixed, true
	}
	return nil, false, false
}
