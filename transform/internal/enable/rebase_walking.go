package enable

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// RebaseWalking is [Rebase] for a pointer that moves along its array. A subscript moves in its place (Franke and
// O'Boyle, "Array recovery and high-level transformations for DSP applications", 2003).
//
//	p = grid + cell[i];                 p_at = cell[i];
//	for (k = 0; k < n; k++)      =>     for (k = 0; k < n; k++)
//	    *p++ += w[k];                       grid[p_at] += w[k], p_at++;
func RebaseWalking(n *pass.Nest) *pass.Rewrite {
	isOfSum := func(d *deps.Dependence) bool {
		update, ok := d.Source.Stmt.(*ir.Assign)
		return ok && (update.Compound || isUpdate(update))
	}
	if len(n.Facts.Obstacles) > 0 || !slices.ContainsFunc(n.Facts.Carried, isOfSum) {
		return nil
	}
	r := &recovery{Nest: n, v: version.New(version.Rebase), pointers: map[*ir.Var]derived{}}
	for _, d := range n.Facts.Carried {
		for _, end := range []deps.Reference{d.Source, d.Sink} {
			if end.Write && end.Call == nil && !r.adopt(followedPointer(end.Expr), 0) {
				return nil
			}
		}
	}
	if len(r.pointers) == 0 {
		return nil
	}
	r.adoptSiblings()
	body, ok := ir.Rewrite(r.withOffsets(n.Loop.Body), r.element)
	for pointer := range r.pointers {
		ok = ok && ir.CountUses(body, pointer) == 0 && !ir.HidesName(body, pointer)
	}
	if !ok || r.failed {
		return nil
	}
	return &pass.Rewrite{Version: r.v, Loop: build.WithBody(n.Loop, body)}
}

type recovery struct {
	*pass.Nest
	v        *version.Version
	pointers map[*ir.Var]derived
	failed   bool
}

// derived says that a pointer is always array + offset.
type derived struct {
	array  ir.Expr
	offset *ir.Var
}

// adopt finds the array of a pointer, which may be nil, if the loop sets it. It reports false if there is none.
func (r *recovery) adopt(pointer *ir.Var, depth int) bool {
	const longestChain = 4
	values := valuesOf(r.Loop.Body, pointer)
	if _, known := r.pointers[pointer]; known || pointer == nil || len(values) == 0 {
		return true
	}
	if depth > longestChain || pointer.Type.Kind != ir.Pointer || !r.diesWithIteration(pointer) {
		return false
	}
	var array ir.Expr
	for _, value := range values {
		start := addressOf(value).start
		from := ir.VarOf(start)
		if from == pointer {
			continue
		}
		if !r.adopt(from, depth+1) {
			return false
		}
		if other, isDerived := r.pointers[from]; isDerived {
			start = other.array
		}
		if array != nil && !ir.Same(array, start) {
			return false
		}
		array = start
	}
	if array == nil || !r.isFixedArray(array, pointer.Type.Elem) {
		return false
	}
	r.pointers[pointer] = derived{array, r.v.Temporary(pointer.Name+"_at", ir.Int64)}
	return true
}

func (r *recovery) isFixedArray(array ir.Expr, element *ir.Type) bool {
	t := array.Type()
	if !isSameElement(t.Elem, element) || !ir.IsWritable(array) || ir.HasEffects(array) {
		return false
	}
	if t.Kind == ir.Array {
		return ir.VarOf(array) != nil && !slices.Contains(ir.LocalsOf(r.Loop.Body), ir.VarOf(array))
	}
	return r.Facts.IsInvariant(array)
}

// adoptSiblings takes in the pointers that are derived from those already taken.
func (r *recovery) adoptSiblings() {
	ir.Walk(r.Loop.Body, func(s ir.Stmt) bool {
		if pointer, value := ir.ScalarAssignment(s); pointer != nil && pointer.Type.Kind == ir.Pointer {
			_, isSibling := r.pointers[addressOf(value).variable()]
			r.failed = r.failed || isSibling && !r.adopt(pointer, 0)
		}
		return true
	})
}

