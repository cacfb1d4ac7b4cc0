package launch_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var pacedProgram = files{
	"main.c": `#include <stdio.h>
void fill(int n, double *restrict a);
int main(void) { static double a[99]; fill(99, a); printf("%g\n", a[98]); }
`,
	"fill.c": "void fill(int n, double *restrict a) { for (int i = 0; i < n; i++) a[i] = i; }\n",
	"own.c":  "int hits;\nvoid own(void) {\n#pragma omp parallel\n#pragma omp atomic\nhits++;\n}\n",
	"set.c":  "#include <omp.h>\nvoid set(void) { omp_set_num_threads(3); }\n",
	"main.f": "      REAL*8 A(99)\n      DO 10 I = 1, 99\n   10 A(I) = I - 1\n      PRINT *, INT(A(99))\n      END\n",
}

func TestOnlyOurOwnThreadsArePaced(t *testing.T) {
	const cc, fc = "restructure --min-work=0 gcc ", "restructure --min-work=0 gfortran "
	const objects = cc + "-c main.c fill.c; "
	const own = "gcc -fopenmp -fPIC -c own.c; "
	tests := map[string]struct {
		script  string
		isPaced bool
	}{
		"Fortran":                 {fc + "main.f", true},
		"a static link":           {fc + "-static main.f", true},
		"clang":                   {"restructure --min-work=0 clang-19 main.c fill.c", true},
		"flang":                   {"restructure --min-work=0 flang-new-19 main.f", true},
		"objects with symbols":    {"restructure --context=[mf]*.c --min-work=0 gcc main.c fill.c", true},
		"a library of the system": {objects + cc + "main.o fill.o -lresolv", true},
		"others' shared OpenMP":   {own + "gcc -shared own.o -o libown.so; " + cc + "main.c fill.c ./libown.so", true},
		"no threads":              {"restructure --no-parallel gcc main.c fill.c", false},
		"others' OpenMP":          {own + cc + "main.c fill.c own.o", false},
		"a thin archive":          {own + "ar rcT own.a own.o; " + cc + "main.c fill.c own.a", false},
		"a partial link":          {own + objects + "ld -r fill.o own.o -o both.o; " + cc + "main.o both.o", false},
		"a directive beside ours": {"cat own.c >> fill.c; " + cc + "-fopenmp main.c fill.c", false},
		"a number of threads":     {"cat set.c >> fill.c; " + cc + "main.c fill.c", false},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, pacedProgram)
			p.run(test.script)
			if isPaced := strings.Contains(p.run("nm a.out"), "__wrap_GOMP_parallel"); isPaced != test.isPaced {
				t.Errorf("paced: %v, want %v", isPaced, test.isPaced)
			}
			p.prints("unset OMP_WAIT_POLICY; ./a.out", "98")
		})
	}
}

func TestASharedLibraryKeepsItsPacerToItself(t *testing.T) {
	p := newProject(t, pacedProgram)
	p.says("restructure --min-work=0 gcc -shared -fPIC fill.c -o libfill.so; nm libfill.so", 0,
		" t __wrap_GOMP_parallel")
	p.prints("gcc main.c ./libfill.so; unset OMP_WAIT_POLICY; ./a.out", "98")
}

// BenchmarkBusyMachine runs a program of many short parallel loops, idle and with other jobs on all cores but one.
// Busy, the restructured one should take at most 1.4 times as long as the serial one.
func BenchmarkBusyMachine(b *testing.B) {
	folder := b.TempDir()
	run := func(b *testing.B, words ...string) {
		command := exec.Command(words[0], words[1:]...)
		command.Env = []string{"PATH=" + os.Getenv("PATH"), "XDG_CACHE_HOME=" + folder}
		if output, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%v: %v\n%s", words, err, output)
		}
	}
	compile := strings.Fields("gfortran -O3 -march=native testdata/flow.f -o")
	run(b, append(compile, filepath.Join(folder, "serial"))...)
	run(b, slices.Concat([]string{filepath.Join(tools, "restructure")}, compile, []string{folder + "/restructured"})...)
	for _, load := range []string{"idle", "busy"} {
		if load == "busy" {
			holdCores(b, runtime.NumCPU()-1)
		}
		for _, program := range []string{"serial", "restructured"} {
			b.Run(load+"/"+program, func(b *testing.B) {
				for b.Loop() {
					run(b, filepath.Join(folder, program))
				}
			})
		}
	}
}

// holdCores keeps some cores busy until the benchmark ends.
func holdCores(b *testing.B, cores int) {
	for range cores {
		job := exec.CommandContext(b.Context(), "sh", "-c", "while :; do :; done")
		if err := job.Start(); err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { job.Wait() })
	}
}
