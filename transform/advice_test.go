package transform_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// said returns the reasons and the hints of a loop, one a line.
func said(loop *transform.LoopReport) string {
	var text strings.Builder
	for _, reason := range loop.Reasons {
		for _, phrase := range []transform.Phrase{reason.Message, reason.Hint} {
			line := phrase.Format
			for _, arg := range phrase.Args {
				name := string(arg.At().Span.Text())
				if routine, ok := arg.(*ir.RoutineRef); ok {
					name = routine.Name
				} else if v := ir.VarOf(arg); v != nil {
					name = v.Name
				}
				line = strings.Replace(line, "%s", name, 1)
			}
			fmt.Fprintln(&text, line)
		}
	}
	return text.String()
}

func expectSaid(t *testing.T, source string, loop *transform.LoopReport, want, unwanted string) {
	t.Helper()
	got := said(loop)
	if !regexp.MustCompile(want).MatchString(got) || unwanted != "" && regexp.MustCompile(unwanted).MatchString(got) {
		t.Errorf("%s: want %q and not %q in:\n%s", source, want, unwanted, got)
	}
}

func TestReasonsAndHintsInC(t *testing.T) {
	const (
		declarations = "double sqrt(double); float expf(float); " +
			"int rand(void), *__errno_location(void), far(void), limit;\n" +
			"void *realloc(void *, unsigned long), *malloc(unsigned long); " +
			"struct node { struct node *next; double x; };\n" +
			"static void fill(int n, double *v) { for (int k = 0; k < n; k++) v[k] += v[k*k]; }\n" +
			"#define errno (*__errno_location())\n"
		each = "for (int i = 0; i < n; i++) "
	)
	for _, row := range []struct{ body, want, unwanted string }{
		{each + "a[i] = sqrt(b[i]); a[0] = errno;", "sqrt may set errno", "source"},
		{each + "a[i] = expf(b[i]); a[0] = errno;", "expf may set errno", "source"},
		{each + "a[i] = rand();", "random generator", "source|#pragma"},
		{each + "{ a = realloc(a, 8*i + 8); a[i] = i; }", "memory that realloc handles", "source|#pragma"},
		{each + "rows[i] = malloc(8);", "memory that malloc handles", "source|#pragma"},
		{each + "a[i] = far();", "source of far", ""},
		{each + "{ double *row = a + i; fill(n, row); }", `row, used as v\[k(\*k)?\] in fill \(line 3\)`, "set row"},
		{"for (int i = 0; i < limit; i++) a[i] = far();", "the call of far may change limit", ""},
		{each + "if (a[i] > 0) n--;", "the body changes n", "copy it"},
		{each + "if (a[i] > 0) i++;", "the body changes i", "copy it"},
		{"for (; p; p = p->next) p->x = 0;", "p follows the links of a list", ""},
		{"while (a[0] > 1) a[0] /= 2;", `it runs while a\[0\] > 1`, ""},
		{"for (;;) { a[0]++; if (far()) return; a[1]++; }", "only jumps end it", ""},
		{each + "{ for (int k = 1; k < n; k++) b[k] = a[k-1]; double *t = a; a = b; b = t; }", "time step", "#pragma"},
		{each + "{ fill(n, a); b[i] = a[0]; }", "time step", "#pragma"},
	} {
		text := declarations + "void test(int n, double *a, double *b, double **rows, struct node *p)\n{\n" +
			row.body + "\n}\n"
		loop := transform.Restructure(read(t, ir.C, text), eager()).Routines[1].Loops[0]
		expectSaid(t, row.body, loop, row.want, row.unwanted)
	}
}

