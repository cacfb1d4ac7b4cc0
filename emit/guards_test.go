package emit

import (
	"strings"
	"testing"

	"github.com/restructure/restructure/emit/internal/emittest"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/transform"
)

func TestGuardsSayWhatTheyMustAndNoMore(t *testing.T) {
	const (
		blend = "SUBROUTINE S(M, N, A, B, U, V); REAL A(M,*), B(M,*), U(*), V(*); " +
			"DO J = 1, N; DO I = 1, M; A(I,J) = U(I)*V(J); B(I,J) = U(I) + V(J); END DO; END DO; END"
		copying = "void f(int n, int m, float *a, float *b, float *c, float *d)\n" +
			"{\n  for (int i = 0; i < n; i++)\n    a[i] = b[i] + c[i + m] + d[i];\n}\n"
		strided = "#define SHIFT 0\n#define OTHER 2\n#define STEP 3\nfloat a[999999], b[999999];\nvoid f(int n)\n" +
			"{\n  for (int i = 0; i < n; i++)\n    a[i * STEP + SHIFT] = a[i * 3] + b[i + OTHER];\n}\n"
		least = "      SUBROUTINE S(N, A)\n      REAL A(N)\n#ifdef OTHER\n      %s\n#endif\n" +
			"      DO I = 1, N\n      A(I) = 0\n      END DO\n      END\n"
	)
	fill := func(text, part string) string { return strings.Replace(text, "%s", part, 1) }
	nest := strings.NewReplacer("A(N)", "A(N,N)", "A(I)", "A(I,J)", "      DO I", "      DO J = 1, N\n      DO I",
		"END DO", "END DO\n      END DO").Replace(least)
	inModule := cards("MODULE MM; CONTAINS; " + blend + " SUBROUTINE; END MODULE")
	heavy := "static float work(float t) { for (int l = 0; l < 3000; l++) t = t * t + 1 / t; return t; }\n" +
		strings.Replace(copying, "b[i] +", "work(work(b[i])) +", 1)
	for _, row := range []struct{ name, path, text, want, unwanted string }{
		{"each range once", "a.f", cards(blend), "APART_S(2, 4, 4, [INTEGER(8) :: LOC(", "_END"},
		{"a pure routine calls nothing", "a.f", cards("PURE " + blend), "", "APART"},
		{"one test in C", "a.c", copying, "ranges_apart(1, 4, (const void *[][2]){{a, a + n},", "ok"},
		{"an inline definition names nothing static", "a.c", "inline " + copying, "(unsigned long)", "ranges_apart"},
		{"the helper stands outside #if", "a.c", "#if 1\n" + copying + "#endif\n", "}\n\n#if 1\nvoid f", "ok"},
		{"a file that #if may empty", "a.F", "#ifndef MPI\n" + cards(blend) + "#endif\n", "LOC(", "APART"},
		{"a name that a macro gives", "a.F", "#define S SBLEND\n" + cards(blend), "LOC(", "APART"},
		{"a module that a macro names", "a.F", "#define MM SM\n" + inModule, "LOC(", "APART"},
		{"a module of a fixed name", "a.F", "#define OTHER\n" + inModule, "APART", "_END"},
		{"a template in C", "a.c", "#define f single\n" + copying, "(unsigned long)", "ranges_apart"},
		{"no table in a clause", "a.c", heavy, "parallel for if(ok)", "else"},
		{"only the macros that the proof needs", "a.c", strided, "SHIFT == 0 && STEP == 3 && n", "OTHER =="},
		{"an intrinsic's name in an unread arm", "a.F", fill(nest, "LOGICAL DBLE"), "#if !(defined(OTHER))", "APART"},
		{"another name there", "a.F", fill(nest, "LOGICAL DBL"), "DBLE(", "#if !"},
	} {
		file := emittest.Read(t, row.path, row.text, parse.Options{}).File
		out := string(Source(transform.Restructure(file, transform.DefaultOptions())))
		if !strings.Contains(out, row.want) || strings.Contains(out, row.unwanted) {
			t.Errorf("%s: want %q and not %q in\n%s", row.name, row.want, row.unwanted, out)
		}
	}
}

func TestLoopsAfterADirectiveAreJudgedAsBefore(t *testing.T) {
	const (
		start = "SUBROUTINE S(N, A, B); REAL A(*), B(*); "
		short = "; DO I = 1, M; A(I) = SIN(A(I)); END DO; END"
	)
	for _, program := range []string{
		start + "M = 5; DO I = 1, 4000; B(I) = B(I+4000)*2; END DO" + short,
		start + "M = 9; DO I = 1, N; B(I) = SIN(B(I)); END DO" + short,
		start + "COMMON M; IF (M .GT. 9) RETURN; DO I = 1, N; B(I) = SIN(B(I)); END DO" + short,
	} {
		if out := restructured(t, "a.f", cards(program)); !strings.Contains(out, "C$OMP") {
			t.Errorf("want a directive in\n%s", out)
		}
	}
}
