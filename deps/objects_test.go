package deps_test

import "testing"

// moduleTable holds the statements of a module's first procedure, and the facts about its first loop.
type moduleTable []struct{ name, statements, want string }

const module = `MODULE OBJECTS
	; TYPE CELL; REAL, ALLOCATABLE :: FLUX(:), OLD(:); REAL, POINTER :: VIEW(:); REAL PULL(3); INTEGER AT; END TYPE
	; REAL, ALLOCATABLE :: LEVEL(:); REAL, POINTER :: NEAR(:), FAR(:)
	; INTERFACE; PURE REAL FUNCTION UNSEEN(X); REAL, INTENT(IN) :: X; END FUNCTION; END INTERFACE
	; CONTAINS; SUBROUTINE TEST(N, C, ONE, A, B, T, U)
	; TYPE(CELL) C(:), ONE; REAL A(:,:), B(:); REAL, TARGET :: T(:), U(:)
	; REAL, ALLOCATABLE :: W(:); REAL, POINTER :: P(:), Q(:); `

func (table moduleTable) check(t *testing.T) {
	for _, row := range table {
		t.Run(row.name, func(t *testing.T) {
			if got := analyseFile(t, module+row.statements+"; END SUBROUTINE", false).facts(); got != row.want {
				t.Errorf("%s\n got %q\nwant %q", row.statements, got, row.want)
			}
		})
	}
}

func each(body string) string { return "DO I = 2, N; " + body + "; END DO" }

func TestComponents(t *testing.T) {
	const same = "; END SUBROUTINE; SUBROUTINE F(X, Y); TYPE(CELL) X, Y; X%FLUX(1) = Y%FLUX(1)"
	moduleTable{
		{"a record each", each("C(I)%FLUX(1) = C(I-1)%OLD(1)"), ""},
		{"the record before", each("C(I)%FLUX(1) = C(I-1)%FLUX(1)"), "carried C%FLUX"},
		{"pointers may meet", each("C(I)%VIEW(1) = I*C(I)%VIEW(1)**2"), "carried C"},
		{"a neighbour is stored", each("ONE%PULL(1) = I; B(ONE%AT + I) = 0"), "element ONE%PULL(1)"},
		{"in a callee", each("CALL F(C(2*I), C(2*I+1))") + same, ""},
		{"in a callee, before", each("CALL F(C(I), C(I-1))") + same, "carried C%FLUX"},
		{"work space", each("ONE%FLUX(:) = B(I); A(:,I) = ONE%FLUX"), "private FLUX rewritten"},
		{"a sum into all records", each("C(C(I)%AT)%PULL(2) = C(C(I)%AT)%PULL(2) + 1"), "reduction + PULL"},
	}.check(t)
}

func TestSectionsAndInterfaces(t *testing.T) {
	const callee = "; END SUBROUTINE; SUBROUTINE F(X, K); INTEGER, OPTIONAL :: K; "
	const shift, first = callee + "REAL X(0:); X(1) = X(0)", callee + "REAL X(*); X(K) = 0"
	moduleTable{
		{"a row each", each("CALL F(A(I,:))") + shift, ""},
		{"pairs", each("CALL F(B(2*I:2*I+1))") + shift, ""},
		{"overlapping pairs", each("CALL F(B(I:I-1:-1))") + shift, "carried B"},
		{"copied in and out", each("CALL F(B, I)") + first, "carried B"},
		{"contiguous", each("CALL F(LEVEL, I)") + first, ""},
		{"absent", each("CALL F(B(I))") + callee + "IF (PRESENT(K)) STOP", ""},
		{"present", each("CALL F(B(I), I)") + callee + "IF (PRESENT(K)) STOP", "obstacle"},
		{"pure", each("B(I) = UNSEEN(B(I))"), ""},
		{"pure may read a module", each("LEVEL(I) = UNSEEN(B(I))"), "carried LEVEL"},
		{"an inquiry reads nothing", each("B(I) = SIZE(B)"), ""},
	}.check(t)
}

func TestPointersAndAllocation(t *testing.T) {
	moduleTable{
		{"two pointers", each("NEAR(I) = FAR(I)"), "condition"},
		{"no target", each("NEAR(I) = B(I)"), ""},
		{"two targets", each("T(I) = U(I)"), "condition"},
		{"other origins", "ALLOCATE (P(N)); Q => T; " + each("P(I) = Q(I-1)"), ""},
		{"one origin", "ALLOCATE (P(N)); Q => P; " + each("P(I) = Q(I-1)"), "condition"},
		{"a cursor", each("P => T(2*I:); P(1) = P(2)"), "private P"},
		{"a cursor that looks back", each("P => T(I-1:); P(2) = P(1)"), "carried P, private P"},
		{"a pointer's own block", each("ALLOCATE (P(I)); P(1) = I; B(I) = P(1); DEALLOCATE (P)"), "private P"},
		{"allocated and freed", each("ALLOCATE (W(I)); W(1) = I; B(I) = W(1); DEALLOCATE (W)"), "private W"},
		{"assigned anew", each("W = A(:I,I); B(I) = W(1)"), "private W"},
		{"may keep its bounds", "ALLOCATE (W(0:2)); " + each("W = A(:I,I); B(I) = W(1)"), "carried W, carried W"},
		{"a name for a record", each("ASSOCIATE (X => C(I)); X%AT = X%AT + 1; END ASSOCIATE"), ""},
		{"a selector that moves", each("K = I; ASSOCIATE (X => B(K)); K = 1; X = 0; END ASSOCIATE"), "obstacle"},
	}.check(t)
}
