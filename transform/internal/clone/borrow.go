package clone

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// A clone of a routine in another file is written into the file that calls it, so
// that neither file depends on what is done to the other.

var (
	preprocessed = regexp.MustCompile(`(?m)^[ \t]*#|__FILE__`)
	usesModule   = regexp.MustCompile(`(?im)^[ \t]+use\b`)
	includesFile = regexp.MustCompile(`(?im)^[ \t]*i *n *c *l *u *d *e *['"]`)
)

// canBorrow reports whether the text of a routine means the same in this file.
// In C it would need the declarations of its own file.
func (u *Set) canBorrow(r *ir.Routine) bool {
	here, there, text := u.file, u.program.FileOf(r), r.Span.Text()
	readAlike := here.Language == ir.Fortran && there.Language == ir.Fortran && here.LineLength == there.LineLength &&
		filepath.Ext(here.Source.Path) == filepath.Ext(there.Source.Path) && !here.HasOpenMP && !there.HasOpenMP &&
		!preprocessed.Match(here.Source.Text) && !preprocessed.Match(there.Source.Text)
	findsIncludes := !includesFile.Match(text) || folderOf(here) == folderOf(there)
	readAlike = readAlike && here.Build == there.Build
	return readAlike && findsIncludes && !usesModule.Match(text) && !slices.ContainsFunc(ir.CallsIn(r.Body), u.clashes)
}

func folderOf(file *ir.File) string {
	folder, _ := filepath.Abs(filepath.Dir(file.Source.Path))
	return folder
}

// clashes reports whether a call disagrees with this file about the arguments of
// its routine, which a compiler refuses once it sees both.
func (u *Set) clashes(call *ir.Call) bool {
	name, ok := call.Callee.(*ir.RoutineRef)
	agree := func(a, b ir.Expr) bool {
		// An element may stand for an array or for a scalar.
		sameRank := (a.Type().Kind == ir.Array) == (b.Type().Kind == ir.Array) || ir.Is[*ir.Index](a) || ir.Is[*ir.Index](b)
		return sameRank && ir.SameScalar(a.Type().Element(), b.Type().Element())
	}
	return ok && slices.ContainsFunc(u.file.Routines, func(r *ir.Routine) bool {
		defined := r.Symbol == name.Symbol && !slices.EqualFunc(call.Args, r.Params, func(arg ir.Expr, param *ir.Var) bool {
			return param == nil || agree(arg, ir.NewRef(param))
		})
		return defined || slices.ContainsFunc(ir.CallsIn(r.Body), func(other *ir.Call) bool {
			named, ok := other.Callee.(*ir.RoutineRef)
			return ok && named.Symbol == name.Symbol && !slices.EqualFunc(call.Args, other.Args, agree)
		})
	})
}
