package corpus

import (
	"strings"
	"testing"

	"github.com/restructure/restructure/corpus/internal/harness"
)

// bigBlocks names 24 MB of COMMON in a region, in a loop and in an array statement, and as much of an EQUIVALENCE.
const bigBlocks = `      MODULE SHARED
      COMMON /BIG/ A(3000000), B(3000000)
      END
      USE SHARED
      USE ISO_FORTRAN_ENV
      REAL E(6000000), F(10)
      EQUIVALENCE (E, F)
      DO I = 1, 3000000
         A(I) = MOD(I, 7)
      END DO
      DO I = 1, 3000000
         B(I) = A(3000001 - I)
      END DO
      PRINT *, INT(B(2))
      DO I = 1, 6000000
         E(I) = MOD(I, 5)
      END DO
      PRINT *, INT(F(3))
      CALL TWICE(3000000)
      A = ABS(B) + A
      PRINT *, INT(A(2))
      IF (A(2) .LT. 0) PRINT *, COMPILER_OPTIONS()
      END
      SUBROUTINE TWICE(N)
      USE SHARED
      INDEX = 2
      DO I = 1, N
         B(I) = INDEX*B(I)
      END DO
      END
`

func TestBigBlocksStayOffTheStacksAtEveryLevel(t *testing.T) {
	t.Parallel()
	dir := harness.Dir(t.TempDir())
	if err := dir.Write(map[string]string{"in.f": bigBlocks}); err != nil {
		t.Fatal(err)
	}
	text, err := product.Rewrite(dir, "in.f")
	if err != nil || strings.Count(text, "OMP PARALLEL") < 3 {
		t.Fatalf("the loops did not get threads: %v\n%s", err, text)
	}
	if err := dir.Write(map[string]string{"out.f": text}); err != nil {
		t.Fatal(err)
	}
	if again, err := product.Rewrite(dir, "out.f"); err != nil || again != text {
		t.Errorf("a second run changes the text: %v\n%s", err, again)
	}
	if err := harness.Dir(dir.Path("lib-OLD")).Write(nil); err != nil {
		t.Fatal(err)
	}
	for _, levels := range [][]string{nil, {"-O2", "-O0"}, {"-O1"}, {"-I", "lib-OLD"}} {
		build := harness.Build{Name: "blocks", Flags: append(levels, "-fopenmp")}
		program, err := build.Make(dir, harness.GFortran, "out.f")
		if err != nil {
			t.Fatal(err)
		}
		out, err := program.Run(2, "")
		if got := strings.Join(strings.Fields(out.Stdout), " "); err != nil || got != "2 3 6" {
			t.Errorf("%q: it prints %q, want 2 3 6: %v", levels, got, err)
		}
	}
}

func TestASecondRunLeavesTheLocalsOfAPureRoutineAlone(t *testing.T) {
	t.Parallel()
	const source = `pure function f(x) result(y)
  real, intent(in) :: x
  real :: y, fits(30000), huge1(200000)
  fits = x
  huge1 = x
  y = sum(fits) + huge1(int(x))
end function
`
	dir := harness.Dir(t.TempDir())
	rewrite := func(text string) string {
		if err := dir.Write(map[string]string{"in.f90": text}); err != nil {
			t.Fatal(err)
		}
		text, err := product.Rewrite(dir, "in.f90")
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	once := rewrite(source)
	if twice := rewrite(once); once == source || twice != once {
		t.Errorf("the first run gives\n%s\nand the second\n%s", once, twice)
	}
}
