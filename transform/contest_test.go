package transform_test

import (
	"slices"
	"testing"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

func TestFastestCandidateWins(t *testing.T) {
	const dear = "G(I,J) = EXP(SIN(G(I,J)))"
	const short = "DO I = 1, 50; " + dear + "; END DO; "
	rows := func(body string) string { return "DO I = 1, 1000000; " + body + "; END DO; " }
	for _, row := range []struct {
		name, statements string
		// want has an action of each loop, or "" for a loop that has no threads.
		want []string
	}{
		{"many iterations outside", "DO J = 1, 64; " + rows(dear) + "END DO", []string{"threads", ""}},
		{"three iterations outside", "DO J = 1, 3; " + rows(dear) + "END DO", []string{"", "threads"}},
		{"a serial part beside a dear one", loop("A(I) = A(I-1)/2; B(I) = EXP(SIN(A(I)))"), []string{"distribute"}},
		{"a serial part beside a cheap one", loop("A(I) = A(I-1)/2; B(I) = A(I)"), []string{""}},
		{"a cheap first pass", loop("S = S + A(I); B(I) = EXP(S)"), []string{"scan"}},
		{"a dear first pass", loop("S = S + EXP(A(I)); B(I) = S"), []string{""}},
		{"a mask that skips half of the work",
			"DO J = 1, 20; IF (A(J) .GT. 0) THEN; " + short + "END IF; END DO", []string{"", ""}},
		{"a tolerance that few rows pass",
			"DO J = 1, 100; IF (ABS(A(J)) .GT. S) THEN; " + short + "END IF; END DO", []string{"", ""}},
		{"the same rows under another test",
			"DO J = 1, 100; IF (A(J) .NE. S) THEN; " + short + "END IF; END DO", []string{"threads", ""}},
		{"the same without the mask", "DO J = 1, 20; " + short + "END DO", []string{"threads", ""}},
	} {
		for i, l := range decide(fortran(t, row.statements), unaliased()).Loops {
			want := row.want[i]
			if want == "" && slices.Contains(l.Actions, "threads") || want != "" && !slices.Contains(l.Actions, want) {
				t.Errorf("%s: loop %d has %v, want %q", row.name, i+1, l.Actions, want)
			}
		}
	}
}

func TestRewrittenLoopsReachTheScheduler(t *testing.T) {
	const wrapped = "L = N; DO I = 1, M; DO J = 1, N; G(I,J) = G(I,J) + A(L)*B(J); END DO; L = I; END DO"
	if got := decide(fortran(t, wrapped), unaliased()).Loops[0].Actions; !slices.Contains(got, "wraparound") ||
		!slices.Contains(got, "interchange") {
		t.Errorf("got %v, want a peeled iteration and a new order for the rest", got)
	}
}

func TestRecordsOfTwoRealsCountAsVectorCode(t *testing.T) {
	for members, wantsThreads := range map[string]bool{"double re, im;": false, "double re, im; int tag;": true} {
		text := "struct z { " + members + ` } a[10000], b[10000];
void turn(struct z u) {
    struct z x;
    for (int i = 0; i < 10000; i++) {
        x = a[i];
        b[i] = (struct z){x.re * u.re - x.im * u.im, x.re * u.im + x.im * u.re};
    }
}
`
		got := transform.Restructure(read(t, ir.C, text), transform.DefaultOptions()).Routines[0].Loops[0].Actions
		if slices.Contains(got, "threads") != wantsThreads {
			t.Errorf("%s: got %v", members, got)
		}
	}
}
