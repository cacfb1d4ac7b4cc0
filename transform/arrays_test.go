package transform_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

func TestArrayStatementsGetCodeOnlyWhereItMayPay(t *testing.T) {
	manyCopies := strings.Repeat("; A = B", 9)
	for _, c := range []struct {
		statements string
		action     string
	}{
		{"A = 2*B", "threads"},
		{"A = B", "threads"},
		{"G(:,1:M) = MATMUL(G, G)", ""},
		{"A = MATMUL(B(1:M), G)", "threads"},
		{"S = SUM(A*B)", "threads"},
		{"IF (ANY(G > S)) K = 1", "search"},
		{"A = A + B; B = A*B", "fuse"},
		{"A = 0", ""},
		{"DO I = 1, K; A = 0; CALL F(A); END DO", "threads"},
		{"DO I = 1, K; CALL F(A)" + manyCopies + "; END DO", ""},
		{"W = 2*A(1:100)", ""},
		{"A(1:3) = G(:,1) - G(:,2)", ""},
	} {
		var actions []string
		for _, l := range decide(fortran(t, c.statements), unaliased()).Loops {
			actions = append(actions, l.Actions...)
		}
		if c.action == "" && len(actions) > 0 || c.action != "" && !slices.Contains(actions, c.action) {
			t.Errorf("%s: got %v, want %q", c.statements, actions, c.action)
		}
	}
}

func TestLoopsSeeTheElementsOfArrayStatements(t *testing.T) {
	for statement, want := range map[string]transform.Verdict{
		"G(:,I) = 2*G(:,I)":                    transform.Parallel,
		"G(2:,I) = G(:M-1,I) + G(M:2:-1,I)":    transform.Parallel,
		"W = G(1:100,I); A(I) = MAXVAL(W)":     transform.Parallel,
		"WHERE (G(:,I) > 0) G(:,I) = 0":        transform.Parallel,
		"G(:,I) = 2*G(:,I-1)":                  transform.Serial,
		"W(2:) = W(:99)*A(I); A(I) = SUM(W)":   transform.Serial,
		"FORALL (J = 1:M) G(J,I) = G(M-J+1,1)": transform.Parallel,
	} {
		got := decide(fortran(t, loop(statement)), eager()).Loops[0].Verdict
		if got != want {
			t.Errorf("%s: got %v, want %v", statement, got, want)
		}
	}
}

func TestMatmulKeepsTheLibraryUnlessItIsBeaten(t *testing.T) {
	const product = "END; SUBROUTINE MM(A, B, C); REAL*8 A(:,:), B(:,:), C(:,:); C = MATMUL(A, B)"
	for _, c := range []struct {
		machine  string
		roundoff int
		want     []string
	}{
		{"", 2, []string{"threads"}},
		{"x86-64", 2, []string{"threads"}},
		{"x86-64-v3", 2, []string{"pack", "simd", "threads"}},
		{"x86-64-v3", 0, nil},
	} {
		options := unaliased()
		options.Machine, options.Roundoff = c.machine, c.roundoff
		actions := transform.Restructure(fortran(t, product), options).Routines[1].Loops[0].Actions
		if slices.Sort(actions); !slices.Equal(actions, c.want) {
			t.Errorf("%q at level %d: got %v, want %v", c.machine, c.roundoff, actions, c.want)
		}
	}
}

func TestFreshTargetIsAllocatedOnlyWithTheBoundsItWouldGet(t *testing.T) {
	for statement, want := range map[string]bool{"T = 2*B": true, "T = B(5:)": true, "T = B": false, "T = K": false} {
		text := "END; SUBROUTINE F(N, B, K); REAL B(5:N); INTEGER K(5:N); REAL, ALLOCATABLE :: T(:); "
		edits := transform.Restructure(fortran(t, text+statement+"; PRINT *, T"), eager()).Routines[1].Edits
		if got := ir.ContainsStmt(edits[0].New, ir.IsStmt[*ir.Opaque]); got != want {
			t.Errorf("%s: allocated first is %v, want %v", statement, got, want)
		}
	}
}

func TestReportSaysWhyAStatementHasNoLoops(t *testing.T) {
	got := decide(fortran(t, "A = PACK(B, B > 0)"), eager()).Loops[0]
	if why := got.Reasons[0].Message.Format; got.Verdict != transform.Serial || !strings.Contains(why, "PACK") {
		t.Errorf("got %v, since %s", got.Verdict, why)
	}
}

// actionsInModule returns what is done to the first loop of a procedure among records and work space.
func actionsInModule(t *testing.T, statements string) []string {
	const module = `END; MODULE M; TYPE PAIR; REAL X, Y; END TYPE; TYPE LINK; REAL, POINTER :: P; END TYPE
		; REAL, ALLOCATABLE :: WORK(:); CONTAINS; SUBROUTINE F(N, A, B, U, V, L)
		; REAL A(:,:), B(:); TYPE(PAIR) U(:), V(:); TYPE(LINK) L(:); `
	text := module + statements + "; END SUBROUTINE"
	for _, r := range transform.Restructure(fortran(t, text), eager()).Routines {
		if len(r.Loops) > 0 {
			return r.Loops[0].Actions
		}
	}
	return nil
}

func TestWorkSpaceThatAnAssignmentMayAllocateKeepsItsLastValue(t *testing.T) {
	for statement, want := range map[string]bool{"WORK = 2*A(:,J)": true, "WORK = A(:,J) + SUM(WORK)": false} {
		got := actionsInModule(t, "DO J = 1, N; "+statement+"; B(J) = MAXVAL(WORK); END DO")
		if slices.Contains(got, "threads") != want {
			t.Errorf("%s: got %v", statement, got)
		}
	}
}

func TestArraysOfPlainRecordsAreAssignedOnThreads(t *testing.T) {
	for statement, want := range map[string]bool{
		"V = PAIR(1, B(1))":                true,
		"V = V(N:1:-1)":                    false,
		"FORALL (I = 1:N) V(I) = U(N+1-I)": true,
		"FORALL (I = 1:N) V(I) = V(N+1-I)": false,
		"WHERE (B > 0) V = PAIR(0, 0)":     true,
		"L = LINK(NULL())":                 false,
	} {
		if got := actionsInModule(t, statement); slices.Contains(got, "threads") != want {
			t.Errorf("%s: got %v", statement, got)
		}
	}
}

func TestSubroutineThatAddsToARecordIsAReduction(t *testing.T) {
	const add = "; END DO; END SUBROUTINE; SUBROUTINE ADD(S, X); CLASS(PAIR) S; S%X = S%X + X; S%Y = S%Y + X**2"
	for argument, want := range map[string]bool{"B(I)": true, "B(I)*ALL%Y": false} {
		got := actionsInModule(t, "TYPE(PAIR), SAVE :: ALL; DO I = 1, N; CALL ADD(ALL, "+argument+")"+add)
		if slices.Contains(got, "threads") != want {
			t.Errorf("%s: got %v", argument, got)
		}
	}
}
