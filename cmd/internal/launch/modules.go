package launch

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/modules"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// This file shows the reader the Fortran modules that the compiler will see. An object then rests on no more than the
// module files that it was compiled with, so make's own rules keep it right.

// recipeOf returns how a unit is compiled and read.
func (u *unit) recipeOf() (modules.Recipe, error) {
	options, err := u.flags.Dialect(u.operand, u.Compiler, u.Reading)
	r := modules.Recipe{Compiler: u.Compiler, Flags: u.flags, Operand: u.operand, Reading: options}
	if u.kind.IsFortran() {
		r.Reading.FindModule = u.finder(r)
	}
	return r, err
}

func (u *unit) finder(r modules.Recipe) (find func(string) (*ir.Source, parse.Options)) {
	view := modules.NewView(r)
	return func(module string) (*ir.Source, parse.Options) {
		if u.isSibling && u.around != nil {
			// Such a file is not compiled now, and its modules may not be yet.
			if source, options := u.around.Finder(r)(module); source != nil {
				return source, options
			}
		}
		if maker, isKnown := u.earlierMaker(module); !isKnown || maker != nil && r.IsShadowed(module) {
			return nil, parse.Options{}
		} else if maker != nil {
			return maker.source, maker.recipe.Reading
		}
		source, options := view.Find(module)
		if source == nil && u.around != nil {
			source, options = u.around.Open(u.around.Maker(r, module))
			options.FindModule = find
		}
		return source, options
	}
}

// earlierMaker returns the source of the unit's own command that will have written a module's file by then, if any.
func (u *unit) earlierMaker(module string) (maker *unit, isKnown bool) {
	isKnown = true
	for _, other := range slices.Backward(u.earlier) {
		if !other.kind.IsFortran() {
			continue
		}
		file, _ := other.readOnce()
		if file != nil && slices.Contains(file.Modules, module) {
			return other, true
		}
		isKnown = isKnown && file != nil
	}
	return nil, isKnown
}

// contextIndex returns the Fortran sources of a unit's --context, to be read under its flags.
func (u *unit) contextIndex() *modules.Index {
	isOther := func(path string) bool { return !u.flags.KindOf(gcc.Operand(path)).IsFortran() }
	return &modules.Index{
		Paths:    slices.DeleteFunc(u.sourcesIn(u.contextPaths(io.Discard)), isOther),
		RecipeOf: func(path string) (modules.Recipe, error) { return u.sibling(path).recipeOf() },
	}
}

// keepPurity gives a rewritten unit's users the module files of its original; see [modules.File.PreferOriginal].
func (s *session) keepPurity(u *unit, files []modules.File) {
	if len(files) == 0 || u.rewritten == nil || !hasEdits(u.result) || u.isFlang() || u.hasSideFiles() {
		return
	}
	folder, err := s.newFolder()
	if err != nil {
		return
	}
	words := []string{"-fsyntax-only", "-w", "-o", filepath.Join(folder, u.stem())}
	if len(u.file.DormantLines) == 0 {
		words = append(words, "-fopenmp")
	}
	args := slices.Concat(modules.Diverted(u.ownFlags(), folder), gcc.Parse(words), gcc.Args{u.operand})
	if s.execute(u.Compiler, args.Words(), io.Discard) != nil {
		return
	}
	for _, file := range files {
		file.PreferOriginal(folder)
	}
}

// registerModules notes the origin of the module files that a unit's compilation has just written.
func (u *unit) registerModules() {
	if u.file == nil || u.result == nil && dependsOnOpenMP(u.file) {
		return
	}
	written := u.recipe.Written(u.file)
	u.recipe.Register(written, u.source, u.file)
	if u.record != nil && u.record.Text != "" {
		u.record.Modules, u.record.Uses = written, u.recipe.Used(u.file)
	}
}

// dependsOnOpenMP reports whether a file may mean something else to a compiler that does not get -fopenmp.
func dependsOnOpenMP(file *ir.File) bool {
	asks := func(source *ir.Source) bool { return bytes.Contains(source.Text, []byte("_OPENMP")) }
	return file.HasOpenMP || asks(file.Source) ||
		slices.ContainsFunc(file.Includes, func(include ir.Include) bool { return asks(include.Source) })
}

var errOtherModules = errors.New("its module files have changed since")

// checkModules fails if compiling a unit again would read other module files than its object was made with.
// That includes its own, which gfortran reads back from wherever it finds them first.
func (r *record) checkModules(u *unit) error {
	for module, digest := range r.Modules {
		if now := u.recipe.Digest(module); now != "" && now != digest {
			return errOtherModules
		}
	}
	if !maps.Equal(r.Uses, u.recipe.Used(u.file)) {
		return errOtherModules
	}
	return nil
}

// recallModules registers the modules of a link's objects again where the cache has lost them.
func (w *wholeProgram) recallModules(members []*member) error {
	return w.await(func() {
		for _, m := range members {
			if (modules.Recipe{}).Knows(m.Modules) {
				continue
			}
			if u, file := w.sourceOf(m); file != nil {
				u.recipe.Register(m.Modules, u.source, file)
			}
		}
	})
}