func TestReasonsAndHintsInFortran(t *testing.T) {
	const callees = "; END; SUBROUTINE SHOW(X); PRINT *, X; END; " +
		"SUBROUTINE DRAW(ISEED, X); ISEED = MOD(7*ISEED, 101); X = ISEED"
	for _, row := range []struct{ body, want, unwanted string }{
		{"DO I = 1, N; CALL SHOW(A(I)); END DO", `in SHOW \(line 10\)`, "ASSERT"},
		{"DO I = 1, N; CALL RANDOM_NUMBER(A(I)); END DO", "random generator", "source|ASSERT"},
		{"DO I = 1, N; CALL DRAW(K, A(I)); END DO", "if K is the state of a random generator", "ASSERT"},
		{"DO I = 1, N; DO J = 2, M; W(J) = W(J-1) + W(J+1); END DO; PRINT *, I; END DO", "time step", "ASSERT|flag"},
		{"DO I = 1, N; DO J = 2, M; W(J) = W(J) + A(I); END DO; PRINT *, I; END DO", "under a flag", "time step"},
		{"DO I = 1, N; DO J = 1, I-1; A(J) = A(J)*A(I) + 1; END DO; A(I) = A(1); END DO", "no assertion or", "copy"},
		{"DO I = 2, N; A(I) = SIN(A(I-1)); B(IX(I)/2) = SIN(B(IX(I))); END DO", "(?s)recurr.*ASSERT.*together", ""},
		{"DO X = 1, 2, 0.5; S = S*X + 1; END DO", "the index X is not an integer", ""},
	} {
		expectSaid(t, row.body, decide(fortran(t, row.body+callees), eager()).Loops[0], row.want, row.unwanted)
	}
}

// The assertions are pasted as they stand, and must give the loop threads.
func TestAdvisedAssertionsFreeTheLoop(t *testing.T) {
	var scratch strings.Builder
	for _, name := range strings.Fields("W1 W2 W3 W4 W5 W6 W7 W8") {
		fmt.Fprintf(&scratch, "CALL USE(IX, %s, B(I)); ", name)
	}
	const declarations = "SUBROUTINE S(N, A, B, IX, POOL, W1, W2, W3, W4, W5, W6, W7, W8); " +
		"REAL A(*), B(*), POOL(*); INTEGER IX(*); " +
		"REAL, DIMENSION(*) :: W1, W2, W3, W4, W5, W6, W7, W8; "
	const use = "; END; SUBROUTINE USE(IX, W, X); INTEGER IX(*); REAL W(*); W(IX(1)) = X; X = W(IX(2)); END"
	for _, body := range []string{
		"CALL FAR(A(I))",
		"A(IX(I)/2) = SIN(A(IX(I)))",
		"CALL USE(IX, POOL, B(I))",
		"CALL USE(IX, POOL, B(I)); A(IX(I)/2) = A(IX(I))*B(I)",
		strings.TrimSuffix(scratch.String(), "; "),
	} {
		for _, isFree := range []bool{false, true} {
			loopOf := func(assertions []string) *transform.LoopReport {
				lines := func(statements string) string {
					return "      " + strings.ReplaceAll(strings.TrimSuffix(statements, "; "), "; ", "\n      ") + "\n"
				}
				pasted := strings.ReplaceAll(strings.Join(append(assertions, ""), "\n"), "length", "N")
				text := lines(declarations) + pasted + lines("DO I = 1, N; "+body+"; END DO"+use)
				source := &ir.Source{Path: "in.f", Text: []byte(text)}
				file, err := parse.Read(source, ir.Fortran, parse.Options{FreeForm: isFree})
				if err != nil {
					t.Fatal(err)
				}
				return decide(file, eager()).Loops[0]
			}
			before := loopOf(nil)
			after := loopOf(before.Assertions)
			if before.Verdict > transform.Partial || after.Verdict < transform.Conditional ||
				!slices.Contains(after.Actions, "threads") {
				t.Errorf("%s: %v, and then %v with %q:\n%s",
					body, before.Verdict, after.Verdict, before.Assertions, said(after))
			}
			for _, assertion := range before.Assertions {
				expectSaid(t, body, before, regexp.QuoteMeta("`"+assertion+"`"), "")
			}
		}
	}
}

func TestAssertionsThatDoNotSufficeAreNotAdvised(t *testing.T) {
	const text = "void use(int *ix, double *w, double *x) { w[ix[0]] = *x; *x = w[ix[1]]; }\n" +
		"#define USE(x) use(ix, w, x)\n" +
		"void all(int n, int *restrict ix, double *restrict w, double *restrict b)\n" +
		"{ for (int i = 0; i < n; i++) USE(b + i); }\n"
	loop := transform.Restructure(read(t, ir.C, text), eager()).Routines[1].Loops[0]
	expectSaid(t, text, loop, "(?s)w needs a copy.*no assertion or simple edit", "#pragma")
	if loop.Assertions != nil {
		t.Errorf("%q are said to suffice", loop.Assertions)
	}
}

