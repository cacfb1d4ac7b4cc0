package tune

import (
	"fmt"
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

// nest is code that gets one decision: the changes that overlap, and those that run mostly inside them.
type nest struct {
	spans []ir.Span
	loops []*loop
	// versions are in order of preference, from the nest as it is written. No two have the same text.
	versions []*version
}

type version struct {
	choices choices
	text    string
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
			n.versions = append(n.versions, &version{choices: own, text: text})
		}
	}
}

// versionWith returns the place of the version that has a text, or -1.
func (n *nest) versionWith(text string) int {
	return slices.IndexFunc(n.versions, func(v *version) bool { return v.text == text })
}

// timings returns those of the versions, from the runs of the programs that have them.
func (n *nest) timings(trials []*trial) []timing {
	timings, extents := make([]timing, len(n.versions)), n.extents()
	for _, t := range trials {
		if i := n.versionWith(n.textIn(t.proposal)); i >= 0 {
			for _, r := range t.runs {
				timings[i] = append(timings[i], r.profile.within(extents...).seconds())
			}
		}
	}
	return timings
}
