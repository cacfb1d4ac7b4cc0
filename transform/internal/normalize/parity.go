package normalize

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// maxPeriod is the most planes that a time loop may take turns with.
const maxPeriod = 3

// Parity unrolls the outermost loop until the pointers or the plane numbers that swap in each step are back where
// they started. Each copy of the body then has fixed arrays. The steps that are left over run as written.
//
//	for (t = 0; t < n; t++) {                  for (t2 = 0; t2 < n/2; t2++) {
//	    sweep(old, new);               =>          sweep(old, new);
//	    swap(old, new);                            sweep(new, old);
func Parity(f *Form) bool {
	if f.isPartial || !ir.ContainsStmt(f.Loop.Body, ir.IsLoop) {
		return false
	}
	swapped, least := f.swappedScalars(), f.indexPeriod()
	if len(swapped) == 0 && least == 1 {
		return false
	}
	for period := max(least, 2); period <= maxPeriod; period += least {
		copies := map[*ir.Var]*ir.Var{}
		for _, v := range swapped {
			copies[v] = ir.NewTemporary(v.Name, v.Type.Unqualified())
		}
		loop := f.unrolled(period, func(e ir.Expr) ir.Expr {
			if own := copies[ir.VarOf(e)]; own != nil {
				return ir.NewRef(own)
			}
			return nil
		})
		if loop != nil && f.comesRound(loop, swapped, copies) {
			return f.setUnrolled(loop, period, true)
		}
	}
	return false
}

// swappedScalars lists the variables that each step passes to the next, that have no closed form,
// and that only the outermost loop's own body sets, from others of their kind.
func (f *Form) swappedScalars() []*ir.Var {
	candidates := slices.DeleteFunc(f.scalars(ir.Integer, ir.Pointer), func(v *ir.Var) bool {
		return !isExposed(f.Loop.Body, v) || !isOnlyCopiedTo(f.Loop.Body, v)
	})
	if len(candidates) == 0 || f.traced() == nil {
		return nil
	}
	forms := deps.ClosedForms{IsKept: func(*ir.Var) bool { return false }}
	return slices.DeleteFunc(candidates, func(v *ir.Var) bool {
		return !f.isPlain(v) || forms.Value(f.trace.Root.Bodies[0][0], ir.NewRef(v)) != nil
	})
}

func isOnlyCopiedTo(list []ir.Stmt, v *ir.Var) bool {
	return !ir.ContainsStmt(list, func(s ir.Stmt) bool {
		target, value := ir.ScalarAssignment(s)
		if target == v && ir.Contains(value, isElement) {
			return true
		}
		return ir.IsLoop(s) && slices.Contains(ir.AssignedVars([]ir.Stmt{s}), v)
	})
}

// indexPeriod returns the number of steps after which a remainder of the outermost index repeats, or 1.
func (f *Form) indexPeriod() int64 {
	period := int64(1)
	if _, isFixed := ir.Literal(f.Loop.Lo); !isFixed || !hasUnitStep(f.Loop) {
		return period
	}
	isOtherVariable := func(e ir.Expr) bool { return ir.VarOf(e) != nil && ir.VarOf(e) != f.Loop.Index }
	isSquare := func(e ir.Expr) bool {
		product, ok := e.(*ir.Binary)
		return ok && product.Op == ir.Mul &&
			ir.Mentions(product.X, f.Loop.Index) && ir.Mentions(product.Y, f.Loop.Index)
	}
	ir.WalkExprs(f.Loop.Body, func(e ir.Expr) bool {
		by := modulus(e)
		if halving, ok := e.(*ir.Binary); ok && halving.Op == ir.Div && halving.T.Kind == ir.Integer {
			if ir.Contains(halving.X, isSquare) {
				return true // I*(I-1)/2 indexes a triangle
			}
			by, _ = ir.Literal(halving.Y) // which is how a closed form spells a remainder
		}
		if by <= maxPeriod && ir.Mentions(e, f.Loop.Index) && !ir.Contains(e, isOtherVariable) {
			period = max(period, by)
		}
		return true
	})
	return period
}

// comesRound starts each copy in an unrolled loop from its variable, and reports whether it ends with that value.
func (f *Form) comesRound(loop *ir.Loop, swapped []*ir.Var, copies map[*ir.Var]*ir.Var) bool {
	block := loop.Body[0].(*ir.Block)
	for _, v := range swapped {
		start := ir.NewRef(v)
		if value, known := f.trace.Root.Constant(start); known {
			start = ir.NewInt(value, v.Type.Unqualified())
		}
		block.Locals = append(block.Locals, copies[v])
		block.Body = slices.Insert(block.Body, 0, build.Assign(copies[v], start))
	}
	proposed := *f
	proposed.setLoop(loop)
	trace := proposed.traced()
	return trace != nil && !slices.ContainsFunc(swapped, func(v *ir.Var) bool {
		return !trace.End.SameValue(ir.NewRef(copies[v]), ir.NewRef(v))
	})
}

// unrolled returns a loop, counted from 0, that runs whole groups of the outermost loop's iterations; or nil.
// Its body is one block. rename may be nil.
func (f *Form) unrolled(period int64, rename replacer) *ir.Loop {
	old, t := f.Loop, f.indexType()
	index := ir.NewTemporary(old.Index.Name, t)
	step := ir.NewTemporary(old.Index.Name, old.Index.Type.Unqualified())
	body, ok := respelledAll(old.Body, func(e ir.Expr) ir.Expr {
		if ir.VarOf(e) == old.Index {
			return ir.NewRef(step)
		} else if rename != nil {
			return rename(e)
		}
		return nil
	})
	if !ok || !f.survey().IsInvariant(old.Step) || !f.survey().IsInvariant(old.Lo) {
		return nil
	}
	block := &ir.Block{Locals: []*ir.Var{step}}
	for k := range period {
		block.Body = append(block.Body, build.Assign(step, firstOfGroup(old, ir.NewRef(index), period, k)))
		block.Body = append(block.Body, ir.Copy(body)...)
	}
	groups := ir.NewBinary(ir.Div, build.TripCount(old), build.Number(period, old.Lo))
	loop := ir.Rebuild(old)
	loop.Index = index
	loop.Step = nil
	loop.Body = []ir.Stmt{block}
	loop.Lo, loop.Hi = ir.NewInt(0, t), ir.NewConvert(ir.Offset(groups, -1), t)
	return loop
}

// firstOfGroup returns a loop's index at the start of a group of iterations, moved on by some more.
func firstOfGroup(loop *ir.Loop, group ir.Expr, period, more int64) ir.Expr {
	group = ir.NewConvert(group, loop.Index.Type)
	return build.IndexAt(loop, ir.Offset(build.Times(build.Number(period, group), group), more))
}

// setUnrolled replaces the nest by what unrolled has made of it. If resumes is set the input's loop is to finish.
func (f *Form) setUnrolled(loop *ir.Loop, period int64, resumes bool) bool {
	oldNext := f.next
	f.next = ir.NewTemporary("next", loop.Index.Type)
	value := firstOfGroup(f.Loop, ir.NewRef(f.next), period, 0)
	for i, final := range f.finals {
		f.finals[i].atStart = substituted(final.atStart, oldNext, value)
		f.finals[i].atEnd = substituted(final.atEnd, oldNext, value)
	}
	f.resume = substituted(f.resume, oldNext, value)
	f.isPartial = f.isPartial || resumes
	f.Locals = append(f.Locals, loop.Index)
	return f.setLoop(loop)
}
