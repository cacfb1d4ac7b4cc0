package tune

import (
	"os"
	"slices"
	"time"

	"github.com/restructure/restructure/cmd/internal/verify"
	"github.com/restructure/restructure/transform"
)

// trial is one version of the whole program, and its runs.
type trial struct {
	proposal *proposal
	variant  *verify.Variant
	program  string
	lines    *lineTable
	runs     []*run
	// hasFailed is set once it has not built, or a run has not ended well.
	hasFailed bool
	// cutShort is the profile of a run that was too slow to wait for.
	cutShort profile
}

type run struct {
	*verify.Outcome
	elapsed time.Duration
	profile profile
}

// timed is the build that is sampled: the user's own, with line numbers.
var timed = verify.Extras{Flags: []string{"-g1"}, Runtime: probeSource, LinkFlags: []string{"-lrt"}}

func (s *session) optionsFor(chosen choices) transform.Options {
	options := s.Deciding
	options.Plan = s.outline.plan(chosen)
	options.SkipReports = true
	return options
}

// newTrial restructures the program. Only with reports can the trial be verified.
func (s *session) newTrial(chosen choices, withReports bool) (*trial, error) {
	options := s.optionsFor(chosen)
	options.SkipReports = !withReports
	variant, err := s.bench.Restructure(options)
	if err != nil {
		return nil, err
	}
	return &trial{proposal: proposalOf(chosen, variant.Results()), variant: variant}, nil
}

func (s *session) build(t *trial) (err error) {
	if t.program, err = s.bench.Build(t.variant, timed); err == nil {
		t.lines, err = readLineTable(t.program, s.layout)
	}
	t.hasFailed = err != nil
	return err
}

// execute runs a program that has the probe.
func (s *session) execute(program string, threads int, limit time.Duration) (*verify.Outcome, *recording, error) {
	path := program + ".probe"
	defer os.Remove(path)
	got, err := s.bench.Run(program, verify.Conditions{
		Threads: threads, Limit: limit, Environment: []string{probeVariable + "=" + path},
	})
	if err != nil {
		return nil, nil, err
	}
	recorded, err := readRecording(path)
	if err != nil && got.Failure() != "" {
		return got, &recording{}, nil // it may not even have started
	}
	return got, recorded, err
}

// time runs a trial once more. Only a run that ends well is kept.
func (s *session) time(t *trial, limit time.Duration) (*run, error) {
	threads := s.Threads
	if t == s.original {
		threads = 1
	}
	got, recorded, err := s.execute(t.program, threads, limit)
	if err != nil {
		return nil, err
	}
	r := &run{got, got.Elapsed(), profileOf(recorded.stacks, t.lines)}
	if got.Failure() == "" {
		t.runs = append(t.runs, r)
	} else {
		t.hasFailed = true
	}
	return r, nil
}

// timing returns that of the whole program.
func (t *trial) timing() (seconds timing) {
	for _, r := range t.runs {
		seconds = append(seconds, r.profile.seconds())
	}
	return seconds
}

// elapsed returns the time of a typical run by the clock, or 0 if there has been none.
func (t *trial) elapsed() time.Duration {
	var seconds timing
	for _, r := range t.runs {
		seconds = append(seconds, r.elapsed.Seconds())
	}
	if seconds == nil {
		return 0
	}
	return time.Duration(seconds.typical() * float64(time.Second))
}

// profile returns the samples of all runs.
func (t *trial) profile() (all profile) {
	for _, r := range t.runs {
		all = slices.Concat(all, r.profile)
	}
	return all
}
