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

// followedPointer returns the variable p of *p++, p[i].x and the like, or nil.
func followedPointer(e ir.Expr) *ir.Var {
	switch e := ir.Bare(e).(type) {
	case *ir.Member:
		return followedPointer(e.Base)
	case *ir.Index:
		if e.Base.Type().Kind == ir.Array {
			return followedPointer(e.Base)
		}
		return ir.VarOf(startOf(e.Base))
	case *ir.Deref:
		return ir.VarOf(startOf(e.X))
	}
	return nil
}

// startOf strips the arithmetic from an address.
func startOf(address ir.Expr) ir.Expr {
	switch e := ir.Bare(address).(type) {
	case *ir.Binary:
		if (e.Op == ir.Add || e.Op == ir.Sub) && e.X.Type().Kind == ir.Pointer {
			return startOf(e.X)
		}
	case *ir.Update:
		return startOf(e.Target)
	case *ir.AddressOf:
		if element, ok := ir.Bare(e.X).(*ir.Index); ok {
			return startOf(element.Base)
		}
	case *ir.Convert:
		if e.Implicit && e.X.Type().Elem != nil && isSameElement(e.T.Elem, e.X.Type().Elem) {
			return startOf(e.X)
		}
	}
	return ir.Bare(address)
}

func isSameElement(a, b *ir.Type) bool {
	return a.Kind == b.Kind && a.Size == b.Size && a.Size > 0 && a.Volatile == b.Volatile &&
		(ir.SameScalar(a, b) && a.IsArithmetic() || a.Kind == ir.Struct && slices.Equal(a.Fields, b.Fields))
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
		start := startOf(value)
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
	if t.Elem == nil || !isSameElement(t.Elem, element) || !ir.IsWritable(array) || ir.HasEffects(array) {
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
			_, isSibling := r.pointers[ir.VarOf(startOf(value))]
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
	var address, subscript ir.Expr
	switch e := e.(type) {
	case *ir.Deref:
		address = e.X
	case *ir.Index:
		address, subscript = e.Base, e.Subs[0]
	default:
		return nil
	}
	pointer, ok := r.pointers[ir.VarOf(startOf(address))]
	if !ok || address.Type().Kind != ir.Pointer {
		return nil
	}
	offset := r.offsetOf(address)
	if subscript != nil {
		offset = r.sum(ir.Add, offset, subscript)
	}
	return &ir.Index{Typed: ir.Typed{T: e.Type()}, Base: pointer.array, Subs: []ir.Expr{offset}}
}

// offsetOf returns the distance of an address from its array. It takes apart what [startOf] does.
func (r *recovery) offsetOf(address ir.Expr) ir.Expr {
	if ir.Bare(address) == startOf(address) {
		if pointer, ok := r.pointers[ir.VarOf(ir.Bare(address))]; ok {
			return ir.NewRef(pointer.offset)
		}
		return ir.NewInt(0, ir.Int64)
	}
	switch e := ir.Bare(address).(type) {
	case *ir.Binary:
		return r.sum(e.Op, r.offsetOf(e.X), e.Y)
	case *ir.AddressOf:
		element := ir.Bare(e.X).(*ir.Index)
		return r.sum(ir.Add, r.offsetOf(element.Base), element.Subs[0])
	case *ir.Update:
		r.failed = true
		return r.offsetOf(e.Target)
	}
	return r.offsetOf(ir.Bare(address).(*ir.Convert).X)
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

func (r *recovery) sum(op ir.Op, offset, term ir.Expr) ir.Expr {
	if value, isLiteral := ir.Literal(term); isLiteral {
		return ir.NewBinary(op, offset, ir.NewInt(value, ir.Int64))
	}
	term, ok := ir.RewriteExpr(term, r.element)
	if !ok || !ir.IsWritable(term) {
		r.failed = true
		return offset
	}
	if term.Type().Unsigned {
		term = ir.NewConvert(term, ir.Int64)
	}
	if value, isLiteral := ir.Literal(offset); isLiteral && value == 0 && op == ir.Add {
		return build.Promoted(term, ir.Int64)
	}
	return ir.NewBinary(op, offset, build.Promoted(term, ir.Int64))
}
