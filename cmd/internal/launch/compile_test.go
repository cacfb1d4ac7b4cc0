package launch_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// fillC has a loop for threads, and around it things that tell where they are.
const fillC = `#include <stdio.h>
#include "near.h"
#include "../far.h"
static int a[N];
int main(void)
{
    for (int i = 0; i < N; i++)
        a[i] = i % 7 * SCALE;
    int unused;
    printf("%s:%d %s %s %d\n", __FILE__, __LINE__, __BASE_FILE__, where(), a[N - 2]);
    return 0;
}
`

const fillFortran = `      PROGRAM FILL
      INCLUDE 'near.inc'
      INTEGER A(N)
      DO 10 I = 1, N
         A(I) = MOD(I, 7)
   10 CONTINUE
      PRINT *, A(N)
      OPEN (9, FILE='missing', STATUS='OLD')
      END
`

func fillProject(t *testing.T) *project {
	return newProject(t, files{
		"my src/fill.c": fillC, "far.h": "#define N 4000000\n",
		"my src/near.h": "static const char *where(void) { return __FILE__; }\n",
		"my src/fill.f": fillFortran, "my src/near.inc": "      PARAMETER (N = 4000000)\n",
		// The source's own folder comes before any -I.
		"decoy/near.h": "#error decoy\n", "decoy/near.inc": "      DECOY\n",
	})
}

// sameAsCompiler runs a script with and without the launcher, which $L stands for.
func (p *project) sameAsCompiler(script string) {
	p.Helper()
	p.prints("L=restructure; "+script, p.run("L=; "+script))
}

func TestTheOriginalIsNamed(t *testing.T) {
	for _, compiler := range []string{"gcc", "clang-19"} {
		for name, place := range map[string]string{
			"below":    `F='my src/fill.c'`,
			"here":     `cd 'my src'; F=fill.c`,
			"dot":      `cd 'my src'; F=./fill.c`,
			"absolute": `F="$PWD/my src/fill.c"`,
		} {
			t.Run(compiler+" "+name, func(t *testing.T) {
				p := fillProject(t)
				compile := place + `; $L ` + compiler + ` -g -Wall -I decoy -DSCALE=3 -MMD -MP -c "$F"; `
				p.sameAsCompiler(compile + `tr -d '\\' < fill.d; ` + compiler + ` -fopenmp fill.o; ./a.out`)
				p.expectThreads("\"$(find . -name fill.o)\"", true)
				p.says(place+`; ! grep -c restructure- fill.o; readelf -wL fill.o`, 0, `fill\.c +10 `)
			})
		}
	}
}

func TestTheOriginalIsNamedInFortran(t *testing.T) {
	p := fillProject(t)
	p.sameAsCompiler(`$L gfortran -cpp -g -Idecoy -MD -MF deps -c 'my src/fill.f' -o out.o; tr -d '\\' < deps
		gfortran -fopenmp out.o; ./a.out 2>&1 | sed '/^Error termination/,$d' | sort`)
	p.expectThreads("out.o", true)
	p.says(`! grep -c restructure- out.o; readelf -wL out.o`, 0, `fill\.f +7 `)
}

func TestObjectsAreRepeatable(t *testing.T) {
	p := fillProject(t)
	p.says(`for n in 1 2; do
			restructure gcc -g -ffile-prefix-map="$PWD"=/top -DSCALE=3 -c "$PWD/my src/fill.c" -o c$n.o
			restructure gfortran -g -c 'my src/fill.f' -o f$n.o
		done
		cmp c1.o c2.o; cmp f1.o f2.o; ! grep -c "$PWD" c1.o; readelf -wi c1.o`, 0, "/top/my src/fill.c")
}

func TestSideFilesOfACommandThatLinks(t *testing.T) {
	p := fillProject(t)
	p.sameAsCompiler(`rm -f prog*; $L gcc -DSCALE=3 --coverage -MMD 'my src/fill.c' -o prog -lm; ls prog*; tr -d '\\' < prog.d`)
	p.sameAsCompiler(`$L gcc -DSCALE=3 -Wp,-MMD,kernel.d -c 'my src/fill.c'; tr -d '\\' < kernel.d`)
	p.sameAsCompiler(`$L gcc -DSCALE=3 -S 'my src/fill.c'; ls *.s; $L gcc -MM 'my src/fill.c'; $L gcc --version`)
}

