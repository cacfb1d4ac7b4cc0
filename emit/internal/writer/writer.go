// Package writer chooses the writer of a file's language, and gathers its patches.
package writer

import (
	"github.com/restructure/restructure/emit/internal/c"
	"github.com/restructure/restructure/emit/internal/fortran"
	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// Writer is the syntax of one language, in the style of one file.
type Writer interface {
	Patches(routines []*transform.RoutineResult) []splice.Patch
	Borrow(result *transform.Result) []splice.Patch
	Kernels(kernels []*transform.Kernel) []splice.Patch
	Numbering() splice.Numbering
	Statements(r *ir.Routine, list []ir.Stmt) string
	Speller(r *ir.Routine) func(ir.Expr) string
}

// For returns the writer of a file.
func For(file *ir.File) Writer {
	if file.Language == ir.C {
		return c.NewWriter(file)
	}
	return fortran.NewWriter(file)
}

// Patches returns the changes to a file's text, with the routines that it borrows or gains.
func Patches(w Writer, result *transform.Result) []splice.Patch {
	borrowed := append(w.Borrow(result), w.Kernels(result.Kernels)...)
	return append(w.Patches(result.Routines), borrowed...)
}

// Source returns the text of a file with its edits applied.
func Source(result *transform.Result) []byte {
	text := result.File.Source.Text
	return splice.Apply(text, 0, len(text), Patches(For(result.File), result))
}
