// Package emit turns decisions into text: rewritten source and
// diagnostics. It splices edits into the original bytes, so that everything
// outside a changed loop stays as it was.
package emit

import (
	"github.com/restructure/restructure/emit/internal/writer"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// Source returns the text of a file with its edits applied.
func Source(result *transform.Result) []byte { return writer.Source(result) }

// NumberedSource is like [Source], with line markers. They make a compiler's
// diagnostics and debug lines, __FILE__ and __LINE__ name the original file.
func NumberedSource(result *transform.Result) []byte {
	w := writer.For(result.File)
	return w.Numbering().Apply(result.File.Source, writer.Patches(w, result))
}

// Statements prints a list of statements as they would stand in a routine of file.
func Statements(file *ir.File, routine *ir.Routine, list []ir.Stmt) []byte {
	return []byte(writer.For(file).Statements(routine, list))
}
