// Package backtest gives the tests of the back end's passes their input.
package backtest

import (
	"testing"

	"github.com/restructure/restructure/backend/internal/lower"
	"github.com/restructure/restructure/backend/internal/opt"
	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// Optimized returns a source in SSA form after the passes of a level, each of which is checked.
func Optimized(t *testing.T, language ir.Language, text string, level int) *ssa.Module {
	t.Helper()
	path := map[ir.Language]string{ir.C: "test.c", ir.Fortran: "test.f"}[language]
	file, err := parse.Read(&ir.Source{Path: path, Text: []byte(text + "\n")}, language, parse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	module, err := lower.Files([]*ir.File{file}, lower.Options{Roundoff: 2})
	if err == nil {
		err = opt.Module(module, opt.Options{Level: level, Check: true})
	}
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// Func returns the function that has a symbol.
func Func(t *testing.T, m *ssa.Module, symbol string) *ssa.Func {
	t.Helper()
	for _, f := range m.Funcs {
		if f.Object.Name == symbol {
			return f
		}
	}
	t.Fatalf("there is no function %s", symbol)
	return nil
}
