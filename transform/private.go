package transform

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/partial"
)

// isNamedHere reports whether the routine has a name for a private variable.
func (n *nest) isNamedHere(private deps.Private) bool {
	return !private.Hidden || slices.Contains(n.routine.Vars, private.Var) || ir.CountUses(n.routine.Body, private.Var) > 0
}

// fitsClause reports whether OpenMP itself can make the copies of a variable.
func (n *nest) fitsClause(private deps.Private) bool {
	t := private.Var.Type
	if !n.isNamedHere(private) {
		return false
	}
	if private.Last == deps.Rewritten && !n.isOwn(private.Var) || private.Last != deps.Unused && private.Bounds != nil && !n.isOwn(private.Var) {
		// A clause stores all of it, and the caller may have relied on the rest being left alone.
		return false
	}
	if private.Bounds == nil {
		return t.Size <= deps.StackArray
	}
	// A configurable size may grow, unless the guard tests it.
	grows := slices.ContainsFunc(t.Dims, func(d ir.Dim) bool {
		return ir.Contains(d.Upper, func(e ir.Expr) bool {
			v := ir.VarOf(e)
			return v != nil && v.Configurable && !(n.facts.Presumed != nil && ir.Contains(n.facts.Presumed, func(test ir.Expr) bool { return fixes(test, v) }))
		})
	})
	return private.Whole && 0 < t.Size && t.Size <= deps.StackArray && !private.Var.Unlistable &&
		!(grows && t.Size > deps.StackArray/4)
}

func fixes(test ir.Expr, constant *ir.Var) bool {
	equality, ok := test.(*ir.Binary)
	return ok && equality.Op == ir.Eq && ir.VarOf(equality.X) == constant
}

// isOwn reports whether no caller of the routine can be using a variable meanwhile.
func (n *nest) isOwn(v *ir.Var) bool {
	return v.Storage.Class == ir.Automatic || n.routine.Kind == ir.MainProgram || n.routine.Symbol == "main"
}

// needsLastIteration reports whether the last iteration must run on the real
// variables, to leave in them what no clause can.
func (n *nest) needsLastIteration() bool {
	return slices.ContainsFunc(n.facts.Private, func(p deps.Private) bool { return p.Last != deps.Unused && !n.fitsClause(p) })
}

func (t *team) privatize(private deps.Private) bool {
	n, v := t.n, private.Var
	if private.Last == deps.Sporadic {
		n.refuse(v, fmt.Sprintf("%s is used after the loop, and only some iterations set it", v.Name), "set it in every iteration, or use another variable in the loop")
		return false
	}
	if n.facts.MayKeepAddress(v) {
		n.refuse(v, fmt.Sprintf("%s needs a copy for each thread, but the loop may keep or compare its address", v.Name), "")
		return false
	}
	if t.private = append(t.private, v); private.Bounds != nil {
		if t.did(privatizeStep); !n.enabled(privatizeStep) {
			return false
		}
	}
	if private.Tested {
		t.trips = max(t.trips, 2)
	}
	if n.needsLastIteration() {
		if t.resume == nil {
			t.resume, t.trips, t.plain = t.temporary(t.loop.Index.Name+"next", t.loop.Index.Type), 2, false
		}
		private.Last = deps.Unused
	}
	if !n.fitsClause(private) {
		return t.copyPrivate(private)
	}
	if private.CopyIn || private.Last == deps.Rewritten {
		t.list("firstprivate", "", v)
	}
	if private.Last != deps.Unused || !private.CopyIn {
		t.own(v, private.Last != deps.Unused)
	}
	return n.isListable(v)
}

func (t *team) copyPrivate(private deps.Private) bool {
	v := private.Var
	if private.Bounds == nil && v.Type.Size > deps.StackArray {
		t.n.refuse(v, fmt.Sprintf("%s needs a copy for each thread, and is too big for a thread's stack", v.Name), "")
		return false
	}
	if !t.n.isNamedHere(private) {
		if private.CopyIn || v.Type.Size == 0 {
			t.n.refuse(v, fmt.Sprintf("%s needs a copy for each thread, which this routine cannot fill", v.Name), "declare it here too")
			return false
		}
		private.Bounds = numericBounds(private.Bounds)
	}
	own, ok := t.rename(v, private.Bounds, false)
	if ok && private.CopyIn {
		t.sizeTests = append(t.sizeTests, t.n.outweighs(private.Bounds))
		t.enter = append(t.enter, eachElement(own, func(element func(*ir.Var) ir.Expr) []ir.Stmt {
			return []ir.Stmt{ir.NewAssign(element(own), element(v))}
		})...)
		// Without OpenMP the copy is all there is, and with it nobody writes the original.
	}
	return ok
}

