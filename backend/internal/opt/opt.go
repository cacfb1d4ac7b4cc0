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
	// Shared is set if another module may replace what this one exports.
	Shared bool
	// Check has the form checked after each pass.
	Check bool
	// Trace, if set, sees the function after each pass.
	Trace func(pass string, f *ssa.Func)
}

type optimizer struct {
	*ssa.Func
	Options
}

// pass runs from some level on.
type pass struct {
	name  string
	level int
	run   func(*optimizer)
}

// The early passes run before calls are inlined, and again afterwards.
var early = []pass{
	{"rotate", 2, (*optimizer).rotateLoops},
	{"promote", 1, (*optimizer).promote},
	{"number", 1, (*optimizer).number},
	{"copies", 2, (*optimizer).expandCopies},
	{"promote", 2, (*optimizer).promote}, // what constant subscripts have freed
	{"forward", 1, (*optimizer).forward},
	{"number", 1, (*optimizer).number},
	{"thread", 2, (*optimizer).threadJumps},
}

var late = []pass{
	{"placeholders", 0, (*optimizer).dropPlaceholders},
	{"join", 2, (*optimizer).joinStores},
	{"forward", 2, (*optimizer).forward}, // now that inlined code has its objects
	{"number", 2, (*optimizer).number},
	{"hoist", 2, (*optimizer).hoist},
	{"widen", 2, (*optimizer).widenCounters},
	{"signs", 2, (*optimizer).joinSignTests},
	{"select", 2, (*optimizer).convertSmallBranches},
	{"unroll", 2, (*optimizer).unrollShortLoops},
	{"fmax", 3, (*optimizer).expandExtremes},
	{"unswitch", 3, (*optimizer).unswitchLoops},
	{"separate", 3, (*optimizer).separateArrays},
	{"lift", 3, (*optimizer).liftCells},
	{"sink", 3, (*optimizer).sinkStores}, // so that recurrences can be seen
	{"predicate", 3, (*optimizer).predicateLoops},
	{"forward", 2, (*optimizer).forward},
	{"number", 2, (*optimizer).number},
	{"hoist", 2, (*optimizer).hoist},
	{"sink", 2, (*optimizer).sinkStores},
	{"propagate", 2, (*optimizer).propagateAndSink},
	{"idle", 2, (*optimizer).removeIdleLoops},
	{"carry", 3, (*optimizer).shortenRecurrences},
	{"jam", 3, (*optimizer).jamLoops},
	{"exits", 3, (*optimizer).runAheadOfExits},
	{"strength", 2, (*optimizer).reduceStrength},
	{"count", 2, (*optimizer).countLoops},
	{"cheapen", 1, (*optimizer).cheapen},
	{"hoist", 2, (*optimizer).hoist},
	{"number", 1, (*optimizer).number},
	{"unread", 3, (*optimizer).sinkUnread},
	{"steps", 3, (*optimizer).stepEarly},
	{"tidy", 0, (*optimizer).tidy},
}

// Module optimizes each function, from level 2 on with small callees inlined. An error is a fault of ours.
func Module(m *ssa.Module, options Options) error {
	in := &inliner{Options: options, callees: map[*ssa.Func]*callee{}, uses: countUses(m)}
	for _, f := range m.Funcs {
		in.prepare(f)
	}
	in.dropInlined(m)
	for _, f := range m.Funcs {
		in.run(newOptimizer(f, options), late)
	}
	return in.err
}

func newOptimizer(f *ssa.Func, options Options) *optimizer {
	if f.ReturnsTwice {
		options.Level = 0
	}
	return &optimizer{f, options}
}

func (o *optimizer) run(passes []pass) error {
	for _, pass := range passes {
		if pass.level > o.Level {
			continue
		}
		pass.run(o)
		if err := o.after(pass.name); err != nil {
			return fmt.Errorf("internal error in %s: %w", o.Object.Name, err)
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
