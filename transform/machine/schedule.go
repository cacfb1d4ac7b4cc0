package machine

import (
	"fmt"
	"strings"
)

// Schedule is what the back end's pipeliner made of an inner loop.
type Schedule struct {
	Path string `json:"-"`
	Line int    `json:"-"`
	// Obstacle says why the loop was not pipelined. If it is set, the rest is not.
	Obstacle string `json:"obstacle,omitempty"`
	// The kernel takes Cycles for Iterations. No schedule of those could take less than MinCycles.
	Cycles     int `json:"cycles,omitempty"`
	Iterations int `json:"iterations,omitempty"`
	MinCycles  int `json:"minCycles,omitempty"`
	// Limit names what keeps the loop from running faster.
	Limit string `json:"limit,omitempty"`
	// Threshold is the most iterations that run without the pipeline.
	Threshold        int             `json:"threshold,omitempty"`
	IntegerRegisters int             `json:"integerRegisters,omitempty"`
	FloatRegisters   int             `json:"floatRegisters,omitempty"`
	Counts           []ScheduleCount `json:"counts,omitempty"`
	Chart            []ScheduleCycle `json:"-"`
}

// ScheduleCount is the operations of one kind in a kernel.
type ScheduleCount struct {
	What          string `json:"what"`
	Count         int    `json:"count"`
	PercentOfPeak int    `json:"percentOfPeak"`
}

// ScheduleCycle names the instructions that issue in one cycle, by unit.
type ScheduleCycle struct{ Memory, Integer, Float []string }

// Rate says how long the kernel takes.
func (s Schedule) Rate() string {
	if s.Iterations == 1 {
		return fmt.Sprintf("%d cycles per iteration", s.Cycles)
	}
	return fmt.Sprintf("%d cycles per %d iterations", s.Cycles, s.Iterations)
}

// Summary describes the schedule in one line.
func (s Schedule) Summary() string {
	if s.Obstacle != "" {
		return "not pipelined: " + s.Obstacle
	}
	text := "pipelined at " + s.Rate()
	if s.Cycles > s.MinCycles {
		text += fmt.Sprintf(" (the bound is %d)", s.MinCycles)
	}
	return fmt.Sprintf("%s, %d%% of peak flops; limited by %s", text, s.Counts[0].PercentOfPeak, s.Limit)
}

// Comments returns the lines that SGI's compilers put in the assembly.
func (s Schedule) Comments() []string {
	if s.Obstacle != "" {
		return []string{fmt.Sprintf("#<swpf> Loop line %d wasn't pipelined -- %s.", s.Line, s.Obstacle)}
	}
	var lines []string
	add := func(format string, args ...any) {
		lines = append(lines, strings.TrimSpace("#<swps> "+fmt.Sprintf(format, args...)))
	}
	add("Pipelined loop line %d steady state", s.Line)
	if s.Iterations == 1 {
		add("      Not unrolled before pipelining")
	} else {
		add("%5d unrollings before pipelining", s.Iterations)
	}
	add("%s%s", strings.Repeat(" ", max(5-len(fmt.Sprint(s.Cycles)), 0)), s.Rate())
	for _, c := range s.Counts {
		what, remark, _ := strings.Cut(c.What, "(")
		if remark != "" {
			remark = "(" + remark
		}
		add("%5d %-12s (%3d%% of peak) %s", c.Count, what, c.PercentOfPeak, remark)
	}
	add("%5d short trip threshold", s.Threshold)
	add("%5d integer registers used.", s.IntegerRegisters)
	add("%5d float registers used.", s.FloatRegisters)
	add("%5d cycles at the least; limited by %s", s.MinCycles, s.Limit)
	return lines
}
