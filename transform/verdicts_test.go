package transform_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// enabled lists loops that need a pass, and what that makes of them.
var enabled = []struct {
	pass, statements string
	want             transform.Verdict
}{
	{"threads", loop("A(I) = B(I)"), transform.Parallel},
	{"promote", loop("A(K) = A(K) + B(I)"), transform.Parallel},
	{"unswitch", loop("IF (P) PRINT *, I; A(I) = B(I)"), transform.Conditional},
	{"select", loop("IF (A(I) .GT. S) THEN; S = A(I); K = I; END IF"), transform.Parallel},
	{"select", loop("IF (A(I) .GT. 0) K = I"), transform.Parallel},
	{"wraparound", loop("A(I) = B(K); K = I"), transform.Parallel},
	{"scan", loop("K = K + IX(I); A(I) = K"), transform.Parallel},
	{"search", loop("IF (A(I) .LT. 0) GO TO 9") + "; 9 K = I", transform.Parallel},
	{"split", loop("A(I) = A(I) + A(2)"), transform.Parallel},
	{"lookahead", loop("A(I-1) = A(I)"), transform.Parallel},
	{"nodesplit", "DO I = 1, N/2; A(I) = A(2*I); END DO", transform.Parallel},
	{"distribute", loop("A(I) = SIN(A(I-1)); B(I) = 0"), transform.Partial},
	{"distribute", loop("PRINT *, A(I); B(I) = 0"), transform.Partial},
	{"counted", "I = 1; 5 IF (I .GT. N) GO TO 9; A(I) = 0; I = I + 1; GO TO 5; 9 CONTINUE", transform.Parallel},
	{"induction", loop("K = K + 1; A(K) = B(I)"), transform.Parallel},
	{"privatize", loop("W(1) = A(I); W(2) = B(I); A(I) = W(IX(I))"), transform.Parallel},
	{"clone", loop("CALL F(A(I))") + "; END; SUBROUTINE F(X); COMMON /C/ T; T = X*X; X = X*T", transform.Parallel},
	{"inspect", loop("A(IX(I)) = B(I)"), transform.Conditional},
}

func TestPassesEnableThreads(t *testing.T) {
	for _, row := range enabled {
		t.Run(row.pass, func(t *testing.T) {
			got := decide(fortran(t, row.statements), eager()).Loops[0]
			if got.Verdict != row.want || !slices.Contains(got.Actions, row.pass) || !slices.Contains(got.Actions, "threads") {
				t.Errorf("%s: got %v by %v, want %v", row.statements, got.Verdict, got.Actions, row.want)
			}
			if hasCondition := got.Condition.Format != ""; hasCondition != (got.Verdict == transform.Conditional) || len(got.Reasons) == 0 {
				t.Errorf("%s is %v, with the condition %q and %d reasons", row.statements, got.Verdict, got.Condition.Format, len(got.Reasons))
			}
		})
	}
}

func TestDisabledPassesDoNothing(t *testing.T) {
	for _, row := range enabled {
		options := eager()
		options.Disable = []string{row.pass}
		if got := decide(fortran(t, row.statements), options).Loops[0]; slices.Contains(got.Actions, row.pass) {
			t.Errorf("%s: got %v with %s disabled", row.statements, got.Actions, row.pass)
		}
		if !slices.Contains(transform.PassNames(), row.pass) {
			t.Errorf("PassNames lacks %s", row.pass)
		}
	}
}

