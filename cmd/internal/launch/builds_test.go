package launch_test

import (
	"strings"
	"testing"
)

// serialAnswer builds the mixed sample with the compilers alone.
func (p *project) serialAnswer() string {
	p.Helper()
	return p.run(`mkdir serial; cd serial
		gfortran -I../include -DFACTOR=7 ../src/report.f90 ../src/main.F ../src/*.f ../src/total.c
		./a.out; cd ..; rm -r serial`)
}

const changeWeight = `echo '#define WEIGHT 5' > src/weight.h; touch -d '2 seconds' src/weight.h`

func TestMake(t *testing.T) {
	p := copyOf(t, "mixed")
	const build = `make -j4 FC='restructure gfortran' CC='restructure gcc'`
	p.run(build)
	p.agrees("./mixed", p.serialAnswer())
	p.expectThreads("smooth.o", true)
	p.expectThreads("total.o", true)
	p.expectThreads("main.o", false)
	p.run(build + " -q")
	p.prints("ls . src", `.: CMakeLists.txt Makefile column.o include main.o mixed report.mod report.o smooth.o src total.d total.o
		src: column.f grid.inc main.F report.f90 smooth.f total.c weight.h`)

	p.run(changeWeight + "; " + build)
	p.agrees("./mixed", p.serialAnswer())
}

func TestMakeWithContext(t *testing.T) {
	p := copyOf(t, "mixed")
	const build = `make -j4 FC='restructure --context=src/* gfortran' CC='restructure --context=src/* gcc'`
	if output := p.run(build); strings.Contains(output, "stale") {
		t.Errorf("a clean build has stale objects:\n%s", output)
	}
	p.expectThreads("main.o", true)
	p.agrees("./mixed", p.serialAnswer())

	p.run(`sed -i 's/      DO 10/      SAVE K\n      DATA K \/0\/\n      K = MOD(3 * K + J, 13)\n&/; s/I \* J/I * K/' src/column.f; rm column.o`)
	p.says(build, 0, `main.o is stale: it relies on column_ in src/column.f.*compiling src/main.F again`)
	p.expectThreads("main.o", false)
	p.agrees("./mixed", p.serialAnswer())
	p.run(build + " -q")
}

func TestCMake(t *testing.T) {
	for name, c := range map[string]struct{ generator, setting string }{
		"compilers in makefiles": {"Unix Makefiles", `FC='restructure gfortran' CC='restructure gcc' cmake`},
		"compilers in ninja":     {"Ninja", `FC='restructure gfortran' CC='restructure gcc' cmake`},
		"launchers in makefiles": {"Unix Makefiles", cmakeWithLaunchers},
		"launchers in ninja":     {"Ninja", cmakeWithLaunchers},
	} {
		t.Run(name, func(t *testing.T) {
			p := copyOf(t, "mixed")
			p.run(c.setting + " -G '" + c.generator + "' -B build; cmake --build build -j4")
			p.agrees("build/mixed", p.serialAnswer())
			p.expectThreads("build/CMakeFiles/kernels.dir/src/smooth.f.o", true)
			p.expectThreads("build/CMakeFiles/kernels.dir/src/total.c.o", true)
			if output := p.run("cmake --build build"); strings.Contains(output, "Building") {
				t.Errorf("a second build does more:\n%s", output)
			}
			p.run(changeWeight + "; cmake --build build")
			p.agrees("build/mixed", p.serialAnswer())
		})
	}
}

const cmakeWithLaunchers = `FC=gfortran CC=gcc cmake -DCMAKE_EXE_LINKER_FLAGS=-fopenmp \
	-DCMAKE_C_COMPILER_LAUNCHER=restructure -DCMAKE_Fortran_COMPILER_LAUNCHER=restructure`

func TestCMakeMayAskTheFirstWordAloneToPreprocess(t *testing.T) {
	p := newProject(t, files{"probe.c": "#ifdef __GNUC__\nTHIS_IS_GNU\n#endif\n", "n.F": "      K = N\n"})
	p.prints("restructure -E -P probe.c", "THIS_IS_GNU")
	p.prints("restructure -E -P -DN=3 n.F", "K = 3")
}
