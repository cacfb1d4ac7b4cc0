package stress

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
)

// Summary counts what a run did.
type Summary struct {
	Nests, Calls int
	// Failed holds the numbers of the nests that failed.
	Failed []int
	// Reported is how many nests Verdicts and Actions are about.
	Reported int
	// Verdicts counts nests by the best verdict on any of their loops.
	Verdicts map[string]int
	// Actions counts the nests in which some loop got an action.
	Actions map[string]int
}

func (s *Summary) count(nests []*generate.Nest) {
	s.Nests += len(nests)
	for _, n := range nests {
		s.Calls += len(n.Calls)
	}
}

func (s *Summary) countReport(nests []*generate.Nest, loops []harness.Loop) {
	s.Reported += len(nests)
	for _, n := range nests {
		best, actions := -1, map[string]bool{}
		for _, loop := range loops {
			if n.Has(loop.Unit) {
				best = max(best, slices.Index(harness.Verdicts, loop.Verdict))
				for _, action := range loop.Actions {
					actions[action] = true
				}
			}
		}
		if best < 0 {
			s.Verdicts["unlisted"]++
		} else {
			s.Verdicts[harness.Verdicts[best]]++
		}
		for action := range actions {
			s.Actions[action]++
		}
	}
}

func (s Summary) String() string {
	return fmt.Sprintf("nests: %d, in %d calls\nverdicts of the first %d: %s\nactions: %s\nfailures: %d",
		s.Nests, s.Calls, s.Reported, tally(s.Verdicts), tally(s.Actions), len(s.Failed))
}

func tally(counts map[string]int) string {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		items = append(items, fmt.Sprint(name, " ", counts[name]))
	}
	if items == nil {
		return "none"
	}
	return strings.Join(items, ", ")
}
