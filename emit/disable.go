package emit

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// openMPLines matches the lines of OpenMP directives.
var openMPLines = map[ir.Language]*regexp.Regexp{
	ir.Fortran: regexp.MustCompile(`(?im)^(?:[c*]|[ \t]*!)\$omp[^\r\n]*`),
	ir.C:       regexp.MustCompile(`(?m)^[ \t]*#[ \t]*pragma[ \t]+omp\b(?:\\\r?\n|/\*(?s:.*?)\*/|[^\r\n])*`),
}

// WithoutDirectives returns the text of a file with blanks in place of the parallel
// directives, OpenMP's or SGI's, of some constructs. Every other byte keeps its place.
func WithoutDirectives(file *ir.File, constructs []*ir.OpenMP) []byte {
	source := file.Source
	var directives []ir.Span
	for _, found := range openMPLines[file.Language].FindAllIndex(source.Text, -1) {
		directives = append(directives, ir.Span{Source: source, Start: found[0], End: found[1]})
	}
	for _, translation := range file.Translations {
		directives = append(directives, translation.Span)
	}
	text := bytes.Clone(source.Text)
	for _, directive := range directives {
		if slices.ContainsFunc(constructs, func(c *ir.OpenMP) bool { return c.Span.Overlaps(directive) }) {
			for i := directive.Start; i < directive.End; i++ {
				if text[i] != '\r' && text[i] != '\n' {
					text[i] = ' '
				}
			}
		}
	}
	return text
}