func TestSerialLoopsStayAndSayWhy(t *testing.T) {
	// The first statement of a loop's body is on line 6.
	for _, row := range []struct {
		body, variable string
		lines          []int
		distance       int64
	}{
		{"A(I) = SIN(A(I-1))", "A", []int{6}, 1},
		{"T = SIN(A(I-3)); A(I) = T", "A", []int{6, 7}, 3},
		{"S = SIN(S) + A(I)", "S", []int{6}, 1},
		{"PRINT *, A(I)", "", []int{6}, 0},
		{"T = I; CALL ELSEWHERE(T)", "", []int{7}, 0},
	} {
		result := decide(fortran(t, loop(row.body)), eager())
		got := result.Loops[0]
		if got.Verdict != transform.Serial || len(got.Actions)+len(result.Edits) > 0 {
			t.Errorf("%s: got %v by %v", row.body, got.Verdict, got.Actions)
		}
		why := got.Reasons[0]
		if why.Variable != row.variable || !slices.Equal(why.Lines, row.lines) || why.Hint.Format == "" || row.variable == "A" && why.Distance != row.distance {
			t.Errorf("%s: the reason is %+v", row.body, why)
		}
	}
}

func TestAnUnknownCallNamesItsCause(t *testing.T) {
	for _, row := range []struct{ middle, want string }{
		{"CALL LOWER(X)", "the source of LOWER was not given"},
		{"CALL OTHER(X, X)", "the arguments of OTHER cannot be matched"},
		{"CALL SIDE(X)", "SIDE is an ENTRY"},
	} {
		text := loop("CALL MIDDLE(A(I))") + "; END; SUBROUTINE MIDDLE(X); " + row.middle +
			"; END; SUBROUTINE OTHER(Y); ENTRY SIDE(X); X = Y"
		why := decide(fortran(t, text), eager()).Loops[0].Reasons[0].Message
		var names []any
		for _, arg := range why.Args {
			names = append(names, arg.(*ir.RoutineRef).Name)
		}
		if got := fmt.Sprintf(why.Format, names...); !strings.Contains(got, "calling MIDDLE are unknown: "+row.want) {
			t.Errorf("%s: the reason is %q", row.middle, got)
		}
	}
}

func TestVerdictsInC(t *testing.T) {
	const (
		copying = "for (int i = 0; i < n; i++) a[i] = b[i];"
		array   = "int n, double *a"
	)
	for _, row := range []struct {
		name, parameters, body string
		want                   transform.Verdict
	}{
		{"plain pointers", "int n, double *a, double *b", copying, transform.Conditional},
		{"restrict", "int n, double *restrict a, double *restrict b", copying, transform.Parallel},
		{"a local array", array, "double b[99] = {0};\n" + copying, transform.Parallel},
		{"row pointers", "int n, double **a", "for (int i = 0; i < n; i++)\nfor (int j = 0; j < n; j++) a[i][j] *= 2;", transform.Conditional},
		{"rows of an array", "int n, double a[n][n]", "for (int i = 0; i < n; i++)\nfor (int j = 0; j < n; j++) a[i][j] *= 2;", transform.Parallel},
		{"a walking pointer", array, "for (int i = 0; i < n; i++) *a++ = i;", transform.Parallel},
		{"a while loop", array, "while (n-- > 0) a[n] = 0;", transform.Parallel},
		{"a bound that moves", array, "for (int i = 0; i < n; i++) n -= a[i] > 0;", transform.Serial},
		{"volatile", "int n, volatile double *a", "for (int i = 0; i < n; i++) a[i] = 0;", transform.Serial},
		{"a list", "void **p", "for (; p; p = *p) p[1] = 0;", transform.Serial},
	} {
		if got := decide(c(t, row.parameters, row.body), eager()).Loops[0]; got.Verdict != row.want {
			t.Errorf("%s: got %v, want %v", row.name, got.Verdict, row.want)
		}
	}
}

func TestPointersThatMayMeetAreNeverTrusted(t *testing.T) {
	for _, row := range []struct{ parameters, setup string }{
		{"double *a", "double *b = a - 1;"},
		{"double *restrict a", "double *b = a - 1;"},
		{"double *restrict a, double *restrict other", "double *b = n > 9 ? other : a - 1;"},
		{"double *b", "extern double a[];"},
		{"int unused", "double a[99] = {0}, *escape(double *), *b = escape(a);"},
	} {
		file := c(t, "int n, "+row.parameters, row.setup+"\nfor (int i = 1; i < n; i++) a[i] = 1 / b[i];")
		if got := decide(file, eager()).Loops[0]; got.Verdict == transform.Parallel {
			t.Errorf("%s: %s: parallel with no test", row.parameters, row.setup)
		}
	}
}

