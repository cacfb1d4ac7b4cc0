package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

// This file words what a plan has measured. Times are in seconds.

type measuredRun struct {
	Threads  int64   `json:"threads"`
	Before   float64 `json:"secondsBefore"`
	Untuned  float64 `json:"secondsUntuned,omitempty"`
	After    float64 `json:"secondsAfter"`
	Coverage float64 `json:"coverage"`
	Amdahl   []bound `json:"amdahl"`
}

// bound is the most that some cores can gain on one, while the rest of the work stays serial (Amdahl, 1967).
type bound struct {
	Cores   int     `json:"cores"`
	SpeedUp float64 `json:"speedUp"`
}

// measuredRunOf returns nil unless the results followed a plan that has the time of a run.
func measuredRunOf(results []*transform.Result) *measuredRun {
	if len(results) == 0 || results[0].Tuning == nil || results[0].Tuning.Before <= 0 {
		return nil
	}
	plan := results[0].Tuning
	run := &measuredRun{
		Threads: plan.Threads, Before: plan.Before, Untuned: plan.Untuned, After: plan.After,
		Coverage: min(plan.Coverage, 1),
	}
	for _, cores := range []int{4, 16, 64} {
		speedUp := 1 / (1 - run.Coverage + run.Coverage/float64(cores))
		run.Amdahl = append(run.Amdahl, bound{cores, math.Round(100*speedUp) / 100})
	}
	return run
}

// shareOf returns a loop's part of the original's time. The loop is nil if it is cold.
func (r *measuredRun) shareOf(loop *measuredLoop) float64 {
	if loop == nil {
		return 0
	}
	return roundedShare(min(loop.Before/r.Before, 1))
}

type measuredLoop struct {
	Before      float64 `json:"secondsBefore"`
	After       float64 `json:"secondsAfter"`
	SelfBefore  float64 `json:"selfSecondsBefore"`
	SelfAfter   float64 `json:"selfSecondsAfter"`
	Threaded    float64 `json:"secondsThreaded"`
	Runs        int64   `json:"runs,omitempty"`
	Trips       float64 `json:"trips,omitempty"`
	GuardTested int64   `json:"guardTested"`
	GuardPassed int64   `json:"guardPassed"`
	Choice      string  `json:"choice"`
	// Line is where the loop stood then.
	Line int64 `json:"line"`
}

func newMeasuredLoop(l *tuning.Loop) *measuredLoop {
	return &measuredLoop{
		Before: l.Before, After: l.After, SelfBefore: l.SelfBefore, SelfAfter: l.SelfAfter, Threaded: l.Threaded,
		Runs: l.Entries, Trips: l.Trips, GuardTested: l.GuardTested, GuardPassed: l.GuardPassed,
		Choice: l.Choice.String(), Line: l.Line,
	}
}

func (l *measuredLoop) neverPassed() bool { return l != nil && l.GuardTested > 0 && l.GuardPassed == 0 }

// facts has one with no text for what was not measured.
func (l *measuredLoop) facts() []fact {
	time, runs, guard, choice := "", "", "", ""
	if l.Before > 0 {
		time = seconds(l.Before) + " before"
	}
	if l.Before > 0 && l.After > 0 {
		time += ", " + seconds(l.After) + " after, " + percent(min(l.Threaded/l.After, 1)) + " of that on threads"
	}
	if l.Runs > 0 {
		runs = fmt.Sprint(l.Runs)
	}
	if l.Runs > 0 && l.Trips > 0 {
		runs += ", of " + counted(int(math.Round(l.Trips)), "iteration")
	}
	if l.Runs > 1 && l.Trips > 0 {
		runs += " on average"
	}
	switch {
	case l.neverPassed():
		guard = "never, in " + counted(int(l.GuardTested), "test")
	case l.GuardTested > 0:
		guard = fmt.Sprint(l.GuardPassed, " of ", counted(int(l.GuardTested), "time"))
	}
	if l.Choice != (tuning.Choice{}).String() {
		choice = l.Choice
	}
	return []fact{{"time", time}, {"runs", runs}, {"guard passed", guard}, {"plan", choice}}
}

// observation returns what a watched run showed of the loop, or nil.
func (l *listedLoop) observation() *tuning.Watch {
	if l.Evidence == nil {
		return nil
	}
	seen := *l.Evidence
	if then := int(l.Measured.Line); then != 0 && then != l.Line {
		seen.Message += fmt.Sprintf(" (lines are as they were then, when the loop was on line %d)", then)
	}
	return &seen
}

func seconds(time float64) string {
	switch {
	case time == 0:
		return "0 s"
	case time < 0.001:
		return "<0.001 s"
	case time < 1:
		return fmt.Sprintf("%.3f s", time)
	case time < 100:
		return fmt.Sprintf("%.2f s", time)
	}
	return fmt.Sprintf("%.0f s", time)
}

// measuredSummary gives the times of the whole run.
func (r *Report) measuredSummary() []string {
	run := r.listing.Measured
	times := "the run took " + seconds(run.Before) + " before"
	if run.After > 0 {
		times += fmt.Sprintf(", and %s after on %s: a speed-up of %.2f",
			seconds(run.After), counted(int(run.Threads), "thread"), run.Before/run.After)
	}
	if run.Untuned > 0 {
		times += "; without the plan, " + seconds(run.Untuned)
	}
	var bounds []string
	for _, b := range run.Amdahl {
		bounds = append(bounds, fmt.Sprintf("%.1f on %d cores", b.SpeedUp, b.Cores))
	}
	amdahl := "Amdahl's law allows threads a speed-up of " + strings.Join(bounds, ", ") + ", over the new code on one"
	lines := []string{times, amdahl}
	if places := r.placesOfFailedGuards(); places != nil {
		lines = append(lines, "guards that never passed: "+strings.Join(places, ", "))
	}
	if r.mismatches > 0 {
		lines = append(lines, "the source no longer matches the plan in "+counted(r.mismatches, "place")+
			", so these figures may be out of date")
	}
	return lines
}

func (r *Report) placesOfFailedGuards() (places []string) {
	const most = 5
	for _, n := range r.nests {
		for _, loop := range n.loops {
			if loop.Measured.neverPassed() {
				places = append(places, fmt.Sprint(loop.path(), ":", loop.Line))
			}
		}
	}
	if len(places) > most {
		places = append(places[:most], fmt.Sprint("and ", len(places)-most, " more"))
	}
	return places
}
