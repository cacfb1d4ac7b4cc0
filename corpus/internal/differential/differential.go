// Package differential puts generated whole programs through restructure, and checks that the output prints what
// the original does.
package differential

import (
	"fmt"
	"io"
	"os"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
	"github.com/restructure/restructure/corpus/internal/hazards"
)

// Config describes a run.
type Config struct {
	Product  harness.Product
	Language generate.Language
	Seed     uint64
	// The run takes Programs programs, numbered from First.
	First, Programs int
	Jobs            int
	// Reproducers is the folder for failures. The first Confirm of them are built again alone, and saved with their
	// whole batch if they then pass.
	Reproducers harness.Dir
	Confirm     int
	// StopAfter, unless 0, is the number of failures at which to start no more work.
	StopAfter int
	// Log gets a line for each failure.
	Log io.Writer
}

func (c Config) program(number int) *hazards.Program {
	return hazards.New(settingOf(number).options(c.Language), c.Seed, number)
}

// Source returns the files of each program of the run, under headings.
func (c Config) Source() (text string) {
	for number := c.First; number < c.First+c.Programs; number++ {
		text += c.program(number).String()
	}
	return text
}

type runner struct {
	Config

	mu      sync.Mutex
	summary Summary
}

// Run tests the programs. Their failures are in the summary; an error means that the test itself could not be made.
func Run(c Config) (Summary, error) {
	// The shell would report a missing compiler as a fault of each program.
	if _, err := harness.Dir("").Exec(harness.CompilerFor(c.Language.Suffix()).With("--version")...); err != nil {
		return Summary{}, err
	}
	r := &runner{Config: c, summary: Summary{Hazards: map[string]Count{}}}
	var workers errgroup.Group
	workers.SetLimit(max(1, c.Jobs))
	for _, numbers := range batches(c.First, c.Programs) {
		workers.Go(func() error { return r.batch(numbers) })
	}
	err := workers.Wait()
	return r.summary, err
}

func (r *runner) failureCount() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.summary.Failed)
}

func (r *runner) stopped() bool { return r.StopAfter > 0 && r.failureCount() >= r.StopAfter }

func (r *runner) batch(numbers []int) error {
	if r.stopped() {
		return nil
	}
	scratch, err := os.MkdirTemp("", "programs")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	var programs []*hazards.Program
	for _, number := range numbers {
		programs = append(programs, r.program(number))
	}
	c := checker{harness.Dir(harness.Dir(scratch).Path("work")), r.Product, r.Language, settingOf(numbers[0])}
	failures, err := c.check(programs)
	if err != nil {
		return err
	}
	r.mu.Lock()
	r.summary.count(programs)
	r.mu.Unlock()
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
func (r *runner) record(c checker, f failure) error {
	saved, line := []*hazards.Program{f.program}, f.String()
	if r.failureCount() < r.Confirm {
		alone, err := c.failsAlone(f)
		if err != nil {
			return err
		}
		if !alone {
			saved = f.batch
			line += "; it passed alone, so its batch is saved"
		}
	}
	folder := harness.Dir(r.Reproducers.Path(fmt.Sprintf("%s-seed%d-program%d", r.Language, r.Seed, f.program.Number)))
	err := c.save(folder, saved, line+"\n\n"+f.detail+"\n")
	r.mu.Lock()
	defer r.mu.Unlock()
	r.summary.countFailure(f)
	fmt.Fprintf(r.Log, "%s: %s\n", folder, line)
	return err
}
