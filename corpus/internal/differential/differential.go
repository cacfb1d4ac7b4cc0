// Package differential puts generated whole programs through restructure, and checks that the output prints what
// the original does.
package differential

import (
	"sync"

	"github.com/restructure/restructure/corpus/internal/campaign"
	"github.com/restructure/restructure/corpus/internal/harness"
	"github.com/restructure/restructure/corpus/internal/hazards"
)

func program(c campaign.Config, number int) *hazards.Program {
	return hazards.New(settingOf(number).options(c.Language), c.Seed, number)
}

// Source returns the files of each program of a run, under headings.
func Source(c campaign.Config) (text string) {
	for number := c.First; number < c.First+c.Count; number++ {
		text += program(c, number).String()
	}
	return text
}

type runner struct {
	campaign.Config

	mu      sync.Mutex
	summary Summary
}

// Run tests the programs. Their failures are in the summary; an error means that the test itself could not be made.
func Run(c campaign.Config) (Summary, error) {
	// The shell would report a missing compiler as a fault of each program.
	if _, err := harness.Dir("").Exec(harness.CompilerFor(c.Language.Suffix()).With("--version")...); err != nil {
		return Summary{}, err
	}
	r := &runner{Config: c, summary: Summary{Hazards: map[string]Count{}}}
	failed, err := c.Run("program", batches(c.First, c.Count), r.batch)
	r.summary.Failed = failed
	return r.summary, err
}

func (r *runner) batch(scratch harness.Dir, numbers []int) (failures []campaign.Failure, err error) {
	var programs []*hazards.Program
	for _, number := range numbers {
		programs = append(programs, program(r.Config, number))
	}
	c := checker{harness.Dir(scratch.Path("work")), r.Product, r.Language, settingOf(numbers[0])}
	found, err := c.check(programs)
	for _, f := range found {
		save := func(folder harness.Dir, shrink bool) (string, error) { return r.record(c, f, folder, shrink) }
		failures = append(failures, campaign.Failure{Number: f.program.Number, Save: save})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.summary.count(programs)
	return failures, err
}

// record saves a failure's reproducer. If confirm is set, the program is first built again alone, and is saved with
// its whole batch if it then passes.
func (r *runner) record(c checker, f failure, folder harness.Dir, confirm bool) (line string, err error) {
	saved := []*hazards.Program{f.program}
	line = f.String()
	if confirm {
		alone, err := c.failsAlone(f)
		if err != nil {
			return line, err
		}
		if !alone {
			saved = f.batch
			line += "; it passed alone, so its batch is saved"
		}
	}
	r.mu.Lock()
	r.summary.countFailure(f)
	r.mu.Unlock()
	return line, c.save(folder, saved, line+"\n\n"+f.detail+"\n")
}
