package opt

import "github.com/restructure/restructure/backend/internal/ssa"

// This file holds what the passes that copy a loop share.

// copies maps the values of a loop to those of one copy of it.
type copies map[*ssa.Value]*ssa.Value

func (c copies) of(v *ssa.Value) *ssa.Value {
	if v = v.Current(); c[v] != nil {
		return c[v]
	}
	return v
}

// emit appends a copy of v, of which nothing is known from the source's loop.
func (c copies) emit(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	made := b.NewValue(*v)
	for k, arg := range made.Args {
		made.Args[k] = c.of(arg)
	}
	if v.Access != nil {
		made.Access = new(*v.Access)
		made.Access.Loop = nil
	}
	c[v] = b.Emit(made)
	return c[v]
}

// recompute copies v with all that it needs of the loop, back to the values that have copies already.
func (c copies) recompute(b *ssa.Builder, s *survey, v *ssa.Value) *ssa.Value {
	if c[v] != nil || !s.varies(v) {
		return c.of(v)
	}
	for _, arg := range v.Args {
		c.recompute(b, s, arg)
	}
	return c.emit(b, v)
}

// after returns what an induction variable holds some iterations after it held first.
func (s *survey) after(b *ssa.Builder, phi, first, iterations *ssa.Value) *ssa.Value {
	step, _ := s.stepOf(phi)
	return b.Op(ssa.Add, first, b.Op(ssa.Mul, iterations, compute(b, step)))
}

// fillPhi gives a new phi of a block one value for a predecessor, and another for the rest.
func fillPhi(phi *ssa.Value, pred *ssa.Block, value, otherwise *ssa.Value) *ssa.Value {
	phi.Args = nil
	for _, p := range phi.Block.Preds {
		if p == pred {
			phi.Args = append(phi.Args, value)
		} else {
			phi.Args = append(phi.Args, otherwise)
		}
	}
	return phi
}

// declareIndependent tells the pipeliner that no two iterations of a new loop of one block
// touch a cell that either stores to.
func declareIndependent(body *ssa.Block, original *ssa.SourceLoop) {
	if original == nil {
		return
	}
	body.Source = new(*original)
	body.Source.Lanes = func() int64 { return 0 }
	for i, v := range body.Values {
		if v.Access != nil {
			v.Access.Loop, v.Access.Order = body.Source, i
		}
	}
}
