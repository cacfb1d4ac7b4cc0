package main

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

const standardInput = "-"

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
	outputs := []string{s.output}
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
			outputs = append(outputs, in.destination)
		}
		inputs = append(inputs, in)
	}
	return inputs, refuseOverwrite(s.paths, outputs)
}

func (s *settings) languageOf(path string) (ir.Language, error) {
	switch s.language {
	case "c":
		return ir.C, nil
	case "f77", "f77-cpp-input":
		return ir.Fortran, nil
	case "", "none":
		if path == standardInput {
			return 0, usagef("standard input needs -x f77 or -x c")
		}
		return parse.LanguageOf(path)
	}
	return 0, usagef("-x %s: the language is f77, f77-cpp-input or c", s.language)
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

func refuseOverwrite(inputs, outputs []string) error {
	bySize := map[int64][]fs.FileInfo{}
	for _, path := range inputs {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && path != standardInput {
			bySize[info.Size()] = append(bySize[info.Size()], info)
		}
	}
	for _, path := range outputs {
		if info, err := os.Stat(path); err == nil {
			for _, other := range bySize[info.Size()] {
				if os.SameFile(info, other) {
					return usagef("%s is an input, and will not be overwritten; to replace it, give --in-place", path)
				}
			}
		}
	}
	return nil
}

func (in input) load(stdin io.Reader) (*ir.Source, error) {
	if in.path == standardInput {
		return program.LoadFrom(stdin, "<stdin>")
	}
	return program.Load(in.path)
}
