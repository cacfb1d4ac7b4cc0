package fortran

import (
	"cmp"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// translations puts OpenMP's directives in place of SGI's.
func (w *Writer) translations() (patches []splice.Patch) {
	for _, t := range w.file.Translations {
		p := w.newUnit(&ir.Routine{}).newPrinter(ir.Edit{}, "", false)
		for line := range strings.Lines(string(t.Span.Text())) {
			if c := (card{text: line, free: w.file.FreeForm}); !strings.HasPrefix(c.afterMark(), "$") {
				p.out = append(p.out, splice.Line{Text: line})
			}
		}
		for _, d := range t.Directives {
			text := p.word(strings.Replace(d.Construct, "for", "do", 1))
			if d.End {
				text = p.word("END ") + text
			}
			for _, c := range d.Clauses {
				text += " " + p.spelledClause(c)
			}
			p.directive(text)
		}
		patches = append(patches, splice.Patch{Start: t.Span.Start, End: t.Span.End, Text: splice.Join(p.out)})
	}
	return patches
}

func (p *printer) spelledClause(c ir.SpelledClause) string {
	return splice.Clause(p.word(c.Name), p.word(cmp.Or(reductionOperators[c.Modifier], c.Modifier)), c.Text)
}
