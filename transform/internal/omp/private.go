package omp

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/partial"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// isNamedHere reports whether the routine has a name for a private variable.
func isNamedHere(n *pass.Nest, private deps.Private) bool {
	v := private.Var
	return !private.Hidden || slices.Contains(n.Routine.Vars, v) || ir.CountUses(n.Routine.Body, v) > 0
}

// isInherited reports whether the routine could name a variable of its host or of a module.
func isInherited(n *pass.Nest, v *ir.Var) bool {
	return n.Routine.Inherits(v) && n.Routine.NameOf(v) != ""
}

// fitsClause reports whether OpenMP itself can make the copies of a variable.
func fitsClause(n *pass.Nest, private deps.Private) bool {
	t := private.Var.Type
	if !isNamedHere(n, private) || private.Checked || private.Parting != nil {
		return false
	}
	if ownsDescriptor(private) {
		return private.Last == deps.Unused
	}
	if private.View != nil || private.Var.Allocatable || private.Var.Pointer {
		return false
	}
	mayStorePart := private.Last == deps.Rewritten || private.Last != deps.Unused && private.Bounds != nil
	if mayStorePart && !isOwn(n, private.Var) {
		// A clause stores all of it, and the caller may have relied on the rest being left alone.
		return false
	}
	if private.Bounds == nil {
		return t.Size <= deps.StackArray
	}
	room := int64(deps.StackArray)
	if mayGrow(n, t) {
		room /= 4
	}
	return private.Whole && 0 < t.Size && t.Size <= room && !private.Var.Unlistable
}

// mayGrow reports whether an array's size has a configurable constant in it that the guard does not test.
func mayGrow(n *pass.Nest, array *ir.Type) bool {
	isUntested := func(e ir.Expr) bool {
		v := ir.VarOf(e)
		if v == nil || !v.Configurable {
			return false
		}
		return !ir.Contains(n.Facts.Presumed, func(test ir.Expr) bool { return fixes(test, v) })
	}
	return slices.ContainsFunc(array.Dims, func(d ir.Dim) bool { return ir.Contains(d.Upper, isUntested) })
}

func fixes(test ir.Expr, constant *ir.Var) bool {
	equality, ok := test.(*ir.Binary)
	return ok && equality.Op == ir.Eq && ir.VarOf(equality.X) == constant
}

// isOwn reports whether no caller of the routine can be using a variable meanwhile.
func isOwn(n *pass.Nest, v *ir.Var) bool {
	return v.Storage.Class == ir.Automatic || n.Routine.Kind == ir.MainProgram || n.Routine.Symbol == "main"
}

// needsLastIteration reports whether the last iteration must run on the real
// variables, to leave in them what no clause can.
func needsLastIteration(n *pass.Nest) bool {
	return !n.Facts.AllPrivate(func(p deps.Private) bool {
		return p.Last == deps.Unused || needsStamps(p) || fitsClause(n, p)
	})
}

// refuseCopy says why a variable cannot have a copy for each thread.
func refuseCopy(n *pass.Nest, v *ir.Var, why, hint string) {
	n.Refuse(v, v.Name+" needs a copy for each thread, "+why, hint)
}

func (t *team) privatize(private deps.Private) bool {
	n, v := t.n, private.Var
	if why := whyNoCopy(private); why != "" {
		refuseCopy(n, v, why, "")
		return false
	}
	if needsStamps(private) {
		return t.stampPrivate(private)
	}
	if private.Last == deps.Sporadic {
		n.Refuse(v, v.Name+" is used after the loop, and only some iterations set it",
			"set it in every iteration, or use another variable in the loop")
		return false
	}
	if n.Facts.MayKeepAddress(v) {
		refuseCopy(n, v, "but the loop may keep or compare its address", "")
		return false
	}
	t.Private = append(t.Private, v)
	if private.Bounds != nil {
		t.Did(version.Privatize)
		if !n.Enabled(version.Privatize) {
			return false
		}
	}
	if private.Tested {
		t.NeedTrips(2)
	}
	// No thread of a pipeline runs the last iteration as a whole, so no clause can take values from it.
	if needsLastIteration(n) || t.Has(version.Pipeline) && private.Last != deps.Unused {
		if t.Resume == nil {
			t.Resume = t.Temporary(t.loop.Index.Name+"next", t.loop.Index.Type)
			t.Trips = 2
			t.plain = false
		}
		private.Last = deps.Unused
	}
	if !fitsClause(n, private) {
		return t.copyPrivate(private)
	}
	if private.CopyIn || private.Last == deps.Rewritten {
		t.list("firstprivate", "", v)
	}
	if private.Last != deps.Unused || !private.CopyIn {
		t.own(v, private.Last != deps.Unused)
	}
	return isListable(n, v)
}

func (t *team) copyPrivate(private deps.Private) bool {
	v := private.Var
	if private.Bounds == nil && v.Type.Size > deps.StackArray {
		refuseCopy(t.n, v, "and is too big for a thread's stack", "")
		return false
	}
	if private.View != nil && !t.replace(private.View.Enter) {
		return false
	}
	if !isNamedHere(t.n, private) && !isInherited(t.n, v) {
		if private.CopyIn || v.Type.Size == 0 {
			refuseCopy(t.n, v, "which this routine cannot fill", "declare it here too")
			return false
		}
		private.Bounds = build.NumericBounds(private.Bounds)
	}
	private.Copy = t.shapeOfCopy(private)
	own, ok := t.rename(v, private.Copy, false)
	if ok && private.CopyIn && !private.Checked {
		t.mustOutweigh(&ir.Type{Kind: ir.Array, Elem: v.Type.Elem, Dims: private.Bounds})
		t.enter = append(t.enter, build.EachElement(own, func(element func(*ir.Var) ir.Expr) []ir.Stmt {
			if private.View != nil {
				return []ir.Stmt{ir.NewAssign(element(own), private.View.Leave(element(v)))}
			}
			return []ir.Stmt{ir.NewAssign(element(own), element(v))}
		})...)
		// Without OpenMP the copy is all there is, and with it nobody writes the original.
	}
	return ok
}

