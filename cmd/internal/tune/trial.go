package tune

import (
	"cmp"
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
	// pace is how slow the machine was in the run's race, against a typical one. It is 0 for a run by itself.
	pace float64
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

// entrant returns a program that has the probe, with the conditions of a run.
func entrant(program string, threads int, limit time.Duration) verify.Entrant {
	probe := []string{probeVariable + "=" + recordingOf(program)}
	return verify.Entrant{
		Program: program, Conditions: verify.Conditions{Threads: threads, Limit: limit, Environment: probe},
	}
}

func recordingOf(program string) string { return program + ".probe" }

// takeRecording returns what the probe has seen of a run.
func takeRecording(program string, got *verify.Outcome) (*recording, error) {
	defer os.Remove(recordingOf(program))
	recorded, err := readRecording(recordingOf(program))
	if err != nil && got.Failure() != "" {
		return &recording{}, nil // it may not even have started
	}
	return recorded, err
}

// execute runs a program by itself.
func (s *session) execute(e verify.Entrant) (*verify.Outcome, *recording, error) {
	got, err := s.bench.Run(e.Program, e.Conditions)
	if err != nil {
		return nil, nil, err
	}
	recorded, err := takeRecording(e.Program, got)
	return got, recorded, err
}

func (t *trial) runOf(got *verify.Outcome, recorded *recording) *run {
	return &run{Outcome: got, elapsed: got.Elapsed(), profile: profileOf(recorded.stacks, t.lines)}
}

// raced returns the runs that can be compared with those of other trials.
func (t *trial) raced() []*run {
	return slices.DeleteFunc(slices.Clone(t.runs), func(r *run) bool { return r.pace == 0 })
}

// timing returns that of the whole program in the races. It goes by the clock, as the user will, since the samples
// leave out the time in which the main thread has no core.
func (t *trial) timing() (seconds timing) {
	for _, r := range t.raced() {
		seconds = append(seconds, r.elapsed.Seconds()/r.pace)
	}
	return seconds
}

// elapsed returns the time of a typical run, or 0 if there has been none.
func (t *trial) elapsed() time.Duration {
	if seconds := t.timing(); seconds != nil {
		return time.Duration(seconds.typical() * float64(time.Second))
	}
	return t.fastest()
}

// fastest returns the time of the least disturbed run, or 0 if there has been none.
func (t *trial) fastest() time.Duration {
	if len(t.runs) == 0 {
		return 0
	}
	return slices.MinFunc(t.runs, func(a, b *run) int { return cmp.Compare(a.elapsed, b.elapsed) }).elapsed
}

// profile returns the samples of all runs.
func (t *trial) profile() (all profile) {
	for _, r := range t.runs {
		all = slices.Concat(all, r.profile)
	}
	return all
}
