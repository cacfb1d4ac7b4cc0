package emit

import (
	"fmt"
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
