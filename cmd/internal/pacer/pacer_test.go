package pacer_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/cmd/internal/pacer"
)

// buildMachine links the pacer to testdata/machine.c, which stands in for the clock and for /proc.
func buildMachine(t *testing.T, compiler string) (program string) {
	program = filepath.Join(t.TempDir(), "machine")
	flags, wrapping := pacer.Flags(compiler != "gcc")
	fakes := []string{"-Dclock_gettime=fake_clock", "-Dfopen=fake_open", "-Dpthread_barrier_wait=fake_sleep"}
	for _, args := range [][]string{
		slices.Concat(flags, fakes, []string{"-Wall", "-Wextra", "-Werror", "-c", "src/pacer.c", "-o", program + ".o"}),
		{"testdata/machine.c", program + ".o", wrapping, "-o", program},
	} {
		if output, err := exec.Command(compiler, append(args, "-fopenmp")...).CombinedOutput(); err != nil {
			t.Fatalf("%s %v: %v\n%s", compiler, args, err, output)
		}
	}
	return program
}

func TestTeamsFollowTheFreeProcessors(t *testing.T) {
	tests := []struct{ setting, args, want string }{
		{"", "regions 0", "4 4 4 4"},
		{"", "regions 1", "4 3 3 4"},
		{"", "regions 3", "4 1 1 4"},
		{"", "regions 4", "4 1 1 4"},
		{"", "dynamic 2", "4 2 2 4"},
		{"", "barriers 1", "3 3 3 3"},
		{"", "barriers 2", "3 3z 3z 3"},
		{"OMP_STACKSIZE=4M", "regions 2", "4 2 2 4"},
		{"OMP_NUM_THREADS=4", "regions 2", "4 4 4 4"},
		{"OMP_DYNAMIC=false", "dynamic 2", "4 4 4 4"},
		{"OMP_WAIT_POLICY=passive", "barriers 2", "3 3 3 3"},
	}
	for _, compiler := range []string{"gcc", "clang-19"} {
		t.Run(compiler, func(t *testing.T) {
			program := buildMachine(t, compiler)
			for _, test := range tests {
				command := exec.Command(program, strings.Fields(test.args)...)
				command.Env = append(strings.Fields(test.setting), "PATH="+os.Getenv("PATH"))
				output, err := command.CombinedOutput()
				if got := strings.TrimSpace(string(output)); err != nil || got != test.want {
					t.Errorf("%s %s: got %q (%v), want %q", test.setting, test.args, got, err, test.want)
				}
			}
		})
	}
}
