package differential

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/restructure/restructure/corpus/internal/campaign"
	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
	"github.com/restructure/restructure/corpus/internal/hazards"
)

// A fault is a kind of failure.
type fault string

const (
	refused     fault = "restructure failed"
	uncompiled  fault = "the output does not compile"
	wrongAnswer fault = "wrong answer"
	crashed     fault = "the output crashed or hung"
	invalid     fault = "the original is not valid, so blame the generator"
)

// wholeProgram is the part of a failure that lies in no one part.
const wholeProgram = -1

type failure struct {
	program *hazards.Program
	part    int
	fault   fault
	detail  string
	// batch is the programs that shared its files.
	batch []*hazards.Program
}

// checker tests programs of one setting.
type checker struct {
	dir      harness.Dir
	product  harness.Product
	language generate.Language
	setting  setting
}

func (c checker) script(programs []*hazards.Program) script {
	return script{c.setting, hazards.Assemble(programs...), c.language}
}

func (c checker) shell(commands, stdin string) (harness.Output, error) {
	env := []string{"RESTRUCTURE=" + c.product[0]}
	return c.dir.Run(harness.Command{Args: []string{"sh", "-ec", commands}, Env: env, Stdin: stdin})
}

// check returns the first failure of each program that has one.
func (c checker) check(programs []*hazards.Program) ([]failure, error) {
	s := c.script(programs)
	if err := errors.Join(os.RemoveAll(string(c.dir)), c.dir.Write(s.Text)); err != nil {
		return nil, err
	}
	whole := c.build(s)
	if whole == nil {
		return c.compare(s, programs), nil
	}
	// The files failed as a whole, so halve them until a program stands alone.
	failures, err := campaign.InHalves(programs, c.check, false)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(failures, func(f failure) bool { return f.fault == whole.fault }) {
		whole.program = programs[0]
		whole.batch = programs
		failures = slices.DeleteFunc(failures, func(f failure) bool { return f.program == whole.program })
		failures = append(failures, *whole)
	}
	return failures, nil
}

func (c checker) build(s script) *failure {
	if _, err := c.shell(s.restructure(), ""); err != nil {
		return &failure{part: wholeProgram, fault: refused, detail: err.Error()}
	}
	if _, err := c.shell(s.compileHidden()+s.buildOriginal(), ""); err != nil {
		return &failure{part: wholeProgram, fault: invalid, detail: err.Error()}
	}
	if _, err := c.shell(s.buildOutput(), ""); err != nil {
		return &failure{part: wholeProgram, fault: uncompiled, detail: err.Error()}
	}
	return nil
}

// A result is what one program printed, and why it did not finish.
type result struct {
	printed string
	err     error
}

func numbers(programs []*hazards.Program) string {
	var text strings.Builder
	for _, p := range programs {
		fmt.Fprintln(&text, p.Number)
	}
	return text.String()
}

// execute runs programs in one process. It has a result for each that started.
func (c checker) execute(e execution, programs []*hazards.Program) (results []result) {
	out, err := c.shell(e.command(), numbers(programs))
	rest := out.Stdout
	for range programs {
		printed, after, finished := strings.Cut(rest, hazards.Done)
		if !finished {
			return append(results, result{printed, errors.Join(errors.New("it did not finish"), err)})
		}
		results = append(results, result{printed: printed})
		rest = after
	}
	results[len(results)-1].err = err
	return results
}

func (c checker) compare(s script, programs []*hazards.Program) (failures []failure) {
	want := map[*hazards.Program]string{}
	fail := func(f failure) {
		f.batch = programs
		failures = append(failures, f)
		delete(want, f.program)
	}
	for rest := programs; len(rest) > 0; {
		results := c.execute(original, rest)
		for i, r := range results {
			want[rest[i]] = r.printed
			if r.err != nil {
				fail(failure{program: rest[i], part: wholeProgram, fault: invalid, detail: r.err.Error()})
			}
		}
		rest = rest[len(results):]
	}
	for _, e := range s.executions() {
		rest := slices.DeleteFunc(slices.Clone(programs), func(p *hazards.Program) bool { return want[p] == "" })
		for len(rest) > 0 {
			var f *failure
			f, rest = c.runOnce(e, rest, want)
			if f != nil {
				fail(c.checkOriginal(*f, want[f.program]))
			}
		}
	}
	return failures
}

// runOnce returns the first failure, and the programs that have yet to pass. Later failures are among those,
// since the first may have written anywhere.
func (c checker) runOnce(
	e execution, programs []*hazards.Program, want map[*hazards.Program]string,
) (first *failure, rest []*hazards.Program) {
	results := c.execute(e, programs)
	for i, r := range results {
		part, difference := hazards.Compare(want[programs[i]], r.printed, c.setting.keepsBits())
		if difference == nil && r.err == nil {
			continue
		}
		if first != nil {
			rest = append(rest, programs[i])
			continue
		}
		first = &failure{program: programs[i], part: part, fault: wrongAnswer}
		if r.err != nil {
			first.fault = crashed
		}
		first.detail = fmt.Sprintf("At %d threads: %v", e.threads, errors.Join(difference, r.err))
	}
	return first, append(rest, programs[len(results):]...)
}

// checkOriginal blames the generator if the original prints something else with no program before it.
func (c checker) checkOriginal(f failure, want string) failure {
	again := c.execute(original, []*hazards.Program{f.program})[0]
	if again.printed != want {
		f.fault = invalid
		f.detail = fmt.Sprintf("The original printed\n%s\nand then\n%s", want, again.printed)
	}
	return f
}
