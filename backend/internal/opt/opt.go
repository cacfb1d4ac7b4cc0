// Package opt improves functions in SSA form.
package opt

import (
	"fmt"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// Options choose the passes and what they may do.
type Options struct {
	// Level is from 0 to 3.
	Level int
	// Pipeline prepares inner loops for the modulo scheduler, and Predicate lets it have those with branches.
	Pipeline, Predicate bool
	// Reciprocals allows a division to become a multiplication by an estimate.
	Reciprocals bool
	// Check has the form checked after each pass.
	Check bool
	// Trace, if set, sees the function after each pass.
	Trace func(pass string, f *ssa.Func)
}

type optimizer struct {
	*ssa.Func
	Options
}

// passes run in this order, each from some level on.
var passes = []struct {
	name  string
	level int
	run   func(*optimizer)
}{
	{"promote", 1, (*optimizer).promote},
	{"number", 1, (*optimizer).number},
	{"promote", 2, (*optimizer).promote}, // what constant subscripts have freed
	{"forward", 1, (*optimizer).forward},
	{"number", 1, (*optimizer).number},
	{"hoist", 2, (*optimizer).hoist},
	{"select", 2, (*optimizer).convertSmallBranches},
	{"unroll", 2, (*optimizer).unrollShortLoops},
	{"predicate", 3, (*optimizer).predicateLoops},
	{"forward", 2, (*optimizer).forward},
	{"number", 2, (*optimizer).number},
	{"hoist", 2, (*optimizer).hoist},
	{"sink", 2, (*optimizer).sinkStores},
	{"strength", 2, (*optimizer).reduceStrength},
	{"count", 2, (*optimizer).countLoops},
	{"cheapen", 1, (*optimizer).cheapen},
	{"hoist", 2, (*optimizer).hoist},
	{"number", 1, (*optimizer).number},
	{"tidy", 0, (*optimizer).tidy},
}

// Func optimizes f. An error is a fault of ours.
func Func(f *ssa.Func, options Options) error {
	if f.ReturnsTwice {
		options.Level = 0
	}
	o := &optimizer{f, options}
	if err := o.after("lower"); err != nil {
		return err
	}
	for _, pass := range passes {
		if pass.level > options.Level {
			continue
		}
		pass.run(o)
		if err := o.after(pass.name); err != nil {
			return err
		}
	}
	return nil
}

func (o *optimizer) after(pass string) error {
	if o.Trace != nil {
		o.Trace(pass, o.Func)
	}
	if !o.Options.Check {
		return nil
	}
	if err := o.Func.Check(); err != nil {
		return fmt.Errorf("after the pass %s: %w", pass, err)
	}
	return nil
}

// at returns a builder that appends to a block.
func (o *optimizer) at(b *ssa.Block) *ssa.Builder {
	builder := &ssa.Builder{Func: o.Func, Block: b}
	if n := len(b.Values); n > 0 {
		builder.Span = b.Values[n-1].Span
	}
	return builder
}

// rebuild empties the builder's block, and puts back what change makes of each value.
func rebuild(b *ssa.Builder, change func(v *ssa.Value) *ssa.Value) {
	old := b.Block.Values
	b.Block.Values = make([]*ssa.Value, 0, len(old))
	for _, v := range old {
		v.ResolveArgs()
		b.Span = v.Span
		v.ReplaceBy(change(v))
	}
}
