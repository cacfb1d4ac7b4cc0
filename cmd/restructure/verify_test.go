package main

import (
	"fmt"
	"strings"
	"testing"
)

// expectVerify runs verify on a standard input, and looks for phrases in all that it prints.
func expectVerify(t *testing.T, line, input string, status int, phrases ...string) string {
	t.Helper()
	var out strings.Builder
	got := run(strings.Fields("verify "+line), console{in: strings.NewReader(input), out: &out, err: &out})
	if got != status {
		t.Errorf("verify %s: the status is %d, not %d:\n%s", line, got, status, &out)
	}
	for _, phrase := range phrases {
		if !strings.Contains(out.String(), phrase) {
			t.Errorf("verify %s does not say %q:\n%s", line, phrase, &out)
		}
	}
	return out.String()
}

func TestVerifyRunsInACopyWithTheSameClock(t *testing.T) {
	before := files{
		"run/data": "3\n", "run/result": "keep me\n", "run/log": "old\n", "scale": "2\n",
		"run/src/size.inc": "      PARAMETER (M = 1000)\n",
		"run/src/twice.c":  "void twice_(int *n, double *a) {\n  for (int i = 0; i < *n; i++)\n    a[i] *= 2;\n}\n",
		"run/src/main.f": `      INCLUDE 'size.inc'
      DOUBLE PRECISION A(M), S
      CHARACTER*9 NAME
      INTEGER*8 TICKS
      READ *, N
      CALL GETARG(1, NAME)
      OPEN (1, FILE=NAME, STATUS='OLD')
      OPEN (2, FILE='../scale', STATUS='OLD')
      READ (1, *) K
      READ (2, *) L
      IF (N*K*L .NE. 6000) STOP 1
      CLOSE (1, STATUS='DELETE')
      DO 10 I = 1, N
   10 A(I) = 1D0/I
      CALL TWICE(N, A)
      S = 0
      DO 20 I = 1, N
   20 S = S + A(I)
      CALL CPU_TIME(T)
      CALL SYSTEM_CLOCK(TICKS)
      PRINT *, S, T, TICKS
      OPEN (3, FILE='result', FORM='UNFORMATTED')
      WRITE (3) N, S
      OPEN (4, FILE='log', POSITION='APPEND')
      WRITE (4, *) N
      END
`}
	inFolder(t, before)
	t.Run("", func(t *testing.T) {
		t.Chdir("run")
		expectVerify(t, "-O1 src/main.f src/twice.c -lm -- data", "1000\n", exitDone,
			"wrote log, result, standard output\n", "identical at 1, 2, 7 threads; 2 parallel",
			"equal within --tolerance=1e-08,1e-10 at 1, 2, 7 threads; 3 parallel", "speed-up:")
	})
	expectFiles(t, before)
}

// manyLoops returns a program whose every loop stands below a line, and is
// parallel but for one. It also returns the number of the line above that one.
func manyLoops(loops, wrong int, above string) (string, int) {
	text := fmt.Sprintf("      INTEGER A(200, %d), P(200), Q(200)\n      COMMON A, P, Q\n", loops) +
		"      READ *, K\n      P = [(I, I = 1, 200)]\n      Q = [(MAX(I - K, 1), I = 1, 200)]\n"
	line := 0
	for n := 1; n <= loops; n++ {
		from := "P"
		if n == wrong {
			from, line = "Q", strings.Count(text, "\n")+1
		}
		text += fmt.Sprintf("%s\n      DO I = 1, 200\n         A(I, %d) = A(%s(I), %[2]d) + I\n      END DO\n", above, n, from)
	}
	return text + "      PRINT '(I9)', A(200, :)\n      END\n", line
}

func TestVerifyBlamesADirective(t *testing.T) {
	text, line := manyLoops(6, 5, "!$OMP PARALLEL DO\n!$OMP& SHARED(A)")
	inFolder(t, files{"a.f": text})
	out := expectVerify(t, "-O0 a.f", "1\n", exitBadInput,
		"standard output differs at line 5\n    expected:     20100\n", fmt.Sprintf("a.f:%d:1: error: this directive in", line))
	if strings.Count(out, "at fault") != 1 {
		t.Errorf("one loop is at fault:\n%s", out)
	}
}

// The threads all store the same value, so only a sanitizer can tell.
const harmlessRace = `#include <stdio.h>
int a[100], seen;
int main(void) {
#pragma omp parallel for
  for (int i = 0; i < 100; i++)
    a[i] = i;
#pragma omp parallel \
    for
  for (int i = 0; i < 100; i++)
    seen = a[i] >= 0;
  printf("%d\n", seen);
  return 0;
}
`

