package launch_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/restructure/restructure/transform/tuning"
)

func TestBackEndJoinsObjectsAtTheLink(t *testing.T) {
	const fc = "restructure --target=mips4 gfortran "
	p := newProject(t, files{
		"main.f": `      PROGRAM MAIN
      REAL*8 X(100000), BLEND
      DO I = 1, 100000
         X(I) = BLEND(DBLE(I), 1D0)
      END DO
      PRINT '(2F9.2)', X(1), X(100000)
      END
`,
		"lib/blend.f": `      REAL*8 FUNCTION BLEND(X, Y)
      REAL*8 X, Y
      INCLUDE 'weight.h'
      BLEND = X + W*(Y - X)
      END
`,
		"lib/weight.h": "      PARAMETER (W = 0.25)\n",
	})
	p.run(fc + "-c main.f; cd lib; " + fc + "-c blend.f; ar rc libblend.a blend.o")
	const countThreads = "mips64-linux-gnuabi64-nm prog | grep -c 'GOMP_parallel' || true"
	for _, main := range []string{"main.o", "main.f"} {
		p.run(fc + main + " -Llib -lblend -o prog")
		p.prints("OMP_NUM_THREADS=2 "+qemu+"./prog", "1.00 75000.25")
		p.prints(countThreads, "1")
	}
	// An object whose source has changed is linked as it is.
	p.write(files{"lib/weight.h": "      PARAMETER (W = 0.5)\n"})
	p.run("XDG_CACHE_HOME=$PWD/other " + fc + "main.o lib/blend.o -o prog")
	p.prints(qemu+"./prog", "1.00 75000.25")
	p.prints(countThreads, "0")
}

func TestFlagsAndPlansOutlastTheLink(t *testing.T) {
	p := newProject(t, files{
		"main.f": `      REAL*8 X(99), Y(99)
      COMMON X, Y
      READ *, X(50)
      CALL INVERT(99, X, Y)
      PRINT '(F4.2)', Y(50)
      CALL UNSAFE(99, X, Y)
      END
`,
		"invert.f": `      SUBROUTINE INVERT(N, X, Y)
      REAL*8 X(N), Y(N)
      DO I = 1, N
         IF (X(I) .GT. 1) Y(I) = 1/X(I)
      END DO
      END
      SUBROUTINE UNSAFE(N, X, Y)
      REAL*8 X(N), Y(N)
      IF (X(50) .EQ. 2) Y(1) = 1/X(1)
      END
`,
		"unused.f":  "      SUBROUTINE UNUSED\n      CALL ABSENT\n      END\n",
		"cold.plan": (&tuning.Plan{Threads: 2}).String(),
	})
	const size = "mips64-linux-gnuabi64-size prog | awk 'NR > 1 { print $1 }'"
	sizes := map[string]int{}
	for _, plan := range []string{"", "--plan=cold.plan"} {
		fc := "restructure --target=mips4 " + plan + " gfortran -ffpe-trap=zero -fno-backtrace "
		p.run(fc + "-c main.f invert.f unused.f; ar rc all.a unused.o invert.o; " + fc + "main.o all.a -o prog")
		p.prints("echo 4 | "+qemu+"./prog", "0.25")
		p.says("ulimit -c 0; echo 2 | "+qemu+"./prog || echo trapped", 0, "trapped")
		sizes[plan], _ = strconv.Atoi(strings.TrimSpace(p.run(size)))
	}
	if sizes["--plan=cold.plan"] >= sizes[""] {
		t.Errorf("the plan leaves the code no smaller: %v", sizes)
	}
}
