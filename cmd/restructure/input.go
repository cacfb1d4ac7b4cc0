package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/restructure/restructure/cmd/internal/launch"
	"github.com/restructure/restructure/cmd/internal/output"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

const (
	standardInput = "-"
	// standardInputName is the path of a source that is read from there.
	standardInputName = "<stdin>"
)

// input is one file to restructure.
type input struct {
	path     string
	language ir.Language
	// destination is the file's place under --out-dir.
	destination string
}

// plan settles what each operand is and where it goes, before anything is read.
func (s *settings) plan() ([]input, error) {
	var inputs []input
	sources := map[string]string{}
	for _, path := range s.paths {
		language, err := s.languageOf(path)
		if err != nil {
			return nil, err
		}
		in := input{path: path, language: language}
		if s.outDir != "" {
			if path == standardInput {
				return nil, usagef("standard input has no name to keep under --out-dir")
			}
			in.destination = filepath.Join(s.outDir, placeUnderFolder(path))
			if other, taken := sources[in.destination]; taken {
				return nil, usagef("%s and %s would both be written to %s", other, path, in.destination)
			}
			sources[in.destination] = path
		}
		inputs = append(inputs, in)
	}
	return inputs, output.Check(s.targets(inputs), slices.Concat(s.paths, s.review.profiles, s.planPaths()))
}

// targets lists the files to be written, but for those of --in-place.
func (s *settings) targets(inputs []input) []output.Target {
	targets := []output.Target{{Path: s.output, IsSource: s.printsSource()}}
	for _, in := range inputs {
		targets = append(targets, output.Target{Path: in.destination, IsSource: true})
		targets = append(targets, launch.Listings(s.sgi, in.path, in.language)...)
	}
	return slices.DeleteFunc(targets, func(t output.Target) bool { return t.Path == "" })
}

func (s *settings) languageOf(path string) (ir.Language, error) {
	if known, ok := s.commands[path]; ok && s.language == "" {
		return known.kind().Language(), nil
	}
	switch s.language {
	case "c":
		return ir.C, nil
	case "f77", "f77-cpp-input", "f95", "f95-cpp-input":
		return ir.Fortran, nil
	case "", "none":
		if path == standardInput {
			return 0, usagef("standard input needs -x f77, -x f95 or -x c")
		}
		return parse.LanguageOf(path)
	}
	return 0, usagef("-x %s: the language is f77, f95, one of those with -cpp-input, or c", s.language)
}

// placeUnderFolder keeps a path that lies below the working directory, and only
// the last element of any other.
func placeUnderFolder(path string) string {
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if relative, err := filepath.Rel(here, path); err == nil {
			path = relative
		}
	}
	if filepath.IsLocal(path) {
		return path
	}
	return filepath.Base(path)
}

func (s *settings) load(in input, stdin io.Reader) (*ir.Source, error) {
	if in.path == standardInput {
		return program.LoadFrom(stdin, standardInputName)
	}
	return s.modules.Load(in.path)
}