func TestNoHintAsksForTheRoundoffThatIsSet(t *testing.T) {
	const text = "      SUBROUTINE S(N, A, T)\n      REAL A(N)\nC*$* ROUNDOFF(0)\n      DO I = 1, N\n" +
		"         T = T + A(I)\n      END DO\n      END\n"
	expectSaid(t, text, decide(read(t, ir.Fortran, text), eager()).Loops[0], "by removing .* on line 3", "--roundoff=2")
}

func TestAStatementMacroIsNoLoop(t *testing.T) {
	const order = "#define ORDER(p, q) do { if (p > q) { int t = p; p = q; q = t; } } while (0)\n"
	got := decide(c(t, "int n, int v[][2]", order+"ORDER(v[0][0], v[1][0]);\n"+
		"do { for (int i = 0; i < n; i++) ORDER(v[i][0], v[i][1]); } while (0);\ndo n /= 2; while (n);"), eager()).Loops
	if len(got) != 2 || got[0].Depth != 1 || got[0].Verdict != transform.Parallel ||
		got[1].Verdict != transform.Serial {
		t.Errorf("got %d loops, the first %+v", len(got), got[0])
	}
}

func TestLocalsThatRelyOnBeingSavedAreNamed(t *testing.T) {
	const first = "LOGICAL FIRST; DATA FIRST /.TRUE./; "
	for body, want := range map[string]string{
		"IF (K .EQ. 1) CALL BUILD(W); S = W(K)":                                          "W",
		first + "IF (FIRST) THEN; T = 3; FIRST = .FALSE.; END IF; IF (P) S = T":          "T",
		first + "IF (FIRST) THEN; W(1) = 3; FIRST = .FALSE.; END IF; CALL PEEK(W, S)":    "W",
		"IF (K .GT. 1) GO TO 10; T = 3; 10 CONTINUE; DO I = 1, N; A(I) = T; END DO":      "T",
		"IF (K .EQ. 1) THEN; T = S; RETURN; END IF; S = T":                               "T",
		"IF (K .EQ. 1) THEN; T = S; ELSE; S = T; END IF":                                 "T",
		"NCALLS = NCALLS + 1; K = NCALLS":                                                "NCALLS",
		"T = S; RETURN; ENTRY GET(S); S = T":                                             "T",
		"IF (K .EQ. 1) THEN; T = 1; U = 2; END IF; S = T + U":                            "T, U",
		"SAVE T; IF (K .EQ. 1) T = 3; S = T":                                             "",
		"IF (P) T = 3; IF (P) S = T":                                                     "",
		"IF (K .EQ. 1) T = 3; IF (K .EQ. 2) T = 4; S = T":                                "",
		"IF (P) THEN; T = 3; ELSE; STOP; END IF; S = T":                                  "",
		"IF (N .GT. 0) T = 3; DO I = 1, N; A(I) = T; END DO":                             "",
		"IF (N .GT. 0) T = 3; IF (N .LE. 0) RETURN; S = T":                               "",
		"DO I = 1, N; IF (I .GT. 1) A(I) = T; T = B(I); END DO":                          "",
		"S = EPSILON(T) + SIZE(W); CALL PEEK(W, T); W(1) = 1; T = 2; S = S + T + W(1)":   "",
		"IF (P) GO TO 10; T = 3; GO TO 20; 10 CONTINUE; T = 4; 20 CONTINUE; S = T + S*T": "",
	} {
		got := ""
		file := fortran(t, body+"; END; SUBROUTINE PEEK(V, X); REAL V(*); X = V(1)")
		for _, d := range transform.Restructure(file, eager()).Diagnostics {
			_, got, _ = strings.Cut(d.Message, "add SAVE ")
		}
		if got != want {
			t.Errorf("%s: the warnings name %q, not %q", body, got, want)
		}
	}
}

// A permutation does not keep h[at[i]] from h[at[i]+1]; only a run-time test of ranges does.
func TestNoPermutationIsAdvisedForNeighbouringTallies(t *testing.T) {
	const text = `void test(int n, int *restrict k, double *restrict a, double *restrict h, int *restrict at) {
    for (int i = 0; i < n; i++) {
        h[at[i]]++;
        h[at[i] + 1]++;
        for (int j = 0; j < n; j++) a[*k] = a[*k - 1], *k += 6;
    }
}
`
	expectSaid(t, text, transform.Restructure(read(t, ir.C, text), eager()).Routines[0].Loops[0], "k", "permutation")
}
