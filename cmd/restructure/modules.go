package main

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/modules"
	"github.com/restructure/restructure/parse/ir"
)

// indexModules says where the modules of the inputs are found: among them, or among the files of the compilation
// database. Without one they may also lie beside an input or in a folder of -I.
func (s *settings) indexModules(paths []string, compiler []string) {
	isOther := func(path string) bool {
		language, err := s.languageOf(path)
		return err != nil || language != ir.Fortran || path == standardInput
	}
	s.modules = &modules.Index{
		Paths:       slices.DeleteFunc(slices.Concat(paths, s.unnamed), isOther),
		LooksAround: s.database == "",
		RecipeOf:    func(path string) (modules.Recipe, error) { return s.recipeOf(path, ir.Fortran) },
	}
	s.fortranCompiler = compiler
}

// recipeOf returns how a file would be compiled, and how it is read.
func (s *settings) recipeOf(path string, language ir.Language) (r modules.Recipe, err error) {
	known, isListed := s.commands[path]
	r = modules.Recipe{Compiler: known.compiler, Flags: s.compilerFlags(path, language), Operand: known.operand}
	if !isListed {
		r.Compiler, r.Operand = s.fortranCompiler, gcc.Operand(path)
	}
	if r.Compiler == nil {
		r.Compiler = strings.Fields(defaultFortran())
	}
	if r.Reading, err = s.readingOf(path, language); err == nil && language == ir.Fortran {
		r.Reading.FindModule = s.modules.Finder(r)
	}
	return r, err
}
