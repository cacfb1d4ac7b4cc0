package c

import (
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
)

// translations puts OpenMP's directives in place of SGI's.
func (w *Writer) translations() (patches []splice.Patch) {
	for _, t := range w.file.Translations {
		w.load()
		patch := splice.Patch{Start: t.Span.Start, End: t.Span.End}
		for _, d := range t.Directives {
			patch.Text = "#pragma omp " + d.Construct
			for _, c := range d.Clauses {
				patch.Text += " " + splice.Clause(c.Name, c.Modifier, c.Text)
			}
		}
		rest, _, _ := strings.Cut(w.page.text[patch.End:], "\n")
		if patch.Text == "" && strings.TrimSpace(rest) == "" {
			patch.Start, patch.End = w.page.lineStart(patch.Start), patch.End+len(rest)+1
		}
		patches = append(patches, patch)
	}
	return patches
}
