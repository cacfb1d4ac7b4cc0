// Package stress puts generated loop nests through restructure, runs the output,
// and shrinks each nest that fails.
package stress

import (
	"os"
	"regexp"
	"slices"
	"sync"

	"github.com/restructure/restructure/corpus/internal/campaign"
	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
)

// batchSize nests share a file, which spreads the cost of starting compilers.
const batchSize = 100

// reportedNests is how many nests of a run are also reported on, which takes a second run of restructure.
const reportedNests = 1600

// Config describes a run.
type Config struct {
	campaign.Config
	// MIPS tests the back end, under QEMU.
	MIPS bool
	// Idiom, unless nil, picks nests that have an idiom whose name it matches.
	Idiom *regexp.Regexp
}

// A setting is how a nest is made, restructured and compiled.
type setting struct {
	flags   []string
	inexact bool
	builds  []harness.Build
}

// serial is compiled without OpenMP.
var serial = harness.Build{Name: "serial", Flags: []string{"-O0"}, Threads: []int{1}}

// race finds data races, and gives the answers on threads too.
func race(threads ...int) harness.Build {
	return harness.Build{Name: "race", Flags: harness.RaceBuild.Flags, Threads: threads, Races: true}
}

// optimized has GCC's own run time, and in it SIMD directives take effect.
func optimized(level string, threads ...int) harness.Build {
	return harness.Build{Name: "optimized", Flags: []string{level, "-fopenmp"}, Threads: threads}
}

const tiny = "--machine=tiny"

// settings go to nests in turn. A small --min-work makes calls fall on both sides of a guard.
// All are tuned for a machine whose tiles are so small that every edge is reached.
// Compiling takes most of a run's time, so no setting has more than two builds.
var settings = []setting{
	{[]string{tiny, "--min-work=0"}, false, []harness.Build{serial, race(7)}},
	{[]string{tiny, "--min-work=40"}, false, []harness.Build{serial, race(2)}},
	{[]string{tiny, "--min-work=0"}, false, []harness.Build{optimized("-O2", 2, 7), race(3)}},
	{[]string{tiny, "--min-work=0", "--roundoff=0"}, true, []harness.Build{serial, race(3)}},
	{[]string{tiny, "--min-work=0"}, false, []harness.Build{race(1, 2)}},
	{[]string{tiny, "--min-work=40", "--roundoff=0"}, true, []harness.Build{optimized("-O1", 2, 7), race(3)}},
	{[]string{tiny, "--min-work=0", "--reproducible"}, false, []harness.Build{race(2, 5)}},
	{[]string{tiny, "--min-work=0", "--no-parallel"}, false, []harness.Build{optimized("-O2", 1)}},
}

func settingOf(number int) setting { return settings[number%len(settings)] }

// backEndFlags go to the settings in turn.
var backEndFlags = [][]string{
	{"-O3"}, {"-O3", "--machine=r8000"}, {"-O2"}, {"-O3", "--no-parallel"},
	{"-O0"}, {"-O3", "-r10000"}, {"-O1"}, {"-O3", "--machine=r8000"},
}

func (c *Config) settingFor(number int) setting {
	s := settingOf(number)
	if c.MIPS {
		s.flags = slices.Concat(s.flags, backEndFlags[number%len(backEndFlags)], []string{"-S", "-o", "-"})
		s.builds = []harness.Build{harness.MIPSBuild}
	}
	return s
}

func (c *Config) nest(number int) *generate.Nest {
	s := c.settingFor(number)
	isOptimized := c.MIPS || slices.ContainsFunc(s.builds, func(b harness.Build) bool { return b.Name == "optimized" })
	options := generate.Options{Inexact: s.inexact, Aliases: !isOptimized, Idiom: c.Idiom}
	return generate.New(c.Language, c.Seed, number, options)
}

// Source returns a file that holds all the nests of the run.
func (c *Config) Source() string {
	nests := make([]*generate.Nest, c.Count)
	for i := range nests {
		nests[i] = c.nest(c.First + i)
	}
	return generate.Source(nests...)
}

// batches groups the numbers of the nests, so that each group has one setting.
func (c *Config) batches() (all [][]int) {
	open := make([]int, len(settings))
	for number := c.First; number < c.First+c.Count; number++ {
		at := &open[number%len(settings)]
		if (number-c.First)%(batchSize*len(settings)) < len(settings) {
			*at, all = len(all), append(all, nil)
		}
		all[*at] = append(all[*at], number)
	}
	return all
}

type runner struct {
	Config
	// driver is the path of the driver's object file.
	driver string

	mu      sync.Mutex
	summary Summary
}

// Run tests the nests. Their failures are in the summary; an error means that
// the test itself could not be made.
func Run(c Config) (Summary, error) {
	scratch, err := os.MkdirTemp("", "stress")
	if err != nil {
		return Summary{}, err
	}
	defer os.RemoveAll(scratch)
	dir := harness.Dir(scratch)
	if err := dir.Write(map[string]string{"driver.c": generate.Driver}); err != nil {
		return Summary{}, err
	}
	compiler := harness.GCC
	if c.MIPS {
		compiler = compiler.ForMIPS()
	}
	if _, err := dir.Exec(compiler.With("-O2", "-c", "driver.c")...); err != nil {
		return Summary{}, err
	}
	r := &runner{Config: c, driver: dir.Path("driver.o")}
	r.summary = Summary{Verdicts: map[string]int{}, Actions: map[string]int{}}
	failed, err := c.Config.Run("nest", c.batches(), r.batch)
	r.summary.Failed = failed
	return r.summary, err
}

func (r *runner) batch(dir harness.Dir, numbers []int) (failures []campaign.Failure, err error) {
	var nests []*generate.Nest
	for _, number := range numbers {
		nests = append(nests, r.nest(number))
	}
	c := newChecker(dir, r.Product, r.Language, r.settingFor(numbers[0]), r.driver)
	if r.MIPS {
		c.out = "out.s"
		c.compiler = c.compiler.ForMIPS()
	}
	c.enough = r.StopAfter
	c.wantsReports = numbers[0]-r.First < reportedNests
	found, err := c.check(nests)
	for _, f := range found {
		save := func(folder harness.Dir, shrink bool) (string, error) { return c.record(f, folder, shrink) }
		failures = append(failures, campaign.Failure{Number: f.nest.Number, Save: save})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.summary.count(nests)
	if c.wantsReports {
		r.summary.countReport(nests, c.loops)
	}
	return failures, err
}

func (c *checker) record(f failure, folder harness.Dir, shrink bool) (line string, err error) {
	if shrink {
		f, err = c.shrink(f)
	}
	if err != nil {
		return "", err
	}
	return c.save(f, folder)
}
