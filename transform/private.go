package transform

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// stackArray is the size in bytes up to which a private array goes on the stack.
const stackArray = 16384

// isNamedHere reports whether the routine has a name for a private variable.
func (n *nest) isNamedHere(private deps.Private) bool {
	return !private.Hidden || slices.Contains(n.routine.Vars, private.Var) || uses(n.routine.Body, private.Var) > 0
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
		return t.Size <= stackArray
	}
	// A configurable size may grow, unless the guard tests it.
	grows := slices.ContainsFunc(t.Dims, func(d ir.Dim) bool {
		return ir.Contains(d.Upper, func(e ir.Expr) bool {
			v := ir.VarOf(e)
			return v != nil && v.Configurable && !(n.facts.Presumed != nil && ir.Contains(n.facts.Presumed, func(test ir.Expr) bool { return fixes(test, v) }))
		})
	})
	return deps.HasDeclaredSize(t) && 0 < t.Size && t.Size <= stackArray && !private.Var.Unlistable && !(grows && t.Size > stackArray/4)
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
	if private.Bounds == nil && v.Type.Size > stackArray {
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
	own, ok := t.rename(v, private.Bounds)
	if ok && private.CopyIn {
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

// rename gives each thread a variable of its own in place of v, on the heap if it has bounds.
func (t *team) rename(v *ir.Var, bounds []ir.Dim) (*ir.Var, bool) {
	kind := v.Type.Unqualified()
	if !slices.Contains(t.n.routine.Vars, v) && t.n.file.Language == ir.Fortran {
		kind = withoutNames(kind)
	}
	own := ir.NewTemporary(v.Name+"_own", kind)
	if bounds != nil {
		own = onHeap(v.Name+"_own", &ir.Type{Kind: ir.Array, Elem: kind.Elem.Unqualified(), Dims: bounds})
	}
	t.copies, t.trips = append(t.copies, own), max(t.trips, 1)
	ok := t.replace(func(e ir.Expr) ir.Expr {
		if ir.VarOf(e) == v {
			return ir.NewRef(own)
		}
		return nil
	})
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
		code = []ir.Stmt{count(indexes[i], d.Lower, d.Upper, code...)}
	}
	return scoped(indexes, code)
}

// reducers gives the operation behind each reduction that has a neutral value.
var reducers = map[string]struct {
	op      ir.Op
	neutral int64
}{
	"+": {ir.Add, 0}, "*": {ir.Mul, 1}, "&&": {ir.AndThen, 1}, "||": {ir.OrElse, 0}, "eqv": {ir.Eqv, 1}, "neqv": {ir.Neqv, 0},
	"&": {ir.BitAnd, -1}, "|": {ir.BitOr, 0}, "^": {ir.BitXor, 0},
}

func differs(x, y ir.Expr) ir.Expr {
	if x.Type().Kind == ir.Logical {
		return ir.Join(ir.Neqv, x, y)
	}
	return ir.NewBinary(ir.Ne, x, y)
}

// mayBeLeftAlone reports whether a reduction's variable is a dummy argument that
// the routine may never store into, so that a constant may have been passed for it.
func (n *nest) mayBeLeftAlone(v *ir.Var) bool {
	inLoop, before := n.facts.SurelyStores(v)
	return v.Storage.Class == ir.Reference && !inLoop && !before
}

// reduceAside reduces into a copy of a scalar, and stores that only if it has changed.
func (t *team) reduceAside(r deps.Reduction) bool {
	v, own := r.Var, t.temporary(r.Var.Name+"_val", r.Var.Type)
	ok := t.replace(func(e ir.Expr) ir.Expr {
		if ir.VarOf(e) == v {
			return ir.NewRef(own)
		}
		return nil
	})
	t.before = append(t.before, assign(own, ir.NewRef(v)))
	t.after = append(t.after, when(differs(ir.NewRef(own), ir.NewRef(v)), []ir.Stmt{assign(v, ir.NewRef(own))})...)
	t.list("reduction", r.Op, own)
	return ok && !v.Optional
}

// reduceArray gives each thread an array of partial results, and merges them.
func (t *team) reduceArray(r deps.Reduction) bool {
	v := r.Var
	t.sizeTests = append(t.sizeTests, t.n.outweighs(r.Bounds))
	if t.did(privatizeStep); !t.n.enabled(privatizeStep) {
		return false
	}
	if t.n.fitsClause(deps.Private{Var: v, Bounds: r.Bounds, Last: deps.Assigned}) {
		t.list("reduction", r.Op, v)
		return true
	}
	update, known := reducers[r.Op]
	extreme := r.Op == "max" || r.Op == "min"
	if surely, _ := t.n.facts.SurelyStores(v); extreme && (!deps.HasDeclaredSize(v.Type) || !surely && v.Storage.Class == ir.Reference) || !extreme && !known {
		return false
	}
	own, ok := t.rename(v, r.Bounds)
	if !ok {
		return false
	}
	kind := own.Type.Element()
	neutral := constant(update.neutral, kind)
	if kind.Kind == ir.Integer && update.op >= ir.BitAnd {
		neutral = ir.NewConvert(neutral, kind)
	}
	t.enter = append(t.enter, eachElement(own, func(element func(*ir.Var) ir.Expr) []ir.Stmt {
		if extreme {
			return []ir.Stmt{ir.NewAssign(element(own), element(v))}
		}
		return []ir.Stmt{ir.NewAssign(element(own), neutral)}
	})...)
	// An element that no iteration updated may not exist in the original, or may be another thread's.
	merge := eachElement(own, func(element func(*ir.Var) ir.Expr) []ir.Stmt {
		if extreme {
			better := ir.NewBinary(map[string]ir.Op{"max": ir.Gt, "min": ir.Lt}[r.Op], element(own), element(v))
			return when(better, []ir.Stmt{ir.NewAssign(element(v), element(own))})
		}
		return when(differs(element(own), neutral), []ir.Stmt{ir.NewAssign(element(v), ir.NewBinary(update.op, element(v), element(own)))})
	})
	t.leave = append(t.leave, &ir.OpenMP{Construct: "critical", Body: merge})
	return true
}

// promote keeps in scalars the array elements that every iteration uses, and the
// variables that no clause may name.
func (n *nest) promote() *version {
	if len(n.facts.Obstacles) > 0 || n.facts.Rows != nil {
		return nil
	}
	v := newVersion("promote")
	v.trips, v.presumed, v.avoided = 1, n.facts.Presumed, n.facts.Avoided
	var before, after []ir.Stmt
	scalars := map[ir.Expr]ir.Expr{}
	keep := func(place ir.Expr) ir.Expr {
		scalar := ir.NewRef(v.temporary(arrayName(place)+"_val", place.Type()))
		before, after = append(before, ir.NewAssign(scalar, place)), append(after, ir.NewAssign(place, scalar))
		return scalar
	}
	for _, element := range n.facts.Elements {
		scalar := keep(element.Refs[0])
		for _, ref := range element.Refs {
			scalars[ref] = scalar
		}
	}
	renamed := map[*ir.Var]ir.Expr{}
	for _, scalar := range n.unlistableScalars() {
		renamed[scalar] = keep(ir.NewRef(scalar))
	}
	if len(before) == 0 {
		return nil
	}
	loop, ok := rewriteLoop(n.loop, func(e ir.Expr) ir.Expr {
		if scalar := scalars[e]; scalar != nil {
			return scalar
		}
		return renamed[ir.VarOf(e)]
	})
	if !ok || len(n.facts.Carried) > 0 && len(n.facts.Avoided) > 0 || slices.ContainsFunc(n.facts.Carried, func(d *deps.Dependence) bool { return d.Aliased }) {
		return nil
	}
	v.require(n.facts.Condition)
	return n.retry(v, before, loop, after)
}

func (n *nest) unlistableScalars() (vars []*ir.Var) {
	for _, private := range n.facts.Private {
		if !private.Hidden {
			vars = append(vars, private.Var)
		}
	}
	for _, reduction := range n.facts.Reductions {
		vars = append(vars, reduction.Var)
	}
	for _, induction := range n.facts.Inductions {
		vars = append(vars, induction.Var)
	}
	return slices.DeleteFunc(vars, func(v *ir.Var) bool {
		return !v.Unlistable || v.Optional || !v.Type.IsScalar() || isIndexIn(n.loop.Body, v)
	})
}
