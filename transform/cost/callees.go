package cost

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file gives trip counts to the for loops of called C functions. The analysis follows those as it finds them,
// without a counted form, and so knows none.
//
//	for (k = 0; k < 16; k++)        double orbit(int k, int steps) {
//	    out[k] = orbit(k, n);           for (j = 0; j < steps; j++)      has n trips

// maxCallDepth is how far below a loop the calls are followed.
const maxCallDepth = 4

// Levels returns a loop of a routine and the loops that it runs, outer before inner.
func (m *Model) Levels(routine *ir.Routine, facts *deps.Loop) []deps.Level {
	levels := facts.Levels()
	if len(levels) == 0 {
		return []deps.Level{{Stmt: facts.Stmt, Outer: -1, Known: -1}}
	}
	lacksTrips := func(l deps.Level) bool { return ir.Is[*ir.While](l.Stmt) && l.Known < 0 && l.Trips == nil }
	if !slices.ContainsFunc(levels, lacksTrips) {
		return levels
	}
	f := &tripFinder{Model: m, trips: map[ir.Stmt]ir.Expr{}, seen: map[*ir.Routine]bool{}}
	f.visitCalls(facts.Stmt.Body, 0, func(v *ir.Var) ir.Expr {
		isReadable := slices.Contains(routine.Vars, v) && v.Storage != nil && v.Storage.Class != ir.Indirect
		if value := ir.NewRef(v); isReadable && facts.IsInvariant(value) {
			return value
		}
		return nil
	})
	for i, level := range levels {
		if trips := f.trips[level.Stmt]; trips != nil && lacksTrips(level) {
			levels[i].Trips = trips
			if known, ok := ir.IntValue(trips); ok {
				levels[i].Known = max(known, 0)
			}
		}
	}
	return levels
}

// valueOf spells a variable of some routine for use before the nest, or returns nil.
type valueOf func(*ir.Var) ir.Expr

type tripFinder struct {
	*Model
	trips map[ir.Stmt]ir.Expr
	seen  map[*ir.Routine]bool
}

func (f *tripFinder) visitCalls(list []ir.Stmt, depth int, inCaller valueOf) {
	for _, call := range ir.CallsIn(list) {
		callee := f.program.Callee(call)
		if callee == nil || f.seen[callee] || depth == maxCallDepth {
			continue
		}
		f.seen[callee] = true
		assigned := ir.AssignedVars(callee.Body)
		inCallee := func(v *ir.Var) ir.Expr {
			if slices.Contains(assigned, v) {
				return nil
			}
			if i := slices.Index(callee.Params, v); 0 <= i && i < len(call.Args) {
				return build.Arithmetic(call.Args[i], inCaller)
			}
			return inCaller(v) // a global, if the caller has it too
		}
		f.visitLoops(callee.Body, inCallee)
		f.visitCalls(callee.Body, depth+1, inCallee)
	}
}

func (f *tripFinder) visitLoops(list []ir.Stmt, value valueOf) {
	ir.Walk(list, func(s ir.Stmt) bool {
		if loop, ok := s.(*ir.While); ok {
			f.trips[s] = build.Arithmetic(counted.ApparentTrips(loop), value)
		}
		return true
	})
}
