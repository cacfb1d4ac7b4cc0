package launch_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestFlagsOfIRIX(t *testing.T) {
	p := newProject(t, files{"sum.f": `      PROGRAM SUM
      REAL A(3000000)
      CALL RANDOM_NUMBER(A)
      S = 0
      DO 10 I = 1, 3000000
         S = S + A(I)
   10 CONTINUE
      PRINT *, S
      END
`})
	for flags, threads := range map[string]bool{
		"gfortran":                           true,
		"gfortran -mp":                       false,
		"gfortran -pfa":                      false,
		"gfortran -pfa -O3":                  true,
		"-pfa gfortran -O3 -WK,-nconc":       false,
		"-pfa list gfortran -OPT:roundoff=2": true,
		"--roundoff=0 gfortran -pfa -O3":     false,
	} {
		p.prints("restructure "+flags+" -c sum.f", "")
		if got := strings.Contains(p.run("nm sum.o"), "GOMP_parallel"); got != threads {
			t.Errorf("%s: threads are %v", flags, got)
		}
	}
	p.prints("restructure gfortran -64 -mips4 -G 0 -64 -c sum.f", "restructure: note: ignored, with no meaning here: -64 -mips4 -G 0")
	p.says("restructure gfortran -onetrip -c sum.f", 0, "warning: .*-onetrip")
	p.says("restructure gfortran -show -col120 -c sum.f", 0, `^gfortran .*-ffixed-line-length-120 .*-fopenmp .*/sum.f\n$`)
	p.says("restructure gfortran -WK,-r=9 -c sum.f", 2, "from 0 to 3")
}

const libmpUser = `#include <stdio.h>
int mp_numthreads(void), mp_my_threadnum(void), mp_is_master(void), mp_in_doacross_loop(void);
void mp_set_numthreads(int), mp_barrier(void), mp_setlock(void), mp_unsetlock(void), mp_setup(void), mp_destroy(void);
int main(void)
{
    int arrived = 0, complete = 0, masters = 0, inside = 0;
    mp_setup();
    printf("%d %d", mp_numthreads(), mp_in_doacross_loop());
    mp_set_numthreads(4);
#pragma omp parallel reduction(+: complete, masters, inside)
    {
        mp_setlock();
        arrived += 1 << mp_my_threadnum();
        mp_unsetlock();
        mp_barrier();
        complete += arrived == 15 && mp_numthreads() == 4;
        masters += mp_is_master();
        inside += mp_in_doacross_loop();
    }
    mp_destroy();
    printf(" %d %d %d\n", complete, masters, inside);
    return 0;
}
`

func TestLibmp(t *testing.T) {
	for _, compiler := range []string{"gcc", "clang-19"} {
		t.Run(compiler, func(t *testing.T) {
			p := newProject(t, files{"user.c": libmpUser})
			p.run("restructure " + compiler + " -Wall -Werror user.c -lmp")
			for setting, threads := range map[string]int{
				"OMP_NUM_THREADS=2 MP_SET_NUMTHREADS=5":     5,
				"OMP_NUM_THREADS=2 NUM_THREADS=5":           2,
				"NUM_THREADS=5":                             5,
				"MP_SET_NUMTHREADS='max(3, all - 1000)'":    3,
				"MP_SET_NUMTHREADS='MIN(9,all+6-all,max)'":  0,
				"MP_SET_NUMTHREADS='min(all + 6 - all, 9)'": 6,
				"MP_SET_NUMTHREADS=0":                       0,
			} {
				if threads == 0 {
					p.says("OMP_NUM_THREADS=3 "+setting+" ./a.out", 0, "not a number of threads", "\n3 0 4 1 4")
				} else {
					p.prints(setting+" ./a.out", fmt.Sprint(threads, " 0 4 1 4"))
				}
			}
		})
	}
}

func TestTheUsersOwnRoutinesWin(t *testing.T) {
	p := newProject(t, files{
		"main.f": "      CALL MP_BARRIER\n      END\n",
		"own.f":  "      SUBROUTINE MP_BARRIER\n      PRINT *, 'MINE'\n      END\n",
	})
	p.prints("gfortran -shared -fPIC own.f -o libown.so; restructure gfortran main.f -L. -lown; LD_LIBRARY_PATH=. ./a.out", "MINE")
}
