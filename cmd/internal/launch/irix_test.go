package launch_test

import (
	"fmt"
	"testing"
)

func TestAnIRIXProgram(t *testing.T) {
	p := copyOf(t, "irix")
	const build = `make -j4 F77='restructure gfortran' CC='restructure gcc'`
	p.says(build, 0, "note: ignored, with no meaning here: -64 -mips4 -r8000 -G 0 -WK,-so=3 -OPT:IEEE_arithmetic=3 -TENV:X=3\n")
	for _, threads := range []int{1, 2, 7} {
		p.prints(fmt.Sprintf("MP_SET_NUMTHREADS=%d ./model", threads),
			fmt.Sprintf("THREADS %[1]d REAL 8 STATIC 1 DOACROSS %[1]d PAR %[1]d LOCALDATA %[1]d HINTS 50 PRAGMAS %[1]d", threads))
	}
	p.prints("ls *.[lmLM]", "hints.l hints.m main.l main.m pragmas.L")
	p.says("cat hints.l", 0, `\+-+ +16 +DO 10 I`, `16 +18 +HINTED +I +concurrentized`, `20 +22 +HINTED +I +concurrentized`,
		`24 +26 +HINTED +I +concurrentized`, `28 +30 +HINTED +I +[^c]`)
	p.says("cat pragmas.L", 0, `9 +10 +scatter +i +concurrentized`)
	p.says("gfortran -x f77 -ffixed-line-length-120 -fopenmp -c hints.m -o kept.o; nm kept.o", 0, "GOMP_parallel")
	p.run(build + " -q") // make must not see hints.l as the lex source of hints.f
}
