package watch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

// requestFor reads a program, which it builds with gcc and gfortran.
func requestFor(t *testing.T, paths ...string) Request {
	request := Request{Deciding: transform.DefaultOptions()}
	request.Deciding.MinWork = 0
	for _, path := range paths {
		text, err := program.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		language, _ := parse.LanguageOf(path)
		file, err := parse.Read(text, language, parse.Options{})
		if err != nil {
			t.Fatal(err)
		}
		request.Sources = append(request.Sources, Source{File: file})
	}
	request.Run = func(b Build) (string, error) {
		folder := t.TempDir()
		var failures []error
		compile := func(name string, text []byte, flags ...string) string {
			failures = append(failures, os.WriteFile(filepath.Join(folder, name), text, 0o666))
			args := slices.Concat(flags, []string{"-w", "-c", name})
			failures = append(failures, execute(folder, "gfortran", args...))
			return strings.TrimSuffix(name, filepath.Ext(name)) + ".o"
		}
		objects := []string{compile("runtime.c", b.Runtime)}
		for i, source := range request.Sources {
			text := b.Texts[i]
			if text == nil {
				text = source.File.Source.Text
			}
			objects = append(objects, compile(filepath.Base(paths[i]), text, b.Flags...))
		}
		failures = append(failures, execute(folder, "gfortran", slices.Concat(objects, b.LinkFlags)...))
		failures = append(failures, execute(folder, "env", append(b.Env, "./a.out")...))
		return filepath.Join(folder, "a.out"), errors.Join(failures...)
	}
	return request
}

func execute(folder, tool string, args ...string) error {
	command := exec.Command(tool, args...)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", tool, err, output)
	}
	return nil
}

// check watches the loops that start on some lines of the first file, and compares what is said of each.
func check(t *testing.T, request Request, limits limits, want map[int]string) map[int]*tuning.Watch {
	t.Helper()
	for _, r := range request.Sources[0].File.Routines {
		ir.WalkWritten(r.Body, func(s ir.Stmt) bool {
			if _, isWanted := want[s.At().Span.Line()]; isWanted && ir.IsLoop(s) {
				request.Loops = append(request.Loops, s)
			}
			return true
		})
	}
	found, err := watchWithin(request, limits)
	if err != nil || len(found) != len(want) {
		t.Fatalf("%d results for %d loops: %v", len(found), len(want), err)
	}
	byLine := map[int]*tuning.Watch{}
	for loop, w := range found {
		line := loop.At().Span.Line()
		byLine[line] = w
		got := strings.Join(append([]string{w.Finding + ": " + w.Message}, w.Assertions...), " | ")
		if got != want[line] {
			t.Errorf("line %d:\n got %s\nwant %s", line, got, want[line])
		}
	}
	return byLine
}

const (
	none       = "none: no iteration read what another wrote, in "
	dependence = "dependence: iteration "
)

func TestFixedForm(t *testing.T) {
	t.Parallel()
	found := check(t, requestFor(t, "testdata/loops.f", "testdata/callees.f"), defaultLimits, map[int]string{
		32: dependence + "9 read from A, on line 33, what iteration 4 wrote on line 34",
		41: none + "all 50 iterations, but for accumulating into S | C*$* ASSERT DO (CONCURRENT)",
		50: dependence + "3 overwrote in A, on line 51, what iteration 1 read on line 51",
		57: none + "all 50 iterations; they reuse W as work space | C*$* ASSERT PRIVATE (W(2*N))",
		64: "dependence: iterations overwrite each other in T, and line 19 (in MAIN) later read what iteration 44, " +
			"not the last, wrote on line 65",
		70: dependence + "2 read from ISEED, on line 15 of testdata/callees.f (in DRAW), what iteration 1 wrote " +
			"on line 17 of testdata/callees.f (in DRAW)",
		77:  none + "all 50 iterations; they reuse BUF as work space",
		85:  none + "all 55 iterations of its 2 runs",
		99:  dependence + "2 read from X, on line 99, what iteration 1 wrote on line 99",
		107: none + "all 50 iterations; they reuse F as work space",
		114: none + "all 50 iterations; not watched: RANDOM_NUMBER",
		121: dependence + "2 read from C, on line 124, what iteration 1 wrote on line 124",
		122: none + "all 2450 iterations of its 49 runs | C*$* ASSERT DO (CONCURRENT)",
		129: "unknown: the loop was watched, but no run of it reached a second iteration",
		136: dependence + "2 read from K, on line 139, what iteration 1 wrote on line 139",
	})
	want := []tuning.Access{
		{Path: "testdata/callees.f", Line: 17, Iteration: 1, Write: true},
		{Path: "testdata/callees.f", Line: 15, Iteration: 2},
	}
	if got := found[70]; got.Variable != "ISEED" || !slices.Equal(got.Accesses, want) {
		t.Errorf("the dependence in the callee is %+v", got)
	}
	if hint := found[77].Hint; !strings.Contains(hint, "its own BUF") {
		t.Errorf("the hint for a callee's work space is %q", hint)
	}
}

