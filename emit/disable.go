package emit

import (
	"bytes"
	"regexp"

	"github.com/restructure/restructure/parse/ir"
)

// directiveLines matches OpenMP's and SGI's parallel directives, with their continuations.
var directiveLines = map[ir.Language]*regexp.Regexp{
	ir.Fortran: regexp.MustCompile(`(?im)^[c*!]\$(?:omp|par|&|[ \t]*doacross)[^\r\n]*`),
	ir.C: regexp.MustCompile(`(?m)^[ \t]*#[ \t]*pragma[ \t]+` +
		`(?:omp|parallel|pfor|shared|local|byvalue|reduction|if|numthreads|critical|independent|one|synchronize)\b` +
		`(?:\\\r?\n|/\*(?s:.*?)\*/|[^\r\n])*`),
}

// WithoutDirectives returns the text of a file with blanks in place of the
// directives on the lines of some constructs. Every other byte keeps its place.
func WithoutDirectives(file *ir.File, constructs []*ir.OpenMP) []byte {
	text := bytes.Clone(file.Source.Text)
	for _, construct := range constructs {
		start := bytes.LastIndexByte(text[:construct.Span.Start], '\n') + 1
		for _, found := range directiveLines[file.Language].FindAllIndex(text[start:], -1) {
			if start+found[0] >= construct.Span.End {
				break
			}
			for i := start + found[0]; i < start+found[1]; i++ {
				if text[i] != '\r' && text[i] != '\n' {
					text[i] = ' '
				}
			}
		}
	}
	return text
}
