package corpus

import (
	"testing"

	"github.com/restructure/restructure/corpus/internal/campaign"
	"github.com/restructure/restructure/corpus/internal/differential"
	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
	"github.com/restructure/restructure/corpus/internal/modern"
	"github.com/restructure/restructure/corpus/internal/stress"
)

func TestGeneratedNests(t *testing.T) {
	t.Parallel()
	for _, language := range []generate.Language{generate.Fortran, generate.C} {
		t.Run(string(language), func(t *testing.T) {
			t.Parallel()
			summary, err := stress.Run(stress.Config{Config: campaign.Config{
				Product: product, Language: language, Seed: 1, Count: 500, Jobs: 1,
				Reproducers: harness.Dir(t.ArtifactDir()), StopAfter: 5, Log: t.Output(),
			}})
			if err != nil {
				t.Fatal(err)
			}
			t.Log(summary)
			if len(summary.Failed) > 0 {
				t.Fatalf("to shrink the failures: go run ./corpus/cmd/stress -lang %s -seed 1 -nests 500", language)
			}
			// Changing nothing would give the right answers too.
			if threaded := summary.Actions["threads"]; threaded < summary.Nests/5 {
				t.Errorf("only %d of %d nests got threads", threaded, summary.Nests)
			}
		})
	}
}

func TestGeneratedNestsOnMIPS(t *testing.T) {
	t.Parallel()
	for _, language := range []generate.Language{generate.Fortran, generate.C} {
		summary, err := stress.Run(stress.Config{MIPS: true, Config: campaign.Config{
			Product: product, Language: language, Seed: 2, Count: 200, Jobs: 1,
			Reproducers: harness.Dir(t.ArtifactDir()), StopAfter: 5, Log: t.Output(),
		}})
		if err != nil || len(summary.Failed) > 0 {
			t.Errorf("%v; to shrink the failures: go run ./corpus/cmd/stress -mips -lang %s -seed 2 -nests 200",
				err, language)
		}
	}
}

func TestGeneratedPrograms(t *testing.T) {
	t.Parallel()
	for _, language := range []generate.Language{generate.Fortran, generate.C} {
		t.Run(string(language), func(t *testing.T) {
			t.Parallel()
			summary, err := differential.Run(campaign.Config{
				Product: product, Language: language, Seed: 1, Count: 156, Jobs: 1,
				Reproducers: harness.Dir(t.ArtifactDir()), StopAfter: 5, Log: t.Output(),
			})
			if err != nil {
				t.Fatal(err)
			}
			if len(summary.Failed) > 0 {
				t.Fatalf("to see all the failures: go run ./corpus/cmd/stress -lang %s -seed 1 -programs 156", language)
			}
		})
	}
}

func TestGeneratedModernPrograms(t *testing.T) {
	t.Parallel()
	summary, err := modern.Run(campaign.Config{
		Product: product, Language: modern.Language, Seed: 1, Count: 160, Jobs: 1,
		Reproducers: harness.Dir(t.ArtifactDir()), StopAfter: 5, Log: t.Output(),
	})
	if err != nil {
		t.Fatal(err)
	}
	if len(summary.Failed) > 0 {
		t.Fatal("to shrink the failures: go run ./corpus/cmd/stress -lang f90 -seed 1 -programs 160")
	}
	// Changing nothing would give the right answers too.
	if summary.Threaded < summary.Rewritten/3 {
		t.Errorf("only %d of %d programs got threads", summary.Threaded, summary.Rewritten)
	}
}
