// Package verify builds a program as it is and as restructured, runs both, and
// compares what they print and write. After a difference it finds the loop at fault.
//
// The original is run once, as the reference. Each check then builds one variant
// of the program and runs it at several thread counts. A check that fails is
// repeated with only some of the loops changed.
package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// Request says what to build, and how to run it.
type Request struct {
	Sources []Source
	// Libraries are the operands and flags that only the linker needs.
	Libraries []string
	// Compilers are those of the sources that no database lists. The one for C also compiles our own code.
	Compilers map[ir.Language][]string
	// NeedsLibmp is set if the program may call SGI's mp_ routines.
	NeedsLibmp bool
	Deciding   transform.Options

	Args []string
	// Input is nil if the program gets none.
	Input   io.Reader
	Threads []int
	// Tolerance is nil to have one chosen from the precision of the sums.
	Tolerance *Tolerance
	// Ignore matches the lines and the names of files that are not compared.
	Ignore []*regexp.Regexp
	// Timeout is 0 to have one chosen from the time that the original takes.
	Timeout time.Duration
	Race    bool
}

// Source is one file to compile.
type Source struct {
	Operand  gcc.Arg
	Language ir.Language
	Compiler []string
	Flags    gcc.Args
	Reading  parse.Options
	// File is nil for a source that is compiled as it is, such as C++.
	File *ir.File
}

// ErrDiffers is the result of a check that failed. The report says how.
var ErrDiffers = errors.New("the restructured program does not behave as the original")

// session is the state of one verification.
type session struct {
	Request
	ctx     context.Context
	report  io.Writer
	scratch string
	builder *builder
	runner  *runner
	// reference is what the original did.
	reference *outcome
}

// check is one way to restructure the program and to run it.
type check struct {
	name     string
	deciding transform.Options
	variant  *variant
	profile  profile
	settings []setting
}

// Run verifies a program, and writes its findings to report as they come.
func Run(ctx context.Context, request Request, report io.Writer) error {
	bench, err := Open(ctx, request, report)
	if err != nil {
		return err
	}
	defer bench.Close()
	if err := bench.s.verify(); ctx.Err() == nil {
		return err
	}
	return errors.New("interrupted")
}

func (s *session) verify() error {
	original := s.original()
	if err := s.runReference(original); err != nil {
		return err
	}
	checks, normal, err := s.plan()
	if err != nil {
		return err
	}
	// Compiling for all steps at once keeps the cores busy, even with one source.
	ahead := slices.Concat(s.builder.compilations(original, timed), s.builder.compilations(normal, timed))
	for _, c := range checks {
		ahead = append(ahead, s.builder.compilations(c.variant, c.profile)...)
	}
	_, _ = s.builder.compileAll(ahead) // the step that needs an object reports its failure
	for _, c := range checks {
		if err := s.perform(c, original); err != nil {
			return err
		}
	}
	return s.measure(original, normal)
}

// plan returns the checks that differ from the one before, and the normal build.
func (s *session) plan() (checks []check, normal *variant, err error) {
	forced, exact := s.Deciding, s.Deciding
	forced.MinWork, exact.MinWork, exact.Roundoff = 0, 0, 0
	var settings []setting
	for _, threads := range s.Threads {
		settings = append(settings, setting{threads: threads})
	}
	settings = append(settings, setting{threads: slices.Max(s.Threads), reversed: true})
	checks = []check{
		{name: "every fast path, sums in order", deciding: exact, settings: settings},
		{name: "every fast path", deciding: forced, settings: settings},
		{name: "normal build", deciding: s.Deciding, settings: settings},
	}
	for i := range checks {
		if checks[i].variant, err = s.restructure(checks[i].deciding, s.regions()); err != nil {
			return nil, nil, err
		}
	}
	race := check{"ThreadSanitizer", forced, checks[1].variant, sanitized, []setting{{threads: 3}}}
	normal = checks[2].variant
	checks = slices.CompactFunc(checks, func(a, b check) bool { return a.variant.SameTexts(b.variant) })
	if s.Race {
		checks = append(checks, race)
	}
	return checks, normal, nil
}

func (s *session) say(step, format string, args ...any) {
	fmt.Fprintf(s.report, "%-31s %s\n", step+":", fmt.Sprintf(format, args...))
}

