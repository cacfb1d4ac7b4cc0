package stress

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/corpus/internal/campaign"
	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
)

// withStandIn runs nests through a sed program, as far as the first failure.
func withStandIn(t *testing.T, c campaign.Config, sed string) (campaign.Config, Summary, string) {
	t.Helper()
	dir := harness.Dir(t.TempDir())
	var log strings.Builder
	var err error
	if c.Product, err = harness.StandIn(dir, sed, `[{"unit": "NEST_1", "verdict": "partial", "actions": ["simd"]}]`); err != nil {
		t.Fatal(err)
	}
	c.Seed, c.Reproducers, c.Log, c.StopAfter = 1, harness.Dir(dir.Path("failures")), &log, 1
	summary, err := Run(Config{Config: c})
	if err != nil {
		t.Fatal(err)
	}
	return c, summary, log.String()
}

func TestBatchesCoverEachNestOnce(t *testing.T) {
	batches := (&Config{Config: campaign.Config{First: 5, Count: 1000}}).batches()
	numbers := slices.Sorted(slices.Values(slices.Concat(batches...)))
	if len(numbers) != 1000 || len(slices.Compact(numbers)) != 1000 || numbers[0] != 5 || numbers[999] != 1004 {
		t.Errorf("got %v", numbers)
	}
	for _, batch := range batches {
		if len(batch) > batchSize || slices.ContainsFunc(batch, func(n int) bool { return (n-batch[0])%len(settings) != 0 }) {
			t.Errorf("batch %v is too long, or mixes settings", batch)
		}
	}
}

func TestCompilersAgreeWithTheInterpreter(t *testing.T) {
	for _, language := range []generate.Language{generate.Fortran, generate.C} {
		_, summary, log := withStandIn(t, campaign.Config{Language: language, Count: 80, Jobs: 2}, "")
		if summary.Nests != 80 || len(summary.Failed) != 0 || summary.Verdicts["partial"] != 1 || summary.Actions["simd"] != 1 {
			t.Errorf("%s:\n%v\n%s", language, summary, log)
		}
	}
}

func TestFindsEachFault(t *testing.T) {
	for want, sed := range map[fault]string{
		refused:    "/NEST_8\\(/q1",
		uncompiled: "s/NEST_8\\(/&,/",
		crashed:    "s/^      END$/      CALL ABORT\\n&/",
		// Both threads store the same value, so only the sanitizer can tell.
		raced: "s/^      END$/!$OMP PARALLEL\\n      JUNK = 1\\n!$OMP END PARALLEL\\n      CALL SRAND(JUNK)\\n&/",
	} {
		_, _, log := withStandIn(t, campaign.Config{Language: generate.Fortran, Count: 17}, sed)
		if !strings.Contains(log, ": "+string(want)) || strings.Contains(sed, "NEST_8") && !strings.Contains(log, "nest8:") {
			t.Errorf("want %q, got %q", want, log)
		}
	}
}

func TestShrinksAWrongAnswer(t *testing.T) {
	c, _, log := withStandIn(t, campaign.Config{Language: generate.C, Count: 100, Shrink: 1}, "s/fabs/-fabs/")
	sources, _ := filepath.Glob(c.Reproducers.Path("*/in.c"))
	if len(sources) != 1 || !strings.Contains(log, ": "+string(wrongAnswer)) {
		t.Fatalf("got %v and %q", sources, log)
	}
	source, err := os.ReadFile(sources[0])
	if err != nil {
		t.Fatal(err)
	}
	if strings.Count(string(source), "fabs") != 1 || strings.Contains(string(source), "for (") {
		t.Errorf("hardly shrunk:\n%s", source)
	}
	out, err := harness.Dir(filepath.Dir(sources[0])).Run(harness.Command{Args: []string{"sh", "run.sh"}, Env: []string{"RESTRUCTURE=" + c.Product[0]}})
	if err == nil || !strings.Contains(out.Stdout, "> nest_") {
		t.Errorf("the reproducer shows no difference: %v\n%s", err, out.Stdout)
	}
}
