package gcc

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// LevelForThreads returns the flag, if any, that must follow these arguments for a file's threads to fit their stacks.
// Without optimization gfortran gives each parallel region that names a COMMON block an unused copy of all of it.
func (args Args) LevelForThreads(file *ir.File) Args {
	const mostBytes = 256 << 10
	levels := args.Where(func(a Arg) bool { return strings.HasPrefix(a.Flag, "-O") })
	isInBigBlock := func(v *ir.Var) bool {
		isInBlock := v.Storage != nil && (v.Storage.Name != "" || len(v.Storage.Vars) > 1)
		return isInBlock && v.Offset+v.Type.Size > mostBytes
	}
	namesBigBlock := func(r *ir.Routine) bool { return slices.ContainsFunc(r.Vars, isInBigBlock) }
	isOptimized := len(levels) > 0 && levels[len(levels)-1].Flag != "-O0"
	if isOptimized || file.Language != ir.Fortran || !slices.ContainsFunc(file.Routines, namesBigBlock) {
		return nil
	}
	return Parse([]string{"-Og"})
}