func (r *recovery) diesWithIteration(v *ir.Var) bool {
	isScratch := func(p deps.Private) bool { return p.Var == v && !p.CopyIn && p.Last == deps.Unused }
	isLocal := slices.Contains(ir.LocalsOf(r.Loop.Body), v)
	isPlain := !v.Reachable && v.Storage.Class == ir.Automatic
	return isPlain && (isLocal || slices.ContainsFunc(r.Facts.Private, isScratch))
}

// valuesOf lists what the statements of list assign to v.
func valuesOf(list []ir.Stmt, v *ir.Var) (values []ir.Expr) {
	ir.Walk(list, func(s ir.Stmt) bool {
		if target, value := ir.ScalarAssignment(s); target != nil && target == v {
			values = append(values, value)
		}
		return true
	})
	return values
}

// withOffsets makes the statements that set the pointers set their offsets.
func (r *recovery) withOffsets(list []ir.Stmt) []ir.Stmt {
	return build.ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) {
		if pointer, value := ir.ScalarAssignment(s); r.isRecovered(pointer) {
			return []ir.Stmt{build.Assign(r.pointers[pointer].offset, r.offsetOf(value))}, true
		}
		if assignment, ok := s.(*ir.Assign); ok {
			code := r.withStepAfter(assignment)
			return code, code != nil
		}
		if block, ok := s.(*ir.Block); ok && slices.ContainsFunc(block.Locals, r.isRecovered) {
			pruned := ir.Rebuild(block)
			pruned.Locals = slices.DeleteFunc(slices.Clone(block.Locals), r.isRecovered)
			pruned.Body = r.withOffsets(block.Body)
			return []ir.Stmt{pruned}, true
		}
		if declare, ok := s.(*ir.Declare); ok && slices.ContainsFunc(declare.Vars, r.isRecovered) {
			r.failed = r.failed || len(declare.Vars) > 1
			return nil, true
		}
		return nil, false
	})
}

// element returns a reference through one of the pointers as an element of its array, and otherwise nil.
func (r *recovery) element(e ir.Expr) ir.Expr {
	return asElement(e, func(a address) (address, bool) {
		if !r.isRecovered(a.variable()) {
			return a, false
		}
		return r.inArray(a), true
	})
}

// offsetOf returns the distance of a pointer's new value from its array.
func (r *recovery) offsetOf(value ir.Expr) ir.Expr { return r.inArray(addressOf(value)).offset() }

// inArray spells an address without any of the pointers.
func (r *recovery) inArray(a address) address {
	r.failed = r.failed || a.steps
	rebased := address{start: a.start}
	if pointer, ok := r.pointers[a.variable()]; ok {
		rebased = address{start: pointer.array}.moved(move{ir.Add, ir.NewRef(pointer.offset)})
	}
	for _, m := range a.moves {
		by, ok := ir.RewriteExpr(m.by, r.element)
		if !ok || !ir.IsWritable(by) {
			r.failed = true
			break
		}
		rebased = rebased.moved(move{m.op, by})
	}
	return rebased
}

// withStepAfter takes the p++ out of an assignment that is sure to run it, or returns nil.
func (r *recovery) withStepAfter(s *ir.Assign) []ir.Stmt {
	var step *ir.Update
	isPlain := !ir.ContainsExpr([]ir.Stmt{s}, func(e ir.Expr) bool {
		if update, ok := e.(*ir.Update); ok && r.isRecovered(ir.VarOf(update.Target)) && step == nil {
			step = update
		}
		binary, _ := e.(*ir.Binary)
		return ir.Is[*ir.Choice](e) || binary != nil && binary.Op >= ir.AndThen && binary.Op <= ir.OrElse ||
			binary != nil && binary.Op == ir.Comma
	})
	if step == nil || !step.Postfix || !isPlain {
		return nil
	}
	pointer := ir.VarOf(step.Target)
	code, ok := ir.Rewrite([]ir.Stmt{s}, func(e ir.Expr) ir.Expr {
		if e == ir.Expr(step) {
			return ir.NewRef(pointer)
		}
		return nil
	})
	if !ok {
		return nil
	}
	return append(code, build.Assign(r.pointers[pointer].offset, r.offsetOf(step.Value)))
}

func (r *recovery) isRecovered(v *ir.Var) bool { return r.pointers[v].offset != nil }
