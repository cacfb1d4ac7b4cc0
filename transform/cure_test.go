package transform_test

import (
	"testing"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

const noCure = "no assertion or simple edit"

// Each loop gets a hint, and is free once that is followed.
func TestFollowedHintsFreeTheLoop(t *testing.T) {
	for _, row := range []struct{ body, hint, edited string }{
		{"A(I) = SIN(B(I)); PRINT *, I", "under a flag", "A(I) = SIN(B(I)); IF (P) PRINT *, I"},
		{"READ *, T; A(I) = SIN(T)", "read them before", "T = B(I); A(I) = SIN(T)"},
		{"CALL RANDOM_NUMBER(T); A(I) = SIN(T)", "draw the numbers", "T = B(I); A(I) = SIN(T)"},
		{"A(I) = SIN(A(I-1))", "only if the old values of A", "A(I) = SIN(B(I-1))"},
		{"T = SIN(T); A(I) = T", "if the values of T", "T = B(I); A(I) = T"},
		{"IF (B(I) .GT. 0) T = B(I); IF (A(I) .GT. 0) A(I) = T; T = 2*A(I)", "set it at the top",
			"T = 0; IF (B(I) .GT. 0) T = B(I); IF (A(I) .GT. 0) A(I) = T; T = 2*A(I)"},
	} {
		loopOf := func(body string) *transform.LoopReport {
			return decide(fortran(t, "DO I = 2, N; "+body+"; END DO"), eager()).Loops[0]
		}
		expectSaid(t, row.body, loopOf(row.body), row.hint, noCure+"|together")
		if after := loopOf(row.edited); after.Verdict < transform.Conditional {
			t.Errorf("%s is %v:\n%s", row.edited, after.Verdict, said(after))
		}
	}
}

func TestHintsLookBehindObstaclesInFortran(t *testing.T) {
	const (
		eliminate = "DO J = I+1, N; A(J) = A(J) - A(I)*B(J); END DO"
		callees   = "; END; SUBROUTINE STEP(N, I, A, B); REAL A(N), B(N); CALL CPU_TIME(T); " + eliminate
	)
	for _, row := range []struct{ body, want, unwanted string }{
		{eliminate, noCure, "copy"},
		{eliminate + "; PRINT *, I", "(?s)output.*may read.*" + noCure, "flag"},
		{eliminate + "; IF (B(I) .LT. 0) EXIT", noCure, "last iteration"},
		{"CALL STEP(N, I, A, B)", "(?s)reads the clock.*" + noCure, "time the whole"},
		{"PRINT *, I; A(I) = SIN(A(I-1))", "(?s)under a flag.*recurrence.*together", ""},
		{"PRINT *, A(I)", "computes nothing", "flag"},
		{"CALL FAR(A(I)); T = SIN(T)", "(?s)name it on the command line.*cannot see all", noCure},
	} {
		loop := decide(fortran(t, "DO I = 2, N; "+row.body+"; END DO"+callees), eager()).Loops[0]
		expectSaid(t, row.body, loop, row.want, row.unwanted)
	}
}

func TestHintsLookBehindObstaclesInC(t *testing.T) {
	const declarations = "double sin(double), *g; long clock(void); int limit, rand(void); " +
		"char *strtok(char *, const char *);\n" +
		"static void relax(int n, double *a) { for (int k = 1; k < n; k++) a[k] = (a[k] + a[k-1]) / 2; }\n"
	for _, row := range []struct{ body, want, unwanted string }{
		{"for (int i = 0; i < limit; i++) g[i] = sin(rand());", "(?s)copy it to a local.*draw the.*together", noCure},
		{"do relax(n, a); while (a[n-1] > 1);", "time step", "count up"},
		{"for (;;) { relax(n, a); if (a[0] < 1) break; clock(); }", "time step", "count up|time the whole"},
		{"for (int i = 0; i < n; i++) a[i] = sin(strtok(0, \" \") != 0);", "keeps its place", "#pragma"},
		{"for (int i = 0; i < n; i++) { relax(n, a); a[i] += clock(); }", noCure + "|time step", "time the whole"},
	} {
		text := declarations + "void test(int n, double *a)\n{\n" + row.body + "\n}\n"
		loop := transform.Restructure(read(t, ir.C, text), eager()).Routines[1].Loops[0]
		expectSaid(t, row.body, loop, row.want, row.unwanted)
	}
}

func TestHintsHeedTheMeasuredRun(t *testing.T) {
	const scatter = "DO I = 1, N; A(IX(I)/2) = SIN(A(IX(I))); END DO"
	seen := &tuning.Watch{Finding: tuning.FoundDependence, Variable: "A"}
	for _, row := range []struct {
		threaded       float64
		watch          *tuning.Watch
		want, unwanted string
	}{
		{0, nil, "ASSERT", noCure},
		{0, seen, noCure, "ASSERT"},
		{0.97, nil, "on threads already", "ASSERT"},
	} {
		file := fortran(t, scatter)
		entry := transform.EntryFor(transform.LoopsOf(file.Routines[0])[0], 0)
		entry.After, entry.Threaded, entry.Watch = 1, row.threaded, row.watch
		options := eager()
		options.Plan = &tuning.Plan{Routines: []*tuning.Routine{
			{Name: file.Routines[0].Name, Path: file.Source.Path, Loops: []*tuning.Loop{entry}},
		}}
		expectSaid(t, scatter, decide(file, options).Loops[0], row.want, row.unwanted)
	}
}
