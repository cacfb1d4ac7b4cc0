package report

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/restructure/restructure/emit/internal/emittest"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/transform"
)

// decided restructures a file as --report=html does.
func decided(t *testing.T, path, text string, minWork int64) *transform.Result {
	t.Helper()
	options := transform.DefaultOptions()
	options.MinWork, options.Graphs = minWork, true
	return transform.Restructure(emittest.Read(t, path, text, parse.Options{}).File, options)
}

func reportOn(results ...*transform.Result) *Report { return New(results, nil) }

// example returns the decisions about the example in docs/review.md.
func example(t *testing.T) *transform.Result {
	_, rest, _ := strings.Cut(emittest.Contents(t, "../../docs/review.md"), "```fortran\n")
	text, _, _ := strings.Cut(rest, "```")
	return decided(t, "relax.f", text, 0)
}

func TestListingIsAsDocumented(t *testing.T) {
	report := reportOn(example(t)).Text()
	if !strings.Contains(emittest.Contents(t, "../../docs/review.md"), "```\n"+string(report)+"```\n") {
		t.Errorf("docs/review.md does not show this report:\n%s", report)
	}
	emittest.Expect(t, reportOn(decided(t, "empty.f", "      END\n", 0)).Text(), "no loops\n")
}

func TestJSONNamesBothReferences(t *testing.T) {
	var report listing
	if err := json.Unmarshal(reportOn(example(t)).JSON(), &report); err != nil {
		t.Fatal(err)
	}
	reason := report.Files[0].Loops[0].Reasons[0]
	want := []listedReference{{Text: "A(I)", Line: 5, Access: "write"}, {Text: "A(I-2)", Line: 4, Access: "read"}}
	if !slices.Equal(reason.References, want) || reason.Distance != 2 || reason.Variable != "A" {
		t.Errorf("the reason is %+v", reason)
	}
}

// sarifSchema is OASIS's, unchanged, from github.com/oasis-tcs/sarif-spec.
// Copyright © OASIS Open; see LICENSE.md there.
func sarifSchema(t *testing.T) *jsonschema.Schema {
	text, err := gzip.NewReader(strings.NewReader(emittest.Contents(t, "testdata/sarif-schema-2.1.0.json.gz")))
	if err != nil {
		t.Fatal(err)
	}
	document, err := jsonschema.UnmarshalJSON(text)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := errors.Join(err, compiler.AddResource("sarif.json", document)); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("sarif.json")
}

func TestSARIFIsValid(t *testing.T) {
	odd := decided(t, "my dir/caf\xe9:1.c", "void f(int n, void (**g)(int)) {\n  for (int i = 0; i < n; i++)\n    g[i](i);\n}\n", 0)
	text := reportOn(example(t), odd).SARIF()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	if err := sarifSchema(t).Validate(document); err != nil {
		t.Fatal(err)
	}
	if document.(object)["runs"].([]any)[0].(object)["columnKind"] == nil {
		t.Error("the run lacks columnKind, which the standard demands and its schema does not")
	}
	var got []string
	for _, item := range document.(object)["runs"].([]any)[0].(object)["results"].([]any) {
		result := item.(object)
		place := result["locations"].([]any)[0].(object)["physicalLocation"].(object)
		got = append(got, fmt.Sprintf("%s %s %s %d", result["ruleId"], place["artifactLocation"].(object)["uri"],
			place["region"].(object)["startLine"], len(result["relatedLocations"].([]any))))
	}
	for _, want := range []string{"serial-loop relax.f 3 2", "parallel-loop relax.f 7 0", "serial-loop my%20dir/caf%E9:1.c 2 1"} {
		if !slices.Contains(got, want) {
			t.Errorf("the results %q lack %q", got, want)
		}
	}
}

// In callers, the loop of SELDOM looks the longest, but never runs.
const callers = `      PROGRAM MAIN
      REAL A(5000)
      READ *, K
      DO 10 I = 1, 20
         CALL OFTEN(A)
   10 CONTINUE
      CALL ONCE(A)
      IF (K .GT. 0) CALL SELDOM(A)
      END
      SUBROUTINE ONCE(A)
      REAL A(5000)
      DO 10 I = 1, 100
         A(I) = I
   10 CONTINUE
      END
      SUBROUTINE OFTEN(A)
      REAL A(5000)
      DO 10 I = 1, 50
         A(I) = I
   10 CONTINUE
      END
      SUBROUTINE SELDOM(A)
      REAL A(5000)
      DO 10 I = 1, 5000
         A(I) = I
   10 CONTINUE
      END
`

func ranking(r *Report) string {
	var units []string
	for _, n := range r.nests {
		units = append(units, n.loops[0].Unit)
	}
	return strings.Join(units, " ")
}

func TestRanking(t *testing.T) {
	if got := ranking(reportOn(decided(t, "callers.f", callers, 0))); got != "SELDOM MAIN OFTEN ONCE" {
		t.Errorf("by estimate, the order is %s", got)
	}

	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "callers.f"), []byte(callers), 0o666); err != nil {
		t.Fatal(err)
	}
	emittest.Command(t, dir, nil, "gfortran", "--coverage", "callers.f", "-o", "callers")
	emittest.Command(t, dir, []byte("0\n"), "./callers")
	emittest.Command(t, dir, nil, "gcov", "callers.gcda")
	var profile Profile
	if err := profile.Add([]byte(emittest.Contents(t, filepath.Join(dir, "callers.f.gcov")))); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"as profiled": callers, "edited": strings.ReplaceAll(callers, "      DO", "C\nC\nC\n      DO")} {
		report := New([]*transform.Result{decided(t, "src/callers.f", text, 0)}, &profile)
		got, often := ranking(report), report.nests[1].loops[0].Work
		if got != "MAIN OFTEN ONCE SELDOM" || often < 0.5 || often > 0.6 {
			t.Errorf("%s, the order is %s, and OFTEN does %v of the work", name, got, often)
		}
	}
	if profile.Covers(decided(t, "other.f", callers, 0).File.Source) || profile.Add([]byte("gcda")) == nil {
		t.Error("the profile takes what is not its own")
	}
}

func TestRecursionHasFiniteWork(t *testing.T) {
	const text = "void g(int n);\nvoid f(int n) { for (int i = 0; i < n; i++) { f(i); g(i); } }\nvoid g(int n) { while (n--) f(n); }\n"
	for _, n := range reportOn(decided(t, "r.c", text, 0)).nests {
		if work := n.loops[0].Work; !(0 < work && work <= 1) {
			t.Errorf("%s does %v of the work", n.loops[0].Unit, work)
		}
	}
}

func TestHunksAreNamed(t *testing.T) {
	text := "      SUBROUTINE S(N, A)\n      REAL A(N)\n      DO 10 I = 1, N\n   10 A(I) = 0\n" + strings.Repeat("C\n", 9) + "C$    X = 1\n      END\n"
	var titles []string
	for line := range strings.Lines(string(Changes(decided(t, "s.f", text, 0), "s.f", false))) {
		if _, title, ok := strings.Cut(line, " @@ "); ok {
			titles = append(titles, title)
		}
	}
	if want := []string{"S: threads on I at line 3\n", "a comment that -fopenmp would compile is disabled\n"}; !slices.Equal(titles, want) {
		t.Errorf("the titles are %q", titles)
	}
}