// withElement returns an array type with another kind of element.
func withElement(array, element *ir.Type) *ir.Type {
	if array.Kind != ir.Array {
		return element
	}
	return &ir.Type{Kind: ir.Array, Elem: withElement(array.Elem, element), Dims: array.Dims}
}

// shortened returns the bounds of a copy of v, with the last in a variable if it would be long to repeat.
func (t *team) shortened(v *ir.Var, bounds []ir.Dim) []ir.Dim {
	if len(bounds) == 0 || !ir.Contains(bounds[len(bounds)-1].Upper, ir.IsExpr[*ir.Intrinsic]) {
		return bounds
	}
	return t.pinned(v, bounds)
}

// pinned returns the bounds of a copy of v, with the last evaluated before the loop.
func (t *team) pinned(v *ir.Var, bounds []ir.Dim) []ir.Dim {
	bounds = slices.Clone(bounds)
	slowest := &bounds[len(bounds)-1]
	if !ir.IsConstant(slowest.Upper) {
		last := t.Temporary(v.Name+"_last", slowest.Upper.Type())
		t.before = append(t.before, build.Assign(last, slowest.Upper))
		slowest.Upper = ir.NewRef(last)
	}
	return bounds
}

// rename gives each thread a variable of its own in place of v, of wider elements if asked.
// An array goes on the heap, unless it is sure to be small.
func (t *team) rename(v *ir.Var, shape deps.Copy, widens bool) (*ir.Var, bool) {
	bounds, kind := t.shortened(v, shape.Bounds), v.Type.Unqualified()
	if !slices.Contains(t.n.Routine.Vars, v) && t.n.File.Language == ir.Fortran {
		kind = build.WithoutNames(kind)
	}
	own := ir.NewTemporary(v.Name+"_own", kind)
	if bounds != nil {
		own.Type = &ir.Type{Kind: ir.Array, Elem: kind.Elem.Unqualified(), Dims: bounds}
		if widens {
			own.Type = withElement(own.Type, partial.Wide(own.Type.Element()))
		}
		bytes, fixed := ir.Literal(build.BytesOf(own.Type))
		own.OnHeap = !fixed || bytes > deps.StackArray
		if !own.OnHeap {
			own.Type.Size = bytes
		}
	}
	t.copies = append(t.copies, own)
	t.requireExistence(v)
	t.NeedTrips(1)
	if t.owns == nil {
		t.owns = map[*ir.Var]*ir.Var{}
	}
	t.owns[v] = own
	if shape.Parting != nil {
		return own, t.part(v, own, shape.Parting)
	}
	ok := t.replace(renaming(v, own))
	ok = ok && v.Type.Element().Kind != ir.Character
	if !ok {
		refuseCopy(t.n, v, "but its name cannot be replaced inside a macro or a statement function", "")
	}
	return own, ok
}

// hintToPass names all the variables, since to pass only some would not help. It returns "" if they are many.
func hintToPass(storage []*ir.Var) string {
	const most = 4
	switch {
	case len(storage) == 1:
		return "pass it to that routine as an argument"
	case len(storage) > most:
		return ""
	}
	return "pass " + strings.Join(ir.NamesOf(storage), ", ") + " as arguments to the routines that name them"
}

// cloneCallees redirects the calls that reach a private variable by its own name.
func (t *team) cloneCallees() bool {
	var storage []*ir.Var
	for _, private := range t.n.Facts.Private {
		if private.Hidden {
			storage = append(storage, private.Var)
		}
		if private.Hidden && ownsDescriptor(private) {
			refuseCopy(t.n, private.Var, "but another routine allocates it or makes it point",
				"make it a local variable there")
			return false
		}
	}
	if len(storage) == 0 {
		return true
	}
	redirected, keepClones, ok := t.n.Clones.Redirect(t.loop, storage)
	if !ok || !t.n.Enabled(version.Clone) {
		const why = " needs a copy for each thread, but a routine that names it cannot be cloned"
		t.n.Refuse(storage[0], storage[0].Name+why, hintToPass(storage))
		return false
	}
	t.loop = redirected
	t.plain = false
	t.renames = true
	t.Did(version.Clone)
	t.Commits = append(t.Commits, keepClones)
	return true
}

// part gives the loop own for the work space in v, and leaves it the rest.
func (t *team) part(v, own *ir.Var, parting *deps.Parting) bool {
	parted, keepClones, ok := t.n.Clones.Part(t.loop, v, own, parting)
	if !ok || len(parting.Passed) > 0 && !t.n.Enabled(version.Clone) {
		refuseCopy(t.n, v, "but a routine that also keeps a table in it cannot be cloned", "pass the two apart")
		return false
	}
	if len(parting.Passed) > 0 {
		t.Did(version.Clone)
	}
	t.loop = parted
	t.plain = false
	t.renames = true
	t.Commits = append(t.Commits, keepClones)
	return true
}
