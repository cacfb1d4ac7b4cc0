package tune

import (
	"fmt"
	"math"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

// This file lays a profile over the routines and loops of the program.

// leastHot is the share of the original's run below which a loop or a routine is cold.
const leastHot = 0.002

// outline is the routines of the program.
type outline []*routine

type routine struct {
	*ir.Routine
	file   *ir.File
	extent extent
	// loops go outer before inner. Once the original has run, only the hot ones are left.
	loops []*loop
}

type loop struct {
	stmt    ir.Stmt
	routine *routine
	extent  extent
	// entry holds no times, and of a choice only the ways that every version must take.
	entry *tuning.Loop
}

func (l *loop) span() ir.Span { return l.stmt.At().Span }

func (l *loop) name() string { return fmt.Sprintf("%s, line %d", l.routine.Name, l.entry.Line) }

// neverPassed reports whether the guard of the loop's usual version always failed.
func (l *loop) neverPassed() bool { return l.entry.GuardTested > 0 && l.entry.GuardPassed == 0 }

// withInner returns the loop and those inside it.
func (l *loop) withInner() []*loop {
	isOutside := func(other *loop) bool { return !l.span().Encloses(other.span()) }
	return slices.DeleteFunc(slices.Clone(l.routine.loops), isOutside)
}

func outlineOf(files []*ir.File) (o outline) {
	for _, file := range files {
		for _, r := range file.Routines {
			made := &routine{Routine: r, file: file, extent: extentOf(r.Span)}
			for i, s := range transform.LoopsOf(r) {
				made.loops = append(made.loops, &loop{s, made, extentOf(s.At().Span), transform.EntryFor(s, i)})
			}
			o = append(o, made)
		}
	}
	return o
}

func (o outline) loops() (all []*loop) {
	for _, r := range o {
		all = append(all, r.loops...)
	}
	return all
}

func (o outline) hasLoopsIn(file *ir.File) bool {
	return slices.ContainsFunc(o, func(r *routine) bool { return r.file == file && len(r.loops) > 0 })
}

// layout returns that of the routines, which are in some files.
func (o outline) layout(files []*ir.File) layout {
	made := layout{includers: map[string][]place{}}
	for _, r := range o {
		made.paths = ir.AppendNew(made.paths, r.extent.path)
	}
	for _, file := range files {
		for _, include := range file.Includes {
			path, line := include.Line.Presumed()
			sites := made.includers[path] // an include within an include
			if site := (place{path, line}); o.routineAt(site) != nil {
				sites = []place{site}
			}
			for _, site := range sites {
				name := include.Source.Path
				made.paths = ir.AppendNew(made.paths, name)
				made.includers[name] = ir.AppendNew(made.includers[name], site)
			}
		}
	}
	return made
}

// routineAt returns the innermost routine that holds a place, or nil.
func (o outline) routineAt(p place) (found *routine) {
	for _, r := range o {
		if r.extent.holds(p) && (found == nil || r.extent.first > found.extent.first) {
			found = r
		}
	}
	return found
}

// shares are parts of a run, from 0 to 1.
type shares struct {
	routines map[*routine]float64
	// whole includes all that runs inside a loop, self leaves out the other loops, and threaded is in regions.
	whole, self, threaded map[*loop]float64
}

func (o outline) sharesOf(p profile) shares {
	sum := shares{map[*routine]float64{}, map[*loop]float64{}, map[*loop]float64{}, map[*loop]float64{}}
	total, homes := p.seconds(), map[place]*routine{}
	for _, s := range p {
		var routines []*routine
		var loops []*loop
		// included is the last line outside all routines, which may be in a file that the next one includes.
		var included place
		for _, at := range s.places {
			r, known := homes[at]
			if !known {
				r = o.routineAt(at)
				homes[at] = r
			}
			if r == nil {
				included = at
				continue
			}
			routines = ir.AppendNew(routines, r)
			// A region that several loops share starts on the line of one of them.
			if s.state == alone || len(loops) == 0 || loops[len(loops)-1].routine != r {
				loops = ir.AppendNew(loops, slices.Concat(r.loopsAt(included), r.loopsAt(at))...)
			}
		}
		share := s.seconds / total
		for _, r := range routines {
			sum.routines[r] += share
		}
		for i, l := range loops {
			sum.whole[l] += share
			if i == 0 {
				sum.self[l] += share
			}
			if s.state != alone {
				sum.threaded[l] += share
			}
		}
	}
	return sum
}

// loopsAt returns the loops that hold a place, from the innermost.
func (r *routine) loopsAt(p place) (loops []*loop) {
	for _, l := range slices.Backward(r.loops) {
		if l.extent.holds(p) {
			loops = append(loops, l)
		}
	}
	return loops
}

// withoutCold returns the routines in which a run spent at least some share, and drops the loops that took less.
func (o outline) withoutCold(p profile, least float64) outline {
	found := o.sharesOf(p)
	for _, r := range o {
		r.loops = slices.DeleteFunc(r.loops, func(l *loop) bool { return found.whole[l] < least })
	}
	return slices.DeleteFunc(o, func(r *routine) bool { return found.routines[r] < least })
}

// flatShare is the part of a run from which the cold loops together are worth a decision.
const flatShare = 0.03

// worthTiming returns what is hot in a run. Where the cold loops add up, it also has all that were seen to run.
func (o outline) worthTiming(p profile) outline {
	found, cold := o.sharesOf(p), 0.0
	for _, l := range o.loops() {
		if found.whole[l] < leastHot {
			cold += found.self[l]
		}
	}
	if cold < flatShare {
		return o.withoutCold(p, leastHot)
	}
	return o.withoutCold(p, math.SmallestNonzeroFloat64)
}

// choices gives the default to a loop that it does not list.
type choices map[*loop]tuning.Choice

// plan returns the plan that makes some choices, without times.
func (o outline) plan(chosen choices) *tuning.Plan {
	plan := &tuning.Plan{}
	for _, r := range o {
		listed := &tuning.Routine{Name: r.Name, Path: r.file.Source.Path}
		for _, l := range r.loops {
			entry := *l.entry
			entry.Choice = chosen[l]
			if entry.Choice != untouched {
				entry.Choice.Ways |= l.entry.Choice.Ways
			}
			listed.Loops = append(listed.Loops, &entry)
		}
		plan.Routines = append(plan.Routines, listed)
	}
	return plan
}

// addTimes divides the whole times of a plan of the outline's as two profiles do.
func (o outline) addTimes(plan *tuning.Plan, original, tuned profile) {
	before, after := o.sharesOf(original), o.sharesOf(tuned)
	for i, r := range o {
		listed := plan.Routines[i]
		listed.Before, listed.After = plan.Before*before.routines[r], plan.After*after.routines[r]
		for k, l := range r.loops {
			entry := listed.Loops[k]
			entry.Before, entry.SelfBefore = plan.Before*before.whole[l], plan.Before*before.self[l]
			entry.After, entry.SelfAfter = plan.After*after.whole[l], plan.After*after.self[l]
			entry.Threaded = plan.After * after.threaded[l]
		}
	}
}
