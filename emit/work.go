package emit

import (
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// A workload shares a program's work out among its loops. Statements run as
// often as a profile says, or else as trip counts and call sites suggest. A
// routine's work is charged to its callers in proportion to their calls, as in
// gprof (Graham, Kessler and McKusick, 1982).
type workload struct {
	routines []*routineLoad
	loops    map[ir.Stmt]*region
	// total and threaded are the operations of the whole program, and those that run on threads.
	total, threaded float64
}

// These stand for what only a run would tell.
const (
	guessedTrips     = 10
	chanceOfBranch   = 0.5
	outputOperations = 50
)

// region is a routine's body, or a loop in it.
type region struct {
	routine *routineLoad
	// operations leaves out what the calls cost.
	operations float64
	calls      []*callSite
}

type callSite struct {
	symbol         string
	caller, callee *routineLoad
	count          float64
	onThreads      bool
}

// routineLoad counts for one call, or for the whole run if there is a profile.
type routineLoad struct {
	body     region
	threaded float64
	callers  []*callSite
	profiled bool

	runs, onThreads, work lazy
}

// lazy is a figure that is computed once. Recursion sees it as 0.
type lazy struct {
	value float64
	asked bool
}

func (l *lazy) get(compute func() float64) float64 {
	if !l.asked {
		l.asked = true
		l.value = compute()
	}
	return l.value
}

func newWorkload(results []*transform.Result, profile *Profile) *workload {
	w := &workload{loops: map[ir.Stmt]*region{}}
	type name struct {
		// file is nil for a routine that every file can call.
		file   *ir.File
		symbol string
	}
	byName, fileOf := map[name]*routineLoad{}, map[*routineLoad]*ir.File{}
	for _, result := range results {
		counts := profile.countsOf(result.File.Source)
		for _, r := range result.Routines {
			load := w.add(r, counts, profile != nil)
			byName[name{result.File, r.Routine.Symbol}], fileOf[load] = load, result.File
			if !r.Routine.Private {
				byName[name{nil, r.Routine.Symbol}] = load
			}
		}
	}
	for _, load := range w.routines {
		for _, call := range load.body.calls {
			if call.callee = byName[name{fileOf[load], call.symbol}]; call.callee == nil {
				call.callee = byName[name{nil, call.symbol}]
			}
			if call.callee != nil && call.callee != load {
				call.callee.callers = append(call.callee.callers, call)
			}
		}
	}
	for _, load := range w.routines {
		serial := load.body.operations - load.threaded
		w.total += load.scale() * load.body.operations
		w.threaded += load.scale() * (load.threaded + serial*load.shareOnThreads())
	}
	return w
}

// add counts the operations and calls of a routine.
func (w *workload) add(r *transform.RoutineResult, counts lineCounts, profiled bool) *routineLoad {
	load := &routineLoad{profiled: profiled}
	load.body.routine, w.routines = load, append(w.routines, load)
	reports := map[ir.Stmt]*transform.LoopReport{}
	for _, report := range r.Loops {
		reports[report.Stmt] = report
	}
	var walk func(list []ir.Stmt, count float64, around []*region, onThreads bool)
	walk = func(list []ir.Stmt, count float64, around []*region, onThreads bool) {
		for _, s := range list {
			regions, inside, shared := around, count, onThreads || isParallelRegion(s)
			if report := reports[s]; report != nil {
				w.loops[s] = &region{routine: load}
				regions, shared = append(around[:len(around):len(around)], w.loops[s]), shared || hasThreads(report.Actions)
				if inside *= report.Trips; report.Trips == 0 {
					inside = count * guessedTrips
				}
			} else if _, ok := s.(*ir.If); ok {
				inside *= chanceOfBranch
			}
			if profiled {
				count = counts.of(s, count)
				inside = count
			}
			operations, symbols := costOf(s)
			for _, symbol := range symbols {
				call := &callSite{symbol: symbol, caller: load, count: count, onThreads: shared}
				for _, region := range regions {
					region.calls = append(region.calls, call)
				}
			}
			for _, region := range regions {
				region.operations += count * operations
			}
			if shared {
				load.threaded += count * operations
			}
			ir.Bodies(s, func(body []ir.Stmt) { walk(body, inside, regions, shared) })
		}
	}
	entered := 1.0
	if profiled {
		entered = 0
	}
	walk(r.Routine.Body, entered, []*region{&load.body}, false)
	return load
}

// costOf counts the operations of a statement, without those inside it, and lists what it calls.
func costOf(s ir.Stmt) (operations float64, symbols []string) {
	if _, ok := s.(*ir.IO); ok {
		operations = outputOperations
	}
	ir.Exprs(s, func(e ir.Expr) {
		operations++
		ir.Inspect(e, func(x ir.Expr) bool {
			switch x := x.(type) {
			case *ir.Binary, *ir.Index, *ir.Deref, *ir.Intrinsic:
				operations++
			case *ir.Call:
				if callee, ok := x.Callee.(*ir.RoutineRef); ok {
					symbols = append(symbols, callee.Symbol)
				}
			}
			return true
		})
	})
	return operations, symbols
}

func (c *callSite) weight() float64 { return c.count * c.caller.scale() }

// calls returns how often the routines that were read call this one.
func (r *routineLoad) calls() float64 {
	return r.runs.get(func() (calls float64) {
		for _, call := range r.callers {
			calls += call.weight()
		}
		return calls
	})
}

// scale turns the routine's counts into those of the whole run.
func (r *routineLoad) scale() float64 {
	if r.profiled || r.calls() == 0 {
		return 1
	}
	return r.calls()
}

// shareOnThreads is the part of the routine's calls that are made on threads.
func (r *routineLoad) shareOnThreads() float64 {
	return r.onThreads.get(func() (share float64) {
		for _, call := range r.callers {
			if call.onThreads {
				share += ratio(call.weight(), r.calls())
			} else {
				share += ratio(call.weight(), r.calls()) * call.caller.shareOnThreads()
			}
		}
		return share
	})
}

// work returns the region's operations in the whole run, with those of its calls.
func (r *region) work() float64 {
	work := r.operations * r.routine.scale()
	for _, call := range r.calls {
		if callee := call.callee; callee != nil && callee != r.routine {
			work += ratio(call.weight(), callee.calls()) * callee.work.get(callee.body.work)
		}
	}
	return work
}

// share returns a loop's part of the program's work, from 0 to 1.
func (w *workload) share(loop ir.Stmt) float64 { return ratio(w.loops[loop].work(), w.total) }

// ratio stays between 0 and 1, also where estimates have overflowed.
func ratio(part, whole float64) float64 {
	if r := part / whole; r > 0 {
		return min(r, 1)
	}
	return 0
}