func TestVerifyFindsARace(t *testing.T) {
	inFolder(t, files{"a.c": harmlessRace})
	expectVerify(t, "--race --threads=2 a.c", "", exitBadInput, "identical at 2 threads", "it has a data race", "a.c:10", "a.c:7:1: error: this directive in main")
}

func TestVerifyRefusesWhatItCannotJudge(t *testing.T) {
	inFolder(t, files{
		"pid.c":    "#include <stdio.h>\n#include <unistd.h>\nint main(void) { printf(\"pid %d\\nok\\n\", getpid()); return 0; }\n",
		"omp.c":    "#include <stdio.h>\nint main(void) {\n#ifdef _OPENMP\nputs(\"threads\");\n#endif\nputs(\"ok\");\nreturn 0;\n}\n",
		"silent.c": "int main(void) { return 0; }\n",
		"hangs.c":  "#include <unistd.h>\nint main(void) { return pause(); }\n",
		"fails.f":  "      STOP 3\n      END\n",
		"part.f":   "      CALL ELSEWHERE\n      END\n",
		"bad.f":    bad,
	})
	expectVerify(t, "pid.c", "", exitBadInput, "two runs of the original differ")
	expectVerify(t, "--ignore=^pid --cc=clang-19 pid.c", "", exitDone, "identical")
	expectVerify(t, "omp.c", "", exitBadInput, "No loop is at fault")
	expectVerify(t, "silent.c", "", exitBadInput, "nothing to compare")
	expectVerify(t, "--timeout=1ms hangs.c", "", exitBadInput, "the original did not end in 1ms")
	expectVerify(t, "fails.f", "", exitBadInput, "the original ended with exit status 3:\n    STOP 3")
	expectVerify(t, "part.f", "", exitBadInput, "the original does not build", "elsewhere_")
	expectVerify(t, "bad.f", "", exitBadInput, "bad.f:1:")
	expectVerify(t, "--fc=no-such-compiler part.f", "", exitBadInput, "cannot run no-such-compiler")
	for _, line := range []string{"", "--diff pid.c", "-c pid.c", "--threads=0 pid.c", "--tolerance=x pid.c", "--ignore=( pid.c", "--only=nowhere pid.c", "-x c -"} {
		expectVerify(t, line, "", exitBadUsage, "restructure: error: ")
	}
}

func TestVerifyLinksACloneFromAnotherFile(t *testing.T) {
	inFolder(t, files{
		"main.f": "      INTEGER A(50)\n      DO J = 1, 50\n         CALL FILL(J, A(J))\n      END DO\n      PRINT *, A\n      END\n",
		"fill.f": "      SUBROUTINE FILL(J, K)\n      INTEGER W(9)\n      COMMON /WORK/ W\n      DO I = 1, 9\n         W(I) = I*J\n      END DO\n      K = W(2) + W(7)\n      END\n",
	})
	if _, diff, _ := invoke("--min-work=0 --diff main.f fill.f"); !strings.Contains(diff, "a copy of FILL") {
		t.Fatalf("nothing is cloned:\n%s", diff)
	}
	expectVerify(t, "-O0 main.f fill.f", "", exitDone, "identical")
}

func TestVerifyBlamesAFalseAssertion(t *testing.T) {
	text, line := manyLoops(50, 37, "C*$* ASSERT DO (CONCURRENT)")
	inFolder(t, files{"a.f": text})
	expectVerify(t, "-O0 a.f", "0\n", exitDone, "identical at 1, 2, 7 threads; 52 parallel")
	out := expectVerify(t, "-O0 a.f", "1\n", exitBadInput, "standard output differs at line 37",
		fmt.Sprintf("a.f:%d:7: error: the loop over I in", line+1), fmt.Sprintf("a.f:%d: note: it trusts", line))
	if strings.Count(out, "at fault") != 1 {
		t.Errorf("one loop is at fault:\n%s", out)
	}
}

func TestVerifyBlamesSGIsDirectives(t *testing.T) {
	text, line := manyLoops(3, 2, "C$DOACROSS LOCAL(I),\nC$& SHARE(A)")
	inFolder(t, files{"a.f": text, "a.c": `#include <stdio.h>
int a[100];
int main(void) {
  int i;
#pragma parallel shared(a) local(i)
#pragma pfor iterate(i = 1; 99; 1)
  for (i = 1; i < 100; i++)
    a[i] = a[i - 1] + 1;
  printf("%d\n", a[99]);
  return 0;
}
`})
	expectVerify(t, "-O0 -mp a.f", "1\n", exitBadInput, fmt.Sprintf("a.f:%d:1: error: this directive in", line))
	expectVerify(t, "-O0 a.c", "", exitBadInput, "expected: 99", "a.c:5:1: error: this directive in main")
}

