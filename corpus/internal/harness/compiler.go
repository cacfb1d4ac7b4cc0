package harness

import (
	"fmt"
	"path/filepath"
	"slices"
)

// Compiler is a compiler's name and the flags that every compilation gets.
type Compiler []string

// These compile without FMA contraction, so that equal sums give equal bits.
var (
	GFortran = Compiler{"gfortran", "-std=legacy", "-ffp-contract=off"}
	GCC      = Compiler{"gcc", "-std=gnu11", "-ffp-contract=off"}
	Clang    = Compiler{"clang-19", "-std=gnu11", "-ffp-contract=off"}
)

// IsC tells a C source file from a Fortran one.
func IsC(path string) bool { return filepath.Ext(path) == ".c" }

// CompilerFor returns the compiler of a source file.
func CompilerFor(path string) Compiler {
	if IsC(path) {
		return GCC
	}
	return GFortran
}

// With returns the compiler with more arguments.
func (c Compiler) With(args ...string) Compiler { return slices.Concat(c, args) }

// Build is one way to turn a source file into a program, and to run that.
type Build struct {
	// Name is the program's file name.
	Name string
	// Flags are for compiling the source.
	Flags []string
	// Threads lists the thread counts at which to run.
	Threads []int
	// Races links ThreadSanitizer, and LLVM's OpenMP library with Archer, which
	// tells the sanitizer about OpenMP's barriers. A race then fails the run.
	Races bool
}

// RaceBuild finds data races.
var RaceBuild = Build{Name: "race", Flags: []string{"-g1", "-fopenmp", "-fsanitize=thread"}, Threads: []int{3}, Races: true}

// Program is a built program.
type Program struct {
	dir  Dir
	name string
	env  []string
}

// Make compiles source and links it with others: object files and linker flags.
func (b Build) Make(d Dir, c Compiler, source string, others ...string) (*Program, error) {
	// Idle threads must sleep, since there are more of them than cores.
	p := &Program{dir: d, name: b.Name, env: []string{"OMP_WAIT_POLICY=passive"}}
	link := c.With(b.Name + ".o").With(others...).With("-lm", "-o", b.Name)
	if b.Races {
		archers, _ := filepath.Glob("/usr/lib/llvm-*/lib/libarcher.so") // the pattern is well formed
		if len(archers) == 0 {
			return nil, missing("libarcher.so", "libomp-19-dev")
		}
		archer := archers[len(archers)-1]
		link = link.With("-fsanitize=thread", "-L"+filepath.Dir(archer), "-Wl,-rpath,"+filepath.Dir(archer), "-lomp")
		p.env = append(p.env, "OMP_TOOL_LIBRARIES="+archer,
			"TSAN_OPTIONS=ignore_noninstrumented_modules=1 halt_on_error=1 atexit_sleep_ms=0")
	} else {
		link = link.With(b.Flags...)
	}
	if _, err := d.Exec(c.With(b.Flags...).With("-w", "-c", source, "-o", b.Name+".o")...); err != nil {
		return nil, err
	}
	_, err := d.Exec(link...)
	return p, err
}

// Run runs the program. Env adds to its environment.
func (p *Program) Run(threads int, stdin string, env ...string) (Output, error) {
	env = slices.Concat(p.env, env, []string{fmt.Sprint("OMP_NUM_THREADS=", threads)})
	return p.dir.Run(Command{Args: []string{"./" + p.name}, Env: env, Stdin: stdin})
}
