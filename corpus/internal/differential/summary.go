package differential

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/restructure/restructure/corpus/internal/hazards"
)

// harmless stands for the hazard of a part that has none.
const harmless = "harmless twin"

// Summary counts what a run did.
type Summary struct {
	Programs int
	// Failed holds the numbers of the programs that failed. Invalid counts those whose original is to blame.
	Failed  []int
	Invalid int
	Hazards map[string]Count
}

// Count is about the programs that have a hazard.
type Count struct {
	Programs int
	// Failed counts failures in a part that has the hazard, and Alone those where the part has no other.
	Failed, Alone int
}

// hazardsOf lists the hazards of a part, or of all parts, once each.
func hazardsOf(p *hazards.Program, part int) (names []string) {
	for i, listed := range p.Parts {
		if part != i && part != wholeProgram {
			continue
		}
		names = append(names, listed...)
		if listed == nil {
			names = append(names, harmless)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Summary) count(programs []*hazards.Program) {
	s.Programs += len(programs)
	for _, p := range programs {
		for _, name := range hazardsOf(p, wholeProgram) {
			count := s.Hazards[name]
			count.Programs++
			s.Hazards[name] = count
		}
	}
}

func (s *Summary) countFailure(f failure) {
	if f.fault == invalid {
		s.Invalid++
		return
	}
	names := hazardsOf(f.program, f.part)
	for _, name := range names {
		count := s.Hazards[name]
		count.Failed++
		if len(names) == 1 {
			count.Alone++
		}
		s.Hazards[name] = count
	}
}

func (s Summary) String() string {
	var text strings.Builder
	const row = "%-40s %8v %7v %6v\n"
	fmt.Fprintf(&text, row, "hazard", "programs", "failed", "alone")
	for _, name := range slices.Sorted(maps.Keys(s.Hazards)) {
		count := s.Hazards[name]
		fmt.Fprintf(&text, row, name, count.Programs, count.Failed, count.Alone)
	}
	fmt.Fprintf(&text, "programs: %d\nfailures: %d, of which the generator's: %d", s.Programs, len(s.Failed), s.Invalid)
	return text.String()
}
