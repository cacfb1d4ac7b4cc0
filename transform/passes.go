package transform

import (
	"iter"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/enable"
	"github.com/restructure/restructure/transform/internal/normalize"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/rounding"
	"github.com/restructure/restructure/transform/internal/schedule"
	"github.com/restructure/restructure/transform/internal/version"
)

// stage says when a pass runs. Each stage takes what the one before it leaves.
type stage uint8

const (
	// normalizing turns a loop into simpler loops and a guard.
	normalizing stage = iota
	// scheduling chooses the order of a nest's iterations.
	scheduling
	// lowering adds the OpenMP directives, and the copies that threads need.
	lowering
)

// entry is a row of the table of passes. A row with no function names a step that another pass takes on its way, or
// that the planner weighs as a candidate of its own; the name switches it off and dumps it all the same.
type entry struct {
	name  string
	stage stage
	// rewrites offers rewritten loops, the best first.
	rewrites func(*pass.Nest) iter.Seq[*pass.Rewrite]
	// simplify takes a nest one step towards the form that the scheduler wants, and reports whether it did.
	simplify func(*normalize.Form) bool
	// lower returns finished code, or nil.
	lower pass.Solver
	// freesLanes is set for a rewrite that frees a loop for vector lanes as it does for threads.
	freesLanes bool
	// takesView is set for a pass that has the loop, and perhaps its callees, summarized anew.
	takesView bool
	// reopens names a pass that may run again after this one. No other is used twice on the way to one version.
	reopens string
}

