package launch_test

import (
	"fmt"
	"strings"
	"testing"
)

const (
	qemu     = "qemu-mips64 -cpu MIPS64R2-generic -L /usr/mips64-linux-gnuabi64 "
	crossGCC = "mips64-linux-gnuabi64-gcc -march=mips4 "

	scaleMain = `      PROGRAM MAIN
      REAL*8 X(100000), Y(100000)
      DO I = 1, 100000
         X(I) = I
         Y(I) = 1
      END DO
      CALL SCALE(100000, 2D0, X, Y)
      PRINT '(2F9.0)', Y(1), Y(100000)
      END
`
	scaleRoutine = `      SUBROUTINE SCALE(N, A, X, Y)
      REAL*8 A, X(N), Y(N)
      DO I = 1, N
         Y(I) = Y(I) + A*X(I)
      END DO
      END
`
	scalePrints = "3. 200001."
)

func scaleProject(t *testing.T) *project {
	return newProject(t, files{"main.f": scaleMain, "scale.f": scaleRoutine})
}

func TestBackEndBuildsProgramsInEveryWay(t *testing.T) {
	for name, script := range map[string]string{
		"together": "restructure -mips4 main.f scale.f -o prog",
		"objects":  "restructure -c main.f scale.f; restructure -mips4 main.o scale.o -o prog",
		"assembly": "restructure -S -r10000 scale.f; restructure -mips4 -O1 main.f scale.s -o prog",
		"static":   "restructure -mips4 -static main.f scale.f -o prog",
		"shared":   "restructure -mips4 -shared scale.f -o libscale.so; restructure -mips4 main.f -L. -lscale -Wl,-rpath,$PWD -o prog",
		"SGI":      "restructure -64 -mips4 -r8000 -O3 -pfa -G 0 main.f scale.f -o prog -lfastm",
		"make":     `printf 'prog: main.o scale.o\n\t$(FC) -o $@ $^\n' >Makefile; make -s FC='restructure --target=mips4 gfortran'`,
	} {
		t.Run(name, func(t *testing.T) {
			p := scaleProject(t)
			p.run(script)
			p.agrees(qemu+"./prog", scalePrints)
			p.says("mips64-linux-gnuabi64-nm prog", 0, "GOMP_parallel")
		})
	}
}

func TestBackEndFlagsChangeTheCode(t *testing.T) {
	p := newProject(t, files{"scale.f": scaleRoutine, "ratio.c": "double small, big[2];\ndouble f(double x) { return big[1] + 1 / x + small; }\n"})
	for _, c := range []struct{ flags, has, lacks string }{
		{"scale.f", `madd\.d`, "#<swpf>"},
		{"scale.f", "3 cycles per 2 iterations|6 cycles per 4 iterations", ""},
		{"scale.f --roundoff=0", `mul\.d`, `madd\.d`},
		{"scale.f -O2", `madd\.d`, "#<swp"},
		{"scale.f -SWP:=OFF", `madd\.d`, "#<swp"},
		{"scale.f -SWP:unroll_times_max=1", "2 cycles per iteration", "unrollings"},
		{"scale.f -r10000", "3 cycles per iteration|6 cycles per 2 iterations|12 cycles per 4 iterations", ""},
		{"scale.f -O0", `\.loc\s+1 4\b`, ""},
		{"ratio.c", `gp_rel\(small\)`, `recip\.d`},
		{"ratio.c", `got_\w+\(big`, ""},
		{"ratio.c -G 16", `gp_rel\(big`, ""},
		{"ratio.c -G 0", `got_\w+\(small`, `gp_rel\(small\)`},
		{"ratio.c -OPT:IEEE_arithmetic=3", `recip\.d`, `div\.d`},
	} {
		command := "restructure --no-parallel -S -o - " + c.flags
		p.says(command, 0, c.has)
		if c.lacks != "" {
			p.says(command+" | grep '"+c.lacks+"'", 1)
		}
	}
}

// Another thread may be storing to the neighbour.
func TestBitFieldsLeaveOtherMemoryLocationsAlone(t *testing.T) {
	p := newProject(t, nil)
	for neighbour, store := range map[string]string{"unsigned b : 9": "sw", "char b": "sb", "char : 0; unsigned b : 9": "sb"} {
		p.write(files{"set.c": "struct s { unsigned a : 5; " + neighbour + "; };\nvoid set(struct s *p) { p->a = 3; }\n"})
		p.prints(`restructure -S set.c -o - | grep -ow 's[bhwd]'`, store)
	}
}

// The epilogue's first instruction frees the array, and must not fill the slot of the loop's test.
func TestVariableArraysOutliveCalls(t *testing.T) {
	p := newProject(t, files{"vla.c": `#include <stdio.h>
void count(int n, const char *digits) {
  char text[n + 8];
  int i = 0;
again:
  if (i < n) {
    if (digits[i] > '1') {
      sprintf(text, "%c", digits[i]);
      puts(text);
    }
    i++;
    goto again;
  }
}
int main(void) { count(3, "123"); }
`})
	p.prints("restructure -mips4 -O2 vla.c; "+qemu+"./a.out", "2 3")
}

