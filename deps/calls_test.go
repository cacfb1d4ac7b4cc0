package deps_test

import (
	"slices"
	"testing"

	"github.com/restructure/restructure/deps"
)

func TestSummariesOfRoutines(t *testing.T) {
	const scale = "; END; SUBROUTINE F(X, L); REAL X(*); DO J = 1, L; X(J) = X(J)/2; END DO"
	call := func(body, callee string) string { return "DO I = 1, N; " + body + "; END DO; END; " + callee }
	factsTable{
		{"pure function", call("A(I) = F(B(I))", "FUNCTION F(X); T = X*X; F = T"), ""},
		{"writes its element", call("CALL F(A(I))", "SUBROUTINE F(X); X = X/2"), ""},
		{"writes the next element too", call("CALL F(A(I))", "SUBROUTINE F(X); REAL X(2); X(2) = X(1)"), "carried A"},
		{"a column each", "DO I = 1, N; CALL F(G(1,I), 100); END DO" + scale, ""},
		{"runs into the next column", "DO I = 1, N; CALL F(G(1,I), 101); END DO" + scale, "carried G"},
		{"may run into the next column", "DO I = 1, N; CALL F(G(1,I), M); END DO" + scale, "condition"},
		{"sets an argument", call("CALL F(T, B(I)); A(I) = T", "SUBROUTINE F(X, Y); X = Y"), "private T"},
		{"may set an argument",
			"T = 0; " + call("CALL F(T, B(I)); A(I) = T", "SUBROUTINE F(X, Y); IF (Y .GT. 0) X = Y"), "carried T"},
		{"returns before it sets one",
			"T = 0; " + call("CALL F(T, B(I)); A(I) = T", "SUBROUTINE F(X, Y); IF (Y .GT. 0) RETURN; X = Y"),
			"carried T"},
		{"through two calls",
			call("CALL F(A, I)", "SUBROUTINE F(X, L); REAL X(*); CALL H(X(L)); END; SUBROUTINE H(Y); Y = Y/2"), ""},
		{"reads COMMON", call("A(I) = F(B(I))", "FUNCTION F(X); COMMON /C/ T; F = X*T"), ""},
		{"scratch in COMMON",
			call("A(I) = F(B(I))", "FUNCTION F(X); COMMON /C/ T; T = X*X; F = X*T"), "private T last hidden"},
		{"state in COMMON", call("A(I) = F(B(I))", "FUNCTION F(X); COMMON /C/ T; F = X*T; T = X"), "carried T"},
		{"saved state", call("A(I) = F(B(I))", "FUNCTION F(X); SAVE T; F = X*T; T = X"), "carried T"},
		{"state from DATA", call("A(I) = F(B(I))", "FUNCTION F(X); DATA T /1/; F = X*T; T = X"), "carried T"},
		{"calls the unknown", call("CALL F(A(I))", "SUBROUTINE F(X); CALL ELSEWHERE"), "obstacle"},
	}.check(t)
}

func TestSharedStorage(t *testing.T) {
	const overlay = "REAL V(100); EQUIVALENCE "
	factsTable{
		{"same elements", overlay + "(V, W); DO I = 1, 99; V(I) = W(I)/2; END DO", ""},
		{"shifted by one", overlay + "(V(1), W(2)); DO I = 1, 99; V(I) = W(I)/2; END DO", "carried V"},
		{"shifted out of reach", overlay + "(V(1), W(51)); DO I = 1, 50; V(I) = W(I)/2; END DO", ""},
		{"neighbours in COMMON", "COMMON /C/ W, V(100); DO I = 1, 99; V(I) = W(I+1); END DO", ""},
	}.check(t)
}

func TestAliasingOfArguments(t *testing.T) {
	const loop = declarations + "DO I = 1, 99; A(I) = B(I+1); END DO"
	const caller = "; END; PROGRAM MAIN; REAL X(100), Y(100), G(100,1); INTEGER IX(1); LOGICAL P; " +
		"CALL TEST(1, 2, 3, S, P, "
	for _, row := range []struct {
		name, statements string
		assume, want     bool
	}{
		{"by the standard", loop, false, false},
		{"assumed", loop, true, true},
		{"assumed, with a local", declarations + "DO I = 1, 99; W(I) = B(I+1); END DO", true, false},
		{"called with two arrays", loop + caller + "X, Y, G, IX)", false, false},
		{"called with one array twice", loop + caller + "X, X, G, IX)", false, true},
	} {
		s := analyseFile(t, row.statements, row.assume)
		isAliased := func(d *deps.Dependence) bool { return d.Aliased }
		if got := slices.ContainsFunc(slices.Concat(s.Carried, s.Avoided), isAliased); got != row.want {
			t.Errorf("%s: aliased = %v, want %v", row.name, got, row.want)
		}
	}
}
