package harness

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Module is the import path of the project.
const Module = "github.com/restructure/restructure"

// Root returns the top folder of the checkout that holds the current one.
func Root() (Dir, error) {
	out, err := Dir("").Exec("go", "list", "-m", "-f", "{{.Dir}}", Module)
	return Dir(strings.TrimSpace(out)), err
}

// Product is the absolute path of a restructure binary, and flags for it.
type Product []string

// FindProduct returns the named binary. Given no name, it builds the checkout's
// in the scratch folder.
func FindProduct(name string, scratch Dir) (Product, error) {
	if name == "" {
		return BuildProduct(scratch)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, err
	}
	path, err = filepath.Abs(path)
	return Product{path}, err
}

// BuildProduct builds the checkout's restructure in an absolute folder.
func BuildProduct(into Dir, goFlags ...string) (Product, error) {
	path := into.Path("restructure")
	_, err := Dir("").Exec(slices.Concat([]string{"go", "build", "-o", path}, goFlags, []string{Module + "/cmd/restructure"})...)
	return Product{path}, err
}

// With returns the product with more arguments.
func (p Product) With(args ...string) Product { return slices.Concat(p, args) }

// Rewrite returns the restructured text of a file.
func (p Product) Rewrite(d Dir, file string) (string, error) { return d.Exec(p.With(file)...) }

// Verdicts lists the report's verdicts, worst first.
var Verdicts = []string{"serial", "partial", "conditional", "parallel"}

// Loop is an entry of the JSON report.
type Loop struct {
	Line    int
	Unit    string
	Verdict string
	Actions []string
}

// Report returns what the product says about the loops of a file.
func (p Product) Report(d Dir, file string) ([]Loop, error) {
	text, err := d.Exec(p.With("--report=json", file)...)
	if err != nil {
		return nil, err
	}
	var report struct{ Files []struct{ Loops []Loop } }
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		return nil, fmt.Errorf("the report is not JSON: %w", err)
	}
	if len(report.Files) != 1 {
		return nil, fmt.Errorf("the report lists %d files, not 1", len(report.Files))
	}
	return report.Files[0].Loops, nil
}
