package verify

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// Bench builds and runs versions of one program as a verification does, for a caller that decides which.
type Bench struct {
	s *session
	// first is what the original did, as the user builds it.
	first *outcome
}

type (
	// Variant is one version of the program.
	Variant = variant
	// Outcome is what one run did.
	Outcome = outcome
)

// Extras are what a build has beyond the user's own.
type Extras struct {
	// Flags go last when each source is compiled.
	Flags []string
	// Runtime is C to link in.
	Runtime   []byte
	LinkFlags []string
}

// Conditions are those of one run.
type Conditions struct {
	Threads int
	// Limit is 0 for none but the request's.
	Limit       time.Duration
	Environment []string
}

func (c Conditions) setting() setting {
	return setting{threads: c.Threads, limit: c.Limit, environment: &c.Environment}
}

// Open makes a bench in a temporary folder. Its findings go to report.
func Open(ctx context.Context, request Request, report io.Writer) (*Bench, error) {
	scratch, err := os.MkdirTemp("", "restructure-verify-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	s := &session{Request: request, ctx: ctx, report: report}
	s.Deciding.SkipReports = false
	if s.scratch, err = filepath.Abs(scratch); err == nil {
		s.builder, err = newBuilder(ctx, &s.Request, s.scratch)
	}
	if err == nil {
		s.runner, err = newRunner(ctx, &s.Request, s.scratch)
	}
	if err != nil {
		os.RemoveAll(scratch)
		return nil, err
	}
	return &Bench{s: s}, nil
}

// Close removes all that was built.
func (b *Bench) Close() { os.RemoveAll(b.s.scratch) }

// HurryOver has the builds that are only compared optimize some files less, and so take less time.
func (b *Bench) HurryOver(cold []*ir.File) { b.s.builder.cold = cold }

// Original returns the program as the user has it.
func (b *Bench) Original() *Variant { return b.s.original() }

// Restructure returns the program under some options. Without reports it can be run, but not verified.
func (b *Bench) Restructure(deciding transform.Options) (*Variant, error) {
	return b.s.restructure(deciding, b.s.regions())
}

// WithTexts returns a variant with other texts for some files, which are compiled with further flags. Like the rest,
// they get -fopenmp unless the variant is the original.
func (b *Bench) WithTexts(base *Variant, texts map[*ir.File][]byte, flags ...string) *Variant {
	v := &variant{texts: slices.Clone(base.texts), serial: base.results == nil, flags: map[int][]string{}}
	for i, source := range b.s.Sources {
		if text := texts[source.File]; text != nil {
			v.texts[i], v.flags[i] = text, flags
		}
	}
	return v
}

// Results returns the decisions about the files that were read.
func (v *variant) Results() []*transform.Result {
	return slices.DeleteFunc(slices.Clone(v.results), func(r *transform.Result) bool { return r == nil })
}

// Build returns the path of a program with the user's flags. Several may be built at once.
func (b *Bench) Build(v *Variant, extras Extras) (string, error) {
	list := b.s.builder.compilations(v, timed)
	for i, c := range list {
		c.flags = slices.Concat(c.flags, v.flags[i], extras.Flags)
	}
	runtime, err := b.s.builder.compileHook(extras.Runtime, "-O2")
	if err != nil {
		return "", err
	}
	objects, err := b.s.builder.compileAll(list)
	if err != nil {
		return "", err
	}
	program, err := b.s.builder.link(append(objects, runtime), timed, extras.LinkFlags...)
	return program.path, err
}

// Run runs a program. The first must be the original, whose input and clock the others get.
func (b *Bench) Run(program string, c Conditions) (got *Outcome, err error) {
	how := c.setting()
	if b.first != nil {
		return b.s.runner.replay(executable{program, timed}, how)
	}
	b.first, err = b.s.runner.record(executable{program, timed}, how)
	return b.first, err
}

// Elapsed returns the time that the run took.
func (o *outcome) Elapsed() time.Duration { return o.elapsed }

// TimedOut reports whether the run was cut short.
func (o *outcome) TimedOut() bool { return o.timedOut }

// Failure completes "the program ...", and is "" if it ended well.
func (o *outcome) Failure() string {
	if o.failure == "" {
		return ""
	}
	return o.failure + o.lastWords()
}

// OriginalFailed returns the error for a failure of the original.
func (b *Bench) OriginalFailed(failure string) error { return b.s.originalFailed(failure) }

// Agrees reports whether a run of a variant did what the original's did.
func (b *Bench) Agrees(v *Variant, got *Outcome) bool {
	return got.failure == "" && b.s.comparer(b.s.toleranceFor(v)).outcomes(b.first, got) == ""
}

// Verify compares a variant with the original, and after a difference finds the loop at fault. If a program of it has
// agreed at some threads, one more run of that may do. Otherwise both are built to be compared.
func (b *Bench) Verify(name string, v *Variant, deciding transform.Options, agreed string, threads int) error {
	s := b.s
	if len(b.first.names()) == 0 {
		s.say(name, "not verified: the original prints and writes nothing")
		return nil
	}
	deciding.SkipReports = false
	s.Threads = []int{threads, threads + 1}
	reversed := setting{threads: threads + 1, reversed: true}
	c := check{name: name, deciding: deciding, variant: v, settings: []setting{{threads: threads}, reversed}}
	if agreed != "" {
		got, err := s.runner.replay(executable{agreed, compared}, reversed)
		if err != nil {
			return err
		}
		if b.Agrees(v, got) {
			s.sayAgrees(c)
			return nil
		}
	}
	if err := s.replayReference(v); err != nil {
		return err
	}
	return s.perform(c, s.original())
}

// Matches reports whether a variant does what the original does at some threads, when both are built to be compared.
func (b *Bench) Matches(v *Variant, threads int) (bool, error) {
	if err := b.s.replayReference(v); err != nil {
		return false, err
	}
	found, err := b.s.try(check{settings: []setting{{threads: threads}}}, v, 1)
	return found == nil, err
}

// replayReference runs the original as it is built to be compared, once. A variant is compiled beside it.
func (s *session) replayReference(next *variant) error {
	if s.reference != nil {
		return nil
	}
	original := s.original()
	ahead := slices.Concat(s.builder.compilations(original, compared), s.builder.compilations(next, compared))
	_, _ = s.builder.compileAll(ahead) // the step that needs an object reports its failure
	program, err := s.builder.build(original, compared)
	if err != nil {
		return fmt.Errorf("the original does not build: %w", err)
	}
	if s.reference, err = s.runner.replay(program, setting{threads: 1}); err == nil && s.reference.failure != "" {
		return s.originalFailed(s.reference.Failure())
	}
	return err
}

// Say adds a finding to the report.
func (b *Bench) Say(step, format string, args ...any) { b.s.say(step, format, args...) }

// SaySpeedUp reports the times of the original, and of a variant at some threads.
func (b *Bench) SaySpeedUp(before, after time.Duration, threads int) {
	b.s.saySpeedUp(before, after, threads)
}
