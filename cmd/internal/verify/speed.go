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
	before, found, err := s.bestTime(original, 1)
	if err != nil {
		return err
	}
	if found != nil {
		return s.originalFailed("ran well, but when it was built for timing it " + found.crash)
	}
	after, found, err := s.bestTime(normal, threads)
	if err != nil {
		return err
	}
	if found != nil {
		c := check{"normal build, timed", s.Deciding, normal, timed, []setting{found.setting}}
		return s.explain(c, found, original)
	}
	s.saySpeedUp(before, after, threads)
	return nil
}

func (s *session) saySpeedUp(before, after time.Duration, threads int) {
	times := fmt.Sprintf("%.3f s before, %.3f s after with %s", before.Seconds(), after.Seconds(), threadCounts(threads))
	if before < tooShortToTime {
		s.say("speed-up", "the run is too short to tell (%s)", times)
	} else {
		s.say("speed-up", "%.2f (%s)", before.Seconds()/after.Seconds(), times)
	}
}

const (
	tooShortToTime = 50 * time.Millisecond
	// Runs are repeated, to get rid of noise, until they have taken this long.
	enoughTiming = 5 * time.Second
	mostTimings  = 3
)

func (s *session) bestTime(v *variant, threads int) (time.Duration, *failure, error) {
	program, err := s.builder.build(v, timed)
	if err != nil {
		return 0, nil, err
	}
	var times []time.Duration
	for total := time.Duration(0); total < enoughTiming && len(times) < mostTimings; {
		got, err := s.runner.replay(program, setting{threads: threads})
		if err != nil {
			return 0, nil, err
		}
		if got.failure != "" {
			return 0, crashOf(got, setting{threads: threads}), nil
		}
		times, total = append(times, got.elapsed), total+got.elapsed
	}
	return slices.Min(times), nil, nil
}
