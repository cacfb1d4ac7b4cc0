package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// planned has a parallel nest, a parallel loop, and a recurrence.
const planned = `      SUBROUTINE WORK(N, A, B)
      REAL A(N,N), B(N)
      DO 10 J = 1, N
      DO 10 I = 1, N
   10 A(I,J) = SIN(A(I,J))
      PRINT *, N
      DO 20 K = 1, N
   20 B(K) = EXP(B(K))
      DO 30 L = 2, N
   30 B(L) = COS(B(L-1))
      END
`

// planFor returns a plan for a.f with the text of planned. It has a choice for each loop, or "" for a cold one.
func planFor(t *testing.T, choices ...string) string {
	file, err := parse.Read(&ir.Source{Path: "a.f", Text: []byte(planned)}, ir.Fortran, parse.Options{})
	must(t, err)
	text := "restructure plan 1\nroutine name=WORK file=a.f\n"
	for i, choice := range choices {
		if e := transform.EntryFor(transform.LoopsOf(file.Routines[0])[i], i); choice != "" {
			text += fmt.Sprintf("loop number=%d line=%d index=%s sum=%s use=%s\n",
				e.Number, e.Line, e.Index, e.Sum, choice)
		}
	}
	return text
}

// threadedIndexes lists the indexes of the loops that stand below a directive for threads.
func threadedIndexes(source string) (indexes string) {
	for _, rest := range strings.Split(source, "PARALLEL DO")[1:] {
		before, _, _ := strings.Cut(rest, " = ")
		indexes += before[len(before)-1:]
	}
	return indexes
}

func TestAPlanChoosesAmongSafeVersions(t *testing.T) {
	hot := planFor(t, "default", "default")
	const added = "C     new\n      DO M = 1, N\n      B(M) = TAN(B(M))\n      END DO\n"
	moved := strings.NewReplacer("      DO 10 J", added+"      DO 10 J", " = SIN(", "  =  sin (").Replace(planned)
	for _, c := range []struct{ name, source, plan, threaded, output, warning string }{
		{name: "cold loops", plan: hot, threaded: "J"},
		{name: "all hot", plan: planFor(t, "default", "default", "default", "default"), threaded: "JK"},
		{name: "inner threads", plan: planFor(t, "untouched", "default"), threaded: "I"},
		{name: "no threads", plan: planFor(t, "no-threads", "no-threads", "default"), threaded: "K"},
		{name: "a schedule", plan: planFor(t, "dynamic:4", "default"), threaded: "J", output: "SCHEDULE(DYNAMIC"},
		{name: "another", plan: planFor(t, "guided", "default"), threaded: "J", output: "SCHEDULE(GUIDED"},
		{name: "a recurrence", plan: planFor(t, "", "", "", "eager,dynamic:1")},
		{name: "moved lines", source: moved, plan: hot, threaded: "J"},
		{
			name: "an edited loop", source: strings.Replace(planned, "SIN", "TAN", 1), plan: hot, threaded: "J",
			warning: "a.f:3:7: warning: this loop no longer matches the plan",
		},
		{
			name: "a loop that has become serial", source: strings.Replace(planned, "EXP(B(K))", "EXP(B(K-1))", 1),
			plan: planFor(t, "", "", "eager"), warning: "a.f:7:7: warning: this loop no longer matches",
		},
		{
			name: "a loop that is gone", source: strings.ReplaceAll(planned, "K)", "M)"), threaded: "J",
			plan:    hot + "loop number=9 line=70 sum=123456 use=default\n",
			warning: "a.f:1:7: warning: the plan's loop from line 70 no longer matches any in WORK",
		},
		{
			name: "a renamed routine", source: strings.Replace(planned, "WORK", "TOIL", 1), plan: hot,
			warning: "a.f:1:1: warning: the plan's routine \"WORK\" no longer matches",
		},
		{
			name:    "a foreign plan",
			plan:    "restructure plan 1\nroutine name=F file=b.f\nloop number=1 sum=0 use=eager\n",
			warning: "restructure: warning: p matches no input file",
		},
	} {
		if c.source == "" {
			c.source = planned
		}
		inFolder(t, files{"a.f": c.source, "p": c.plan})
		status, stdout, stderr := invoke("--plan=p --assume=no-aliasing a.f")
		if status != exitDone || threadedIndexes(stdout) != c.threaded || !strings.Contains(stdout, c.output) {
			t.Errorf("%s: the status is %d, and the threads are not on %q:\n%s", c.name, status, c.threaded, stdout)
		}
		if c.threaded == "" && stdout != c.source {
			t.Errorf("%s: the source is changed:\n%s", c.name, stdout)
		}
		if !strings.HasPrefix(stderr, c.warning) || c.warning == "" && stderr != "" {
			t.Errorf("%s: the warnings are %q, not %q", c.name, stderr, c.warning)
		}
	}
}