func TestResponseFiles(t *testing.T) {
	p := fillProject(t)
	p.write(files{"outer": "-c\r\n@inner -o 'an object.o'", "inner": `"my src"/fill.c -DSCALE=(1\ +\ 2) -64`, "loop": "@loop"})
	p.run("restructure gcc @outer")
	p.expectThreads("'an object.o'", true)
	p.write(files{"long": strings.Repeat("-L/a/folder/that/does/not/exist\n", 2500) + "'an object.o'"})
	p.says("restructure gcc -show @long; ./a.out", 0, " 6\n$")
	p.says("restructure gcc @loop", 1, "without end")
}

func TestDialectComesFromTheCompilersFlags(t *testing.T) {
	p := newProject(t, files{"wide.txt": `      PROGRAM WIDE
      REAL A(0:2000000)
      A = 1
      DO 10 I = 1, 2000000
         A(I) = 1.0 / 3                                                  + A(I-STEP)
   10 CONTINUE
      PRINT *, A(2000000)
      END
`})
	const compile = `$L gfortran -x f77-cpp-input -ffixed-line-length-none -fdefault-real-8 -c wide.txt `
	const run = `; gfortran -fopenmp wide.o; ./a.out`
	p.sameAsCompiler(compile + "-DSTEP=1" + run)
	p.expectThreads("wide.o", false)
	p.sameAsCompiler(compile + "-Wp,-DSTEP=0" + run)
	p.expectThreads("wide.o", true)
}

func TestModuleFiles(t *testing.T) {
	p := newProject(t, files{
		"src/sizes.f90": "module sizes\ninteger, parameter :: n = 3000000\nend module\n",
		"src/fills.f": `      MODULE FILLS
      CONTAINS
      SUBROUTINE FILL(A, N)
      INTEGER A(N)
      DO I = 1, N
         A(I) = MOD(I, 7)
      END DO
      END SUBROUTINE
      END MODULE
`,
		"src/main.f": "      USE SIZES\n      USE FILLS\n      INTEGER A(N)\n      CALL FILL(A, N)\n      PRINT *, A(N)\n      END\n",
	})
	p.says(`mkdir mods; restructure gfortran -Jmods -c src/sizes.f90 src/fills.f src/main.f
		restructure gfortran *.o; zcat mods/fills.mod | head -1; ./a.out`, 0, `created from (src/)?fills.f\n +3\n`)
	p.expectThreads("fills.o", true)
}

func TestAnArrayOfHiddenSizeStaysOffTheStack(t *testing.T) {
	p := newProject(t, files{
		"sizes.f90": "module sizes\ninteger, parameter :: n = 30000000\nend module\n",
		"main.f": `      CALL WORK(4000000)
      END
      SUBROUTINE WORK(M)
      USE SIZES, ONLY: N
      INTEGER A(N), B(M)
      DO I = 1, M
         B(I) = MOD(I, 7)
      END DO
      A(1) = B(M)
      PRINT *, A(1)
      END
`})
	p.run("gfortran -c sizes.f90")
	p.says("restructure gfortran main.f; ./a.out", 0, "main.f:5:.*the size of A is in another file", " 4\n$")
}

