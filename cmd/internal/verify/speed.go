package verify

import (
	"fmt"
	"runtime"
	"slices"
	"time"
)

// measure times both programs as the user would build them.
func (s *session) measure(original, normal *variant) error {
	threads := runtime.GOMAXPROCS(0)
	before, err := s.bestTime(original, 1)
	if err != nil {
		return err
	}
	after, err := s.bestTime(normal, threads)
	if err != nil {
		return err
	}
	times := fmt.Sprintf("%.3f s before, %.3f s after with %s", before.Seconds(), after.Seconds(), threadCounts(threads))
	if before < tooShortToTime {
		s.say("speed-up", "the run is too short to tell (%s)", times)
	} else {
		s.say("speed-up", "%.2f (%s)", before.Seconds()/after.Seconds(), times)
	}
	return nil
}

const (
	tooShortToTime = 50 * time.Millisecond
	// Runs are repeated, to get rid of noise, until they have taken this long.
	enoughTiming = 5 * time.Second
	mostTimings  = 3
)

func (s *session) bestTime(v *variant, threads int) (time.Duration, error) {
	program, err := s.builder.build(v, timed)
	if err != nil {
		return 0, err
	}
	var times []time.Duration
	for total := time.Duration(0); total < enoughTiming && len(times) < mostTimings; {
		got, err := s.runner.replay(program, setting{threads: threads})
		if err != nil {
			return 0, err
		}
		if got.failure != "" {
			return 0, fmt.Errorf("a timed run %s%s", got.failure, got.lastWords())
		}
		times, total = append(times, got.elapsed), total+got.elapsed
	}
	return slices.Min(times), nil
}
