package launch_test

import "testing"

// With a long of 4 bytes this loop is a recurrence.
const stepsByLong = `void halve(int n, float *a) {
  for (int i = 0; i < n; i++)
    a[sizeof(long) * i + 4] = a[sizeof(long) * i] / 2;
}
`

func TestNarrowTargetsAreCompiledUntouched(t *testing.T) {
	p := newProject(t, files{
		"halve.c": stepsByLong, "scale.f": scaleRoutine,
		"i686-gfortran": "#!/bin/sh\nexec gfortran -m32 \"$@\"\n",
	})
	for _, command := range []string{
		"clang-19 -target armv7-linux-gnueabihf -c halve.c",
		"mips64-linux-gnuabi64-gcc -mabi=n32 -c halve.c",
		"./i686-gfortran -c scale.f",
	} {
		p.says("restructure --min-work=0 "+command+" -o narrow.o", 0, "untouched: .* is not supported")
		p.expectThreads("narrow.o", false)
	}
	p.run("restructure --min-work=0 clang-19 --target=aarch64-linux-gnu -c halve.c")
	p.expectThreads("halve.o", true)
}

func TestFortranGetsTheTargetsMacros(t *testing.T) {
	p := newProject(t, files{"order.F": `      INTEGER A(0:1000)
#if __FLOAT_WORD_ORDER__ == 4321 && !defined __GFC_REAL_10__
#define GAP 1
#else
#define GAP 0
#endif
      A = 0
      DO I = 0, 999
#if GAP
         A(I+1) = A(I) + 1
#else
         A(I) = A(I) + 1
#endif
      END DO
      PRINT *, A(999), __BYTE_ORDER__
      END
`})
	p.prints("restructure -mips4 order.F; "+qemu+"./a.out", "999 4321")
	p.says("restructure mips64-linux-gnuabi64-gfortran -pfa list -c order.F; grep -i 'may read' order.l", 0)
	p.says("restructure gfortran -pfa list -c order.F; grep -i 'may read' order.l", 1)
}

func TestOutputSurvivesAnotherHeader(t *testing.T) {
	p := newProject(t, files{"sizes.h": `typedef double real;
typedef int count;
struct pair { real x, y; };
enum { STEP = 2 };
static const int gap = 2;
#define SUM 1 + 1
`, "main.c": `#include <stdio.h>
#include "sizes.h"
static unsigned a[90000], sum;
#define NEXT(to, from) a[to] = 3 * a[from] + i
int main(void) {
  unsigned *p = a;
  for (int i = 0; i < 4000; i++) {
    *p = i;
    p += sizeof(struct pair);
  }
  for (int i = 0; i < 4000; i++) NEXT(sizeof(real) * i + 4, sizeof(real) * i);
  for (int i = 0; i < 4000; i++) NEXT(STEP * i + 1, STEP * i);
  for (int i = 0; i < 4000; i++) NEXT(gap * i + 1, gap * i);
  for (int i = 0; i < 4000; i++) NEXT((SUM * 3) * i + 3, (SUM * 3) * i);
  for (int i = 0; i < 4000; i++) NEXT(i + SUM, i + 2);
  count k = 0;
  for (int i = 0; i < 4000; i++) {
    a[k] += i;
    k += 3;
  }
  for (int i = 0; i < 90000; i++) sum = 7 * sum + a[i];
  printf("%u\n", sum);
}
`})
	p.prints("restructure --min-work=0 main.c -o out.c; grep -c 'omp parallel' out.c", "6")
	p.says("cat out.c", 0, `sizeof\(count\) >= 4`)
	p.run("sed -i 's/double/float/; s/int count/unsigned char count/; s/= 2/= 1/; s/1 + 1/3 + 0/' sizes.h")
	p.run("gcc -fopenmp out.c -o after")
	p.agrees("./after", p.run("gcc main.c -o before; ./before"))
}
