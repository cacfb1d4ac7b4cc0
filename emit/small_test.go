package emit

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/restructure/restructure/emit/internal/emittest"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/transform"
)

// cards lays out statements, separated by semicolons, in fixed form.
func cards(statements string) string {
	return "      " + strings.ReplaceAll(statements, "; ", "\n      ") + "\n"
}

// restructured returns a text after a run with the default options, and checks that a second run changes nothing.
func restructured(t *testing.T, path, text string) string {
	t.Helper()
	run := func(text string) string {
		file := emittest.Read(t, path, text, parse.Options{}).File
		return string(Source(transform.Restructure(file, transform.DefaultOptions())))
	}
	out := run(text)
	emittest.Expect(t, []byte(run(out)), out)
	return out
}

func TestDiffsHoldOnlyWhatPays(t *testing.T) {
	const (
		scale  = "; SUBROUTINE SCALE(N, X); REAL X(*); DO I = 1, N; X(I) = 2*X(I); END DO; END"
		steps  = "READ *, N, A; DO K = 1, N; DO J = 1, N; %s; PRINT *, J; END DO; END DO; END"
		sum    = "READ *, N, A; S = 0; DO I = 1, N; S = S + A(I); END DO; PRINT *, S; "
		deep   = "DO I = 1, N; DO J = 1, N; DO K = 1, N; PRINT *, I; END DO; END DO; END DO; "
		sweep  = "DO J = 1, N; DO I = 1, N; A(I,J) = %s; END DO; END DO; "
		matrix = "REAL A(400,400); READ *, N, A; "
		tail   = "PRINT *, A; END"
	)
	calling := func(declared, call string) string {
		return "REAL " + declared + "; " + fmt.Sprintf(steps, call) + scale
	}
	inTime := func(value string) string {
		return matrix + "DO K = 1, N; " + fmt.Sprintf(sweep, value) + "PRINT *, K; END DO; " + tail
	}
	const untouched, oneCopy, twoCopies = "untouched", "one copy", "two copies"
	for _, row := range []struct{ name, program, want string }{
		{"run once", matrix + fmt.Sprintf(sweep, "2*A(I,J)") + tail, oneCopy},
		{"light, in a time loop", inTime("2*A(I,J)"), twoCopies},
		{"heavy, in a time loop", inTime("EXP(SIN(COS(LOG(A(I,J)))))"), oneCopy},
		{"unknown callers", scale[2:], twoCopies},
		{"never called", "PRINT *, 1; END" + scale, untouched},
		{"short arrays", calling("A(1000)", "CALL SCALE(N, A)"), untouched},
		{"long arrays", calling("A(100000)", "CALL SCALE(N, A)"), twoCopies},
		{"short and long", calling("A(1000), B(100000)", "CALL SCALE(N, A); CALL SCALE(N, B)"), twoCopies},
		{"short columns", calling("A(400,400)", "CALL SCALE(N, A(1,J))"), untouched},
		{"a whole matrix", calling("A(400,400)", "CALL SCALE(N, A(1,1))"), twoCopies},
		{"a sum before the real work", "REAL A(100000); " + sum + deep + "END", untouched},
		{"a sum that is the real work", "REAL A(100000); " + sum + "END", twoCopies},
		{"an empty loop", "SUBROUTINE IDLE(N); DO I = 1, N; CONTINUE; END DO; END", untouched},
	} {
		out, got := restructured(t, "a.f", cards(row.program)), untouched
		if strings.Contains(out, "restructure: threads") || strings.Contains(out, "restructure: vectors") {
			got = twoCopies
		} else if strings.Contains(out, "PARALLEL") {
			got = oneCopy
		}
		if got != row.want {
			t.Errorf("%s: got %s, want %s:\n%s", row.name, got, row.want, out)
		}
	}
}

func TestLongGuardsOnlyAddShortStatements(t *testing.T) {
	const body = "DO J = 1, N; DO I = 1, M; A(I,J) = U(I)*V(J); B(I,J) = W(I+K) + V(J); C(I,J) = X(K*I); END DO; END DO"
	in := cards("SUBROUTINE S(M, N, K, A, B, C, U, V, W, X); REAL A(M,*), B(M,*), C(M,*), U(*), V(*), W(*), X(*); " +
		body + "; END")
	out := restructured(t, "a.f", in)
	if !strings.Contains(out, cards(body)) || !strings.Contains(out, "LOC(") {
		t.Errorf("want a guard, and the original's lines as they were:\n%s", out)
	}
	length := 0
	for line := range strings.Lines(out) {
		if length++; len(line) < 6 || line[5] == ' ' {
			length = 1
		}
		if length > 6 {
			t.Fatalf("a statement has over six lines:\n%s", out)
		}
	}
}

