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
	if c[v] != nil || !s.computes(v) {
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

// detach opens a gap between a block and its one successor. It returns a builder at one side, and the other side.
func (o *optimizer) detach(b *ssa.Block) (*ssa.Builder, *ssa.Block) {
	next := o.Funnel([]*ssa.Block{b}, b.Succs[0])
	b.Succs, next.Preds = nil, nil
	return o.at(b), next
}

// openPreheader detaches the preheader of a loop, and returns the new one too.
func (o *optimizer) openPreheader(l *ssa.Loop) (*ssa.Builder, *ssa.Block) {
	b, next := o.detach(l.Preheader)
	l.Preheader = next
	return b, next
}

// variable is an integer in the frame, which promote takes from there.
type variable struct{ address *ssa.Value }

func (o *optimizer) newVariable() variable { return variable{o.newScratch()} }

func (v variable) get(b *ssa.Builder) *ssa.Value {
	return b.Load(ssa.Int, v.address, 0, &ssa.Access{Size: 8, Object: v.address.Object})
}

func (v variable) set(b *ssa.Builder, value *ssa.Value) {
	b.Store(v.address, 0, value, &ssa.Access{Size: 8, Object: v.address.Object})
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
		if v.Access == nil {
			continue
		}
		v.Access.Loop, v.Access.Order = body.Source, i
		if v.Access.Scope == original {
			v.Access.Scope = body.Source
		}
	}
}

// copyLoop makes entry lead to a copy of a loop whose blocks have been demoted. It returns the copy of each.
func (o *optimizer) copyLoop(l *ssa.Loop, entry *ssa.Block) map[*ssa.Block]*ssa.Block {
	blocks, c := map[*ssa.Block]*ssa.Block{l.Preheader: entry}, copies{}
	for _, b := range l.Blocks {
		made := o.NewBlock()
		made.Source, made.IsRare, made.Table = b.Source, b.IsRare, b.Table
		blocks[b] = made
		for _, v := range b.Values {
			c[v] = o.NewValue(*v)
			made.Append(c[v])
		}
	}
	entry.Succs = []*ssa.Block{blocks[l.Header]}
	for _, b := range l.Blocks {
		made := blocks[b]
		for _, v := range made.Values {
			for i, arg := range v.Args {
				v.Args[i] = c.of(arg)
			}
		}
		if b.Control != nil {
			made.Control = c.of(b.Control)
		}
		for _, pred := range b.Preds {
			made.Preds = append(made.Preds, blocks[pred])
		}
		for _, succ := range b.Succs {
			if l.Holds(succ) {
				made.Succs = append(made.Succs, blocks[succ])
				continue
			}
			made.Link(succ)
			for _, phi := range succ.Phis() {
				phi.Args = append(phi.Args, c.of(phi.From(b)))
			}
		}
	}
	return blocks
}
