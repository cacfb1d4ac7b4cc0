// Package emit turns decisions into text: rewritten source, diffs, reports and
// diagnostics. It splices edits into the original bytes, so that everything
// outside a changed loop stays as it was.
package emit

import (
	"github.com/restructure/restructure/emit/internal/c"
	"github.com/restructure/restructure/emit/internal/fortran"
	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// writer is the syntax of one language, in the style of one file.
type writer interface {
	Patches(routines []*transform.RoutineResult) []splice.Patch
	Numbering() splice.Numbering
	Statements(r *ir.Routine, list []ir.Stmt) string
	Speller(r *ir.Routine) func(ir.Expr) string
}

func writerFor(file *ir.File) writer {
	if file.Language == ir.C {
		return c.NewWriter(file)
	}
	return fortran.NewWriter(file)
}

// Source returns the text of a file with its edits applied.
func Source(result *transform.Result) []byte {
	text := result.File.Source.Text
	return splice.Apply(text, 0, len(text), patches(writerFor(result.File), result))
}

// NumberedSource is like [Source], with line markers. They make a compiler's
// diagnostics and debug lines, __FILE__ and __LINE__ name the original file.
func NumberedSource(result *transform.Result) []byte {
	w := writerFor(result.File)
	return w.Numbering().Apply(result.File.Source, patches(w, result))
}

func patches(w writer, result *transform.Result) []splice.Patch {
	var borrowed []splice.Patch
	if lendee, ok := w.(*fortran.Writer); ok {
		borrowed = lendee.Borrow(result)
	}
	return append(w.Patches(result.Routines), borrowed...)
}

// Statements prints a list of statements as they would stand in a routine of file.
func Statements(file *ir.File, routine *ir.Routine, list []ir.Stmt) []byte {
	return []byte(writerFor(file).Statements(routine, list))
}
