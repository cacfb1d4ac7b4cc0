package corpus

import (
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/corpus/internal/harness"
)

// mayImport lists, for each top-level folder, the others that it may import.
var mayImport = map[string][]string{
	"polyhedral": {},
	"parse":      {},
	"deps":       {"polyhedral", "parse"},
	"transform":  {"polyhedral", "parse", "deps"},
	"emit":       {"polyhedral", "parse", "deps", "transform"},
	"backend":    {"parse", "deps", "transform"},
	"cmd":        {"polyhedral", "parse", "deps", "transform", "emit", "backend"},
	// The evidence shares no code, and so no mistake, with what it judges.
	"corpus": {},
}

// topFolder returns "" for a package outside the module.
func topFolder(importPath string) string {
	inside, ok := strings.CutPrefix(importPath, harness.Module+"/")
	if !ok {
		return ""
	}
	top, _, _ := strings.Cut(inside, "/")
	return top
}

func TestImportsPointOneWay(t *testing.T) {
	const format = `{{if not .Standard}}{{.ImportPath}} {{join .Imports " "}}{{end}}`
	out, err := harness.Dir("..").Run(harness.Command{
		Args: []string{"go", "list", "-deps", "-f", format, "./..."},
		Env:  []string{"CGO_ENABLED=1"}, // or files that use cgo would go unseen
	})
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.Stdout) {
		paths := strings.Fields(line)
		importer, from := paths[0], topFolder(paths[0])
		allowed, known := mayImport[from]
		if from != "" && !known {
			t.Errorf("%s has no place in the order of imports", importer)
		}
		for _, imported := range paths[1:] {
			if imported == "C" {
				t.Errorf("%s uses cgo", importer)
			}
			if to := topFolder(imported); to != "" && to != from && !slices.Contains(allowed, to) {
				t.Errorf("%s must not import %s", importer, imported)
			}
		}
	}
}