// numericBounds spells bounds without the constants of the routine that declared them.
func numericBounds(bounds []ir.Dim) []ir.Dim {
	bounds = slices.Clone(bounds)
	for i, d := range bounds {
		lower, _ := ir.IntValue(d.Lower)
		upper, _ := ir.IntValue(d.Upper)
		bounds[i] = ir.Dim{Lower: ir.NewInt(lower, ir.Int32), Upper: ir.NewInt(upper, ir.Int32)}
	}
	return bounds
}

// withoutNames spells a type of constant size without the constants of the routine that declared it.
func withoutNames(t *ir.Type) *ir.Type {
	plain := t.Unqualified()
	if plain.Dims = numericBounds(t.Dims); t.Kind != ir.Struct {
		plain.Spelling, plain.Len = "", nil
	}
	if t.Kind == ir.Array {
		plain.Elem = withoutNames(t.Elem)
	}
	return plain
}

// withElement returns an array type with another kind of element.
func withElement(array, element *ir.Type) *ir.Type {
	if array.Kind != ir.Array {
		return element
	}
	return &ir.Type{Kind: ir.Array, Elem: withElement(array.Elem, element), Dims: array.Dims}
}

// rename gives each thread a variable of its own in place of v, of wider elements if asked.
// An array goes on the heap, unless it is sure to be small.
func (t *team) rename(v *ir.Var, bounds []ir.Dim, widens bool) (*ir.Var, bool) {
	kind := v.Type.Unqualified()
	if !slices.Contains(t.n.routine.Vars, v) && t.n.file.Language == ir.Fortran {
		kind = withoutNames(kind)
	}
	own := ir.NewTemporary(v.Name+"_own", kind)
	if bounds != nil {
		own.Type = &ir.Type{Kind: ir.Array, Elem: kind.Elem.Unqualified(), Dims: bounds}
		if widens {
			own.Type = withElement(own.Type, partial.Wide(own.Type.Element()))
		}
		bytes, fixed := ir.Literal(bytesOf(own.Type))
		if own.OnHeap = !fixed || bytes > deps.StackArray; !own.OnHeap {
			own.Type.Size = bytes
		}
	}
	t.copies, t.trips = append(t.copies, own), max(t.trips, 1)
	ok := t.replace(build.Renaming(v, own))
	if ok = ok && v.Type.Element().Kind != ir.Character; !ok {
		t.n.refuse(v, fmt.Sprintf("%s needs a copy for each thread, but its name cannot be replaced inside a macro or a statement function", v.Name), "")
	}
	return own, ok
}

// eachElement returns loops over every element of an array. body is given a way
// to name the present element in any array of that shape.
func eachElement(array *ir.Var, body func(element func(*ir.Var) ir.Expr) []ir.Stmt) []ir.Stmt {
	var indexes []*ir.Var
	var dims []ir.Dim
	var groups [][]ir.Expr
	for t := array.Type; t.Kind == ir.Array; t = t.Elem {
		var subs []ir.Expr
		for _, d := range slices.Backward(t.Dims) {
			index := ir.NewTemporary(fmt.Sprintf("ie%d", len(indexes)+1), d.Upper.Type())
			indexes, dims, subs = append(indexes, index), append(dims, d), slices.Insert(subs, 0, ir.NewRef(index))
		}
		groups = append(groups, subs)
	}
	code := body(func(v *ir.Var) ir.Expr {
		e := ir.NewRef(v)
		for _, subs := range groups {
			e = &ir.Index{Typed: ir.Typed{T: e.Type().Elem}, Base: e, Subs: subs}
		}
		return e
	})
	for i, d := range slices.Backward(dims) {
		code = []ir.Stmt{build.Count(indexes[i], d.Lower, d.Upper, code...)}
	}
	return build.Scoped(indexes, code)
}
