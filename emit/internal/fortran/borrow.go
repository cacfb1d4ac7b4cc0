package fortran

import (
	"bytes"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/transform"
)

// Borrow returns the patches that put clones of other files' routines at the end
// of the file. It comes before [Writer.Patches], whose code calls them.
func (w *Writer) Borrow(result *transform.Result) (patches []splice.Patch) {
	w.noteClones(result.Routines)
	for _, other := range result.Borrowed {
		w.noteClones(other.Routines)
	}
	text := w.file.Source.Text
	eol, end := splice.LineEnd(text), len(text)
	if len(result.Borrowed) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		patches = append(patches, splice.Patch{Start: end, End: end, Text: eol})
	}
	for _, other := range result.Borrowed {
		lender := NewWriter(other.File)
		lender.cloned = w.cloned
		for _, r := range other.Routines {
			for _, clone := range r.Clones {
				lines := strings.TrimSpace(strings.ReplaceAll(lender.newUnit(r.Routine).clone(clone).Text, "\r\n", "\n"))
				patches = append(patches, splice.Patch{Start: end, End: end, Text: strings.ReplaceAll("\n"+lines+"\n", "\n", eol)})
			}
		}
	}
	return patches
}

func (w *Writer) noteClones(routines []*transform.RoutineResult) {
	for _, r := range routines {
		for _, clone := range r.Clones {
			w.cloned[strings.ToUpper(clone.Name)] = r.Routine
		}
	}
}
