package corpus

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"testing"

	"github.com/restructure/restructure/corpus/internal/cycles"
	"github.com/restructure/restructure/corpus/internal/harness"
)

// The counts come from a model, not a clock, and are the same in every run.
func TestKernelsRunAsFastAsTheirReportsSay(t *testing.T) {
	t.Parallel()
	for _, kernel := range []struct {
		name string
		// most is the cycles of one iteration of the pipelined loop, which runs so many times for each unit of size.
		most, runs float64
	}{
		{"axpy", 1.5, 1}, {"distance", 1.25, 1}, {"clip", 3, 1}, {"difference", 1.5, 1},
		{"substitute", 13, 1}, {"normalize", 20, 1}, {"product", 10, 4},
	} {
		t.Run(kernel.name, func(t *testing.T) {
			t.Parallel()
			command := product.With("--no-parallel", "-S", "kernels/"+kernel.name+".f", "-o", "-")
			var report struct {
				Files []struct {
					Loops []struct {
						Schedules []struct{ Cycles, Iterations float64 }
					}
				}
			}
			if err := json.Unmarshal([]byte(must(t, "", command.With("--report=json")...)), &report); err != nil {
				t.Fatal(err)
			}
			measured, _, err := cycles.PerIteration(harness.Dir(t.ArtifactDir()), must(t, "", command...))
			if measured /= kernel.runs; err != nil || measured > kernel.most {
				t.Fatalf("%.2f cycles, want at most %.2f; %v", measured, kernel.most, err)
			}
			for _, loop := range report.Files[0].Loops {
				for _, s := range loop.Schedules {
					if math.Abs(s.Cycles/s.Iterations-measured) <= 0.05*measured {
						return
					}
				}
			}
			t.Errorf("no schedule of %+v takes %.2f cycles", report, measured)
		})
	}
}

// TestCasesOnMIPS checks the answers.
func TestCrowdedLoopsAreCutWhereTheyMayBe(t *testing.T) {
	t.Parallel()
	const cut, whole = "pipelined at 6 cycles per iteration", `pipelined at \d\d+ cycles per iteration`
	for path, schedules := range map[string]map[int]string{
		"fortran/passes/crowded.f": {6: cut, 23: whole, 40: whole},
		"c/passes/crowded.c":       {5: cut, 17: whole, 29: whole},
	} {
		report := must(t, "", product.With("--no-parallel", "--disable=simd", "-S", "--report", path)...)
		for line, want := range schedules {
			if !regexp.MustCompile(fmt.Sprintf(`:%d: +schedule: %s`, line, want)).MatchString(report) {
				t.Errorf("line %d of %s is not %s:\n%s", line, path, want, report)
			}
		}
	}
}
