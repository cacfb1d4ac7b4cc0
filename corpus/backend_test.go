package corpus

import (
	"flag"
	"strings"
	"testing"

	"github.com/restructure/restructure/corpus/internal/harness"
	"github.com/restructure/restructure/corpus/internal/innerloops"
	"github.com/restructure/restructure/corpus/internal/signatures"
)

var seeds = flag.Uint64("seeds", 1, "how many files of signatures and of inner loops to generate")

var crossGCC = harness.GCC.ForMIPS()

// must runs a command in dir, and returns what it printed.
func must(t *testing.T, dir harness.Dir, args ...string) string {
	t.Helper()
	out, err := dir.Exec(args...)
	if err != nil {
		t.Fatal(err, out)
	}
	return out
}

func folderWith(t *testing.T, files map[string]string) harness.Dir {
	t.Helper()
	dir := harness.Dir(t.ArtifactDir())
	if err := dir.Write(files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestCallsPassBetweenOurObjectsAndGCCs(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		callers, callees := signatures.Generate(seed, 150)
		dir := folderWith(t, map[string]string{"callers.c": callers, "callees.c": callees})
		for _, sides := range [][2]string{{"callers.c", "callees.c"}, {"callees.c", "callers.c"}} {
			must(t, dir, crossGCC.With("-w", "-Wno-psabi", "-O1", "-c", sides[0], "-o", "theirs.o")...)
			for _, level := range []string{"-O0", "-O3"} {
				must(t, dir, product.With("-mips4", level, sides[1], "theirs.o")...)
				if out := must(t, dir, harness.QEMU.With("./a.out")...); out != signatures.Done {
					t.Fatalf("seed %d, with our %s at %s:\n%.2000s", seed, sides[1], level, out)
				}
			}
		}
	}
}

func TestOneModuleBindsNamesAsTheLinkerWould(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, map[string]string{
		"library.c": `
			#define WEAK __attribute__((weak))
			WEAK int hook(void) { return 1; }
			WEAK const int limit = 1;
			WEAK int either = 1;
			int fallback(void) { return 1; }
			WEAK int handler(void) __attribute__((alias("fallback")));
			int digits(void) { return 100 * hook() + 10 * limit + handler(); }
			int cell;
			extern int other __attribute__((alias("cell")));
			static int own(void) __attribute__((alias("fallback")));
			static int twin __attribute__((alias("cell")));
			void set(int k) { cell = 0; twin = k; cell += own() - 1; }
			`,
		"main.c": `
			int printf(const char *, ...), digits(void);
			void set(int);
			extern int other;
			const int limit = 3;
			__attribute__((weak)) int either = 2;
			int hook(void) { return 2; }
			int four(void) { return 4; }
			static int own(void) __attribute__((alias("four")));
			int handler(void) { return own(); }
			int main(void) { other = 1; set(5); printf("%d", other); printf(" %d %d", digits(), either); }
			`,
	})
	orders := map[string][]string{"5 234 1": {"library.c", "main.c"}, "5 234 2": {"main.c", "library.c"}}
	for want, files := range orders {
		must(t, dir, product.With("-mips4").With(files...)...)
		if got := must(t, dir, harness.QEMU.With("./a.out")...); got != want {
			t.Errorf("%v print %q, want %q", files, got, want)
		}
	}
}

func TestPipelinedLoopsAgreeAtEveryTripCount(t *testing.T) {
	t.Parallel()
	const count = 150
	for seed := range *seeds {
		dir := folderWith(t, map[string]string{"loops.c": innerloops.Generate(seed, count), "driver.c": innerloops.Driver})
		must(t, dir, crossGCC.With("-O2", "-c", "driver.c")...)
		run := func(flags ...string) (assembly, printed string) {
			assembly = must(t, dir, product.With(flags...).With("--no-parallel", "-S", "loops.c", "-o", "-")...)
			if err := dir.Write(map[string]string{"loops.s": assembly}); err != nil {
				t.Fatal(err)
			}
			must(t, dir, crossGCC.With("loops.s", "driver.o", "-lm")...)
			return assembly, must(t, dir, harness.QEMU.With("./a.out")...)
		}
		plain, want := run("-O0")
		if strings.Contains(plain, "#<swp") {
			t.Error("-O0 pipelines")
		}
		for _, flags := range [][]string{{"-O3"}, {"-O3", "--roundoff=3", "-OPT:IEEE_arithmetic=3"}, {"-O3", "--roundoff=0", "-r10000"}} {
			assembly, got := run(flags...)
			if err := harness.Compare(want, got, 0); err != nil {
				t.Fatalf("seed %d, %v: %v", seed, flags, err)
			}
			if pipelined := strings.Count(assembly, "steady state"); pipelined < count*9/10 {
				t.Errorf("seed %d, %v: only %d of %d loops are pipelined", seed, flags, pipelined, count)
			}
		}
	}
}
