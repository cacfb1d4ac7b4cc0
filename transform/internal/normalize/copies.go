package normalize

import (
	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file gives the copying and the clearing of whole arrays the loops that the rest of a nest has.

// SpellCopies turns memcpy, and memset to zero, into loops over numbers.
//
//	memcpy(u, v, n*sizeof *u);      =>      for (k = 0; k < n; k++)
//	                                            u[k] = v[k];
func SpellCopies(f *Form) bool {
	return f.setBody(bottomUp(f.Loop.Body, func(s ir.Stmt) []ir.Stmt {
		if evaluation, ok := s.(*ir.Eval); ok && f.isCopy(evaluation.X) {
			if loop := f.copyingLoop(evaluation.X.(*ir.Call)); loop != nil {
				return loop
			}
		}
		return []ir.Stmt{s}
	}))
}

func (f *Form) isCopy(e ir.Expr) bool {
	call, ok := e.(*ir.Call)
	return ok && len(call.Args) == 3 && (f.Program.LibraryName(call) == "memcpy" || f.Program.LibraryName(call) == "memset")
}

// copyingLoop returns the loop that does what a call does, or nil.
func (f *Form) copyingLoop(call *ir.Call) []ir.Stmt {
	target := numbersAt(call.Args[0])
	if target == nil || ir.HasEffects(call.Args[2]) {
		return nil
	}
	element := target.Type().Elem
	to, from := ir.NewTemporary("to", target.Type()), ir.NewTemporary("from", target.Type())
	bytes, index := ir.NewTemporary("bytes", ir.Int64), ir.NewTemporary("k", ir.Int64)
	at := func(pointer *ir.Var) ir.Expr {
		return &ir.Index{Typed: ir.Typed{T: element}, Base: ir.NewRef(pointer), Subs: []ir.Expr{ir.NewRef(index)}}
	}
	code := []ir.Stmt{build.Assign(to, target), build.Assign(bytes, ir.NewConvert(call.Args[2], ir.Int64))}

	value := ir.NewInt(0, ir.Int32)
	if f.Program.LibraryName(call) == "memcpy" {
		source := numbersAt(call.Args[1])
		if source == nil || !ir.SameScalar(source.Type().Elem, element) || source.Type().Elem.Setting != element.Setting {
			return nil
		}
		code = append(code, build.Assign(from, source))
		value = at(from)
	} else if fill, isLiteral := ir.Literal(call.Args[1]); !isLiteral || fill != 0 {
		return nil
	}

	size := ir.NewInt(element.Size, ir.Int64)
	loop := build.Count(index, ir.NewInt(0, ir.Int64), ir.Offset(ir.NewBinary(ir.Div, ir.NewRef(bytes), size), -1),
		ir.NewAssign(at(to), value))
	splitsNumber := build.Compare(ir.Ne, ir.NewBinary(ir.Rem, ir.NewRef(bytes), size), 0)
	code = append(code, &ir.If{Cond: splitsNumber, Then: []ir.Stmt{&ir.Stop{}}}, loop)
	return build.Scoped([]*ir.Var{to, from, bytes, index}, code)
}

// numbersAt returns an argument as a pointer to the numbers that it points to, or nil.
func numbersAt(arg ir.Expr) ir.Expr {
	for ir.Is[*ir.Convert](ir.Bare(arg)) && arg.Type().Kind == ir.Pointer && arg.Type().Elem.Kind == ir.Void {
		arg = ir.Bare(arg).(*ir.Convert).X
	}
	t := arg.Type()
	if t.Kind != ir.Pointer && t.Kind != ir.Array || ir.HasEffects(arg) {
		return nil
	}
	element := t.Elem.Element()
	if !element.IsArithmetic() || element.Volatile || element.Size > 8 && element.Kind == ir.Real {
		return nil // a long double has padding, which an assignment need not copy
	}
	return &ir.Convert{Typed: ir.Typed{T: ir.PointerTo(element.Unqualified())}, X: arg, Implicit: true}
}

// Unflatten takes row by row a loop that runs straight through a matrix.
//
//	DO K = 1, N*N                DO J = 0, N-1
//	   U(K) = V(K)        =>        DO I = 0, N-1
//	                                   K = 1 + J*N + I
//	                                   U(K) = V(K)
func Unflatten(f *Form) bool {
	isFlat := func(s ir.Stmt) bool { return unrollingOf(s) == 1 && !ir.ContainsStmt(ir.BodyOf(s), ir.IsLoop) }
	isDeep := func(s ir.Stmt) bool { return ir.IsLoop(s) && ir.ContainsStmt(ir.BodyOf(s), ir.IsLoop) }
	if !ir.ContainsStmt(f.Loop.Body, isDeep) || f.traced() == nil {
		return false
	}
	var visit func([]*deps.Point) []ir.Stmt
	visit = func(points []*deps.Point) (result []ir.Stmt) {
		for _, pt := range points {
			loop, isLoop := pt.Stmt.(*ir.Loop)
			if isLoop && isFlat(loop) && len(pt.Loops()) == 1 {
				if count, length := pt.Rows(); count != nil {
					result = append(result, f.byRows(loop, count, length)...)
					continue
				}
			}
			result = append(result, withPoints(pt.Stmt, pt, visit))
		}
		return result
	}
	body := visit(f.trace.Root.Bodies[0])
	test := f.trace.Test()
	if !f.setBody(body) {
		return false
	}
	f.require(test)
	return true
}

func (f *Form) byRows(flat *ir.Loop, count, length ir.Expr) []ir.Stmt {
	saves, locals, header := pinned(flat)
	t := f.indexType()
	row, column := ir.NewTemporary("row", t), ir.NewTemporary(flat.Index.Name, t)
	wide := func(e ir.Expr) ir.Expr { return ir.NewConvert(e, ir.Int64) }
	position := build.Plus(build.Times(wide(ir.NewRef(row)), wide(length)), wide(ir.NewRef(column)))
	first := ir.NewInt(0, t)
	inner := replaceLoop(header, column, first, ir.Offset(length, -1), nil, build.Plus(wide(header.Lo), position))
	rows := build.Count(row, first, ir.NewConvert(ir.Offset(count, -1), t), inner...)
	return build.Scoped(append(locals, row), append(saves, rows))
}
