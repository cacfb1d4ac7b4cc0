package launch_test

import (
	"fmt"
	"strings"
	"testing"
)

// loggingCompiler is a gfortran that notes each source that it compiles.
const loggingCompiler = `#!/bin/sh
for word; do case $word in *.f) basename "$word" >> "$(dirname "$0")/log";; esac; done
exec gfortran "$@"
`

func columnProject(t *testing.T) *project {
	return newProject(t, files{"main.f": caller, "lib/column.f": pureColumn, "other/column.f": countingColumn})
}

func TestTheLinkSeesTheWholeProgram(t *testing.T) {
	for name, link := range map[string]string{
		"objects":       "restructure gfortran main.o lib/column.o",
		"an archive":    "ar rc libc77.a lib/column.o; restructure gfortran main.o -L. -lc77",
		"only archives": "ar rc liball.a main.o lib/column.o; restructure gfortran liball.a",
		"a whole one": "ar rc liball.a main.o lib/column.o; " +
			"restructure gfortran -Wl,--whole-archive liball.a -Wl,--no-whole-archive",
		"a source":  "restructure gfortran main.f lib/column.o",
		"elsewhere": "mkdir bin; cd bin; restructure gfortran ../main.o ../lib/column.o -o ../a.out",
	} {
		t.Run(name, func(t *testing.T) {
			p := columnProject(t)
			p.run("restructure gfortran -c main.f; cd lib; restructure gfortran -O2 -c column.f")
			p.expectThreads("main.o", false)
			p.prints(link, "")
			p.says("nm a.out", 0, `MAIN__._omp_fn`)
			p.agrees("./a.out", "4")
			p.expectThreads("main.o", false) // which may serve another program
			p.prints("gfortran -fopenmp main.o lib/column.o; ./a.out", "4")
		})
	}
}

func TestTheLinkTrustsOnlyWhatIsLinked(t *testing.T) {
	const mine = "restructure gfortran -c other/column.f -o mine.o; "
	for name, link := range map[string]string{
		"another object":     mine + "restructure gfortran main.o mine.o libc77.a",
		"with no record":     "gfortran -c other/column.f -o mine.o; restructure gfortran main.o mine.o libc77.a",
		"that is not listed": "gfortran -flto -c other/column.f -o mine.o; restructure gfortran main.o mine.o libc77.a",
		"in a thin archive":  mine + "ar rcT libthin.a mine.o; restructure gfortran main.o libthin.a libc77.a",
		"behind -Wl":         mine + "restructure gfortran main.o -Wl,mine.o libc77.a",
		"in a shared library": "gfortran -shared -fPIC other/column.f -o libmine.so; " +
			"restructure gfortran main.o ./libmine.so libc77.a",
		"wrapped": "sed s/COLUMN/WRAP/ other/column.f > w.f; gfortran -c w.f; " +
			"objcopy --redefine-sym wrap_=__wrap_column_ w.o; " +
			"restructure gfortran main.o w.o column.o -Wl,--wrap=column_",
		"edited since": mine + "cp lib/column.f other; restructure gfortran main.o mine.o",
	} {
		t.Run(name, func(t *testing.T) {
			p := columnProject(t)
			p.run("restructure gfortran -c main.f lib/column.f; ar rc libc77.a column.o; " + link)
			p.says("nm a.out | grep -c MAIN__._omp_fn", 1, "^0")
			p.agrees("./a.out", "2000")
		})
	}
}

func TestAnObjectWhoseSourceIsGoneStillLinks(t *testing.T) {
	p := columnProject(t)
	p.run("restructure gfortran -c main.f; cd lib; restructure gfortran -c column.f -o ../column.o")
	p.prints("rm -r lib; restructure gfortran main.o column.o; ./a.out", "4")
	p.prints("rm main.f; restructure gfortran main.o column.o; ./a.out", "4")
}

func TestOnlyWhatChangesIsCompiledAgain(t *testing.T) {
	p := columnProject(t)
	p.write(files{"fc": loggingCompiler, "idle.f": strings.ReplaceAll(pureColumn, "COLUMN", "IDLE")})
	const link = "rm log; touch log; restructure ./fc main.o column.o idle.o; sort log"
	p.run("restructure ./fc -c main.f lib/column.f idle.f")
	p.prints(link, "main.f")
	p.prints(link, "")
	p.write(files{"idle.f": strings.ReplaceAll(countingColumn, "COLUMN", "IDLE")})
	p.prints("restructure ./fc -c idle.f; "+link, "")
	p.agrees("./a.out", "4")
	p.prints("rm -r $XDG_CACHE_HOME/*; "+link, "main.f")
	p.prints("restructure --file-by-file ./fc -c main.f; "+link, "")
}

func TestAHiddenFolderIsFoundAgain(t *testing.T) {
	p := columnProject(t)
	p.run(`cd lib; restructure gfortran -ffile-prefix-map="${PWD%/*}"=. -c "${PWD%/*}/main.f" column.f`)
	p.says(`readelf -p .restructure lib/main.o | grep -c "$PWD"`, 1, "^0")
	p.says("restructure gfortran lib/main.o lib/column.o; nm a.out", 0, `MAIN__._omp_fn`)
}

