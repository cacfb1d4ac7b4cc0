package differential

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
	"github.com/restructure/restructure/corpus/internal/hazards"
)

func TestBatchesCoverEachProgramOnce(t *testing.T) {
	all := batches(5, 3000)
	numbers := slices.Sorted(slices.Values(slices.Concat(all...)))
	if len(numbers) != 3000 || len(slices.Compact(numbers)) != 3000 || numbers[0] != 5 || numbers[2999] != 3004 {
		t.Errorf("got %v", numbers)
	}
	for _, batch := range all {
		mixed := slices.ContainsFunc(batch, func(n int) bool { return (n-batch[0])%len(settings) != 0 })
		crowded := len(batch) > 1 && slices.ContainsFunc(batch, isSolo)
		if len(batch) > batchSize || mixed || crowded {
			t.Errorf("batch %v is too long, mixes settings or holds a solo program", batch)
		}
	}
}

// withStandIn returns a checker whose product is a sed program, and programs for it. They are built without
// -fopenmp, so a product that changes nothing is right.
func withStandIn(t *testing.T, language generate.Language, sed string, count int) (checker, []*hazards.Program) {
	t.Helper()
	dir := harness.Dir(t.TempDir())
	product, err := harness.StandIn(dir, sed, "[]")
	if err != nil {
		t.Fatal(err)
	}
	s := setting{shape: hazards.Closed, route: fileByFile, serial: true}
	var programs []*hazards.Program
	for number := range count {
		programs = append(programs, hazards.New(s.options(language), 1, number))
	}
	return checker{harness.Dir(dir.Path("work")), product, language, s}, programs
}

func TestUnchangedProgramsAgree(t *testing.T) {
	for _, language := range []generate.Language{generate.Fortran, generate.C} {
		c, programs := withStandIn(t, language, "", 40)
		if failures, err := c.check(programs); err != nil || failures != nil {
			t.Errorf("%s: %v, %v", language, failures, err)
		}
	}
}

// inProgram2 is a sed program that adds a line to the start of a program's first part.
func inProgram2(line string) string {
	return `/ENTRY2N1\(/I,/CALL PART/I s/^ *CALL PART.*/&\n      ` + line + "/I"
}

func TestPinsEachFaultOnItsProgram(t *testing.T) {
	for want, sed := range map[fault]string{
		refused:     `/SUBROUTINE ENTRY2N1/Iq1`,
		uncompiled:  inProgram2("NONSENSE"),
		crashed:     inProgram2("CALL ABORT"),
		wrongAnswer: inProgram2("PRINT *, 1"),
	} {
		c, programs := withStandIn(t, generate.Fortran, sed, 4)
		failures, err := c.check(programs)
		if err != nil || len(failures) != 1 || failures[0].fault != want || failures[0].program.Number != 2 {
			t.Errorf("want %q in program 2, got %v, %v", want, failures, err)
		}
	}
}

func TestSavesAFailureAlone(t *testing.T) {
	c, programs := withStandIn(t, generate.Fortran, inProgram2("PRINT *, 4711"), 4)
	failures, err := c.check(programs)
	if err != nil || len(failures) != 1 {
		t.Fatal(failures, err)
	}
	r := runner{summary: Summary{Hazards: map[string]Count{}}}
	folder := harness.Dir(t.TempDir())
	line, err := r.record(c, failures[0], folder, true)
	if err != nil {
		t.Fatal(err)
	}
	if hazard := hazardsOf(programs[2], 0)[0]; r.summary.Hazards[hazard].Failed != 1 {
		t.Errorf("%q is not counted:\n%v", hazard, r.summary)
	}
	c.dir = folder
	main, err := os.ReadFile(c.dir.Path("src/main.f"))
	if err != nil || strings.Count(string(main), "CALL ENTRY") != 1 {
		t.Errorf("the program is not alone: %v\n%s", err, line)
	}
	if out, err := c.shell("sh run.sh", ""); err == nil || !strings.Contains(out.Stdout, "4711") {
		t.Errorf("the reproducer shows no difference: %v\n%s", err, out.Stdout)
	}
}