// gfortran may call a vector EXP in one version of the loop and the scalar one in the other.
func TestVerifyDoesNotBlameTheMathLibrary(t *testing.T) {
	inFolder(t, files{"a.f": `      INCLUDE 'omp_lib.h'
      REAL A(4000)
      DO 10 I = 1, 4000
   10 A(I) = EXP(I*0.001)
      PRINT *, A
      END
`})
	expectVerify(t, "a.f", "", exitDone)
}

// bigFrame runs only while its array is not on the stack.
const bigFrame = `      CALL WORK
      END
      SUBROUTINE WORK
      INTEGER BIG(50000000)
!$OMP PARALLEL DO
      DO I = 1, 100
         BIG(I) = I
      END DO
      PRINT *, BIG(7)
      END
`

func TestVerifyBuildsTheOriginalAsTheUserDoes(t *testing.T) {
	inFolder(t, files{"big.f": bigFrame})
	var out strings.Builder
	run(strings.Fields("verify -O0 big.f"), console{in: strings.NewReader(""), out: &out, err: &out})
	if !strings.Contains(out.String(), "wrote standard output") || strings.Contains(out.String(), "is at fault (") {
		t.Errorf("the original runs without -fopenmp, and no loop is at fault:\n%s", &out)
	}
	expectVerify(t, "-O0 -fopenmp big.f", "", exitBadInput, "the original ended with signal", "gfortran -O0 -fopenmp")
}

// crashing returns a program with a parallel loop, and some text before it.
func crashing(text string) string {
	return `#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int a[1000], *rows[1000];
int main(int argc, char **argv) {
` + text + `
  for (int i = 0; i < 1000; i++)
    a[i] = i;
  printf("%d\n", a[9]);
}
`
}

func TestVerifyBlamesTheBuildThatCrashes(t *testing.T) {
	inFolder(t, files{
		"always.c": crashing("abort();"),
		"later.c":  crashing(`if (access(argv[1], F_OK) == 0) abort(); fopen(argv[1], "w");`),
		"flag.c":   crashing("#ifdef _OPENMP\nabort();\n#endif"),
		"loop.c": crashing(`rows[0] = a;
#pragma concurrent
  for (int i = 1; i < 1000; i++)
    rows[i] = rows[i - argc] + *rows[i - argc];`),
	})
	later := "later.c -- " + t.TempDir() + "/mark"
	for line, phrases := range map[string][]string{
		"always.c": {"the original ended with signal: aborted", "Nothing in it was restructured"},
		later:      {"the original ran well once, but then ended with signal: aborted"},
		"flag.c":   {"FAILED at 1 thread: it ended with signal", "No loop is at fault", "the cause is that flag"},
		"loop.c":   {"sums in order: FAILED", "segmentation fault", "loop.c:8:3: error: the loop over i"},
	} {
		out := expectVerify(t, "-O0 "+line, "", exitBadInput, phrases...)
		if strings.Contains(out, "error: the loop") != (line == "loop.c") {
			t.Errorf("%s: the wrong part is blamed:\n%s", line, out)
		}
	}
}

func TestVerifyOrdersModules(t *testing.T) {
	before := files{
		"a.f90":     "use fills\ncall fill\nprint *, x(n), __FILE__\nend\n",
		"b.f90":     "module fills\nuse sizes\nreal x(n)\ncontains\nsubroutine fill\ndo i = 1, n\nx(i) = i\nend do\nend\nend\n",
		"c.f90":     "module sizes\ninteger, parameter :: n = 100\nend\n",
		"sizes.mod": "left from another build",
	}
	inFolder(t, before)
	expectVerify(t, "--threads=2 -O0 -cpp -J. a.f90 b.f90 c.f90", "", exitDone, "1 parallel or rewritten nest")
	expectFiles(t, before)
}

func TestVerifyTellsRoundingFromAFault(t *testing.T) {
	inFolder(t, files{"chaos.f": `      DOUBLE PRECISION S
      READ *, N
      S = 0
      DO 10 I = 1, N
   10 S = S + 1D0/(I + 1D4)
      DO 20 I = 1, 200
   20 S = 3.99D0*S*(1 - S)
      PRINT *, S
      END
`})
	expectVerify(t, "-O1 --threads=3 chaos.f", "5000\n", exitBadInput, "FAILED", "The difference is rounding alone: ")
}
