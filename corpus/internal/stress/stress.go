// Package stress puts generated loop nests through restructure, runs the output,
// and shrinks each nest that fails.
package stress

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"sync"

	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
)

// batchSize nests share a file, which spreads the cost of starting compilers.
const batchSize = 100

// Config describes a run.
type Config struct {
	Product  harness.Product
	Language generate.Language
	// MIPS tests the back end, under QEMU.
	MIPS bool
	Seed uint64
	// The run takes Nests nests, numbered from First.
	First, Nests int
	// Idiom, unless nil, picks nests that have an idiom whose name it matches.
	Idiom *regexp.Regexp
	Jobs  int
	// Reproducers is the folder for failures. The first Shrink of them are shrunk.
	Reproducers harness.Dir
	Shrink      int
	// StopAfter, unless 0, is the number of failures at which to start no more work.
	StopAfter int
	// Log gets a line for each failure.
	Log io.Writer
}

// A setting is how a nest is made, restructured and compiled.
type setting struct {
	flags   []string
	inexact bool
	builds  []harness.Build
}

var serialBuild = harness.Build{Name: "serial", Flags: []string{"-O0"}, Threads: []int{1}}

// quick saves a compilation, by taking the threaded answers from the race build.
var quick = []harness.Build{serialBuild, {Name: "race", Flags: harness.RaceBuild.Flags, Threads: []int{2, 7}, Races: true}}

// optimized adds a build with GCC's own run time, in which SIMD directives take effect.
func optimized(level string) []harness.Build {
	return []harness.Build{serialBuild, {Name: "threaded", Flags: []string{level, "-fopenmp"}, Threads: []int{2, 7}}, harness.RaceBuild}
}

// vectorized is for output that has SIMD directives and no threads.
var vectorized = []harness.Build{{Name: "vectors", Flags: []string{"-O2", "-fopenmp"}, Threads: []int{1}}}

const tiny = "--machine=tiny"

// settings go to nests in turn. A small --min-work makes calls fall on both sides of a guard.
// All are tuned for a machine whose tiles are so small that every edge is reached.
var settings = []setting{
	{[]string{tiny, "--min-work=0"}, false, quick},
	{[]string{tiny, "--min-work=40"}, false, quick},
	{[]string{tiny, "--min-work=0"}, false, optimized("-O2")},
	{[]string{tiny, "--min-work=0", "--roundoff=0"}, true, quick},
	{[]string{tiny, "--min-work=0"}, false, quick},
	{[]string{tiny, "--min-work=40", "--roundoff=0"}, true, optimized("-O1")},
	{[]string{tiny, "--min-work=0", "--reproducible"}, false, quick},
	{[]string{tiny, "--min-work=0", "--no-parallel"}, false, vectorized},
}

func settingOf(number int) setting { return settings[number%len(settings)] }

// backEndFlags go to the settings in turn.
var backEndFlags = [][]string{{"-O3"}, {"-O3", "--machine=r8000"}, {"-O2"}, {"-O3", "--no-parallel"}, {"-O0"}, {"-O3", "-r10000"}, {"-O1"}, {"-O3", "--machine=r8000"}}

func (c *Config) settingFor(number int) setting {
	s := settingOf(number)
	if c.MIPS {
		s.flags, s.builds = slices.Concat(s.flags, backEndFlags[number%len(backEndFlags)], []string{"-S", "-o", "-"}), []harness.Build{harness.MIPSBuild}
	}
	return s
}

func (c *Config) nest(number int) *generate.Nest {
	s := c.settingFor(number)
	isOptimized := c.MIPS || slices.ContainsFunc(s.builds, func(b harness.Build) bool {
		return slices.Contains(b.Flags, "-O1") || slices.Contains(b.Flags, "-O2")
	})
	return generate.New(c.Language, c.Seed, number, generate.Options{Inexact: s.inexact, Aliases: !isOptimized, Idiom: c.Idiom})
}

// Source returns a file that holds all the nests of the run.
func (c *Config) Source() string {
	nests := make([]*generate.Nest, c.Nests)
	for i := range nests {
		nests[i] = c.nest(c.First + i)
	}
	return generate.Source(nests...)
}

// batches groups the numbers of the nests, so that each group has one setting.
func (c *Config) batches() (all [][]int) {
	open := make([]int, len(settings))
	for number := c.First; number < c.First+c.Nests; number++ {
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
	scratch harness.Dir

	mu      sync.Mutex
	summary Summary
	err     error
}

// Run tests the nests. Their failures are in the summary; an error means that
// the test itself could not be made.
func Run(c Config) (Summary, error) {
	scratch, err := os.MkdirTemp("", "stress")
	if err != nil {
		return Summary{}, err
	}
	defer os.RemoveAll(scratch)
	r := &runner{Config: c, scratch: harness.Dir(scratch), summary: Summary{Verdicts: map[string]int{}, Actions: map[string]int{}}}
	if err := r.scratch.Write(map[string]string{"driver.c": generate.Driver}); err != nil {
		return Summary{}, err
	}
	compiler := harness.GCC
	if c.MIPS {
		compiler = compiler.ForMIPS()
	}
	if _, err := r.scratch.Exec(compiler.With("-O2", "-c", "driver.c")...); err != nil {
		return Summary{}, err
	}
	queue := make(chan []int)
	var workers sync.WaitGroup
	for job := range max(1, c.Jobs) {
		workers.Go(func() { r.work(harness.Dir(r.scratch.Path(fmt.Sprint(job))), queue) })
	}
	for _, numbers := range c.batches() {
		queue <- numbers
	}
	close(queue)
	workers.Wait()
	return r.summary, r.err
}

func (r *runner) work(dir harness.Dir, queue <-chan []int) {
	for numbers := range queue {
		if !r.stopped() {
			err := r.batch(dir, numbers)
			r.locked(func() { r.err = errors.Join(r.err, err) })
		}
	}
}

func (r *runner) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *runner) stopped() (stop bool) {
	r.locked(func() { stop = r.err != nil || r.StopAfter > 0 && len(r.summary.Failed) >= r.StopAfter })
	return stop
}

func (r *runner) batch(dir harness.Dir, numbers []int) error {
	var nests []*generate.Nest
	for _, number := range numbers {
		nests = append(nests, r.nest(number))
	}
	c := newChecker(dir, r.Product, r.Language, r.settingFor(numbers[0]), r.scratch.Path("driver.o"))
	if r.MIPS {
		c.out, c.compiler = "out.s", c.compiler.ForMIPS()
	}
	c.enough = r.StopAfter
	failures, err := c.check(nests)
	if err != nil {
		return err
	}
	r.locked(func() { r.summary.count(nests, c.loops) })
	for _, f := range failures {
		if r.stopped() {
			break
		}
		if err := r.record(c, f); err != nil {
			return err
		}
	}
	return nil
}

// record saves a failure's reproducer, and logs a line about it.
func (r *runner) record(c *checker, f failure) error {
	folder := harness.Dir(r.Reproducers.Path(fmt.Sprintf("%s-seed%d-nest%d", r.Language, r.Seed, f.nest.Number)))
	var earlier int
	r.locked(func() {
		earlier = len(r.summary.Failed)
		r.summary.Failed = append(r.summary.Failed, f.nest.Number)
	})
	if earlier < r.Shrink {
		var err error
		if f, err = c.shrink(f); err != nil {
			return err
		}
	}
	what, err := c.save(f, folder)
	r.locked(func() { fmt.Fprintf(r.Log, "%s: %s\n", folder, what) })
	return err
}
