package report

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/restructure/restructure/emit/internal/emittest"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

const stepping = `      SUBROUTINE STEP(N, U, V, F, IP)
      REAL U(N,N), V(N,N), F(N)
      INTEGER IP(N)
      DO J = 1, N
         DO I = 1, N
            V(I,J) = SQRT(U(I,J))
         END DO
      END DO
      DO I = 1, N
         F(IP(I)) = SIN(F(IP(I)/2))
      END DO
      DO I = 1, N
         F(I) = EXP(F(I))
      END DO
      DO I = 1, N
         U(I,1) = 0
      END DO
      END
`

// measuredExample returns the decisions about a text like stepping, under a plan that was made for that.
func measuredExample(t *testing.T, text string) *transform.Result {
	routine := &tuning.Routine{Path: "step.f", Name: "STEP", Before: 3.9, After: 2.4}
	for i, loop := range transform.LoopsOf(emittest.Read(t, "step.f", stepping, parse.Options{}).File.Routines[0])[:4] {
		routine.Loops = append(routine.Loops, transform.EntryFor(loop, i))
	}
	for i, times := range [][5]float64{
		{3, 1.5, 0.1, 0.1, 1.5}, {2.9, 1.4, 2.9, 1.4, 1.4}, {0.6, 0.6, 0.6, 0.6, 0}, {0.3, 0.3, 0.3, 0.3, 0},
	} {
		l := routine.Loops[i]
		l.Before, l.After, l.SelfBefore, l.SelfAfter, l.Threaded = times[0], times[1], times[2], times[3], times[4]
	}
	nest, scatter, short := routine.Loops[0], routine.Loops[2], routine.Loops[3]
	nest.Entries, nest.Trips, nest.GuardTested, nest.GuardPassed = 200, 2000, 200, 200
	short.GuardTested, short.Choice.Ways = 200, tuning.Untouched
	scatter.Watch = &tuning.Watch{
		Finding: "none", Message: "no iteration touched what another wrote, in 200 runs", Runs: 200,
		Hint:       "if that holds for every input, put this above line 9",
		Assertions: []string{"C*$* ASSERT DO (CONCURRENT)"},
	}
	options := transform.DefaultOptions()
	options.AssumeNoAliasing = true
	options.MinWork = 0
	options.Plan = &tuning.Plan{
		Threads: 2, Before: 4, Untuned: 2.8, After: 2.5, Coverage: 0.75, Routines: []*tuning.Routine{routine},
	}
	return transform.Restructure(emittest.Read(t, "step.f", text, parse.Options{}).File, options)
}

func TestMeasuredListingIsAsDocumented(t *testing.T) {
	report := reportOn(measuredExample(t, stepping)).Text()
	hot, rest, _ := strings.Cut(string(report), "\n#3 ")
	if !strings.Contains(emittest.Contents(t, "../../docs/review.md"), "```\n"+hot+"```\n") ||
		!strings.Contains(rest, "guard passed: never, in 200 tests") || !strings.Contains(rest, "#4 STEP: cold") {
		t.Errorf("docs/review.md does not show this report:\n%s", report)
	}
}

func TestMeasuredJSON(t *testing.T) {
	var report listing
	if err := json.Unmarshal(reportOn(measuredExample(t, stepping)).JSON(), &report); err != nil {
		t.Fatal(err)
	}
	run, loops := report.Measured, report.Files[0].Loops
	if report.Version != 1 || report.Threaded != 0.75 || run.After != 2.5 || run.Amdahl[1] != (bound{16, 3.37}) {
		t.Errorf("the run is %+v", run)
	}
	if loops[0].Work != 0.75 || loops[2].Evidence.Finding != "none" ||
		!loops[3].Measured.neverPassed() || loops[4].Measured != nil {
		t.Errorf("the loops are %+v, %+v, %+v and %+v", loops[0], loops[2], loops[3], loops[4])
	}
}

func TestMeasurementsOfAnEditedSourceSaySo(t *testing.T) {
	moved := string(reportOn(measuredExample(t, "C\nC\n"+stepping)).Text())
	if !strings.Contains(moved, "when the loop was on line 9") || strings.Contains(moved, "no longer matches") {
		t.Errorf("after comments were added:\n%s", moved)
	}
	cut, _, _ := strings.Cut(stepping, "      DO I = 1, N\n         F(IP")
	got := string(reportOn(measuredExample(t, cut+"      END\n")).Text())
	if !strings.Contains(got, "no longer matches the plan") {
		t.Errorf("after loops were removed:\n%s", got)
	}
}

func TestEstimateCreditsNoGuardThatFailsAtItsSizes(t *testing.T) {
	const text = `      SUBROUTINE NEXT(N, X, Y)
      REAL X(N), Y(N)
      DO I = 1, N
         Y(I) = Y(I) + X(N+1-I)/2
      END DO
      END
`
	minWork := transform.DefaultOptions().MinWork
	short := reportOn(decided(t, "a.f", text, minWork))
	l := short.listing
	if l.Threaded != 0 || l.ThreadedIfLarge != 1 || !strings.Contains(string(short.Text()), "estimates") {
		t.Errorf("with 100 iterations:\n%s", short.Text())
	}
	long := reportOn(decided(t, "a.f", strings.ReplaceAll(text, "I = 1, N", "I = 1, 900000"), minWork))
	if long.listing.Threaded != 1 {
		t.Errorf("with many iterations:\n%s", long.Text())
	}
}

func TestCallsThroughPointersCount(t *testing.T) {
	const text = "static void force(double *f) { for (int i = 0; i < 50; i++) f[i] *= 2; }\n" +
		"void (*hook)(double *) = force;\n" +
		"void once(double *f) { for (int i = 0; i < 90; i++) f[i] *= 2; }\n" +
		"void run(double *f) { once(f); for (int i = 0; i < 50; i++) hook(f); }\n"
	if got := ranking(reportOn(decided(t, "a.c", text, 0))); got != "run force once" {
		t.Errorf("the order is %s", got)
	}
}
