package modern

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/restructure/restructure/corpus/internal/campaign"
	"github.com/restructure/restructure/corpus/internal/harness"
)

// Language is the value of stress's -lang that selects these programs.
const Language = "f90"

// Summary counts what a run did.
type Summary struct {
	// Threaded counts the programs whose kernel got a parallel region, of the Rewritten ones whose text was seen.
	Programs, Rewritten, Threaded int
	// Failed holds the numbers of the programs that failed. Invalid counts those whose original is to blame.
	Failed  []int
	Invalid int
	// Features counts the programs that have each.
	Features map[string]int
}

func (s Summary) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.Features)) {
		fmt.Fprintf(&text, "%-30s %6d\n", name, s.Features[name])
	}
	fmt.Fprintf(&text, "programs: %d\n", s.Programs)
	fmt.Fprintf(&text, "with threads: %d of the %d not built by the launcher\n", s.Threaded, s.Rewritten)
	fmt.Fprintf(&text, "failures: %d, of which the original's: %d", len(s.Failed), s.Invalid)
	return text.String()
}

// Source returns the modules of each program of a run.
func Source(c campaign.Config) (text string) {
	for number := c.First; number < c.First+c.Count; number++ {
		p := New(c.Seed, number)
		text += p.dataModule() + p.kernelModule()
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
	var batches [][]int
	for number := c.First; number < c.First+c.Count; number++ {
		if number == c.First || number%batchSize == 0 {
			batches = append(batches, nil)
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], number)
	}
	r := &runner{Config: c, summary: Summary{Features: map[string]int{}}}
	failed, err := c.Run("program", batches, r.batch)
	r.summary.Failed = failed
	return r.summary, err
}

func (r *runner) batch(scratch harness.Dir, numbers []int) (failures []campaign.Failure, err error) {
	var programs []*Program
	for _, number := range numbers {
		programs = append(programs, New(r.Seed, number))
	}
	c := checker{settingOf(numbers[0]), harness.Dir(scratch.Path("work")), r.Product}
	found, err := c.check(programs)
	r.count(programs, c.dir, found)
	for _, f := range found {
		save := func(folder harness.Dir, shrink bool) (string, error) { return c.save(f, folder, shrink) }
		failures = append(failures, campaign.Failure{Number: f.program.Number, Save: save})
	}
	return failures, err
}

var kernelText = regexp.MustCompile(`(?is)subroutine kernel.*?end module`)

func (r *runner) count(programs []*Program, dir harness.Dir, failures []failure) {
	output, _ := os.ReadFile(dir.Path("out/kernels.f90")) // the launcher leaves none
	r.mu.Lock()
	defer r.mu.Unlock()
	r.summary.Programs += len(programs)
	for _, p := range programs {
		for _, name := range p.Features {
			r.summary.Features[name]++
		}
	}
	for _, kernel := range kernelText.FindAllString(string(output), -1) {
		r.summary.Rewritten++
		if strings.Contains(strings.ToLower(kernel), "!$omp parallel") {
			r.summary.Threaded++
		}
	}
	for _, f := range failures {
		if errors.Is(f.err, errInvalid) {
			r.summary.Invalid++
		}
	}
}

// save builds a failed program alone in a folder, with as few of its parts as still fail if shrink is set.
func (c checker) save(f failure, folder harness.Dir, shrink bool) (line string, err error) {
	for part := len(f.program.parts) - 1; shrink && part >= 0 && len(f.program.parts) > 1; part-- {
		found, err := c.check([]*Program{f.program.without(part)})
		if err != nil {
			return "", err
		}
		if len(found) > 0 {
			f = found[0]
		}
	}
	c.dir = folder
	if _, err := c.check([]*Program{f.program}); err != nil {
		return "", err
	}
	line, _, _ = strings.Cut(f.err.Error(), "\n")
	report := fmt.Sprintf("restructure's flags: %s\ngfortran's: %s\n\n%v\n", c.flags, c.build.Flags, f.err)
	line += " [" + strings.Join(f.program.Features, ", ") + "]"
	return line, folder.Write(map[string]string{"failure.txt": report})
}