func TestAnObjectWithoutSourceMayReadScratch(t *testing.T) {
	const build = "make -s FC='restructure --min-work=0 gfortran' main.o sweep.o fill.o clear.o finish.o; "
	for name, row := range map[string]struct {
		timer    string
		isClosed bool
	}{
		"it names nothing":   {"void timer_(double *t) { *t = 0; }\n", true},
		"it names the block": {"extern double work_[];\nvoid timer_(double *t) { *t = work_[6]; }\n", false},
		"it calls back":      {"void peek_(double *);\nvoid timer_(double *t) { peek_(t); }\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, scratchProgram)
			p.write(files{"timer.c": row.timer, "finish.f": `      SUBROUTINE FINISH(A)
      REAL*8 A(300,300), T
      CALL TIMER(T)
      PRINT *, INT(SUM(A)), INT(T)
      END
      SUBROUTINE PEEK(T)
      REAL*8 T, W(300)
      COMMON /WORK/ W
      T = W(7)
      END
`})
			p.run("gcc -c timer.c; " + build + "restructure gfortran *.o -o prog")
			p.agrees("./prog", p.run("gfortran -w *.f timer.o -o serial; ./serial"))
			// Only with all its callers in sight is CLEAR known to run on SWEEP's threads.
			if isClosed := !strings.Contains(p.run("nm prog"), "clear_._omp_fn"); isClosed != row.isClosed {
				t.Errorf("the program is taken for closed: %v", isClosed)
			}
		})
	}
}

const (
	thirds = "void third(int n, double *x) { for (int i = 0; i < n; i++) x[i] = x[i] / 3; }\n"
	// forker prints how its child ends, which is by an alarm if it waits for threads.
	forker = `#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __cplusplus
extern "C"
#endif
void third(int, double *);
static double x[1000000];
int main(void)
{
    int status;
    third(1000000, x);
    if (fork() == 0) {
        alarm(5);
        third(1000000, x);
        return 0;
    }
    wait(&status);
    printf("%d\n", status);
}
`
)

func TestAForkInAnotherFileTakesTheThreadsAway(t *testing.T) {
	for name, row := range map[string]struct{ link, says string }{
		"in a source":         {"restructure gcc -c main.c; restructure gcc main.o third.o", "^$"},
		"in an object":        {"gcc -c main.c; ar rc libt.a third.o; restructure gcc main.o libt.a", "^$"},
		"with no source left": {"rm third.c; restructure gcc main.c third.o", "third.o cannot be compiled again"},
		"over a shared library": {
			"restructure gcc -shared third.o -o libt.so; restructure gcc main.c ./libt.so", "keeps to one thread",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, files{"third.c": thirds, "main.c": forker})
			p.run("restructure gcc -O2 -fPIC -c third.c")
			p.expectThreads("third.o", true)
			p.says(row.link, 0, row.says)
			p.agrees("./a.out", "0")
		})
	}
}

func TestARoundingModeInAnUnreadObjectTakesTheThreadsAway(t *testing.T) {
	p := newProject(t, files{
		"inverse.f": `      SUBROUTINE INVERSE(N, A)
      REAL A(N)
      DO I = 1, N
         A(I) = 1.0/I
      END DO
      END
`,
		"main.f90": `use ieee_arithmetic
real :: a(1000000)
call inverse(1000000, a)
call ieee_set_rounding_mode(ieee_up)
call inverse(1000000, a)
print '(8z9)', a(999993:)
end
`})
	p.run("gfortran -c main.f90; restructure gfortran -c inverse.f; restructure gfortran main.o inverse.o")
	p.agrees("./a.out", p.run("gfortran main.o inverse.f -o serial; ./serial"))
}

func TestTheLinkGivesBackItsTokens(t *testing.T) {
	sources := files{"column.f": pureColumn, "main.f": "      CALL S0\n      CALL S1\n      CALL S2\n      END\n"}
	for i := range 3 {
		sources[fmt.Sprintf("s%d.f", i)] = strings.Replace(caller, "PROGRAM CALLER", fmt.Sprint("SUBROUTINE S", i), 1)
	}
	// The compiler fails if another is running, which one token does not allow while the other job holds it.
	sources["fc"] = "#!/bin/sh\n" +
		"case \"$*\" in *s[012].f*) mkdir busy || touch crowded; sleep 0.2; rmdir busy;; esac\n" +
		"exec gfortran \"$@\"\n"
	sources["Makefile"] = "all: prog other\nprog:\n\t+restructure ./fc *.o -o prog\n" +
		"other:\n\twhile [ ! -f prog ]; do sleep 0.1; done\n"
	p := newProject(t, sources)
	p.prints("restructure ./fc -c *.f; make -s -j2; test ! -f crowded", "")
	p.says("nm prog", 0, `s0_._omp_fn`, `s2_._omp_fn`)
	p.agrees("./prog", "4 4 4")
}