func TestLoopsAreListedOuterFirst(t *testing.T) {
	var got [][2]any
	for _, l := range decide(fortran(t, "DO J = 1, N; DO I = 1, M; G(I,J) = 0; END DO; END DO; DO L = 1, N; A(L) = 0; END DO"), eager()).Loops {
		got = append(got, [2]any{l.Index.Name, l.Depth})
	}
	if want := [][2]any{{"J", 1}, {"I", 2}, {"L", 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPrivateAndReducedVariablesAreReported(t *testing.T) {
	got := decide(fortran(t, loop("T = A(I)*B(I); S = S + T; K = MAX(K, IX(I))")), eager()).Loops[0]
	if private, reduced := names(got.Private), names(got.Reduced); !slices.Equal(private, []string{"T"}) || !slices.Equal(reduced, []string{"K", "S"}) {
		t.Errorf("private %v, reduced %v", private, reduced)
	}
}

func names(vars []*ir.Var) (sorted []string) {
	for _, v := range vars {
		sorted = append(sorted, v.Name)
	}
	slices.Sort(sorted)
	return sorted
}

func TestBigLocalArraysStayStatic(t *testing.T) {
	file := fortran(t, "REAL BIG(1000000); "+loop("BIG(I) = A(I)")+"; W(K) = 0; S = BIG(K) + W(M)")
	if got := names(decide(file, eager()).Repairs.Saved); !slices.Equal(got, []string{"BIG"}) {
		t.Errorf("got %v, want BIG alone", got)
	}
}

func TestNothingComesBetweenAHintAndItsLoop(t *testing.T) {
	source := "      PROGRAM P\n      REAL A(9)\n!GCC$ unroll 2\n" +
		"      DO I = 1, 9\n         A(I) = I\n      END DO\n      END\n"
	if edits := decide(read(t, ir.Fortran, source), eager()).Edits; len(edits) > 0 {
		t.Errorf("got %d edits, want none", len(edits))
	}
}

func TestNoThreadsOnceTheEnvironmentIsSet(t *testing.T) {
	for use, want := range map[string]bool{
		"USE IEEE_ARITHMETIC; CALL IEEE_SET_ROUNDING_MODE(IEEE_UP)":                     false,
		"USE IEEE_ARITHMETIC, ONLY: MODE => IEEE_SET_UNDERFLOW_MODE; CALL MODE(.TRUE.)": false,
		"USE IEEE_EXCEPTIONS; LOGICAL L; CALL IEEE_GET_FLAG(IEEE_OVERFLOW, L)":          false,
		"USE IEEE_ARITHMETIC; PRINT *, IEEE_IS_NAN(1.0)":                                true,
	} {
		file := fortran(t, loop("A(I) = 1./I")+"; END; SUBROUTINE OTHER; "+use)
		if got := slices.Contains(decide(file, eager()).Loops[0].Actions, "threads"); got != want {
			t.Errorf("%s: threads = %v, want %v", use, got, want)
		}
	}
}

func TestGuardDoesNotNameAnOptionalArray(t *testing.T) {
	got := decide(fortran(t, "OPTIONAL B; "+loop("A(I) = B(I-1)")), eager())
	if len(got.Edits) == 0 || got.Loops[0].Guard != nil {
		t.Errorf("got %d edits and the guard %v, want threads with no test", len(got.Edits), got.Loops[0].Guard)
	}
}

func TestConstantBoundsTooFarApart(t *testing.T) {
	for bounds, want := range map[string]bool{
		"-2000000000, 2000000000, 1000000": false,
		"5, 4":                             false,
		"-1000, 1000":                      true,
	} {
		file := fortran(t, "DO I = "+bounds+"; K = K + MOD(I, 7); END DO")
		if got := len(decide(file, eager()).Edits) > 0; got != want {
			t.Errorf("%s: changed = %v, want %v", bounds, got, want)
		}
	}
}
