package stress

import (
	"errors"
	"fmt"
	"strings"

	"github.com/restructure/restructure/corpus/internal/campaign"
	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
)

// A fault is a kind of failure.
type fault string

const (
	refused     fault = "restructure failed"
	uncompiled  fault = "the output does not compile"
	wrongAnswer fault = "wrong answer"
	raced       fault = "data race"
	crashed     fault = "the output crashed or hung"
)

type failure struct {
	nest  *generate.Nest
	fault fault
	// build and threads say where it showed, unless restructure failed.
	build   harness.Build
	threads int
	detail  string
}

// checker tests nests of one setting.
type checker struct {
	dir harness.Dir
	// product is nil to test the original.
	product  harness.Product
	compiler harness.Compiler
	builds   []harness.Build
	driver   string
	in, out  string
	// enough, unless 0, is a number of failures after which to look for no more.
	enough int
	// loops gathers the reports of all that was checked, if wantsReports is set.
	wantsReports bool
	loops        []harness.Loop
}

func newChecker(dir harness.Dir, product harness.Product, language generate.Language, s setting, driver string) *checker {
	return &checker{
		dir: dir, product: product.With(s.flags...), driver: driver,
		in: "in" + language.Suffix(), out: "out" + language.Suffix(),
		compiler: harness.CompilerFor(language.Suffix()),
		builds:   s.builds,
	}
}

// check returns the first failure of each nest that has one.
func (c *checker) check(nests []*generate.Nest) ([]failure, error) {
	failures, whole, err := c.checkTogether(nests)
	if whole == nil || err != nil {
		return failures, err
	}
	// The file failed as a whole, so halve it until a nest stands alone.
	failures, err = campaign.InHalves(nests, c.check, c.enough == 1)
	if len(failures) > 0 || err != nil {
		return failures, err
	}
	if len(nests) > 1 {
		whole.detail += "\nThis nest failed only in one file with others."
	}
	whole.nest = nests[0]
	return []failure{*whole}, nil
}

func (c *checker) satisfied(failures []failure) bool {
	return c.enough > 0 && len(failures) >= c.enough
}

// checkTogether returns the failures of single nests, or else that of their file.
func (c *checker) checkTogether(nests []*generate.Nest) (failures []failure, whole *failure, err error) {
	if err := c.dir.Write(map[string]string{c.in: generate.Source(nests...)}); err != nil {
		return nil, nil, err
	}
	source, loops, err := c.restructure()
	if err != nil {
		return nil, &failure{fault: refused, detail: err.Error()}, nil
	}
	for _, build := range c.builds {
		program, err := build.Make(c.dir, c.compiler, source, c.driver, "-rdynamic")
		if errors.Is(err, harness.ErrMissingTool) {
			return nil, nil, err
		}
		if err != nil {
			return nil, &failure{fault: uncompiled, build: build, threads: build.Threads[0], detail: err.Error()}, nil
		}
		for _, threads := range build.Threads {
			var passed []*generate.Nest
			for len(nests) > 0 && !c.satisfied(failures) {
				good, f := runUntilFailure(program, threads, nests)
				passed, nests = append(passed, nests[:good]...), nests[good:]
				if f != nil {
					f.build, f.threads = build, threads
					failures, nests = append(failures, *f), nests[1:]
				}
			}
			nests = passed
		}
	}
	c.loops = append(c.loops, loops...)
	return failures, nil, nil
}

// restructure returns the name of the file to compile, and the report on it.
func (c *checker) restructure() (string, []harness.Loop, error) {
	if c.product == nil {
		return c.in, nil, nil
	}
	text, err := c.product.Rewrite(c.dir, c.in)
	if err != nil {
		return "", nil, err
	}
	var loops []harness.Loop
	if c.wantsReports {
		loops, err = c.product.Report(c.dir, c.in)
	}
	return c.out, loops, errors.Join(err, c.dir.Write(map[string]string{c.out: text}))
}

// script returns the driver's input for some nests, and the right output.
func script(nests ...*generate.Nest) (input, output string) {
	var in, out strings.Builder
	for _, n := range nests {
		for _, call := range n.Calls {
			in.WriteString(call.Input)
			out.WriteString(call.Output)
		}
	}
	return in.String(), out.String()
}

// runUntilFailure returns how many nests pass before one fails. What follows a
// failure is not to be trusted, since it may have written anywhere.
func runUntilFailure(program *harness.Program, threads int, nests []*generate.Nest) (good int, f *failure) {
	input, _ := script(nests...)
	out, err := program.Run(threads, input, generate.DriverEnv)
	rest := out.Stdout
	for good, n := range nests {
		for i, call := range n.Calls {
			var ok bool
			if rest, ok = strings.CutPrefix(rest, call.Output); ok {
				continue
			}
			if printed, _, finished := strings.Cut(rest, generate.EndOfCall); finished || err == nil {
				detail := fmt.Sprintf("Call %d printed\n%.1000s\nand not\n%.1000s", i+1, printed, call.Output)
				return good, &failure{nest: n, fault: wrongAnswer, detail: detail}
			}
			return good, died(n, err)
		}
	}
	if err != nil {
		return len(nests) - 1, died(nests[len(nests)-1], err)
	}
	return len(nests), nil
}

func died(n *generate.Nest, err error) *failure {
	f := &failure{nest: n, fault: crashed, detail: err.Error()}
	if strings.Contains(f.detail, "ThreadSanitizer: data race") {
		f.fault = raced
	}
	return f
}
