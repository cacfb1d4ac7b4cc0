package clone

import (
	"path/filepath"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// A clone of a routine in another file is written into the file that calls it, so
// that neither file depends on what is done to the other.

// canBorrow reports whether the text of a routine means the same in this file.
func (set *Set) canBorrow(r *ir.Routine) bool {
	here, there := set.file, set.program.FileOf(r)
	if here.Language == ir.C && there.Language == ir.C {
		return meansTheSameIn(here, there, r)
	}
	if !isPlainFortran(here) || !isPlainFortran(there) || r.UsesModule && !hasModulesOf(here, there) {
		return false
	}
	hasSameSuffix := filepath.Ext(here.Source.Path) == filepath.Ext(there.Source.Path)
	hasSameLines := here.FreeForm == there.FreeForm && here.LineLength == there.LineLength
	isReadAlike := hasSameSuffix && hasSameLines && here.Build == there.Build
	includes := slices.ContainsFunc(there.Includes, func(i ir.Include) bool { return i.Line.Overlaps(r.Span) })
	findsIncludes := !includes || folderOf(here) == folderOf(there)
	return isReadAlike && findsIncludes && !slices.ContainsFunc(ir.CallsIn(r.Body), set.clashes)
}

func isPlainFortran(file *ir.File) bool {
	return file.Language == ir.Fortran && !file.HasOpenMP && !file.NeedsPreprocessor
}

func folderOf(file *ir.File) string {
	folder, _ := filepath.Abs(filepath.Dir(file.Source.Path))
	return folder
}

// clashes reports whether a call disagrees with this file about the arguments of
// its routine, which a compiler refuses once it sees both.
func (set *Set) clashes(call *ir.Call) bool {
	name, ok := call.Callee.(*ir.RoutineRef)
	if !ok {
		return false
	}
	fits := func(arg ir.Expr, param *ir.Var) bool { return param == nil || agree(arg, ir.NewRef(param)) }
	callsOtherwise := func(other *ir.Call) bool {
		named, ok := other.Callee.(*ir.RoutineRef)
		return ok && named.Symbol == name.Symbol && !slices.EqualFunc(call.Args, other.Args, agree)
	}
	return slices.ContainsFunc(set.file.Routines, func(r *ir.Routine) bool {
		definesOtherwise := r.Symbol == name.Symbol && !slices.EqualFunc(call.Args, r.Params, fits)
		return definesOtherwise || slices.ContainsFunc(ir.CallsIn(r.Body), callsOtherwise)
	})
}

// agree reports whether two arguments can stand in one place. An element may stand for an array or for a scalar.
func agree(a, b ir.Expr) bool {
	sameRank := (a.Type().Kind == ir.Array) == (b.Type().Kind == ir.Array)
	hasElement := ir.Is[*ir.Index](a) || ir.Is[*ir.Index](b)
	return (sameRank || hasElement) && ir.SameScalar(a.Type().Element(), b.Type().Element())
}
