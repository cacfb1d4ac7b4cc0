package fortran

import (
	"strings"
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

type testCase struct{ source, want string }

// Each source lacks its last END, and want is the body of its last routine.
var bodyCases = []testCase{
	// Fixed form.
	{"D O 1 0 I = 1 . 5", "(= DO10I 1.5)"},
	{"DO10E1=1,5|10 CONTINUE", "(loop E1 (~r4 1) (~r4 5) {@10: (continue)})"},
	{"I = 1 +|^C comment|^|^     &2 ! two", "(= I (+ 1 2))"},
	{"^\tI = 1|^\t1+ 2|^10\tJ = 3\r", "(= I (+ 1 2)) @10: (= J 3)"},
	{"^\xef\xbb\xbf      I =                                                              1CARD0010", "(= I 1)"},
	{"^     0I = 1; J = 2", "(= I 1) (= J 2)"},
	{"^      PRINT *,                                                     'a!;|^     &b''c'", "(print unit fmt 'a!; b'c')"},
	{"REAL*8 H|CALL F(4HA'!), H)|1 FORMAT (1X2H)), A)", "(eval (call f_ 'A'!)' H)) (declaration (1X2H)),A))"},
	{"INTEGER IF(2), END|IF(1) = 2|IF (END .GT. 1) END = 1", "(= (index IF 1) 2) (if (> END 1) {(= END 1)})"},
	{"INCLUDE 'step.h'|Y = 2.", "(= X (~r4 1)) (= Y 2.)"},

	// Expressions.
	{"I = -J**2**K*3 - 1", "(= I (- (neg (* (** J (** 2 K)) 3)) 1))"},
	{"X = Y * -Z ** -2 * W", "(= X (* (* Y (neg (** Z (neg 2)))) W))"},
	{"IF (1.EQ.I.OR..NOT.1.E0.LT.X.EQV..TRUE.) STOP", "(if (eqv (or (== 1 I) (not (< 1.e0 X))) 1) {(stop)})"},
	{"COMPLEX Z|X = Z*1D0 + (1, 2.)", "(= X (~r4 (+ (* (~z16 Z) (~z16 1e0)) (~z16 (cmplx:z8 (~r4 1) 2.)))))"},
	{"X = 2**Y + (I)", "(= X (+ (** (~r4 2) Y) (~r4 (paren I))))"},
	{"CHARACTER*4 S, T(2)|S(2:) = T(1)(:2) // 'x'", "(= (substring S 2) (// (substring (index T 1) 2) 'x'))"},
	{"REAL A(9), B(2,9)|A(::2) = B(1,2:6) + I", "(= (index A (: _ _ 2)) (+ (index B 1 (: 2 6 _)) (~r4 I)))"},
	{"REAL A(2)|A = (/ (I, I = 1, 2) /)|A(X) = 1", "(= A (~r4[1] (aggregate (do I 1 2 I)))) (= (index A (~i4 X)) (~r4 1))"},
	{"I = IAND(J, Z'FF') + 1_8", "(= I (~i4 (+ (~i8 (iand:i4 J 255)) 1)))"},

	// Intrinsics, and what hides them.
	{"I = IABS(MOD(I, 2)) + MAX1(X, Y)", "(= I (+ (abs:i4 (mod:i4 I 2)) (i4 (max:r4 X Y))))"},
	{"COMPLEX*16 Z|Z = DCMPLX(X) + CMPLX(I, KIND=8) * CDABS(Z)", "(= Z (+ (z16 X) (* (z16 I) (~z16 (abs:r8 Z)))))"},
	{"X = FLOAT(I) + DBLE(I) + REAL(I, 8)", "(= X (~r4 (+ (+ (~r8 (r4 I)) (r8 I)) (r8 I))))"},
	{"REAL A(2,2), B(2)|B = SUM(A, DIM=1) + SUM(A)", "(= B (+ (sum:r4[1] A 1) (sum:r4 A)))"},
	{"X = SIGN(B=X, A=Y)", "(= X (sign:r4 Y X))"},
	{"EXTERNAL SIN|REAL COS(2)|X = SIN(X) + COS(1)", "(= X (+ (call sin_ X) (index COS 1)))"},
	{"SUBROUTINE S(SQRT)|X = SQRT(X)", "(= X (call SQRT X))"},
	{"X = RAND()|CALL SECOND(X)", "(= X (call _gfortran_rand)) (eval (call _gfortran_second X))"},
	{"ABS(T) = T*T + C|X = ABS(Y + 1.)", "(= X (inline (+ (* (+ Y 1.) (+ Y 1.)) C)))"},
	{"F(T) = T*T|K(T) = F(T)|X = F(G(Y))|I = K(X)", "(= X (opaqueexpr (call g_ Y))) (= I (inline (~i4 (inline (* X X)))))"},

	// Control.
	{"DO 1 I = 1, N|DO 1, J = N, 1, -1|1 K = J", "(loop I 1 N {(loop J N 1 (neg 1) {@1: (= K J)})})"},
	{"DO 1 WHILE (I < 2)|GO TO 1|1 END DO", "(while (< I 2) {(goto @1) @1:})"},
	{"IF (I > 0) THEN|GO TO 1|ELSE IF (I < 0) THEN|J = 1|ELSE|J = 2|1 END IF", "(if (> I 0) {(goto @1)} {(if (< I 0) {(= J 1)} {(= J 2) @1:})})"},
	{"1 I = I + 1|IF (I - 9) 1, 2, 2|2 GO TO (3, 3) I|3 STOP 1", "(cycle {@1: (= I (+ I 1)) (branch (- I 9) @1 @2 @2)}) @2: (branch I @3 @3) @3: (stop 1)"},
	{"ASSIGN 1 TO K|ASSIGN 2 TO K|GO TO K|1 PAUSE|2 FORMAT (A)", "(= K @1) (= K @2) (branch K @1) @1: (pause) (declaration (A))"},
	{"SELECT CASE (I)|CASE (1, 3:)|J = 1|CASE DEFAULT|END SELECT", "(switch I @0 @0 @0 {@0: (= J 1) (goto @0) @0: (goto @0)})"},
	{"B: BLOCK|INTEGER X|X = 1|EXIT B|END BLOCK B|X = 1", "(block {(= X 1) (goto @0) @0:}) (= X (~r4 1))"},
	{"SUBROUTINE S(*)|CALL T(*1, %VAL(I))|ENTRY E|1 RETURN 1", "(eval (call t_ @1 (paren I)) @1) (entry e_) @1: (return 1)"},

	// Input and output.
	{"REAL A(9)|READ (5, 1, END=2, IOSTAT=K) (A(I), I = 1, N)|1 FORMAT (F5.0)|2 REWIND 5",
		"(read unit fmt end iostat! 5 K (do I 1 N (index A I)) @2) (declaration (F5.0)) @2: (rewind unit 5)"},
	{"CHARACTER S|WRITE (S, '(I1)') I|INQUIRE (FILE=S, NUMBER=I)|END FILE (1)", "(write unit! fmt S '(I1)' I) (inquire file number! S I) (endfile unit 1)"},
	{"NAMELIST /G/ X, Y|READ (*, G)", "(read unit nml X Y)"},

	// What is not modelled.
	{"REAL A(2), B(2)|WHERE (A > 0)|B = 1|ELSEWHERE|A = C|END WHERE", "(opaque (> A (~r4 0)) B (~r4 1) A C)"},
	{"REAL A(2)|FORALL (I = 1:N) A(I) = 0", "(opaque I 1 N (index A I) (~r4 0))"},
	{"REAL, ALLOCATABLE :: A(:)|ALLOCATE (A(N), STAT=K)", "(opaque A N K)"},
	{"REAL A(2)|DO CONCURRENT (I = 1:2)|A(I) = X|END DO", "(opaque I 1 2 {(= (index A I) X)})"},
	{"TYPE T(K)|INTEGER, KIND :: K|REAL X(2)|END TYPE|TYPE(T(4)) V|V%X(I) = 1", "(opaque (opaqueexpr (opaqueexpr V) I) 1)"},
	{"USE AWAY|REAL X|X = F(1)|CALL G", "(opaque X (opaqueexpr F 1)) (opaque G)"},

	// Modules and interfaces.
	{"MODULE M|CONTAINS|INTEGER FUNCTION F(A, B)|END FUNCTION|END|USE M|I = F(X, Y)|I = F(B=X, A=Y)", "(= I (call __m_MOD_f X Y)) (= I (call __m_MOD_f Y X))"},
	{"INTERFACE G|SUBROUTINE G(X)|END|END INTERFACE|CALL G(1)", "(opaque 1)"},
	{"INTERFACE|SUBROUTINE P(I) BIND(C)|VALUE I|END|END INTERFACE|CALL P(K)", "(eval (call p (paren K)))"},
	{"SUBROUTINE S|CONTAINS|SUBROUTINE A|END SUBROUTINE|SUBROUTINE B|CALL A|END SUBROUTINE", "(eval (call s_.a))"},
	{"USE OMP_LIB|X = OMP_GET_WTIME()", "(= X (~r4 (call omp_get_wtime_)))"},
	{"IMPLICIT NONE|INCLUDE 'omp_lib.h'|CALL OMP_SET_NUM_THREADS(OMP_GET_NUM_PROCS())", "(eval (call omp_set_num_threads_ (call omp_get_num_procs_)))"},

	// Directives.
	{"^C$OMP PARALLEL DO PRIVATE(T)|^C$OMP& REDUCTION(.OR.:L) SCHEDULE(STATIC,2)|DO 1 I = 1, 2|1 CONTINUE|^C$    J = 1",
		"(parallel for private,T reduction:||,L schedule:static 2 {(loop I 1 2 {@1: (continue)})}) (= J 1)"},
	{"COMMON /B/ P, Q|^!$omp parallel if(n>1) copyin(/b/)|^*$omp do|DO I = 1, 2|^!$omp atomic|K = I|END DO|^!$omp end do nowait|^!$omp barrier|^!$omp end parallel",
		"(parallel if copyin,P,Q (> n 1) {(for nowait {(loop I 1 2 {(atomic {(= K I)})})}) (barrier)})"},
	{"^!$OMP SECTIONS|I = 1|^!$OMP SECTION|I = 2|^!$OMP END SECTIONS", "(sections {(= I 1) (section {(= I 2)})})"},
	{"^C$DOACROSS LOCAL(I),|^C$& SHARE(X)|DO I = 1, 2|END DO", "(parallel for {(loop I 1 2)})"},

	// The preprocessor.
	{"^#define SQ(x) ((x)*(x))|I = SQ(SQ(|^J)) /* gone */", "(= I (paren (* (paren (paren (* (paren J) (paren J)))) (paren (paren (* (paren J) (paren J)))))))"},
	{"^#define N 2+3|I = N|I = N*2|PRINT *, 'N'", "(= I (paren N)) (= I (+ 2 (* 3 2))) (print unit fmt 'N')"},
	{"^#if !defined _OPENMP|not Fortran|^#elif __GNUC__ > 4 && (1 ? 2 : 0)|I = 1|^#else|I = 2|^#endif", "(= I 1)"},
	{"^#include \"guard.inc\"|^#define JOIN(a) a/**/1\\|^2|JOIN(K) = G", "(= K12 G)"},
}

func TestBodies(t *testing.T) {
	for _, c := range bodyCases {
		file, err := readText(cards(c.source+"|END"), Options{Preprocess: needsCpp(c.source)})
		if err != nil {
			t.Errorf("%s\n%v", c.source, err)
		} else if got := dumpList(lastRoutine(file).Body); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

// Here want lists the variables of the last routine.
var variableCases = []testCase{
	{"SUBROUTINE S(A, N, V)|IMPLICIT REAL*8 (A-H), LOGICAL (L)|DIMENSION A(N,*)|INTEGER*8 N|VALUE V|L = B > 0",
		"A r8[2] ref; N i8 ref; V r4 auto; L l4 auto; B r8 auto"},
	{"SUBROUTINE S(A, B)|REAL, INTENT(IN), OPTIONAL :: A|REAL, TARGET, VOLATILE :: B|REAL, POINTER :: P",
		"A r4 ref optional const; B r4 ref reachable volatile; P r4 indirect"},
	{"SUBROUTINE S(N)|REAL A(N), B(2)|SAVE", "N i4 ref; A r4[1] auto; B r4[1] static"},
	{"CHARACTER*3 A, B*(2+3), C(2)*1|BYTE D|DOUBLE COMPLEX E|REAL F*8", "A c3 auto; B c5 auto; C c1[1] auto; D i1 auto; E z16 auto; F r8 auto"},
	{"CHARACTER C|REAL*8 D|COMMON I /B/ C, D // J", "C c1 globalB; D r8 globalB+8; I i4 global//; J i4 global//+4"},
	{"REAL A(4), B(0:1,2)|EQUIVALENCE (A(1), B(1,2))|SAVE A", "A r4[1] static+12 unlistable; B r4[2] static unlistable"},
	{"FUNCTION F()|INTEGER G|ENTRY G()", "F r4 auto unlistable; G i4 auto unlistable"},
	{"REAL A(2,3)|INTEGER :: K(2) = [4, 5], L/6/|DATA ((A(I,J), I=1,2), J=1,3,2) /3*1., -2./",
		"A r4[2] static 0:2*1. 16:1*1. 20:1*(neg 2.); K i4[1] static 0:1*4 4:1*5; L i4 static 0:1*6"},
	{"CHARACTER*4 S|REAL A(4)|X = 1|DATA S(2:3), A(2::2), X /'a', 2*0., 1/", "S c4 static 1:1*(~c2 'a'); A r4[1] static 4:1*0. 12:1*0.; X r4 static 0:1*(~r4 1)"},
	{"INCLUDE 'size.h'|PARAMETER (M = NMAX+1, K = 2)", "NMAX i4 =10 configurable; M i4 =(+ NMAX 1) configurable; K i4 =2"},
	{"^#define N 4|PARAMETER (M = N)", "M i4 =N configurable; N i4 =4 configurable"},
	{"USE ISO_FORTRAN_ENV|PARAMETER (K = SELECTED_REAL_KIND(P=10))|REAL(K) X|INTEGER(INT64) I", "K i4 =8; INT64 i4 =8; X r8 auto; I i8 auto"},
	{"POINTER (P, V(2))|P = LOC(X)", "P i8 auto unlistable; V r4[1] indirect unlistable; X r4 auto reachable"},
	{"NAMELIST /G/ X|F(T) = T + Y", "X r4 auto unlistable; Y r4 auto unlistable"},
	{"COMMON /B/ X|^C$OMP THREADPRIVATE(/B/)", "X r4 globalB unlistable"},
	{"MODULE M|PRIVATE H|INTEGER G, H, R|END|USE M, K => R|G = H + K + R", "G i4 global; H r4 auto; K i4 global unlistable; R r4 auto"},
	{"USE AWAY, ONLY: U|X = U", "X r4 auto; U ?0 indirect unlistable"},
	{"H = 1|CONTAINS|SUBROUTINE S|H = Y|END SUBROUTINE", "H r4 auto reachable; Y r4 auto"},
	{"H = 1|CONTAINS|SUBROUTINE S|USE AWAY|H = 2|END SUBROUTINE", "H ?0 indirect unlistable"},
	{"ASSOCIATE (A => X)|A = 1|END ASSOCIATE", "X r4 auto reachable; A r4 indirect unlistable"},
}

func TestVariables(t *testing.T) {
	for _, c := range variableCases {
		file, err := readText(cards(c.source+"|END"), Options{Preprocess: needsCpp(c.source)})
		if err != nil {
			t.Errorf("%s\n%v", c.source, err)
		} else if got := dumpVars(lastRoutine(file).Vars); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func needsCpp(source string) bool { return strings.Contains(source, "^#") }

func TestOptions(t *testing.T) {
	for _, c := range []struct {
		options Options
		testCase
	}{
		{Options{DefaultReal8: true}, testCase{"DOUBLE PRECISION D|X = D", "(= X (~r8 D))"}},
		{Options{DefaultReal8: true, DefaultDouble8: true}, testCase{"DOUBLE PRECISION D|X = D", "(= X D)"}},
		{Options{DefaultInteger8: true}, testCase{"I = X", "(= I (~i8 X))"}},
		{Options{LineLength: -1}, testCase{"I = 1" + strings.Repeat(" ", 200) + "2", "(= I 12)"}},
		{Options{Standard: "f95"}, testCase{"X = GAMMA(X)", "(= X (call gamma_ X))"}},
		{Options{OpenMP: true}, testCase{"^C$ 10 I = 1|^!$   & + 2", "@10: (= I (+ 1 2))"}},
		{Options{DebugLines: ir.DebugLinesAsCode}, testCase{"^D  10 I = 1|^d    & + 2", "@10: (= I (+ 1 2))"}},
		{Options{DebugLines: ir.DebugLinesAsComments}, testCase{"I = 1|^D    & + 2", "(= I 1)"}},
		{Options{IncludeDirs: []string{"lib"}}, testCase{"INCLUDE 'deep.h'|DEEP = 1", "(= DEEP 1)"}},
		{Options{Preprocess: true, ForcedIncludes: []string{"guard.inc"}, Macros: []Macro{{Name: "V", Value: "J"}, {Name: "W", Value: "K"}, {Name: "W", Undefine: true}}},
			testCase{"V = G|W = X", "(= J G) (= W X)"}},
	} {
		if got := dumpList(lastRoutine(mustRead(t, c.source+"|END", c.options)).Body); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}
