package cost

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// A Workload shares a program's work out among its loops. Statements run as
// often as a profile says, or else as trip counts and call sites suggest. A
// routine's work is charged to its callers in proportion to their calls, as in
// gprof (Graham, Kessler and McKusick, 1982).
type Workload struct {
	routines []*routineLoad
	// escaping holds the routines that a call through a variable may run.
	escaping []*ir.Routine
	loops    map[ir.Stmt]*region
	// total and threaded are the operations of the whole program, and those that run on threads.
	total, threaded float64
}

// region is a routine's body, or a loop in it.
type region struct {
	routine *routineLoad
	// operations leaves out what the calls cost.
	operations float64
	calls      []*callSite
	// entries counts the runs of a loop.
	entries float64
}

type callSite struct {
	symbol         string
	caller, callee *routineLoad
	count          float64
	onThreads      bool
}

// routineLoad counts for one call, or for the whole run if there is a profile.
type routineLoad struct {
	Routine
	body     region
	threaded float64
	callers  []*callSite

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

// Routine is what a [Workload] is told of one routine.
type Routine struct {
	File *ir.File
	*ir.Routine
	// Loops describes its loops.
	Loops map[ir.Stmt]Loop
	// Runs, if there is a profile, returns how often a statement ran, or else the count that it is given.
	Runs func(s ir.Stmt, fallback float64) float64
}

// Loop is what a [Workload] is told of one loop.
type Loop struct {
	// Trips estimates the iterations of one run; 0 if nothing is known.
	Trips      float64
	HasThreads bool
}

// NewWorkload returns the workload of a program.
func NewWorkload(routines []Routine) *Workload {
	w := &Workload{loops: map[ir.Stmt]*region{}}
	for _, r := range routines {
		if r.Escapes {
			w.escaping = append(w.escaping, r.Routine)
		}
	}
	for _, r := range routines {
		w.add(r)
	}
	w.linkCalls()
	for _, load := range w.routines {
		serial := load.body.operations - load.threaded
		w.total += load.scale() * load.body.operations
		w.threaded += load.scale() * (load.threaded + serial*load.shareOnThreads())
	}
	return w
}

// linkCalls finds the callee of each call.
func (w *Workload) linkCalls() {
	type name struct {
		// file is nil for a routine that every file can call.
		file   *ir.File
		symbol string
	}
	byName := map[name]*routineLoad{}
	for _, load := range w.routines {
		byName[name{load.File, load.Symbol}] = load
		if !load.Private || load.Escapes && byName[name{nil, load.Symbol}] == nil {
			byName[name{nil, load.Symbol}] = load
		}
	}
	for _, load := range w.routines {
		for _, call := range load.body.calls {
			call.callee = cmp.Or(byName[name{load.File, call.symbol}], byName[name{nil, call.symbol}])
			if call.callee != nil && call.callee != load {
				call.callee.callers = append(call.callee.callers, call)
			}
		}
	}
}

// add counts the operations and calls of a routine.
func (w *Workload) add(r Routine) {
	load := &routineLoad{Routine: r}
	load.body.routine = load
	w.routines = append(w.routines, load)
	entry := place{count: 1, regions: []*region{&load.body}}
	if r.Runs != nil {
		entry.count = 0
	}
	w.addList(load, r.Body, entry)
}

// place describes where a list of statements stands.
type place struct {
	// count is how often it runs, and regions are those around it.
	count     float64
	regions   []*region
	onThreads bool
}

func (w *Workload) addList(load *routineLoad, list []ir.Stmt, at place) {
	for _, s := range list {
		inside := at
		inside.count *= chanceOf(s)
		if directive, ok := s.(*ir.OpenMP); ok && directive.StartsTeam() {
			inside.onThreads = true
		}
		if loop, ok := load.Loops[s]; ok {
			w.loops[s] = &region{routine: load, entries: load.entriesOf(s, at.count)}
			inside.regions = append(slices.Clip(at.regions), w.loops[s])
			inside.onThreads = inside.onThreads || loop.HasThreads
			inside.count *= cmp.Or(loop.Trips, GuessedTrips)
		} else if loop, ok := s.(*ir.Loop); ok {
			inside.count *= tripsOfElements(loop)
		}
		if load.Runs != nil {
			at.count = load.Runs(s, at.count)
			inside.count = at.count
		}
		w.charge(load, s, place{at.count, inside.regions, inside.onThreads})
		ir.Bodies(s, func(body []ir.Stmt) { w.addList(load, body, inside) })
	}
}

// entriesOf returns how often a loop is started, given how often its place is reached by estimate.
func (r *routineLoad) entriesOf(loop ir.Stmt, estimate float64) float64 {
	body := ir.BodyOf(loop)
	if r.Runs == nil || len(body) == 0 {
		return estimate
	}
	// A profile counts the header once for each iteration, and once more for each start.
	header := r.Runs(loop, 0)
	return max(header-r.Runs(body[0], header), 1)
}

// tripsOfElements estimates a loop that stands for a dimension of an array statement.
func tripsOfElements(loop *ir.Loop) float64 {
	if trips, ok := ir.IntValue(build.TripCount(loop)); ok {
		return float64(max(trips, 0))
	}
	return GuessedTrips * GuessedTrips
}

// charge counts a statement, without those inside it. Its callees are charged once all calls are known.
func (w *Workload) charge(r *routineLoad, s ir.Stmt, at place) {
	noteCall := func(e *ir.Call) float64 {
		symbols := w.calledBy(e)
		for _, symbol := range symbols {
			count := at.count / float64(len(symbols))
			call := &callSite{symbol: symbol, caller: r, count: count, onThreads: at.onThreads}
			for _, region := range at.regions {
				region.calls = append(region.calls, call)
			}
		}
		return ownCall
	}
	operations := ownOperations(s, noteCall)
	if ir.Is[*ir.Assign](s) {
		operations = max(operations, 1)
	}
	for _, region := range at.regions {
		region.operations += at.count * operations
	}
	if at.onThreads {
		r.threaded += at.count * operations
	}
}

// calledBy returns the symbols of the routines of which a call runs one, each as likely as the next.
func (w *Workload) calledBy(call *ir.Call) (symbols []string) {
	if callee, ok := call.Callee.(*ir.RoutineRef); ok {
		return []string{callee.Symbol}
	}
	fits := func(param *ir.Var, arg ir.Expr) bool { return param != nil && param.Type.Kind == arg.Type().Kind }
	for _, r := range w.escaping {
		if slices.EqualFunc(r.Params, call.Args, fits) {
			symbols = append(symbols, r.Symbol)
		}
	}
	return symbols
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
	if r.Runs != nil || r.calls() == 0 {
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

// Share returns a loop's part of the program's work, from 0 to 1.
func (w *Workload) Share(loop ir.Stmt) float64 { return ratio(w.loops[loop].work(), w.total) }

// WorkPerRun returns the operations of one run of a loop, with those of its calls.
func (w *Workload) WorkPerRun(loop ir.Stmt) float64 {
	r := w.loops[loop]
	return r.work() / (r.entries * r.routine.scale())
}

// Threaded returns the part of the program's work that runs on threads.
func (w *Workload) Threaded() float64 { return ratio(w.threaded, w.total) }

// IsCalledOnThreads reports whether most calls of a loop's routine are made on threads.
func (w *Workload) IsCalledOnThreads(loop ir.Stmt) bool {
	return w.loops[loop].routine.shareOnThreads() > 0.5
}

// ratio stays between 0 and 1, also where estimates have overflowed.
func ratio(part, whole float64) float64 {
	if r := part / whole; r > 0 {
		return min(r, 1)
	}
	return 0
}
