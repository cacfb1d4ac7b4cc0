// Package campaign runs numbered random tests in batches, and saves a reproducer for each failure. It is what the
// tests of loop nests and of whole programs have in common.
package campaign

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
)

// Config describes a run.
type Config struct {
	Product  harness.Product
	Language generate.Language
	Seed     uint64
	// The run takes Count tests, numbered from First.
	First, Count int
	Jobs         int
	// Reproducers is the folder for failures. The first Shrink of them are made smaller.
	Reproducers harness.Dir
	Shrink      int
	// StopAfter, unless 0, is the number of failures at which to start no more work.
	StopAfter int
	// Log gets a line for each failure.
	Log io.Writer
}

// Failure is a test that failed.
type Failure struct {
	Number int
	// Save writes a reproducer, as small as it can if shrink is set, and returns a line about the failure.
	Save func(folder harness.Dir, shrink bool) (string, error)
}

// Check runs a batch of tests in an empty folder, which lasts until its failures are saved.
type Check func(scratch harness.Dir, numbers []int) ([]Failure, error)

type runner struct {
	Config
	// kind is what a test is called in the name of a reproducer.
	kind  string
	check Check

	mu     sync.Mutex
	failed []int
	// broken is set once a batch could not be tested.
	broken bool
}

// Run checks the batches, Jobs at a time, and returns the numbers of the tests that failed. An error means that a test
// itself could not be made.
func (c Config) Run(kind string, batches [][]int, check Check) (failed []int, err error) {
	r := &runner{Config: c, kind: kind, check: check}
	var workers errgroup.Group
	workers.SetLimit(max(1, c.Jobs))
	for _, numbers := range batches {
		workers.Go(func() error {
			err := r.batch(numbers)
			r.locked(func() { r.broken = r.broken || err != nil })
			return err
		})
	}
	err = workers.Wait()
	return r.failed, err
}

func (r *runner) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *runner) stopped() (stop bool) {
	r.locked(func() { stop = r.broken || r.StopAfter > 0 && len(r.failed) >= r.StopAfter })
	return stop
}

func (r *runner) batch(numbers []int) error {
	if r.stopped() {
		return nil
	}
	scratch, err := os.MkdirTemp("", r.kind)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	failures, err := r.check(harness.Dir(scratch), numbers)
	for _, f := range failures {
		if err != nil || r.stopped() {
			break
		}
		err = r.record(f)
	}
	return err
}

func (r *runner) record(f Failure) error {
	var shrink bool
	r.locked(func() {
		shrink = len(r.failed) < r.Shrink
		r.failed = append(r.failed, f.Number)
	})
	folder := harness.Dir(r.Reproducers.Path(fmt.Sprintf("%s-seed%d-%s%d", r.Language, r.Seed, r.kind, f.Number)))
	line, err := f.Save(folder, shrink)
	r.locked(func() { fmt.Fprintf(r.Log, "%s: %s\n", folder, line) })
	return err
}

// InHalves looks for the tests to blame when a batch fails as a whole: it checks each half, unless the batch is one
// test. It stops at the first half that has failures if just one is wanted.
func InHalves[T, F any](batch []T, check func([]T) ([]F, error), justOne bool) (failures []F, err error) {
	if len(batch) < 2 {
		return nil, nil
	}
	for half := range slices.Chunk(batch, (len(batch)+1)/2) {
		found, err := check(half)
		failures = append(failures, found...)
		if err != nil || justOne && len(failures) > 0 {
			return failures, err
		}
	}
	return failures, nil
}
