// Package tune measures a program on the user's input, and chooses the versions of its loops that pay.
//
// The original is sampled to find the hot loops. The planner then says what each of a few choices would make of those,
// which divides them into nests with several versions each. Programs that have one version of every nest are built, and
// race each other. The winners make the plan, whose program is verified.
package tune

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/restructure/restructure/cmd/internal/verify"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

// Request says what to tune, and for how long.
type Request struct {
	verify.Request
	// Threads is the number to tune for.
	Threads int
	// Budget is the time from Start, or 0 for the default.
	Budget time.Duration
	Start  time.Time
	// Progress gets a line for each step, and the warnings.
	Progress io.Writer
}

// session is the state of one tuning.
type session struct {
	Request
	ctx   context.Context
	bench *verify.Bench
	files []*ir.File
	lines int
	// layout tells the lines of the files in debugging information.
	layout layout

	// outline is nil until the original has run.
	outline outline
	nests   []*nest
	// modelled has the cost model's choices for the hot loops, and reports are its. It is never timed.
	modelled *trial
	reports  map[ir.Stmt]*transform.LoopReport
	// trials starts with the original. Usual is modelled, less the code that the counts have shown to be idle.
	trials                 []*trial
	original, usual, tuned *trial
	isVerified             bool
	races                  []results
	// untuned is the program without a plan, or nil if there was no time for it.
	untuned *trial

	// buildTime is that of the whole program, rebuildTime that of its hot files, and analysisTime includes reports.
	buildTime, rebuildTime, analysisTime time.Duration
	// reserved is set aside for watching serial loops.
	reserved time.Duration
	// hasCompared is set once the program has been built without fused multiply-adds.
	hasCompared bool
	// runsAlone is set if two runs of the program cannot be under way at once.
	runsAlone    bool
	lastProgress time.Time
}

// Run tunes a program, and writes its findings to report. If ctx ends once the original has been measured, the plan is
// the best so far.
func Run(ctx context.Context, request Request, report io.Writer) (*tuning.Plan, error) {
	s := &session{Request: request, ctx: ctx}
	bench, err := verify.Open(ctx, request.Request, report)
	if err == nil {
		defer bench.Close()
		s.bench = bench
		err = s.tune()
	}
	switch {
	case errors.Is(err, verify.ErrDiffers):
		return nil, err
	case ctx.Err() != nil && s.outline == nil:
		return nil, errors.New("interrupted before anything was measured")
	case ctx.Err() != nil && !s.isVerified:
		s.warn("interrupted, so the plan has the best choices so far, and is not verified")
	case ctx.Err() != nil:
		s.warn("interrupted, so the serial loops were not watched")
	case err != nil:
		return nil, err
	}
	return s.plan(s.tuned), nil
}

func (s *session) tune() error {
	for _, step := range []func() error{s.measureOriginal, s.model, s.count, s.measureUsual, s.search} {
		if err := step(); err != nil {
			return err
		}
	}
	tuned, err := s.finish()
	if err != nil {
		return err
	}
	s.isVerified = true
	s.summarize(s.plan(tuned), tuned)
	if err := s.watch(tuned); err != nil {
		return err
	}
	s.sayEvidence()
	return nil
}

func (s *session) progress(format string, args ...any) {
	clock := fmt.Sprintf("%.0f s", time.Since(s.Start).Seconds())
	if s.outline != nil {
		clock += fmt.Sprintf(" of %.0f", s.budget().Seconds())
	}
	s.lastProgress = time.Now()
	fmt.Fprintf(s.Progress, "[%s] %s\n", clock, fmt.Sprintf(format, args...))
}

func (s *session) warn(format string, args ...any) {
	fmt.Fprintf(s.Progress, "restructure: warning: %s\n", fmt.Sprintf(format, args...))
}

func (s *session) nameOf(t *trial) string {
	switch i := slices.Index(s.trials, t); {
	case t == s.original:
		return "the original"
	case i < 0:
		return "the build without a plan"
	default:
		return fmt.Sprint("trial ", i)
	}
}

// A short original is run until it has given so many seconds of samples, or has run so often.
const (
	enoughSampled = 0.5
	mostProfiles  = 5
	// tooShort is a run whose hot loops are a matter of chance.
	tooShort = 50 * time.Millisecond
)

