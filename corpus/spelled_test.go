package corpus

import (
	"path/filepath"
	"testing"

	"github.com/restructure/restructure/corpus/internal/harness"
	"github.com/restructure/restructure/corpus/internal/spelled"
)

func TestSpelledRoutinesKeepTheirAnswers(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("spelled/*.[cf]")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			c, err := spelled.Read(path)
			if err != nil {
				t.Fatal(err)
			}
			want := smallRuns(t, c, "original", c.Spelled, nil)
			for name, got := range map[string][]spelled.Result{
				"the twin":     smallRuns(t, c, "twin", c.Plain, nil),
				"the default":  smallRuns(t, c, "default", c.Spelled, product),
				"--min-work=0": smallRuns(t, c, "all", c.Spelled, product.With("--min-work=0")),
			} {
				for i, side := range smallSides {
					if !want[i].Agrees(got[i]) {
						t.Errorf("%s gives %v at size %d, not %v", name, got[i].Checksum, side, want[i].Checksum)
					}
				}
			}
		})
	}
}

// smallSides has one size with no inner point, and one with enough work to pass the default guards.
var smallSides = []int{2, 13, 202}

func smallRuns(t *testing.T, c *spelled.Case, name, spelling string, p harness.Product) (results []spelled.Result) {
	t.Helper()
	program, err := c.Build(harness.Dir(filepath.Join(t.ArtifactDir(), name)), spelling, p, "-O1")
	if err != nil {
		t.Fatal(err)
	}
	for _, side := range smallSides {
		result, err := program.Run(side, harness.Build{}.Env(3)...)
		if err != nil {
			t.Fatalf("%s at size %d: %v", name, side, err)
		}
		results = append(results, result)
	}
	return results
}
