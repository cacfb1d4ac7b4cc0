package harness

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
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

// IsFreeForm tells a Fortran source file in free form from any other.
func IsFreeForm(path string) bool { return strings.EqualFold(filepath.Ext(path), ".f90") }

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
	// Emulated programs are for MIPS, and run under QEMU.
	Emulated bool
}

// RaceBuild finds data races.
var RaceBuild = Build{Name: "race", Flags: []string{"-g1", "-fopenmp", "-fsanitize=thread"}, Threads: []int{3}, Races: true}

// archer returns the path of the newest Archer, or "" if there is none.
func archer() string {
	found, _ := filepath.Glob("/usr/lib/llvm-*/lib/libarcher.so") // the pattern is well formed
	return slices.Max(append(found, ""))
}

// Commands returns the commands that compile source, and link it with others:
// object files and linker flags.
func (b Build) Commands(c Compiler, source string, others ...string) (compile, link []string) {
	object, linkFlags := b.Name+".o", b.Flags
	if b.Races {
		folder := filepath.Dir(archer())
		linkFlags = []string{"-fsanitize=thread", "-L" + folder, "-Wl,-rpath," + folder, "-lomp"}
	}
	return c.With(b.Flags...).With("-w", "-c", source, "-o", object),
		c.With(object).With(others...).With(linkFlags...).With("-lm", "-o", b.Name)
}

// Command returns what runs the program, in its folder.
func (b Build) Command() []string {
	if b.Emulated {
		return QEMU.With("./" + b.Name)
	}
	return []string{"./" + b.Name}
}

// Env returns the variables with which to run the program.
func (b Build) Env(threads int) []string {
	// Idle threads must sleep, since there may be more of them than cores.
	env := []string{fmt.Sprint("OMP_NUM_THREADS=", threads), "OMP_WAIT_POLICY=passive"}
	if b.Races {
		env = append(env, "OMP_TOOL_LIBRARIES="+archer(),
			"TSAN_OPTIONS=ignore_noninstrumented_modules=1 halt_on_error=1 atexit_sleep_ms=0")
	}
	return env
}

// Program is a built program.
type Program struct {
	build Build
	dir   Dir
}

// Make runs the build's commands.
func (b Build) Make(d Dir, c Compiler, source string, others ...string) (*Program, error) {
	if b.Races && archer() == "" {
		return nil, missing("libarcher.so", "libomp-19-dev")
	}
	compile, link := b.Commands(c, source, others...)
	if _, err := d.Exec(compile...); err != nil {
		return nil, err
	}
	_, err := d.Exec(link...)
	return &Program{b, d}, err
}

// Run runs the program. Env adds to its environment.
func (p *Program) Run(threads int, stdin string, env ...string) (Output, error) {
	return p.dir.Run(Command{Args: p.build.Command(), Env: append(p.build.Env(threads), env...), Stdin: stdin})
}
