package harness

import (
	"errors"
	"strings"
	"testing"
)

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		want, got string
		tolerance float64
		same      bool
	}{
		{"sum 1.5\n", "  sum   1.5", 0, true},
		{"1.0000000000", "1.0000000001", 1e-9, true},
		{"1.0000000000", "1.0000000001", 0, false},
		{"(0.10000000000D+01,2.0)", "(0.10000000001D+01,2.0)", 1e-9, true},
		{"1.0", "1.1", 1e-9, false},
		{"1.0", "NaN", 1e-9, false},
		{"1.0", "Inf", 1e-9, false},
		{"100000000000", "100000000001", 1e-9, false},
		{"1 2", "1", 1e-9, false},
		{"1", "1 2", 1e-9, false},
	} {
		if err := Compare(c.want, c.got, c.tolerance); (err == nil) != c.same {
			t.Errorf("Compare(%q, %q, %g) = %v", c.want, c.got, c.tolerance, err)
		}
	}
}

func TestMissingToolNamesItsPackage(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := Dir("").Exec(GFortran...)
	if !errors.Is(err, ErrMissingTool) || !strings.Contains(err.Error(), "package gfortran") {
		t.Errorf("got %v", err)
	}
}