func TestFreeForm(t *testing.T) {
	t.Parallel()
	check(t, requestFor(t, "testdata/loops.f90"), defaultLimits, map[int]string{
		9:  none + "all 40 iterations; they reuse w as work space | !*$* ASSERT PRIVATE (w)",
		20: none + "all 30 iterations",
		23: none + "all 465 iterations of its 30 runs",
	})
}

func TestC(t *testing.T) {
	t.Parallel()
	check(t, requestFor(t, "testdata/loops.c"), defaultLimits, map[int]string{
		14: dependence + "9 read from a, on line 15, what iteration 4 wrote on line 16",
		22: none + "all 50 iterations, but for accumulating into s | #pragma concurrent",
		38: none + "all 50 iterations; they reuse w as work space | #pragma private(w[n])",
		44: dependence + "2 read from seed, on line 8 (in draw), what iteration 1 wrote on line 8 (in draw)",
		49: none + "all 47 iterations of its 2 runs",
		62: none + "all 50 iterations",
		71: dependence + "2 read from c, on line 72, what iteration 1 wrote on line 72",
		77: none + "all 50 iterations; not watched: rand",
		83: none + "all 50 iterations | #pragma concurrent call",
		89: dependence + "2 read from last, on line 90, what iteration 1 wrote on line 91",
	})
}

func TestCountersBehindOutput(t *testing.T) {
	t.Parallel()
	check(t, requestFor(t, "testdata/numbered.c"), defaultLimits, map[int]string{
		9:  none + "all 5 iterations; not watched: printf",
		14: dependence + "2 read from odd, on line 16, what iteration 1 wrote on line 17",
	})
}

func TestLimits(t *testing.T) {
	t.Parallel()
	request := requestFor(t, "testdata/endless.c")
	request.Limit = time.Second // which the program sleeps through
	small := limits{runs: 3, enough: 1e4, most: 1e5, afterwards: 1e4, loopBytes: 2 << 20, bytes: 16 << 20}
	check(t, request, small, map[int]string{
		8:  none + "the first 63 iterations (no more were watched)",
		11: none + "the first 30 iterations, of 3 runs (no more were watched)",
		14: none + "the first 20000 iterations (no more were watched)",
		17: "unknown: the loop was not watched for long enough: a limit came before its second iteration",
	})
}

func TestOutOfTime(t *testing.T) {
	t.Parallel()
	request := requestFor(t, "testdata/loops.f90")
	request.IsOver = func() bool { return true }
	found := check(t, request, defaultLimits, map[int]string{
		9: none + "all 40 iterations; they reuse w as work space",
	})
	if hint := found[9].Hint; !strings.Contains(hint, "no time") {
		t.Errorf("the hint is %q", hint)
	}
}

func TestFailedBuild(t *testing.T) {
	request := requestFor(t, "testdata/loops.f90")
	request.Run = func(Build) (string, error) { return "", errors.New("cc says:\nx.c:1: error: no such flag\n") }
	check(t, request, defaultLimits, map[int]string{
		9: "unknown: the loop was not watched: the program failed with probes in it: error: no such flag",
	})
}