// kindOf tells what the first routine of a text has become: untouched, one copy of each loop, or more.
func kindOf(in, out string) string {
	loops := regexp.MustCompile(`(?m)^ +(\d+ +)?DO |\bfor \(`)
	switch {
	case len(loops.FindAllString(out, -1)) > len(loops.FindAllString(in, -1)):
		return "two copies"
	case strings.Contains(strings.ToLower(out), "omp parallel"):
		return "one copy"
	}
	return "untouched"
}

func TestVersionsMustRepayTheirLines(t *testing.T) {
	const (
		grid = "REAL A(900,900), X(200000); CHARACTER*4 WORD; READ *, N, M, L, A, X; "
		// The sum needs a second copy wherever it gets a version.
		sum  = "DO J = 1, N; DO I = 1, M; S = S + A(I,J); END DO; END DO; "
		work = "DO J = 2, %s; DO I = 2, M; A(I,J) = SIN(A(I-1,J) + A(I,J-1)); PRINT *, I; END DO; END DO; "
		tail = "PRINT *, S, A; END"
	)
	steps := func(body string) string { return "DO K = 1, L; " + body + "END DO; " }
	same, other := fmt.Sprintf(work, "N"), fmt.Sprintf(work, "L")
	menu := func(body string) (text string) {
		text = "DO WHILE (S .GE. 0); READ *, WORD; IF (WORD .EQ. 'SUM') THEN; " + body
		for _, word := range "ABCDE" {
			text += fmt.Sprintf("ELSE IF (WORD .EQ. '%c') THEN; S = 0; ", word)
		}
		return text + "END IF; END DO; "
	}
	const line = "DO I = 1, M; S = S + X(I); END DO; "
	for _, row := range []struct {
		name, program string
		hasVersion    bool
	}{
		{"before a time loop", sum + steps(same), false},
		{"through a size that is defined by another", "N1 = N - 1; " + sum + steps(fmt.Sprintf(work, "N1")), false},
		{"in its first step", steps("IF (K .EQ. 1) THEN; " + sum + "END IF; " + same), false},
		{"in each step", steps(sum + same), true},
		{"in some steps", steps("IF (K .GT. 1) THEN; " + sum + "END IF; " + same), true},
		{"before a time loop over other sizes", sum + steps(other), true},
		{"before an option", sum + "IF (L .GT. 5) THEN; " + steps(same) + "END IF; ", true},
		{"before an early end", sum + "IF (L .GT. 5) GO TO 9; " + steps(same) + "9 CONTINUE; ", true},
		{"one of many", steps(strings.Repeat(sum+"PRINT *, S; ", 12) + "DO K2 = 1, M; " + same + "END DO; "), true},
		{"for each command", menu(line), false},
		{"in the steps of a command", menu(steps(line + "PRINT *, S; ")), true},
		{"for each record", "DO WHILE (S .GE. 0); READ *, M; " + line + "END DO; ", true},
	} {
		in := strings.Replace(cards(grid+row.program+tail), "      9 ", "    9 ", 1)
		if out := restructured(t, "a.f", in); strings.Contains(out, "reduction reordered") != row.hasVersion {
			t.Errorf("%s: want a version: %v, in:\n%s", row.name, row.hasVersion, out)
		}
	}
}

func TestLoopsInsideThreadsGetFewVersions(t *testing.T) {
	const (
		head = "REAL A(9000000); READ *, N, M, LD, A; "
		// Only a test of LD lets this loop have threads.
		rows = "DO J = 1, N; CALL ROW(M, A(J*LD)); END DO; "
		tail = "PRINT *, A; END; SUBROUTINE ROW(M, X); REAL X(*); DO I = 1, M; X(I) = SIN(X(I)); END DO; END"
	)
	for program, teams := range map[string]int{rows: 1, rows + "CALL ROW(LD, A); ": 2} {
		if out := restructured(t, "a.f", cards(head+program+tail)); strings.Count(out, "PARALLEL DO") != teams {
			t.Errorf("want %d teams in:\n%s", teams, out)
		}
	}
}

