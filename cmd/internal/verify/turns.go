package verify

import (
	"fmt"
	"os"
	"slices"
	"time"
)

// This file runs programs by turns, one at a time. A shared machine changes its pace by tens of percent within seconds,
// which then touches all of them alike.
//
//	one after another   AAAAAAAA BBBBBBBB CCCCCCCC
//	by turns            ABC ABC ABC ABC ABC ABC ABC ABC

// mostHeld bounds the bytes that such programs hold together, in memory and in their folders.
const mostHeld = 4 << 30

// Entrant is a program that runs by turns with others.
type Entrant struct {
	Program string
	Conditions
	Turn time.Duration
}

// RunByTurns is [Bench.Run] for several programs, once the original has run. Each has its own working folder.
func (b *Bench) RunByTurns(entrants []Entrant) (all []*Outcome, err error) {
	r := b.s.runner
	each := max(b.first.memory+r.folders[0].bytes, 1)
	for group := range slices.Chunk(entrants, int(max(mostHeld/each, 1))) {
		got, err := r.replayByTurns(group)
		if err != nil {
			return nil, err
		}
		all = append(all, got...)
	}
	return all, nil
}

func (r *runner) replayByTurns(entrants []Entrant) ([]*outcome, error) {
	for len(r.folders) < len(entrants) {
		another, err := copyWorkingFolder(r.scratch, fmt.Sprint("run", len(r.folders)))
		if err != nil {
			return nil, err
		}
		r.folders = append(r.folders, another)
	}
	var processes []*process
	for i, e := range entrants {
		input, err := os.Open(r.inputPath())
		if err != nil {
			return nil, err
		}
		defer input.Close()
		program := executable{e.Program, timed}
		processes = append(processes, r.newProcess(program, e.setting(), r.folders[i], input, replaying))
	}
	for slices.ContainsFunc(processes, func(p *process) bool { return !p.isOver }) {
		for i, p := range processes {
			if !p.isOver {
				p.proceed(entrants[i].Turn)
			}
		}
	}
	var all []*outcome
	for _, p := range processes {
		got, err := r.outcomeOf(p)
		if err != nil {
			return nil, err
		}
		all = append(all, got)
	}
	return all, nil
}
