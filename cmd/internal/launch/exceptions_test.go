package launch_test

import "testing"

// Every operation here would raise a flag if it ran ahead of its test.
const guardedOperations = `#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <stdio.h>
double x[90], y[90], zero;
int k[90];
int main(void) {
  const double values[] = {0, 1, -4, 0x1p1000, NAN};
  for (int i = 0; i < 90; i++) x[i] = values[i % 5];
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
  for (int i = 0; i < 90; i++) if (i % 5 == 1) y[i] = sqrt(x[i]) / x[i];
  for (int i = 0; i < 90; i++) y[i] += isless(x[i], 9) ? x[i] * x[i] : 1;
  for (int i = 0; i < 90; i++) if (isfinite(x[i]) && x[i] < 9) k[i] = x[i];
  for (int i = 0; i < 90; i++) if (k[i] > 9) y[i] = 1 / zero;
  printf("%g %d %lu", y[86], k[87], (unsigned long)(x[1] * 0x1p63));
  fedisableexcept(FE_ALL_EXCEPT);
  for (int i = 0; i < 2; i++) {
    feclearexcept(FE_ALL_EXCEPT);
    y[i] = 1 / 0.0;
    printf(" %d", fetestexcept(FE_DIVBYZERO) != 0);
  }
}
`

func TestWatchedExceptionsAreRaisedWhereTheSourceRaisesThem(t *testing.T) {
	p := newProject(t, files{"guards.c": guardedOperations})
	for _, level := range []string{"-O2", "-O3"} {
		p.prints("restructure -mips4 "+level+" guards.c; "+qemu+"./a.out", "2 -4 9223372036854775808 1 1")
	}
}

func TestStopNamesNoFlagOfOurMaking(t *testing.T) {
	const start = `      COMMON X(90), Y(90), D, M, L(90)
      LOGICAL L
      DO I = 1, 90
         X(I) = MOD(I, 3) - 1
      END DO
      DO I = 1, 90
`
	const end = "      END DO\n      STOP\n      END\n"
	p := newProject(t, files{
		"domains.f": start + `         IF (ABS(X(I)) .GT. 1E-9) Y(I) = 1/X(I)
         IF (X(I) .GE. 0) Y(I) = Y(I) + SQRT(X(I))
         IF (D .NE. 0) Y(I) = Y(I) + 1/D
         Y(I) = Y(I) + MERGE(2/X(I), 0., X(I) .NE. 0)
      END DO
      DO I = 1, 90
         L(I) = M .NE. 0 .AND. I/M .GT. 1
` + end,
		"overflow.f": start + "         IF (X(I) .EQ. 0) Y(I) = (X(I)*1E30)**2\n" + end,
	})
	p.prints("restructure -mips4 domains.f; "+qemu+"./a.out", "")
	p.prints("restructure -mips4 --roundoff=0 overflow.f; "+qemu+"./a.out", "")
	p.says("restructure -S --roundoff=0 overflow.f; grep -c 'Pipelined loop' overflow.s", 0, "2")
}

// In order, the ones are lost beside 2**24. Partial sums would keep some.
func TestSingleSumsKeepTheirOrderInThePipeline(t *testing.T) {
	p := newProject(t, files{"sum.f": `      COMMON X(1000)
      X = 1
      X(1) = 2**24
      S = 0
      DO I = 1, 1000
         S = S + X(I)
      END DO
      PRINT '(I9)', INT(S) - 2**24
      END
`})
	p.prints("restructure -mips4 --skip=sum.f sum.f; "+qemu+"./a.out", "0")
	p.says("restructure -mips4 --skip=sum.f --roundoff=3 sum.f; "+qemu+"./a.out", 0, "[1-9]")
}

// Each of two partial sums would overflow, although the sum never passes 1E308.
func TestInterleavedSumsMakeNoNaN(t *testing.T) {
	p := newProject(t, files{"sum.c": `#include <stdio.h>
double x[999], y[999];
double total(int n) {
  double s = 0;
  for (int i = 0; i < n; i++) s += x[i];
  return s;
}
double running(int n) {
  double s = 0;
  for (int i = 0; i < n; i++) y[i] = y[i] + 1, s += x[i];
  return s;
}
int main(void) {
  for (int i = 0; i < 999; i++) x[i] = i % 2 ? -1e308 : 1e308;
  printf("%g %g %g", total(998), total(999), running(998));
  for (int i = 0; i < 999; i++) x[i] = i;
  printf(" %g %g\n", total(999), y[0]);
}
`})
	p.prints("restructure -mips4 --skip=sum.c sum.c; "+qemu+"./a.out", "0 1e+308 0 498501 1")
	p.says("restructure -S --skip=sum.c sum.c -o -", 0, "the partial results are sound")
}
