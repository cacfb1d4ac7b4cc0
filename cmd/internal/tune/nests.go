package tune

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

// This file divides the hot code into nests whose versions can be timed side by side in one run.

var untouched = tuning.Choice{Ways: tuning.Untouched}

// proposal is what some choices make of the whole program.
type proposal struct {
	choices choices
	changes []change
}

// change is an edit, with the text that tells it from another of the same lines.
type change struct {
	span ir.Span
	text string
}

func proposalOf(chosen choices, results []*transform.Result) *proposal {
	p := &proposal{choices: chosen}
	for _, result := range results {
		for _, r := range result.Routines {
			for _, edit := range r.Edits {
				text := emit.Statements(result.File, r.Routine, edit.New)
				p.changes = append(p.changes, change{edit.Old.At().Span, string(text)})
			}
		}
	}
	return p
}

func (p *proposal) rewrites(l *loop) bool {
	return slices.ContainsFunc(p.changes, func(c change) bool { return c.span.Encloses(l.span()) })
}

// nest is code that gets one decision: the changes that overlap, and those that run mostly inside them.
type nest struct {
	spans []ir.Span
	loops []*loop
	// versions are in order of preference, from the nest as it is written. No two have the same text.
	versions []*version
}

type version struct {
	choices    choices
	text       string
	addedLines int
	// isTried is set once the version is in a program, even one that has failed.
	isTried bool
}

func (n *nest) extents() (extents []extent) {
	for _, span := range n.spans {
		extents = append(extents, extentOf(span))
	}
	return extents
}

func (n *nest) overlaps(span ir.Span) bool { return slices.ContainsFunc(n.spans, span.Overlaps) }

// textIn returns what a proposal writes for the nest.
func (n *nest) textIn(p *proposal) string {
	var text strings.Builder
	for _, c := range p.changes {
		if n.overlaps(c.span) {
			fmt.Fprintln(&text, c.span.Start, c.text)
		}
	}
	return text.String()
}

func (n *nest) linesAddedBy(p *proposal) (lines int) {
	for _, c := range p.changes {
		if n.overlaps(c.span) {
			lines += max(strings.Count(c.text, "\n")-strings.Count(string(c.span.Text()), "\n"), 0)
		}
	}
	return lines
}

// mostlyInside is the share of some code's time that must lie in another nest for the two to be decided together.
const mostlyInside = 0.3

// nestsOf returns the nests that some proposals change, given the profile of the original.
func nestsOf(proposals []*proposal, loops []*loop, original profile) (nests []*nest) {
	var spans []ir.Span
	for _, p := range proposals {
		for _, c := range p.changes {
			spans = ir.AppendNew(spans, c.span)
		}
	}
	for _, span := range spans {
		own := original.within(extentOf(span))
		belongs := func(n *nest) bool {
			shared := own.within(n.extents()...).seconds()
			least := min(own.seconds(), original.within(n.extents()...).seconds())
			return n.overlaps(span) || shared > mostlyInside*least
		}
		joined := &nest{spans: []ir.Span{span}}
		nests = slices.DeleteFunc(nests, func(n *nest) bool {
			isPart := belongs(n)
			if isPart {
				joined.spans = append(joined.spans, n.spans...)
			}
			return isPart
		})
		nests = append(nests, joined)
	}
	nests = withColdJoined(nests, original)
	for _, l := range loops {
		if n := nestOf(l, nests, original); n != nil {
			n.loops = append(n.loops, l)
		}
	}
	for _, n := range nests {
		n.addVersions(proposals)
	}
	return nests
}

// withColdJoined makes one nest of those that are too small to be timed by themselves.
func withColdJoined(nests []*nest, original profile) (kept []*nest) {
	cold := &nest{}
	for _, n := range nests {
		if n.shareOf(original) < leastHot {
			cold.spans = append(cold.spans, n.spans...)
		} else {
			kept = append(kept, n)
		}
	}
	if cold.spans == nil {
		return kept
	}
	return append(kept, cold)
}

// nestOf returns the nest whose decision holds for a loop, or nil. A routine that a nest calls may be fused into it.
func nestOf(l *loop, nests []*nest, original profile) *nest {
	for _, n := range nests {
		if slices.ContainsFunc(n.spans, func(span ir.Span) bool { return span.Encloses(l.span()) }) {
			return n
		}
	}
	own := original.within(l.extent)
	for _, n := range nests {
		isCalled := func(s sample) bool {
			inLoop := slices.IndexFunc(s.places, l.extent.holds)
			return sample{places: s.places[inLoop+1:]}.isIn(n.extents()...)
		}
		others := slices.DeleteFunc(slices.Clone(own), isCalled)
		if !n.overlaps(l.span()) && others.seconds() < own.seconds()/2 {
			return n
		}
	}
	return nil
}

func (n *nest) addVersions(proposals []*proposal) {
	asWritten := &version{choices: choices{}, isTried: true}
	for _, l := range n.loops {
		asWritten.choices[l] = untouched
	}
	n.versions = []*version{asWritten}
	for _, p := range proposals {
		if text := n.textIn(p); n.versionWith(text) < 0 {
			own := choices{}
			for _, l := range n.loops {
				own[l] = p.choices[l]
			}
			n.versions = append(n.versions, &version{choices: own, text: text, addedLines: n.linesAddedBy(p)})
		}
	}
}

// versionWith returns the place of the version that has a text, or -1.
func (n *nest) versionWith(text string) int {
	return slices.IndexFunc(n.versions, func(v *version) bool { return v.text == text })
}

// shareOf returns the part of a profile, from 0 to 1, that is in the nest.
func (n *nest) shareOf(p profile) float64 {
	return p.within(n.extents()...).seconds() / max(p.seconds(), tick)
}

// witnesses yields the trials by which the versions are judged, each with the place of its version. The first trial,
// the original, counts only if no other has timed the nest as it is written: between loops on threads a serial one is
// slower, since it must fetch its data from the other cores.
func (n *nest) witnesses(trials []*trial) iter.Seq2[*trial, int] {
	hasTimedAsWritten := func(t *trial) bool { return len(t.runs) > 0 && n.textIn(t.proposal) == "" }
	if slices.ContainsFunc(trials[1:], hasTimedAsWritten) {
		trials = trials[1:]
	}
	return func(yield func(*trial, int) bool) {
		for _, t := range trials {
			if i := n.versionWith(n.textIn(t.proposal)); i >= 0 && !yield(t, i) {
				return
			}
		}
	}
}

// timings returns those of the versions, from the races of the programs that have them.
func (n *nest) timings(trials []*trial) []timing {
	timings, extents := make([]timing, len(n.versions)), n.extents()
	for t, i := range n.witnesses(trials) {
		for _, r := range t.raced() {
			timings[i] = append(timings[i], r.profile.within(extents...).seconds()/r.pace)
		}
	}
	return timings
}
