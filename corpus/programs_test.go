package corpus

import (
	"path/filepath"
	"testing"

	"github.com/restructure/restructure/corpus/internal/harness"
)

// Each example checks its own answers, and fails if they are wrong.
func TestProgramsPassTheirOwnChecks(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("programs/*.[cf]")
	if len(paths) == 0 {
		t.Fatal("no programs")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			if err := restructureAndRun(path, harness.Dir(t.ArtifactDir())); err != nil {
				t.Error(err)
			}
		})
	}
}

func restructureAndRun(path string, dir harness.Dir) error {
	name := filepath.Base(path)
	text, err := product.Rewrite("", path)
	if err != nil {
		return err
	}
	if err := dir.Write(map[string]string{name: text}); err != nil {
		return err
	}
	build := harness.Build{Name: "program", Flags: []string{"-O3", "-fopenmp"}}
	program, err := build.Make(dir, harness.CompilerFor(name), name)
	if err != nil {
		return err
	}
	_, err = program.Run(2, "")
	return err
}
