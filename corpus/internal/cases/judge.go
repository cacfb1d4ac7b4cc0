package cases

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/corpus/internal/harness"
)

// reordered is the relative error allowed where reductions may be reordered.
const reordered = 1e-9

var (
	originalBuild = harness.Build{Name: "original"}
	outputBuilds  = []harness.Build{
		{Name: "serial", Flags: []string{"-O2"}, Threads: []int{1}},
		{Name: "threaded", Flags: []string{"-O2", "-fopenmp"}, Threads: []int{1, 2, 7}},
		harness.RaceBuild,
	}
)

// trial is the judging of one case.
type trial struct {
	*Case
	dir      harness.Dir
	compiler harness.Compiler
	// product has the case's flags, and eager also has the cost model off.
	product, eager harness.Product
	// in and out name the source and the latest output.
	in, out string
	// want is what the original prints.
	want string
	// printed holds, for each text that was tried, the runs that it gave.
	printed map[string][]run
	// warned holds what each compiler says about the input.
	warned map[string]map[string]bool
}

type run struct{ how, stdout string }

// Judge restructures the case in a scratch folder, and returns the first fault.
func (c *Case) Judge(product harness.Product, dir harness.Dir) error {
	t := &trial{Case: c, dir: dir, in: "in" + c.suffix, out: "out" + c.suffix, printed: map[string][]run{}}
	t.warned = map[string]map[string]bool{}
	t.compiler = harness.CompilerFor(t.in).With(c.flags...)
	t.product = product.With(c.flags...)
	t.eager = t.product.With("--min-work=0")
	if err := t.runOriginal(); err != nil {
		return fmt.Errorf("the case itself is broken: %w", err)
	}
	if err := t.judgeOutput(t.eager, reordered); err != nil {
		return fmt.Errorf("with --min-work=0: %w", err)
	}
	if err := t.judgeExpectations(); err != nil {
		return err
	}
	if err := t.judgeOutput(t.eager.With("--roundoff=0", "--machine=tiny"), 0); err != nil {
		return fmt.Errorf("with --min-work=0 --roundoff=0 --machine=tiny: %w", err)
	}
	if err := t.judgeOutput(t.product, reordered); err != nil {
		return fmt.Errorf("with default flags: %w", err)
	}
	return nil
}

func (t *trial) runOriginal() error {
	if err := t.compileDriver(t.dir, t.compiler); err != nil {
		return err
	}
	program, err := originalBuild.Make(t.dir, t.compiler, t.in, "driver.o")
	if err != nil {
		return err
	}
	out, err := program.Run(1, "")
	t.want = out.Stdout
	return err
}

// judgeOutput checks all that must hold of the output under any flags.
func (t *trial) judgeOutput(product harness.Product, tolerance float64) error {
	text, err := product.Rewrite(t.dir, t.in)
	if err != nil {
		return err
	}
	if err := t.dir.Write(map[string]string{t.out: text}); err != nil {
		return err
	}
	if t.printed[text] == nil {
		if t.printed[text], err = t.runOutput(); err != nil {
			return err
		}
		if err := errors.Join(t.keepsComments(text), t.addsNoWarning()); err != nil {
			return err
		}
	}
	for _, r := range t.printed[text] {
		if err := harness.Compare(t.want, r.stdout, tolerance); err != nil {
			return fmt.Errorf("%s: %w", r.how, err)
		}
	}
	again, err := product.Rewrite(t.dir, t.out)
	if err == nil && again != text {
		return fmt.Errorf("restructuring the output changes it again, to:\n%s", again)
	}
	return err
}

func (t *trial) runOutput() ([]run, error) {
	var runs []run
	for _, build := range outputBuilds {
		program, err := build.Make(t.dir, t.compiler, t.out, "driver.o")
		if err != nil {
			return nil, err
		}
		for _, threads := range build.Threads {
			how := fmt.Sprintf("the %s build at %d threads", build.Name, threads)
			out, err := program.Run(threads, "")
			if err != nil {
				return nil, fmt.Errorf("%s: %w", how, err)
			}
			runs = append(runs, run{how, out.Stdout})
		}
	}
	return runs, nil
}

var (
	cComment     = regexp.MustCompile(`(?s:/\*.*?\*/)|//.*`)
	fixedComment = regexp.MustCompile(`(?m)^[Cc*!][^$\n].*`)
	freeComment  = regexp.MustCompile(`(?m)^ *![^$\n].*`)
)

func (t *trial) keepsComments(output string) error {
	pattern := fixedComment
	if harness.IsC(t.in) {
		pattern = cComment
	} else if harness.IsFreeForm(t.in) {
		pattern = freeComment
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	output = squeeze(output)
	for _, comment := range pattern.FindAllString(t.source, -1) {
		if !strings.Contains(output, squeeze(comment)) {
			return fmt.Errorf("lost the comment %q", comment)
		}
	}
	return nil
}

// addsNoWarning compiles C output with both compilers, which must find nothing
// to say about it that they did not say about the input.
func (t *trial) addsNoWarning() error {
	if !harness.IsC(t.in) {
		return nil
	}
	for _, compiler := range []harness.Compiler{harness.GCC, harness.Clang} {
		after, err := t.warnings(compiler, t.out)
		if len(after) > 0 && err == nil && t.warned[compiler[0]] == nil {
			t.warned[compiler[0]], err = t.warnings(compiler, t.in)
		}
		if err != nil {
			return err
		}
		for _, warning := range slices.Sorted(maps.Keys(after)) {
			if !t.warned[compiler[0]][warning] {
				return fmt.Errorf("%s has a new warning: %s", compiler[0], warning)
			}
		}
	}
	return nil
}

var warningText = regexp.MustCompile(`warning: .*`)

func (t *trial) warnings(compiler harness.Compiler, file string) (map[string]bool, error) {
	compiler = compiler.With(t.flags...).With("-Wall", "-Wextra", "-fopenmp", "-c", file, "-o", "warnings.o")
	out, err := t.dir.Run(harness.Command{Args: compiler, Env: []string{"LC_ALL=C"}})
	found := map[string]bool{}
	for _, warning := range warningText.FindAllString(out.Stderr, -1) {
		found[warning] = true
	}
	return found, err
}

func (t *trial) judgeExpectations() error {
	report, err := t.eager.Report(t.dir, t.in)
	if err != nil {
		return err
	}
	threaded := false
	for _, e := range t.expected {
		err = errors.Join(err, e.check(report))
		threaded = threaded || e.verdict != "serial"
	}
	if err != nil || !threaded {
		return err
	}
	return t.threadsDoWork()
}
