package report

import (
	"cmp"
	"fmt"
	"slices"
)

// timeChart shows where the time of a measured run goes. No time is in two of its rows, so they add up to the run.
type timeChart struct {
	Rows []*timeRow
	// longest is the time that a bar of the full width stands for.
	longest float64
}

// timeRow is a hot loop with those inside it that have no row, or else what is left of the run.
type timeRow struct {
	ID, Place, Name string
	// Threaded is a part of After.
	Before, After, Threaded float64
}

// maxTimeRows bounds the loops that have a row.
const maxTimeRows = 10

// timeChart returns nil if no run was measured.
func (r *Report) timeChart(shown map[*listedLoop]*pageLoop) *timeChart {
	run := r.listing.Measured
	if run == nil {
		return nil
	}
	var rows []*timeRow
	for _, n := range r.nests {
		rows = append(rows, n.timeRows(shown)...)
	}
	// A loop that only calls others has next to no time of its own.
	rows = slices.DeleteFunc(rows, func(row *timeRow) bool { return row.length() < run.Before/1000 })
	slices.SortStableFunc(rows, func(a, b *timeRow) int { return cmp.Compare(b.length(), a.length()) })

	rest := &timeRow{Name: "the rest of the run", Before: run.Before, After: run.After}
	for i, row := range rows {
		if i >= maxTimeRows {
			rest.Threaded += row.Threaded
			continue
		}
		rest.Before = max(rest.Before-row.Before, 0)
		rest.After = max(rest.After-row.After, 0)
	}
	rest.Threaded = min(rest.Threaded, rest.After)

	chart := &timeChart{Rows: append(rows[:min(len(rows), maxTimeRows)], rest)}
	for _, row := range chart.Rows {
		chart.longest = max(chart.longest, row.length())
	}
	return chart
}

// timeRows gives a row to each hot loop of the nest, unless it is a mere part of the loop around it.
func (n *nest) timeRows(shown map[*listedLoop]*pageLoop) (rows []*timeRow) {
	hotInside := map[*listedLoop]int{}
	for _, loop := range n.loops {
		if loop.Measured != nil {
			hotInside[loop.outer]++
		}
	}
	rowOf := map[*listedLoop]*timeRow{}
	var heads []*listedLoop
	for _, loop := range n.loops {
		if loop.Measured == nil {
			continue
		}
		row := rowOf[loop.outer]
		if row == nil || hotInside[loop.outer] > 1 && !loop.inThreads {
			row = &timeRow{ID: shown[loop].ID, Place: shown[loop].Place, Name: loop.Unit}
			rows = append(rows, row)
			heads = append(heads, loop)
		}
		rowOf[loop] = row
		row.Before += loop.Measured.SelfBefore
		row.After += loop.Measured.SelfAfter
	}
	for i, loop := range heads {
		// The threaded time covers loops with rows of their own. Those get it first, unless this one has threads.
		threaded := loop.Measured.Threaded
		if !hasThreads(loop.Actions) && !loop.inThreads && !n.calledOnThreads {
			threaded -= loop.Measured.After - rows[i].After
		}
		rows[i].Threaded = min(max(threaded, 0), rows[i].After)
	}
	return rows
}

func (r *timeRow) length() float64 { return max(r.Before, r.After) }

// Alone returns the part of After that one thread ran.
func (r *timeRow) Alone() float64 { return r.After - r.Threaded }

// Coverage spells the part of After that threads ran.
func (r *timeRow) Coverage() string {
	if r.After == 0 {
		return ""
	}
	return percent(r.Threaded / r.After)
}

// Width returns the length of a bar, in percent.
func (c *timeChart) Width(time float64) string { return fmt.Sprintf("%.1f", 100*time/c.longest) }