func TestWhatCannotBeReadIsCompiledUntouched(t *testing.T) {
	const loop = "int a[4000000];\nvoid f(void) { for (int i = 0; i < 4000000; i++) a[i] = i % 7; }\n"
	const noOpenMP = "#ifdef _OPENMP\n#error an untouched file got -fopenmp\n#endif\n"
	p := newProject(t, files{
		"plain.c": loop, "serial.c": noOpenMP + loop, "broken.c": "int f( {\n",
		"shadowed/a.c": "#include <lib.h>\n" + loop, "shadowed/config.h": "#error not this one\n",
		"lib/lib.h": "#include \"config.h\"\n", "built/config.h": "",
		"odd.f": "      MODULE ODD\n      END\n",
	})
	p.says("restructure gcc -c serial.c", 0, `serial.c:2:\d+: warning: restructure leaves serial.c untouched: #error`)
	p.says("restructure gcc -fpack-struct -c plain.c", 0,
		"plain.c is compiled untouched: -fpack-struct is not supported")
	p.expectThreads("plain.o", false)
	p.says("restructure gcc -x c -c - -o piped.o < serial.c", 0, "untouched")
	p.says("restructure gcc -Ilib -Ibuilt -c shadowed/a.c", 0, "shadowed/config.h would hide built/config.h")
	p.says("restructure gfortran -fmodule-private -c odd.f", 0, "untouched")
	p.prints("restructure gcc -fno-openmp -c serial.c", "")
	p.sameAsCompiler("$L gcc -c broken.c missing.c plain.c || echo status $?")
	p.expectThreads("plain.o", true)
}

func TestARejectedRewriteFallsBackOnTheOriginal(t *testing.T) {
	p := fillProject(t)
	p.write(files{"picky": "#!/bin/sh\ncase \"$*\" in *-iquote*) echo 'error: no' >&2; exit 1;; esac\nexec gcc \"$@\"\n"})
	p.says(`restructure ./picky -DSCALE=1 -c 'my src/fill.c'`, 0, `^restructure: warning: .*rejected the restructured file \(no\)\n$`)
	p.expectThreads("fill.o", false)
}

func TestExitStatus(t *testing.T) {
	p := fillProject(t)
	p.write(files{"failing": "#!/bin/sh\nexit 42\n", "crashing": "#!/bin/sh\nkill -KILL $$\n"})
	p.says(`restructure ./failing -c 'my src/fill.f'`, 42, "^$")
	p.says(`restructure ./crashing -c 'my src/fill.f'`, 137, "^$")
	p.says(`restructure gfortran 'my src/fill.f' -lmissing`, 1, "cannot find -lmissing")
	p.says(`restructure no-such-compiler -c x.c`, 2, "neither a compiler")
	p.says(`restructure --diff gcc -c x.c`, 2, "--diff cannot stand before")
	p.says(`restructure --context=[ gcc -c x.c`, 2, "malformed")
}

func TestSignalsLeaveNothing(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			p := fillProject(t)
			p.write(files{"slow": "#!/bin/sh\ntouch $TMPDIR/its-own\necho $$ > pid; mv pid started\nexec sleep 600\n"})
			// A test run in the background inherits an ignored SIGINT.
			command := p.command(`exec env --default-signal restructure ./slow -cpp -MD -c 'my src/fill.f'`)
			p.must(command.Start())
			for _, err := os.Stat(filepath.Join(p.dir, "started")); err != nil; _, err = os.Stat(filepath.Join(p.dir, "started")) {
				time.Sleep(10 * time.Millisecond)
			}
			p.must(command.Process.Signal(signal))
			command.Wait()
			if status := command.ProcessState.Sys().(syscall.WaitStatus); !status.Signaled() || status.Signal() != signal {
				t.Errorf("the launcher ended with %v", command.ProcessState)
			}
			p.says("kill -0 $(cat started)", 1, "No such process")
			p.prints("ls", "decoy far.h my src slow started")
		})
	}
}

func TestABigBlockStaysOffTheStackWithoutOptimization(t *testing.T) {
	p := newProject(t, files{"a.f": `      DOUBLE PRECISION A(1200,1200)
      COMMON A
      DO J = 1, 1200
         DO I = 1, 1200
            A(I,J) = MOD(I + J, 7)
         END DO
      END DO
      PRINT *, INT(A(1200,1200))
      END
`})
	p.run("restructure gfortran -c a.f; restructure gfortran a.o")
	p.expectThreads("a.o", true)
	p.agrees("sh -c 'ulimit -s 8192; ./a.out'", "6")
}