func TestGuardsGoIntoClausesWhereOneThreadIsRight(t *testing.T) {
	const heavy = "t = a[i + k]; for (j = 0; j < 2000; j++) t = t * t + 1 / t; a[i] = t;"
	for _, row := range []struct{ name, bound, body, want string }{
		{"a test of a distance", "n", heavy, "one copy"},
		{"a test of overlap", "n", heavy + "b[i] = t;", "one copy"},
		{"a bound in memory", "*size", heavy, "two copies"},
		{"a light body", "n", "a[i] = a[i + k] / 3;", "two copies"},
		{"a global scratch variable", "n", "g = i;" + heavy + "a[i] += g;", "two copies"},
		{"a scalar set in a branch", "n", "if (i > 5) u = i;" + heavy + "if (i > 5) a[i] += u;", "two copies"},
	} {
		in := "double g;\nvoid f(int n, int k, int *size, double *a, double *b)\n{\n" +
			"    int i, j;\n    double t, u = 0;\n    for (i = 0; i < " + row.bound + "; i++) {\n        " +
			row.body + "\n    }\n}\n"
		if out := restructured(t, "a.c", in); kindOf(in, out) != row.want {
			t.Errorf("%s: want %s in:\n%s", row.name, row.want, out)
		}
	}
}

func TestALimitOfIntMinReachesNoDirective(t *testing.T) {
	for header, test := range map[string]string{
		"0; i < n": "", "1; i <= n": "", "1; i < n": "if (n >= 2)", "2; i <= n": "if (n >= 2)",
	} {
		for _, value := range []string{"b[i]", "i"} {
			in := "static double work(double t) { for (int l = 0; l < 3000; l++) t = t * t + 1 / t; return t; }\n" +
				"void f(int n, double *a, double *b)\n{\n    for (int i = " + header + "; i++)\n" +
				"        a[i] = work(work(" + value + "));\n}\n"
			out := restructured(t, "a.c", in)
			before, _, _ := strings.Cut(out, "#pragma omp parallel")
			if strings.Count(out, "work(work(") != 1 || strings.Contains(before, "if (n >= 2)") != (test != "") {
				t.Errorf("%s: want one copy, behind %q, in:\n%s", header, test, out)
			}
		}
	}
}

func TestLanesKeepTheFallbackOfATestOfOverlap(t *testing.T) {
	for value, want := range map[string]string{"SIN(B(I,J))": "one copy", "B(I,J)/3": "two copies"} {
		in := cards("SUBROUTINE F(N, A, B); REAL A(90000,N), B(90000,N); DO J = 1, N; DO I = 1, 90000; A(I,J) = " +
			value + "; END DO; END DO; END")
		if out := restructured(t, "a.f", in); kindOf(in, out) != want {
			t.Errorf("want %s in:\n%s", want, out)
		}
	}
}

func TestConstantArgumentsRuleOutVersions(t *testing.T) {
	const sum = "END; SUBROUTINE TOTAL(N, X, S); REAL X(*); DO I = 1, N; S = S + X(I); END DO; END"
	for size, want := range map[string]string{"5": "untouched", "M": "two copies"} {
		in := cards("REAL A(90000); READ *, M, A; CALL TOTAL(4, A, S); CALL TOTAL(" + size +
			", A, S); PRINT *, S; " + sum)
		if out := restructured(t, "a.f", in); kindOf(in, out) != want {
			t.Errorf("want %s in:\n%s", want, out)
		}
	}
}

func TestTheLoopAsWrittenRunsWhatAVersionLeaves(t *testing.T) {
	const body = "DO I = 1, M; W(I) = A(I,J); END DO; DO I = 1, M; A(I,J) = W(M+1-I); S = S + W(I); END DO; END DO"
	in := cards("SUBROUTINE F(M, N, A, W, S); REAL A(M,N), W(*); DO J = 1, N; " + body + "; END")
	out := restructured(t, "a.f", in)
	if !strings.Contains(out, cards("DO J = JNEXT, N; "+body)) || strings.Count(out, "A(I,J) = W") != 2 {
		t.Errorf("want a version, and then the original with another start:\n%s", out)
	}
}
