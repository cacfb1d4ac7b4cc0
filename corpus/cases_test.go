package corpus

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/restructure/restructure/corpus/internal/cases"
	"github.com/restructure/restructure/corpus/internal/harness"
)

var (
	binary  = flag.String("restructure", "", "the binary to test, instead of building one")
	product harness.Product
)

func TestMain(m *testing.M) {
	flag.Parse()
	os.Setenv("RESTRUCTURE_CHECK", "1") // a malformed tree is fatal
	if err := harness.LimitStack(); err != nil {
		log.Fatal(err)
	}
	scratch, err := os.MkdirTemp("", "corpus")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	if product, err = harness.FindProduct(*binary, harness.Dir(scratch)); err != nil {
		os.RemoveAll(scratch)
		log.Fatal(err)
	}
	m.Run()
}

func TestCases(t *testing.T) {
	eachCase(t, (*cases.Case).Judge)
}

func TestCasesOnMIPS(t *testing.T) {
	eachCase(t, (*cases.Case).JudgeOnMIPS)
}

type judgement func(*cases.Case, harness.Product, harness.Dir) error

func eachCase(t *testing.T, judgement judgement) {
	t.Parallel()
	for _, language := range []string{"fortran", "c"} {
		paths, _ := filepath.Glob(language + "/*/*.[cfF]*")
		if len(paths) == 0 {
			t.Errorf("no cases in %s", language)
		}
		for _, path := range paths {
			t.Run(path, func(t *testing.T) {
				t.Parallel()
				judge(t, path, judgement)
			})
		}
	}
}

func judge(t *testing.T, path string, judgement judgement) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	c, err := cases.Parse(filepath.Ext(path), string(text))
	if err != nil {
		t.Fatal(err)
	}
	if err := judgement(c, product, harness.Dir(t.ArtifactDir())); err != nil {
		t.Error(err)
	}
}