func (s *session) runReference(original *variant) error {
	program, err := s.builder.build(original, compared)
	if err != nil {
		return fmt.Errorf("the original does not build: %w", err)
	}
	if s.reference, err = s.runner.record(program, setting{threads: 1}); err != nil {
		return err
	}
	if s.reference.failure != "" {
		return s.originalFailed(s.reference.failure + s.reference.lastWords())
	}
	outputs := s.reference.names()
	if len(outputs) == 0 {
		return errors.New("the original prints and writes nothing, so there is nothing to compare")
	}
	s.say("original", "wrote %s", strings.Join(outputs, ", "))
	return nil
}

// originalFailed takes what completes "the original ...".
func (s *session) originalFailed(how string) error {
	first := s.Sources[0]
	command := strings.Join(slices.Concat(s.Compilers[first.Language], first.optimizedFlags().Words()), " ")
	return fmt.Errorf("the original %s\nNothing in it was restructured: it is your sources, built with %s", how,
		command)
}

// perform reports how a check goes, and after a failure which loops are at fault.
func (s *session) perform(c check, original *variant) error {
	v := c.variant
	found, err := s.try(c, v, 1)
	switch {
	case err != nil:
		return err
	case found == nil && c.profile == sanitized:
		s.say(c.name, "no data race")
		return nil
	case found == nil:
		s.sayAgrees(c)
		return nil
	}
	return s.explain(c, found, original)
}

func (s *session) sayAgrees(c check) {
	nests := count(len(c.variant.suspects()), "parallel or rewritten nest")
	s.say(c.name, "%s at %s; %s", s.toleranceFor(c.variant), threadCounts(s.Threads...), nests)
}

// explain reports a failure of a restructured build, unless the original is no better.
func (s *session) explain(c check, found *failure, original *variant) error {
	if c.profile != sanitized && !found.unbuilt {
		if err := s.checkRepeatable(original, c.profile); err != nil {
			return err
		}
	}
	s.say(c.name, "FAILED %s", found)
	err := s.explainRounding(c, found)
	if err == nil {
		err = s.blame(c, found)
	}
	// The check has failed, even if the user does not wait to learn why.
	if err == nil || s.ctx.Err() != nil {
		return ErrDiffers
	}
	return err
}

// failure is what went wrong with a variant.
type failure struct {
	what    string
	setting setting
	// unbuilt is set if there was no program to run.
	unbuilt bool
	// crash, if the program did not end well, completes "it ...".
	crash string
}

func crashOf(got *outcome, s setting) *failure {
	crash := got.failure + got.lastWords()
	return &failure{what: "it " + crash, setting: s, crash: crash}
}

func (f *failure) String() string {
	if f.unbuilt {
		return "to build: " + f.what
	}
	return f.setting.String() + ": " + f.what
}

// try builds a variant and runs it some times in each setting. It returns nil if all is well.
func (s *session) try(c check, v *variant, times int) (*failure, error) {
	program, err := s.builder.build(v, c.profile)
	if rejected, ok := errors.AsType[*rejection](err); ok && s.ctx.Err() == nil {
		return &failure{what: rejected.Error(), unbuilt: true}, nil
	} else if err != nil {
		return nil, err
	}
	defer os.Remove(program.path)
	for _, setting := range slices.Repeat(c.settings, times) {
		got, err := s.runner.replay(program, setting)
		if err != nil {
			return nil, err
		}
		if got.failure != "" {
			return crashOf(got, setting), nil
		}
		if c.profile != compared {
			continue
		}
		if what := s.comparer(s.toleranceFor(v)).outcomes(s.reference, got); what != "" {
			return &failure{what: what, setting: setting}, nil
		}
	}
	return nil, nil
}

func (s *session) comparer(t Tolerance) comparer { return comparer{t, s.Ignore} }

func (s *session) toleranceFor(v *variant) Tolerance {
	if s.Tolerance != nil {
		return *s.Tolerance
	}
	return v.tolerance
}

// checkRepeatable fails if the original does not even agree with itself.
func (s *session) checkRepeatable(original *variant, p profile) error {
	found, err := s.try(check{profile: p, settings: []setting{{threads: 1}}}, original, s.repeats())
	switch {
	case found == nil:
		return err
	case found.crash != "":
		return s.originalFailed("ran well once, but then " + found.crash)
	}
	return fmt.Errorf("two runs of the original differ, so no loop can be blamed; "+
		"--ignore leaves out what varies: %s", found.what)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func threadCounts(counts ...int) string {
	text := ""
	for _, n := range counts[:len(counts)-1] {
		text += fmt.Sprint(n, ", ")
	}
	if text != "" {
		return fmt.Sprint(text, counts[len(counts)-1], " threads")
	}
	return count(counts[0], "thread")
}