// measureOriginal finds the hot loops.
func (s *session) measureOriginal() error {
	for _, source := range s.Sources {
		if source.File != nil {
			s.files = append(s.files, source.File)
			s.lines += bytes.Count(source.File.Source.Text, []byte("\n")) + 1
		}
	}
	all := outlineOf(s.files)
	s.layout = all.layout(s.files)
	s.original = &trial{proposal: &proposal{}, variant: s.bench.Original()}
	s.trials = []*trial{s.original}
	s.progress("building and running the original")
	start := time.Now()
	if err := s.build(s.original); err != nil {
		return fmt.Errorf("the original does not build: %w", err)
	}
	s.buildTime = time.Since(start)
	for s.original.profile().seconds() < enoughSampled && len(s.original.runs) < mostProfiles {
		got, recorded, err := s.execute(entrant(s.original.program, 1, 0))
		if err != nil {
			return err
		}
		if got.Failure() != "" {
			return s.bench.OriginalFailed(got.Failure())
		}
		s.original.runs = append(s.original.runs, s.original.runOf(got, recorded))
	}
	s.outline = append(outline{}, all.worthTiming(s.original.profile())...)
	s.bench.HurryOver(slices.DeleteFunc(slices.Clone(s.files), s.outline.hasLoopsIn))
	s.progress("the original took %.3f s; hot loops: %d", s.original.elapsed().Seconds(), len(s.outline.loops()))
	if s.original.elapsed() < tooShort {
		s.warn("the run is too short to measure well; tune on an input that takes a second or more")
	}
	return nil
}

// model asks the cost model for its choices.
func (s *session) model() (err error) {
	// Until it has been counted, any loop may be too brief for an IF clause.
	for _, l := range s.outline.loops() {
		l.entry.Choice.Ways |= tuning.TwoCopies
	}
	start := time.Now()
	if s.modelled, err = s.newTrial(choices{}, true); err != nil {
		return err
	}
	const growth = 2
	s.reports = reportsOf(s.modelled)
	s.analysisTime, s.rebuildTime = time.Since(start), growth*s.shareOfHotFiles(s.buildTime)
	return nil
}

// measureUsual times the cost model's choices for the hot loops.
func (s *session) measureUsual() error {
	usual, err := s.newTrial(s.choicesWith(alternative{}), true)
	if err != nil {
		return err
	}
	if err := s.makeUsual(usual); err != nil {
		return err
	}
	settled, err := s.withSumsSettled(usual)
	if settled == usual || err != nil {
		return err
	}
	return s.makeUsual(settled)
}

func (s *session) makeUsual(t *trial) error {
	s.usual = t
	s.divide([]*proposal{t.proposal})
	if err := s.enter(t); err != nil {
		return err
	}
	s.rebuildTime = s.shareOfHotFiles(s.rebuildTime)
	// One disturbance can outweigh a short run.
	for races := 0; races < mostProfiles && !t.hasFailed && t.profile().seconds() < enoughSampled; races++ {
		if err := s.race(s.original, t); err != nil {
			return err
		}
	}
	return nil
}

func reportsOf(t *trial) map[ir.Stmt]*transform.LoopReport {
	reports := map[ir.Stmt]*transform.LoopReport{}
	for _, result := range t.variant.Results() {
		for _, r := range result.Routines {
			for _, report := range r.Loops {
				reports[report.Stmt] = report
			}
		}
	}
	return reports
}

// divide finds the nests and their versions.
func (s *session) divide(proposals []*proposal) {
	s.nests = nestsOf(proposals, s.outline.loops(), s.original.profile())
	for _, n := range s.nests {
		n.versions[n.versionWith(n.textIn(s.usual.proposal))].isTried = true
	}
}

// search takes the steps that the budget allows, the most useful first.
func (s *session) search() error {
	if s.canAfford(s.costOfTrials(1)) {
		s.divide(s.propose(time.Now().Add(s.spare() / 3)))
	}
	if s.usual.cutShort != nil {
		s.acquit(s.usual)
	}
	if err := s.explore(); err != nil {
		return err
	}
	return s.settle()
}