// The standard forbids these aliases, but a call in sight makes them.
func TestAliasesOfVisibleCallsAreKept(t *testing.T) {
	p := newProject(t, files{"alias.f": `      COMMON /B/ Y(4)
      REAL X(4)
      DATA X /4*1/
      Y = 1
      CALL ARGS(4, X(2), X)
      CALL BLOCK(4, Y)
      PRINT '(8F4.0)', X, Y
      END
      SUBROUTINE ARGS(N, A, X)
      REAL X(N)
      DO 10 I = 1, N
   10 X(I) = X(I) + A
      END
      SUBROUTINE BLOCK(N, X)
      COMMON /B/ Y(4)
      REAL X(N)
      DO 10 I = 1, N
   10 X(I) = X(I) + Y(2)
      END
`})
	p.prints("restructure -mips4 alias.f; "+qemu+"./a.out", "2. 2. 3. 3. 2. 2. 3. 3.")
}

func TestListingsShowSchedules(t *testing.T) {
	p := scaleProject(t)
	const summary = `pipelined at \d+ cycles per \d+ iterations, 33% of peak flops; limited by memory references`
	p.says("restructure --report -S scale.f", 0, summary)
	p.says("restructure --report=html -S scale.f", 0, summary, `madd\.d`)
	p.says("restructure -mips4 -O3 -pfa list -c scale.f; cat scale.l", 0, summary)
	p.says("restructure --report scale.f | grep pipelined", 1)
}

func TestMissingCrossToolsAreNamed(t *testing.T) {
	p := scaleProject(t)
	alone := "PATH=" + tools + " restructure "
	p.says(alone+"-S scale.f; cat scale.s", 0, "scale_:")
	p.says(alone+"-c scale.f", 1, "gfortran-mips64-linux-gnuabi64")
	p.says("echo 'int x;' >x.c; "+alone+"-S x.c", 1, "gcc-mips64-linux-gnuabi64")
}

func TestWhatTheBackEndLacksGetsAPosition(t *testing.T) {
	p := newProject(t, files{
		"asm.c":     "void f(int n, double *a) {\n  for (int i = 0; i < n; i++) a[i] = 0;\n  __asm__(\"sync\");\n}\n",
		"wide.c":    "long f(long a) {\n  return (__int128)a * a >> 64;\n}\n",
		"first.c":   "__attribute__((constructor(101))) void f(void) {}\n",
		"foreign.c": "struct __attribute__((ms_struct)) s { int a : 1; } v;\n",
		"bad.f":     "      X = (1\n      END\n",
	})
	p.says("restructure -S asm.c", 1, `asm\.c:3:3: error: the MIPS back end cannot compile`)
	p.says("restructure -c wide.c", 1, `wide\.c:2:\d+: error: .*128-bit integer`)
	p.says("restructure -mips4 bad.f", 1, `bad\.f:1:\d+: error`)
	p.says("restructure -S first.c", 1, `first\.c:1:\d+: error: .*priority`)
	p.says("restructure -S foreign.c", 1, `foreign\.c:1:\d+: error: .*v, whose size`)
	p.prints("ls", "asm.c bad.f first.c foreign.c wide.c")
}

func TestTooMuchSmallDataNamesTheFlag(t *testing.T) {
	p := newProject(t, files{"big.c": "char a[50000], b[50000];\nint main(void) { a[49999] = 3; b[49999] = a[0]; return a[1] + b[1]; }\n"})
	p.says("restructure -mips4 -G 60000 big.c", 1, "smaller -G")
	p.prints("restructure -mips4 big.c; "+qemu+"./a.out", "")
}

// A branch reaches 128 KB, and an offset in the frame 32 KB.
func TestFarBranchesAndBigFrames(t *testing.T) {
	var body strings.Builder
	want := uint32(1)
	const statements = 6000
	for i := range statements {
		fmt.Fprintf(&body, "    v[%d] = v[%d] * 3 + %d;\n", (i+1)%statements*4, i*4, 100000+i)
	}
	for i := range 2 * statements {
		want = want*3 + uint32(100000+i%statements)
	}
	p := newProject(t, files{"far.c": fmt.Sprintf(`#include <stdio.h>
int main(int argc, char **argv) {
  volatile unsigned v[%d];
  v[0] = 1;
  for (int pass = 0; pass <= argc; pass++) {
%s  }
  printf("%%u\n", v[0]);
}
`, 4*statements, &body)})
	for _, level := range []string{"-O0", "-O2"} {
		p.prints("restructure -mips4 "+level+" far.c; "+qemu+"./a.out", fmt.Sprint(want))
	}
}

func TestSharedObjectsLetTheProgramOverrideThem(t *testing.T) {
	p := newProject(t, files{
		"lib.c":  "int count = 1;\nint step(void) { return 1; }\nint next(void) { return count += step(); }\n",
		"main.c": "#include <stdio.h>\nint count = 40, next(void);\nint step(void) { return 2; }\nint main(void) { printf(\"%d\\n\", next()); }\n",
	})
	p.prints("restructure -fPIC -c lib.c; restructure -mips4 -shared lib.o -o libnext.so; "+
		crossGCC+"main.c -L. -lnext -Wl,-rpath,$PWD; "+qemu+"./a.out", "42")
}
