package deps_test

import (
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

func TestPrivateScalars(t *testing.T) {
	factsTable{
		{"set first", "DO I = 1, N; T = B(I); A(I) = T; END DO", "private T"},
		{"read first", "T = 0; DO I = 1, N; A(I) = T; T = B(I); END DO", "carried T"},
		{"set in both arms",
			"DO I = 1, N; IF (B(I) .GT. 0) THEN; T = 1; ELSE; T = 2; END IF; A(I) = T; END DO", "private T"},
		{"set in one arm", "T = 0; DO I = 1, N; IF (B(I) .GT. 0) T = B(I); A(I) = T; END DO", "carried T"},
		{"set and used under one test",
			"DO I = 1, N; IF (I .GT. K) T = B(I); IF (I .GT. K) A(I) = T; END DO", "private T"},
		{"set in a loop that may not run",
			"T = 0; DO I = 1, N; DO J = 1, IX(I); T = G(J,I); END DO; A(I) = T; END DO", "carried T, private J"},
		{"jumped over", "T = 0; DO I = 1, N; IF (B(I) .GT. 0) GO TO 5; T = B(I); 5 A(I) = T; END DO", "carried T"},
		{"read afterwards", "DO I = 1, N; T = B(I); A(I) = T; END DO; S = T", "private T last"},
		{"set again afterwards", "DO I = 1, N; T = B(I); A(I) = T; END DO; T = 0; S = T", "private T"},
		{"read by the caller", "DO I = 1, N; S = B(I); A(I) = S; END DO", "private S last"},
		{"saved", "SAVE T; S = T; DO I = 1, N; T = B(I); A(I) = T; END DO", "private T last"},
		{"read after a jump back",
			"T = 0; 5 S = T; DO I = 1, N; T = B(I); A(I) = T; END DO; IF (S .LT. 0) GO TO 5", "private T last"},
		{"sometimes set, read afterwards", "DO I = 1, N; IF (B(I) .GT. 0) S = B(I); END DO", "private S sporadic"},
	}.check(t)
}

func TestPrivateArrays(t *testing.T) {
	nest := func(fill, use string) string {
		return "DO I = 1, N; DO J = " + fill + "; END DO; DO J = " + use + "; END DO; END DO"
	}
	factsTable{
		{"filled and then used", nest("1, M; W(J) = G(J,I)", "1, M; G(J,I) = W(M+1-J)"), "private J, private W"},
		{"filled backwards", nest("M, 1, -1; W(J) = G(J,I)", "2, M; G(J,I) = W(J-1)"), "private J, private W"},
		{"an element from before the loop",
			"W(1) = 0; " + nest("2, M; W(J) = G(J,I)", "2, M; G(J,I) = W(J-1)"), "private J, private W first"},
		{"filled under a test",
			nest("1, M; IF (G(J,I) .GT. 0) W(J) = G(J,I)", "1, M; G(J,I) = W(J)"), "carried W, private J"},
		{"filled less each time", nest("1, N-I; W(J) = G(J,I)", "1, N; G(J,I) = W(J)"), "carried W, private J"},
		{"used and then filled", nest("1, M; G(J,I) = W(J)", "1, M; W(J) = B(I)"), "carried W, private J"},
		{"partly set, read afterwards",
			nest("1, M; W(J) = G(J,I)", "1, M; G(J,I) = W(M+1-J)") + "; S = W(K)", "private J, private W rewritten"},
		{"element by element", "DO I = 1, N; W(1) = A(I); W(2) = B(I); A(I) = W(1)*W(2); END DO", "private W"},
	}.check(t)
}

func TestIndexLiveness(t *testing.T) {
	for after, want := range map[string]bool{
		"K = I":                          true,
		"K = 0":                          false,
		"I = 0; K = I":                   false,
		"IF (P) I = 0; K = I":            true,
		"DO I = 1, M; B(I) = 0; END DO":  false,
		"DO I = I, M; B(I) = 0; END DO":  true,
		"CALL ELSEWHERE(I)":              true,
		"IF (P) GO TO 9; I = 0; 9 K = I": true,
	} {
		if s := analyse(t, "DO I = 1, N; A(I) = 0; END DO; "+after); s.site.LiveAfter(s.Stmt.Index) != want {
			t.Errorf("before %s: want live = %v", after, want)
		}
	}
}

func TestReductions(t *testing.T) {
	loop := func(body string) string { return "DO I = 1, N; " + body + "; END DO" }
	factsTable{
		{"sum", loop("S = S + A(I)"), "reduction + S"},
		{"difference", loop("S = S - A(I)"), "reduction + S"},
		{"alternating", loop("S = A(I) - S"), "carried S"},
		{"in the middle of a sum", loop("S = A(I) + S + B(I)"), "reduction + S"},
		{"product", loop("S = S*A(I)"), "reduction * S"},
		{"two operators", loop("S = S*A(I) + B(I)"), "carried S"},
		{"two updates", loop("S = S + A(I); IF (B(I) .GT. 0) S = S - B(I)"), "reduction + S"},
		{"twice on the right", loop("S = S + S*A(I)"), "carried S"},
		{"partial sum read", loop("S = S + A(I); B(I) = S"), "carried S"},
		{"partial sum tested", loop("IF (S .LT. 9) S = S + A(I)"), "carried S"},
		{"truncated at each step", loop("K = K + A(I)"), "carried K"},
		{"count", loop("IF (A(I) .GT. 0) K = K + 1"), "reduction + K"},
		{"maximum", loop("S = MAX(S, A(I))"), "reduction max S"},
		{"minimum by a test", loop("IF (IX(I) .LT. K) K = IX(I)"), "reduction min K"},
		{"test of another value", loop("IF (IX(I) .LT. K) K = IX(I) + 2"), "carried K"},
		{"any", loop("P = P .OR. A(I) .GT. 0"), "reduction || P"},
		{"bits", loop("K = IEOR(K, IX(I))"), "reduction ^ K"},
		{"histogram", loop("W(IX(I)) = W(IX(I)) + 1") + "; S = W(K)", "reduction + W"},
		{"histogram that is read", loop("W(IX(I)) = W(IX(I)) + 1; A(I) = W(1)"), "carried W"},
		{"one element", loop("A(K) = A(K) + B(I)"), "element A(K)"},
	}.check(t)
}

func TestRoundoffOfReductions(t *testing.T) {
	for body, want := range map[string]int{
		"K = K + IX(I)":           0,
		"K = MAX(K, IX(I))":       0,
		"P = P .AND. A(I) .GT. 0": 0,
		"S = S + A(I)":            2,
		"S = S*A(I)":              2,
	} {
		if got := analyse(t, "DO I = 1, N; "+body+"; END DO").Reductions; len(got) != 1 || got[0].Roundoff != want {
			t.Errorf("%s: got %v, want roundoff %d", body, got, want)
		}
	}
}

func TestInductionValues(t *testing.T) {
	for _, row := range []struct {
		heading, body string
		first, step   int64
		// next is the value of K after the iteration with index i.
		next func(k, i, m int64) int64
	}{
		{"1, N", "K = K + 1", 1, 1, func(k, i, m int64) int64 { return k + 1 }},
		{"3, N, 2", "K = K - 5", 3, 2, func(k, i, m int64) int64 { return k - 5 }},
		{"9, N, -1", "K = K + M", 9, -1, func(k, i, m int64) int64 { return k + m }},
		{"1, N", "K = K + I", 1, 1, func(k, i, m int64) int64 { return k + i }},
		{"1, N", "K = K + I*I", 1, 1, func(k, i, m int64) int64 { return k + i*i }},
		{"1, N", "L = K + 1; K = L + 2", 1, 1, func(k, i, m int64) int64 { return k + 3 }},
		{"1, N", "IF (A(I) .GT. 0) THEN; K = K + 2; ELSE; K = 2 + K; END IF", 1, 1,
			func(k, i, m int64) int64 { return k + 2 }},
		{"1, N", "DO J = 1, M; K = K + 1; END DO", 1, 1, func(k, i, m int64) int64 { return k + max(m, 0) }},
		{"1, N", "DO J = 1, I; K = K + 1; END DO", 1, 1, func(k, i, m int64) int64 { return k + i }},
		{"1, N", "K = 2*K", 1, 1, func(k, i, m int64) int64 { return 2 * k }},
	} {
		t.Run(row.heading+": "+row.body, func(t *testing.T) {
			s := analyse(t, "DO I = "+row.heading+"; "+row.body+"; B(I) = K; END DO")
			if len(s.Inductions) != 1 || len(s.Carried) > 0 {
				t.Fatalf("got %q, want an induction", s.facts())
			}
			induction := s.Inductions[0]
			for _, m := range []int64{-2, 0, 3} {
				const start = 7
				for trip, k := int64(0), int64(start); trip < 8; trip++ {
					i := row.first + trip*row.step
					values := map[string]int64{"I": i, "M": m, induction.Saved.Name: start}
					if got := evaluate(induction.Value, values); got != k {
						t.Fatalf("at I = %d and M = %d, K is %d, want %d", i, m, got, k)
					}
					k = row.next(k, i, m)
				}
			}
		})
	}
}

func TestInductionsInSubscripts(t *testing.T) {
	factsTable{
		{"constant step", "DO I = 1, N; K = K + 2; A(K) = A(K-1); END DO", "induction K"},
		{"meets the previous element", "DO I = 1, N; K = K + 2; A(K) = A(K-2); END DO", "carried A, induction K"},
		{"step that may be zero", "DO I = 1, N; K = K + M; A(K) = B(I); END DO", "condition, induction K"},
		{"packed triangle",
			"DO I = 1, N; DO J = 1, I; K = K + 1; A(K) = G(J,I); END DO; END DO", "induction K, private J"},
		{"conditional step", "DO I = 1, N; IF (B(I) .GT. 0) K = K + 1; A(I) = K; END DO", "carried K"},
	}.check(t)
}

func TestInvariance(t *testing.T) {
	for value, want := range map[string]bool{
		"M + 1": true, "B(M)": true, "MAX(M, N)": true,
		"I": false, "K": false, "A(M)": false, "B(K)": false,
	} {
		s := analyse(t, "DO I = 1, N; L = "+value+"; K = IX(I); A(I) = L; END DO")
		if s.IsInvariant(s.Stmt.Body[0].(*ir.Assign).Value) != want {
			t.Errorf("%s: want invariant = %v", value, want)
		}
	}
}
