package tune

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
)

// This file reads what src/probe.c has recorded. Times are sampled, so that the program that is measured is the one
// that the user will build, and a nest that is entered millions of times costs no more to measure than any other.

//go:embed src/probe.c
var probeSource []byte

const (
	probeVariable = "RESTRUCTURE_PROBE"
	mostCounters  = 8192
	mostWords     = 1 << 24
	// tick is the first period of the samples, in seconds.
	tick = 503e-6
)

// state is what the main thread was doing at a sample.
type state uint8

const (
	alone state = iota
	threaded
	// waiting is for the time in OpenMP's library: starting teams, and at barriers.
	waiting
)

// stack is one sample. Its addresses are those in the program's file, from the innermost.
type stack struct {
	seconds   float64
	state     state
	addresses []uint64
}

type counter struct{ Calls, Total uint64 }

// recording is the contents of a probe's file.
type recording struct {
	counters [mostCounters]counter
	stacks   []stack
}

func readRecording(path string) (*recording, error) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		var r *recording
		if r, err = decode(file); err == nil {
			return r, nil
		}
	}
	return nil, fmt.Errorf("the program has left no profile: %w", err)
}

var errDamaged = errors.New("its file is damaged")

func decode(file io.Reader) (*recording, error) {
	var head struct {
		Used     uint64
		Counters [mostCounters]counter
	}
	if err := binary.Read(file, binary.NativeEndian, &head); err != nil || head.Used > mostWords {
		return nil, errDamaged
	}
	words := make([]uint64, head.Used)
	if err := binary.Read(file, binary.NativeEndian, words); err != nil {
		return nil, errDamaged
	}
	r := &recording{counters: head.Counters}
	for len(words) > 0 {
		if len(words) < 3 || words[2] > uint64(len(words)-3) {
			return nil, errDamaged
		}
		end := 3 + words[2]
		r.stacks = append(r.stacks, stack{float64(words[0]) / 1e6, state(words[1]), words[3:end]})
		words = words[end:]
	}
	return r, nil
}
