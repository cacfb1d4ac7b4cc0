package fortran

import (
	"bytes"
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// An included file is not ours to change. Where -fopenmp needs a repair inside
// one, its repaired text takes the place of the line that includes it.

// includedPatch is a change to an included file, where one routine includes it.
type includedPatch struct {
	routine ir.Span
	source  *ir.Source
	splice.Patch
}

// inclusions returns the patches that replace the main file's INCLUDE lines.
func (w *Writer) inclusions() []splice.Patch {
	for _, dollar := range w.file.DormantLines {
		patch := includedPatch{source: dollar.Source,
			Patch: splice.Patch{Start: dollar.Start, End: dollar.Start, Text: " "}}
		if dollar.Source != w.file.Source && !slices.Contains(w.included, patch) {
			w.included = append(w.included, patch)
		}
	}
	if len(w.included) == 0 {
		return nil
	}
	w.load()
	return w.inclusionsIn(w.file.Source, ir.Span{}, nil)
}

// inclusionsIn does so for any source, which the line outermost of the main file leads to by way of open.
func (w *Writer) inclusionsIn(source *ir.Source, outermost ir.Span, open []*ir.Source) (patches []splice.Patch) {
	var done []ir.Span
	for _, include := range w.file.Includes {
		if include.From != source || include.Line.End == 0 || slices.Contains(done, include.Line) ||
			slices.Contains(open, include.Source) {
			continue
		}
		done = append(done, include.Line)
		if source == w.file.Source {
			outermost = include.Line
		}
		inside := w.inclusionsIn(include.Source, outermost, append(open, source))
		for _, patch := range w.included {
			if patch.source == include.Source && (patch.routine.Source == nil || patch.routine.Overlaps(outermost)) {
				inside = append(inside, patch.Patch)
			}
		}
		if len(inside) > 0 {
			patches = append(patches, w.inline(include, inside))
		}
	}
	return patches
}

func (w *Writer) inline(include ir.Include, patches []splice.Patch) splice.Patch {
	text, from := include.Source.Text, include.From.Text
	repaired := string(splice.Apply(text, 0, len(text), patches))
	repaired = strings.TrimSuffix(strings.ReplaceAll(repaired, "\r\n", "\n"), "\n") + "\n"
	start := bytes.LastIndexByte(from[:include.Line.Start], '\n') + 1
	line, _, _ := bytes.Cut(from[start:], []byte("\n"))
	heading := w.comment("", "Repaired for OpenMP, in place of: "+strings.TrimSpace(string(line))) + "\n"
	closing := w.comment("", "End of "+include.Name) + "\n"
	return splice.Patch{Start: start, End: min(start+len(line)+1, len(from)),
		Text: strings.ReplaceAll(heading+repaired+closing, "\n", w.eol)}
}