func TestAScheduleIsChosenOnlyWhereAnyIsSafe(t *testing.T) {
	const second = "      DO 20 K = 1, N\n   20 B(K) = EXP(B(K))\n"
	for _, c := range []struct {
		name, body, after, flags string
		isChosen                 bool
	}{
		{name: "a sum", body: "S = S + EXP(B(K))", after: "S", isChosen: true},
		{name: "a reproducible sum", body: "S = S + EXP(B(K))", after: "S", flags: "--reproducible "},
		{name: "a last value", body: "B(K) = EXP(B(K))", after: "K"},
	} {
		loop := "      DO 20 K = 1, N\n   20 " + c.body + "\n      PRINT *, " + c.after + "\n"
		source := strings.Replace(planned, second, loop, 1)
		inFolder(t, files{"a.f": source, "p": planFor(t, "", "", "dynamic:4")})
		_, stdout, _ := invoke(c.flags + "--plan=p --assume=no-aliasing a.f")
		if !strings.Contains(stdout, "OMP PARALLEL") || strings.Contains(stdout, "DYNAMIC") != c.isChosen {
			t.Errorf("%s:\n%s", c.name, stdout)
		}
	}
}

func TestBadPlans(t *testing.T) {
	before := files{"a.f": planned, "p": "restructure plan 1\nrun threads=two\n", "empty": "restructure plan 1\n"}
	inFolder(t, before)
	for _, c := range []struct {
		line, message string
		status        int
	}{
		{"--plan=p --in-place a.f", "p:2:5: error: threads: give a whole number", exitBadInput},
		{"verify --plan=p a.f", "p:2:5: error:", exitBadInput},
		{"--plan=p gfortran -c a.f", "p:2:5: error:", exitBadInput},
		{"--plan=missing a.f", "missing", exitBadInput},
		{"--plan= a.f", "--plan needs a value", exitBadUsage},
		{"--plan=empty --diff -o empty a.f", "empty is an input", exitBadUsage},
		{"tune --plan=empty a.f", "--plan cannot be combined with tune", exitBadUsage},
		{"tune --budget=-1s a.f", "give a time that is positive", exitBadUsage},
		{"tune -o a.f a.f", "a.f is an input", exitBadUsage},
		{"tune -o no/plan a.f", "no/plan", exitBadInput},
	} {
		status, stdout, stderr := invoke(c.line)
		if status != c.status || stdout != "" || !strings.Contains(stderr, c.message) {
			t.Errorf("%s: status %d, and it prints %q and %q", c.line, status, stdout, stderr)
		}
	}
	expectFiles(t, before)
}

func TestTheLauncherFollowsAPlan(t *testing.T) {
	inFolder(t, files{"a.f": strings.Replace(planned, "EXP", "TAN", 1), "p": planFor(t, "", "", "default")})
	status, _, stderr := invoke("--plan=p gfortran -w -S a.f")
	assembly, err := os.ReadFile("a.s")
	must(t, err)
	if status != exitDone || strings.Count(string(assembly), "GOMP_parallel") != 1 {
		t.Errorf("the status is %d, and the one hot loop does not have the one region:\n%s", status, assembly)
	}
	if !strings.Contains(stderr, "a.f:7:7: warning: this loop no longer matches") {
		t.Errorf("the warnings are %q", stderr)
	}
}

func TestAnEditedLoopLosesItsEvidence(t *testing.T) {
	plan := planFor(t, "", "", "", "default") + "watch finding=none message=harmless\n"
	for source, want := range map[string]bool{planned: true, strings.Replace(planned, "COS", "TAN", 1): false} {
		inFolder(t, files{"a.f": source, "p": plan})
		if _, report, _ := invoke("--plan=p --report a.f"); strings.Contains(report, "harmless") != want {
			t.Errorf("the report on\n%s\nis:\n%s", source, report)
		}
	}
}
