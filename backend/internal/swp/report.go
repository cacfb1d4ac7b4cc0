package swp

import (
	"strings"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/transform/machine"
)

func newReport(l *mir.Loop, o *outcome, obstacle error) (r machine.Schedule) {
	if l.Source != nil {
		r.Path, r.Line = l.Source.Span.Presumed()
	} else if insts := l.Header.Insts; len(insts) > 0 && insts[0].Span != nil {
		r.Path, r.Line = insts[0].Span.Presumed()
	}
	if o == nil {
		r.Obstacle = obstacle.Error()
		return r
	}
	r.Cycles, r.MinCycles, r.Iterations, r.Threshold = o.interval, o.least, o.unroll, o.threshold()
	r.IntegerRegisters = o.needs[mir.Integers] + o.fixed[mir.Integers]
	r.FloatRegisters = o.needs[mir.Floats] + o.fixed[mir.Floats]
	switch {
	case o.lackedRegisters:
		r.Limit = "registers"
	case o.interval > o.least:
		r.Limit = "the search for a schedule"
	case o.isRecurrence:
		r.Limit = "a recurrence"
	default:
		r.Limit = machine.UnitNames[o.busiest]
	}
	r.Chart = make([]machine.ScheduleCycle, o.interval)
	madds, flops, references, integers := 0, 0, 0, 0
	for _, n := range o.sequence {
		switch row, class := &r.Chart[n.time%o.interval], n.Op.Class; {
		case n.IsLoad() || n.IsStore():
			row.Memory, references = append(row.Memory, n.Op.Name), references+1
		case class < machine.FloatMove:
			row.Integer, integers = append(row.Integer, n.Op.Name), integers+1
		default:
			if row.Float = append(row.Float, n.Op.Name); class == machine.Madd {
				madds++
			}
			if class >= machine.FloatAdd && strings.Count(n.Op.Name, ".") == 1 { // conversions name two formats
				flops++
			}
		}
	}
	count := func(what string, n, perCycle int) machine.ScheduleCount {
		return machine.ScheduleCount{What: what, Count: n, PercentOfPeak: 100 * n / (perCycle * o.interval)}
	}
	r.Counts = []machine.ScheduleCount{
		count("flops (madds count as 2)", flops+madds, 2*o.MaddsPerCycle), count("flops (madds count as 1)", flops, o.Capacity[machine.Float]),
		count("madds", madds, o.MaddsPerCycle), count("mem refs", references, o.Capacity[machine.Memory]),
		count("integer ops", integers, o.Capacity[machine.Integer]), count("instructions", len(o.sequence), o.Capacity[machine.Issue]),
	}
	return r
}