// passes lists all that can be done to a loop. Those with a function are tried in order, the least intrusive first.
var passes = []entry{
	{name: version.Fuse, stage: normalizing},
	{name: version.Pin, stage: normalizing, rewrites: once(enable.PinBounds), freesLanes: true},
	{name: version.Pin, stage: normalizing, rewrites: once(enable.CountApart), reopens: version.Pin},
	{name: version.Unswitch, stage: normalizing, rewrites: once(enable.FixTrips)},
	{name: version.Distribute, stage: normalizing, rewrites: once(enable.SetTalliesApart)},
	{name: version.Inline, stage: normalizing, rewrites: once(enable.SpellOutRecords)},
	{name: version.Promote, stage: normalizing, rewrites: once(enable.Promote), freesLanes: true},
	{name: version.Protect, stage: normalizing, rewrites: once(rounding.Protect)},
	{name: version.Threads, stage: lowering, lower: omp.Threads},
	{name: version.Rebase, stage: normalizing, rewrites: once(enable.Rebase), reopens: version.Protect},
	{name: version.Rebase, stage: normalizing, rewrites: once(enable.RebaseWalking), reopens: version.Protect},
	{name: version.Structure, stage: normalizing, rewrites: once(enable.Structure), freesLanes: true},
	{name: version.Unswitch, stage: normalizing, rewrites: once(enable.Unswitch)},
	{name: version.Unswitch, stage: lowering, lower: omp.SilenceCallees, takesView: true},
	{name: version.FirstCall, stage: lowering, lower: omp.PeelFirstCall, takesView: true},
	{name: version.Exits, stage: lowering, lower: omp.OrderExits, takesView: true},
	{name: version.Select, stage: normalizing, rewrites: once(omp.DeferCompanions), reopens: version.Select},
	{name: version.Select, stage: lowering, lower: omp.SelectByBlocks},
	{name: version.WrapAround, stage: normalizing, rewrites: once(enable.WrapAround), freesLanes: true},
	{name: version.Scan, stage: normalizing, rewrites: once(enable.CarryInScalar)},
	{name: version.Scan, stage: lowering, lower: omp.Scan},
	{name: version.Induction, stage: normalizing, rewrites: once(enable.TabulateCounters)},
	{name: version.Search, stage: lowering, lower: omp.Search},
	{name: version.Split, stage: normalizing, rewrites: enable.SplitIndex, freesLanes: true},
	{name: version.Lookahead, stage: lowering, lower: omp.SaveBlockEdges},
	{name: version.Distribute, stage: normalizing, rewrites: enable.Distribute, freesLanes: true},
	{name: version.NodeSplit, stage: normalizing, rewrites: once(enable.SplitNodes), reopens: version.Distribute},

	// These run again from the first after every change, so each sees what those before it cannot improve.
	{name: version.Structure, stage: normalizing, simplify: normalize.SplitEffects},
	{name: version.Inline, stage: normalizing, simplify: normalize.Inline},
	{name: version.Inline, stage: normalizing, simplify: normalize.SpellCopies},
	{name: version.Inline, stage: normalizing, simplify: normalize.SplitStructs},
	{name: version.Inline, stage: normalizing, simplify: normalize.SplitCopies},
	{name: version.Inline, stage: normalizing, simplify: normalize.LiftArrays},
	{name: version.Inline, stage: normalizing, simplify: normalize.PromoteLocals},
	{name: version.Counted, stage: normalizing, simplify: normalize.CountLoops},
	{name: version.Structure, stage: normalizing, simplify: normalize.Structure},
	{name: version.Unswitch, stage: normalizing, simplify: normalize.MarkColdArms},
	{name: version.Hoist, stage: normalizing, simplify: normalize.LoadPlaces},
	{name: version.Unswitch, stage: normalizing, simplify: normalize.Specialize},
	{name: version.Unswitch, stage: normalizing, simplify: normalize.FixTrips},
	{name: version.Reindex, stage: normalizing, simplify: normalize.CountStrides},
	{name: version.Induction, stage: normalizing, simplify: normalize.Substitute},
	{name: version.Reroll, stage: normalizing, simplify: normalize.Reroll},
	{name: version.Parity, stage: normalizing, simplify: normalize.Parity},
	{name: version.Reindex, stage: normalizing, simplify: normalize.Unflatten},
	{name: version.Reindex, stage: normalizing, simplify: normalize.UnitSteps},
	{name: version.Hoist, stage: normalizing, simplify: normalize.SaveNarrowed},
	{name: version.Hoist, stage: normalizing, simplify: normalize.UnifyStrides},
	{name: version.Forward, stage: normalizing, simplify: normalize.Forward},
	{name: version.Reindex, stage: normalizing, simplify: normalize.Align},

	{name: schedule.Interchange, stage: scheduling},
	{name: schedule.Tile, stage: scheduling},
	{name: schedule.Skew, stage: scheduling},
	{name: schedule.Pack, stage: scheduling},
	{name: schedule.Jam, stage: scheduling},
	{name: version.Delay, stage: scheduling},

	{name: version.Privatize, stage: lowering},
	{name: version.Clone, stage: lowering},
	{name: version.Inspect, stage: lowering},
	{name: version.Speculate, stage: lowering},
	{name: version.Strips, stage: lowering},
	{name: version.Simd, stage: lowering},
	{name: version.PartialSums, stage: lowering},
	{name: version.Region, stage: lowering},
	{name: version.Pipeline, stage: lowering},
}

// once adapts a pass that has at most one rewrite to offer.
func once(rewrite func(*pass.Nest) *pass.Rewrite) func(*pass.Nest) iter.Seq[*pass.Rewrite] {
	return func(n *pass.Nest) iter.Seq[*pass.Rewrite] {
		return func(yield func(*pass.Rewrite) bool) {
			if r := rewrite(n); r != nil {
				yield(r)
			}
		}
	}
}

// PassNames lists the names that [Options.Disable] takes, stage by stage.
func PassNames() []string {
	return ir.AppendNew(nil, slices.Concat(namesAt(normalizing), namesAt(scheduling), namesAt(lowering))...)
}

func namesAt(s stage) (names []string) {
	for _, e := range passes {
		if e.stage == s {
			names = append(names, e.name)
		}
	}
	return names
}
