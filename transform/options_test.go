package transform_test

import (
	"slices"
	"testing"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// sharing says how a loop came out of the cost model.
func sharing(l *transform.LoopReport) string {
	switch {
	case !slices.Contains(l.Actions, "threads"):
		return "no threads"
	case l.Guard != nil:
		return "threads if big"
	}
	return "threads"
}

func TestCostModel(t *testing.T) {
	nest := func(outer, inner string) string {
		return "DO J = 1, " + outer + "; DO I = 1, " + inner + "; G(I,J) = SIN(G(I,J)); END DO; END DO"
	}
	for _, row := range []struct {
		name, statements string
		want             []string
	}{
		{"unknown size", loop("A(I) = B(I)"), []string{"threads if big"}},
		{"big", "DO I = 1, 10000000; A(I) = B(I); END DO", []string{"threads"}},
		{"tiny", "DO I = 1, 100; A(I) = B(I); END DO", []string{"no threads"}},
		{"tiny by its declaration", loop("W(I) = B(I)") + "; S = W(K)", []string{"no threads"}},
		{"cheap body", "DO I = 1, 20000; A(I) = B(I); END DO", []string{"no threads"}},
		{"dear body", "DO I = 1, 20000; A(I) = EXP(SIN(B(I))); END DO", []string{"threads"}},
		{"dear callee", "DO I = 1, 20000; A(I) = F(B(I)); END DO; END; FUNCTION F(X); F = EXP(SIN(X))", []string{"threads"}},
		{"outermost loop", nest("1000", "1000"), []string{"threads", "no threads"}},
		{"short outer loop", nest("3", "1000000"), []string{"no threads", "threads"}},
		{"tiny nest", nest("4", "4"), []string{"no threads", "no threads"}},
		{"an inspection that costs more than the loop", loop("A(IX(I)) = 0"), []string{"no threads"}},
	} {
		var got []string
		for _, l := range decide(fortran(t, row.statements), unaliased()).Loops {
			if got = append(got, sharing(l)); l.Verdict < transform.Conditional {
				t.Errorf("%s: the verdict %v should not depend on cost", row.name, l.Verdict)
			}
		}
		if !slices.Equal(got, row.want) {
			t.Errorf("%s: got %q, want %q", row.name, got, row.want)
		}
	}
}

func TestMinWorkMovesTheThreshold(t *testing.T) {
	for minWork, want := range map[int64]string{0: "threads", 100: "threads", 1e9: "no threads"} {
		options := unaliased()
		options.MinWork = minWork
		if got := sharing(decide(fortran(t, "DO I = 1, 5000; A(I) = SIN(B(I)); END DO"), options).Loops[0]); got != want {
			t.Errorf("at %d: got %s, want %s", minWork, got, want)
		}
	}
}

func TestVectors(t *testing.T) {
	for statements, want := range map[string]bool{
		loop("A(I) = B(I)"):                   true,
		loop("S = S + A(I)"):                  true,
		loop("A(I) = A(I-16)/2"):              true,
		loop("A(I) = A(I-2)/2"):               false,
		loop("A(I) = G(1,I)"):                 false,
		"DO I = 1, 3; A(I) = B(I); END DO":    false,
		loop("A(I) = B(I); CALL ELSEWHERE()"): false,
	} {
		options := unaliased()
		options.NoParallel = true
		got := decide(fortran(t, statements), options).Loops[0]
		if slices.Contains(got.Actions, "simd") != want || slices.Contains(got.Actions, "threads") {
			t.Errorf("%s: got %v, want simd = %v and no threads", statements, got.Actions, want)
		}
	}
}

func TestRoundoff(t *testing.T) {
	for _, row := range []struct {
		body      string
		roundoff  int
		want      transform.Verdict
		reordered bool
	}{
		{"S = S + A(I)", 2, transform.Parallel, true},
		{"S = S + A(I)", 0, transform.Serial, false},
		{"S = S + A(I); B(I) = 0", 0, transform.Partial, false},
		{"S = S + A(I); B(I) = S", 2, transform.Parallel, true},
		{"A(I) = A(I-1) + B(I)", 0, transform.Serial, false},
		{"K = K + IX(I)", 0, transform.Parallel, false},
		{"IF (A(I) .GT. S) S = A(I)", 0, transform.Parallel, false},
	} {
		options := eager()
		options.Roundoff = row.roundoff
		if got := decide(fortran(t, loop(row.body)), options).Loops[0]; got.Verdict != row.want || got.Reordered != row.reordered {
			t.Errorf("%s at roundoff %d: got %v, reordered = %v", row.body, row.roundoff, got.Verdict, got.Reordered)
		}
	}
}

func TestAssumedAliasing(t *testing.T) {
	for _, assume := range []bool{false, true} {
		options := eager()
		options.AssumeAliasing = assume
		if got := decide(fortran(t, loop("A(I) = B(I-1)")), options).Loops[0]; (got.Verdict == transform.Parallel) == assume {
			t.Errorf("AssumeAliasing = %v: got %v", assume, got.Verdict)
		}
	}
}

func TestSkippingReportsChangesNoEdit(t *testing.T) {
	for _, row := range enabled {
		options := eager()
		options.SkipReports = true
		quiet, full := decide(fortran(t, row.statements), options), decide(fortran(t, row.statements), eager())
		sameEdit := func(a, b ir.Edit) bool { return a.Note == b.Note && len(a.New) == len(b.New) }
		if len(quiet.Loops) > 0 || len(quiet.Edits) == 0 || !slices.EqualFunc(quiet.Edits, full.Edits, sameEdit) {
			t.Errorf("%s: %d reports and %d edits, want none and %d", row.statements, len(quiet.Loops), len(quiet.Edits), len(full.Edits))
		}
	}
}

func TestTraceSeesEachPassOnTheWay(t *testing.T) {
	var got []string
	options := eager()
	options.Trace = func(pass string, _ *ir.Routine, _ []ir.Stmt) { got = append(got, pass) }
	decide(fortran(t, loop("IF (K .EQ. 0) GO TO 5; PRINT *, I; 5 A(I) = 0")), options)
	if want := []string{"threads", "unswitch", "structure"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
