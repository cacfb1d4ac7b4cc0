package launch

import (
	"io"
	"slices"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/modules"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// The back end takes a module from its source alone. Makefiles wait for module files all the same, and they lead from
// one folder of a build to the sources in another, so the cross compiler writes them if it is installed.

// nativeIndex returns the Fortran sources of a command for the back end, and those around them.
func (u *unit) nativeIndex() *modules.Index {
	operands := u.Args.Where(func(a gcc.Arg) bool { return a.Flag == "" && u.Args.KindOf(a).IsFortran() })
	paths := operands.Values("")
	recipeOf := func(path string) (modules.Recipe, error) {
		if at := slices.Index(paths, path); at >= 0 {
			return newUnit(u.Request, operands[at]).nativeRecipe()
		}
		return u.sibling(path).nativeRecipe()
	}
	return &modules.Index{Paths: paths, LooksAround: true, RecipeOf: recipeOf}
}

func (u *unit) nativeRecipe() (r modules.Recipe, err error) {
	r = modules.Recipe{Compiler: []string{crossFortran}, Flags: u.frontEndFlags(), Operand: u.operand}
	flags := u.flags.Without("-mabi=64", "-fno-strict-aliasing")
	if r.Reading, err = flags.Dialect(u.operand, []string{crossC}, u.Reading); err != nil {
		return r, err
	}
	r.Reading, err = ReadingForMIPS(r.Reading, languageOf(u.kind))
	user, view := r, modules.NewView(r)
	r.Reading.FindModule = func(module string) (*ir.Source, parse.Options) {
		if !u.around.Names(module) {
			if source, options := view.Find(module); source != nil {
				return source, options
			}
		}
		return u.around.Open(u.around.Choose(user, module))
	}
	return r, err
}

// writeNativeModules gives up quietly, since the object does not need them.
func (s *session) writeNativeModules(u *unit) {
	if len(u.file.Modules) == 0 || !u.flags.Has("-c") || u.path() == "-" {
		return
	}
	flags := append(u.frontEndFlags().Without("-MD", "-MMD", "-MF", "-MT", "-MQ", "-MP"), u.operand)
	if s.execute(u.recipe.Compiler, append(flags.Words(), "-fsyntax-only", "-fopenmp"), io.Discard) == nil {
		u.recipe.Register(u.recipe.Written(u.file), u.source, u.file)
	}
}
