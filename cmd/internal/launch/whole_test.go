package launch_test

import (
	"strings"
	"testing"
)

// scratchProgram keeps its work space in COMMON, where a routine of another file fills it.
var scratchProgram = files{
	"main.f": `      PROGRAM MAIN
      REAL*8 A(300,300)
      CALL SWEEP(300, A)
      CALL FINISH(A)
      END
`,
	"sweep.f": `      SUBROUTINE SWEEP(N, A)
      REAL*8 A(300,300), W(300)
      COMMON /WORK/ W
      DO 20 J = 1, N
         CALL FILL(J, N + 1 - J)
         A(1,J) = 0
         DO 10 I = 1, N + 1 - J
   10    A(1,J) = A(1,J) + W(I)
         CALL CLEAR(N - 1, A(2,J))
   20 CONTINUE
      END
`,
	"fill.f": `      SUBROUTINE FILL(J, N)
      REAL*8 W(300)
      COMMON /WORK/ W
      DO 10 I = 1, N
   10 W(I) = I + J
      END
`,
	"clear.f": `      SUBROUTINE CLEAR(N, X)
      REAL*8 X(N)
      DO 10 I = 1, N
   10 X(I) = 0
      END
`,
	"finish.f": `      SUBROUTINE FINISH(A)
      REAL*8 A(300,300), W(300)
      COMMON /WORK/ W
      PRINT *, INT(SUM(A))
      END
`,
	"Makefile": "prog: main.o sweep.o fill.o clear.o finish.o\n\t$(FC) -o $@ $^\n",
}

func TestANewReaderOfScratchIsSeen(t *testing.T) {
	p := newProject(t, scratchProgram)
	const build = "make -s FC='restructure --min-work=0 --context=*.f gfortran'"
	serial := func() string { return p.run("gfortran -w *.f -o serial; ./serial") }
	p.run(build)
	p.expectThreads("sweep.o", true)
	p.expectThreads("clear.o", false) // it is only called from threads
	p.agrees("./prog", serial())

	p.write(files{"finish.f": strings.Replace(scratchProgram["finish.f"], "INT(SUM(A))", "INT(SUM(A)), INT(W(7))", 1)})
	p.says("rm finish.o; "+build, 0, "sweep.o is stale")
	p.agrees("./prog", serial())
}

func TestAProgramThatForksGetsNoThreads(t *testing.T) {
	const product = `void product(int n, double (*restrict a)[500], double (*restrict b)[500], double (*restrict c)[500])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i][j] += a[i][k] * b[k][j];
}
`
	p := newProject(t, files{"plain.c": product, "forks.c": product + "int fork(void);\nint child(void) { return fork() == 0; }\n"})
	p.run("restructure gcc -c plain.c; restructure gcc -c forks.c")
	p.expectThreads("plain.o", true)
	p.expectThreads("forks.o", false)
}
