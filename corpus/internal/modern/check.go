package modern

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/restructure/restructure/corpus/internal/campaign"
	"github.com/restructure/restructure/corpus/internal/harness"
)

var (
	//go:embed modules/support.f90
	supportModule string
	//go:embed modules/driver.f90
	driverModule string
)

// A route is a way to put sources through restructure.
type route int

const (
	oneFile route = iota
	allAtOnce
	fileByFile
	launcher
)

// A setting is how a batch is restructured and built.
type setting struct {
	route route
	flags []string
	build harness.Build
}

var (
	eager = []string{"--min-work=0"}
	exact = []string{"--min-work=0", "--roundoff=0"}
	tiled = []string{"--min-work=0", "--machine=tiny"}

	original = harness.Build{Name: "original", Flags: []string{"-fcheck=bounds"}, Threads: []int{1}}
	threaded = harness.Build{Name: "threaded", Flags: []string{"-fopenmp", "-fcheck=bounds"}, Threads: []int{1, 2, 7}}
	vectors  = harness.Build{Name: "vectors", Flags: []string{"-fopenmp", "-O1"}, Threads: []int{1, 3}}
	serial   = harness.Build{Name: "serial", Threads: []int{1}}
)

// settings go to batches in turn.
var settings = []setting{
	{allAtOnce, eager, harness.RaceBuild},
	{oneFile, tiled, threaded},
	{launcher, eager, threaded},
	{fileByFile, eager, harness.RaceBuild},
	{allAtOnce, exact, threaded},
	{oneFile, eager, harness.RaceBuild},
	{allAtOnce, tiled, vectors},
	{allAtOnce, []string{"--min-work=40"}, threaded},
	{oneFile, eager, serial},
}

const batchSize = 40

// settingOf depends on the number alone, so that a program can be repeated by itself.
func settingOf(number int) setting { return settings[number/batchSize%len(settings)] }

// sources returns the files of some programs, and the names of those to restructure, each after the modules it uses.
func sources(programs []*Program, r route) (files map[string]string, names []string) {
	var data, kernels, uses, calls string
	for _, p := range programs {
		data += p.dataModule()
		kernels += p.kernelModule()
		uses += fmt.Sprintf("  use kernel%d\n", p.Number)
		calls += fmt.Sprintf("  call try(%d, run%[1]d)\n", p.Number)
	}
	main := "\nprogram main\n  use driver\n" + uses + calls + "end program\n"
	files = map[string]string{"main.f90": driverModule + main}
	if r == oneFile {
		files["kernels.f90"] = supportModule + data + kernels
		return files, []string{"kernels.f90"}
	}
	files["support.f90"], files["data.f90"], files["kernels.f90"] = supportModule, data, kernels
	return files, []string{"support.f90", "data.f90", "kernels.f90"}
}

// checker builds and runs programs in a folder.
type checker struct {
	setting
	dir     harness.Dir
	product harness.Product
}

// failure is a program whose output is wrong, or cannot be had.
type failure struct {
	program *Program
	err     error
}

// errInvalid is wrapped by the faults of an original, for which the generator or the compiler is to blame.
var errInvalid = errors.New("the original is invalid")

// check returns the programs that fail; if the batch does so as a whole, the first to blame.
func (c checker) check(programs []*Program) (failures []failure, err error) {
	failures, fault := c.compare(programs)
	switch {
	case fault == nil:
		return failures, nil
	case errors.Is(fault, harness.ErrMissingTool):
		return nil, fault
	}
	failures, err = campaign.InHalves(programs, c.check, true)
	if len(failures) == 0 && err == nil {
		failures = []failure{{programs[0], fault}}
	}
	return failures, err
}

// compare returns the programs that print something else once restructured, or a fault of the whole batch.
func (c checker) compare(programs []*Program) (failures []failure, fault error) {
	files, names := sources(programs, c.route)
	if err := errors.Join(os.RemoveAll(string(c.dir)), c.dir.Write(files)); err != nil {
		return nil, err
	}
	want, err := c.run(original, nil, names)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errInvalid, err)
	}
	got, err := c.runRestructured(names)
	if err != nil {
		return nil, err
	}
	for i, p := range programs {
		if at := slices.IndexFunc(got, func(lines []string) bool { return lines[i] != want[0][i] }); at >= 0 {
			err := fmt.Errorf("at %d threads it printed %q, not %q", c.build.Threads[at], got[at][i], want[0][i])
			failures = append(failures, failure{p, err})
		}
	}
	if len(failures) == 0 {
		return nil, nil
	}
	// gfortran has faults of its own, which show as an original that prints something else under other flags.
	again, err := c.run(c.build, nil, names)
	for i := range failures {
		at := slices.Index(programs, failures[i].program)
		if err == nil && again[0][at] != want[0][at] {
			failures[i].err = fmt.Errorf("%w: its result depends on the compiler's flags", errInvalid)
		}
	}
	return failures, nil
}

func (c checker) runRestructured(names []string) ([][]string, error) {
	product := c.product.With(c.flags...)
	if c.route == launcher {
		// The launcher adds -fopenmp where it is needed.
		build := harness.Build{Name: c.build.Name, Threads: c.build.Threads}
		return c.run(build, product, names)
	}
	together := len(names)
	if c.route == fileByFile {
		together = 1
	}
	for group := range slices.Chunk(names, together) {
		if _, err := c.dir.Exec(product.With("--out-dir", "out").With(group...)...); err != nil {
			return nil, err
		}
	}
	var outputs []string
	for _, name := range names {
		outputs = append(outputs, "out/"+name)
	}
	return c.run(c.build, nil, outputs)
}

// run builds the sources, through a launcher if there is one, and returns the lines printed at each thread count.
func (c checker) run(build harness.Build, launcher harness.Product, names []string) (printed [][]string, err error) {
	compiler := harness.Compiler(launcher).With(harness.GFortran...)
	var objects []string
	for _, name := range names {
		object := strings.TrimSuffix(name, ".f90") + ".o"
		objects = append(objects, object)
		if _, err := c.dir.Exec(compiler.With(build.Flags...).With("-w", "-c", name, "-o", object)...); err != nil {
			return nil, err
		}
	}
	program, err := build.Make(c.dir, compiler, "main.f90", objects...)
	if err != nil {
		return nil, err
	}
	for _, threads := range build.Threads {
		out, err := program.Run(threads, "")
		if err != nil {
			return nil, fmt.Errorf("at %d threads: %w", threads, err)
		}
		printed = append(printed, strings.Split(out.Stdout, "\n"))
	}
	return printed, nil
}
