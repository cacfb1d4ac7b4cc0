package watch

import (
	"errors"
	"os"
	"strconv"
	"strings"
)

// This file reads what src/watch.c has written: lines of a word and some integers.

// loopLog is what the run time saw of one loop.
type loopLog struct {
	runs, iterations, mostTrips int64
	// isComplete is set if every iteration was watched. isCut is set if watching ended inside a run, or before it was
	// known whether what a run left behind is read.
	isComplete, isCut bool
	conflicts         []logged
	samples           []sample
	// routines holds a place in each routine that the loop called.
	routines []uint32
}

// The kinds of conflict, as in src/watch.c.
const (
	// flow is a read of what an earlier iteration wrote.
	flow = iota + 1
	// anti is a write of what an earlier iteration read from before the loop.
	anti
	// The third is a write of what an earlier iteration wrote, which alone is no dependence.
	_
	// leftover is a read, after the loop, of what an iteration but the last left in a variable that they all reuse.
	leftover
)

// logged is the first conflict of a kind between two places in the code.
type logged struct {
	kind int
	// variable is the one that holds the address, or the nearest open one below it, or -1. With isBeyond, memory that
	// the run did not touch lies between.
	variable            int
	isBeyond            bool
	from, to            uint32
	earlier, later, run int64
	// address and the variable's base are offsets from the start of the executable.
	address, base int64
}

// sample says how many bytes of an open variable one run touched, and what the loop's variables held before it.
type sample struct {
	variable int
	bytes    int64
	values   []int64
}

func readLog(path string, loops int) (logs []*loopLog, err error) {
	text, err := os.ReadFile(path)
	if err != nil || !strings.HasSuffix(string(text), "end\n") {
		return nil, errors.New("the program ended abnormally with probes in it")
	}
	damaged := errors.New("the program has damaged the record of its accesses")
	l := &loopLog{}
	for line := range strings.Lines(strings.TrimSuffix(string(text), "end\n")) {
		word, rest, _ := strings.Cut(line, " ")
		var n []int64
		for field := range strings.FieldsSeq(rest) {
			value, err := strconv.ParseInt(field, 10, 64)
			if err != nil {
				return nil, damaged
			}
			n = append(n, value)
		}
		switch {
		case word == "loop" && len(n) == 5:
			l = &loopLog{runs: n[0], iterations: n[1], mostTrips: n[2], isComplete: n[3] != 0, isCut: n[4] != 0}
			logs = append(logs, l)
		case word == "conflict" && len(n) == 10:
			l.conflicts = append(l.conflicts, logged{
				kind: int(n[0]), variable: int(n[1]), isBeyond: n[2] != 0, from: uint32(n[3]), to: uint32(n[4]),
				earlier: n[5], later: n[6], run: n[7], address: n[8], base: n[9],
			})
		case word == "sample" && len(n) > 2:
			l.samples = append(l.samples, sample{int(n[0]), n[1], n[2:]})
		case word == "routine" && len(n) == 1:
			l.routines = append(l.routines, uint32(n[0]))
		default:
			return nil, damaged
		}
	}
	if len(logs) != loops {
		return nil, damaged
	}
	return logs, nil
}
