package main

import (
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/transform/tuning"
)

// The guard of shift never passes, and the loop of unused never runs. WAVE's time is in the file that it includes.
// The program prints its time, by another clock once it has OpenMP.
var tunable = files{"main.c": `#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#ifdef _OPENMP
#include <omp.h>
#define now omp_get_wtime
#else
double now(void) {
  struct timeval t;
  gettimeofday(&t, NULL);
  return t.tv_sec + 1e-6 * t.tv_usec;
}
#endif
void wave_(int *n, double *a);
double a[20001];
void shift(int n, int k, double *x) {
  for (int i = 0; i < n; i++)
    x[i + k] = sin(x[i]) + 1;
}
void unused(int n, double *x) {
  for (int i = 0; i < n; i++)
    x[i] = cos(x[i]);
}
int main(int argc, char **argv) {
  int n;
  double start = now();
  if (scanf("%d", &n) != 1)
    return 1;
  for (int step = 0; step < 40; step++) {
    shift(n, atoi(argv[1]), a);
    wave_(&n, a);
  }
  if (n < 0)
    unused(-n, a);
  printf("%.6f in %.6f s\n", a[n], now() - start);
  return 0;
}
`, "wave.f": `      SUBROUTINE WAVE(N, A)
      DOUBLE PRECISION A(N)
      DO 10 I = 1, N
      INCLUDE 'body.inc'
   10 CONTINUE
      END
`, "body.inc": `      A(I) = SIN(A(I)) + COS(A(I)) + ATAN(A(I))
`}

func tuneWith(flags string, out io.Writer) (status int) {
	line := "tune -O1 --threads=2 --min-work=1000 " + flags + " main.c wave.f -lm -- 1"
	return run(strings.Fields(line), console{in: strings.NewReader("20000"), out: out, err: out})
}

func planAt(t *testing.T, path string) (plan *tuning.Plan, loops map[string]*tuning.Loop) {
	t.Helper()
	source, err := program.Load(path)
	must(t, err)
	plan, err = tuning.Parse(source)
	must(t, err)
	loops = map[string]*tuning.Loop{}
	for _, r := range plan.Routines {
		if len(r.Loops) > 0 {
			loops[r.Name] = r.Loops[0]
		}
	}
	if len(loops) != 3 || loops["main"] == nil || loops["shift"] == nil || loops["WAVE"] == nil {
		t.Fatalf("the hot loops are not those that ran:\n%s", plan)
	}
	return plan, loops
}

func TestTune(t *testing.T) {
	inFolder(t, tunable)
	t.Setenv("OMP_WAIT_POLICY", "passive")
	var out strings.Builder
	status := tuneWith("--budget=1h", &out)
	if status != exitDone || !strings.Contains(out.String(), "identical at 2, 3 threads") {
		t.Fatalf("the status is %d, and it says:\n%s", status, &out)
	}
	plan, loops := planAt(t, defaultPlan)
	for name, want := range map[string][4]int64{
		"main": {1, 40, 0, 0}, "shift": {40, 20000, 40, 0}, "WAVE": {40, 20000, 40, 40},
	} {
		l := loops[name]
		if got := [4]int64{l.Entries, int64(l.Trips), l.GuardTested, l.GuardPassed}; got != want || l.Before <= 0 {
			t.Errorf("the loop of %s has the entries, trips, tests and passes %v, not %v:\n%s", name, got, want, plan)
		}
	}
	if plan.Untuned <= 0 || loops["WAVE"].Before < loops["shift"].Before/2 {
		t.Errorf("the build without a plan, or the included lines, have no time:\n%s", plan)
	}
	status, diff, stderr := invoke("--plan=" + defaultPlan + " --min-work=1000 --diff main.c wave.f")
	if status != exitDone || stderr != "" || strings.Contains(diff, "main.c") {
		t.Errorf("the status is %d, and a loop that cannot gain is changed:\n%s%s", status, stderr, diff)
	}
}

// interrupter sends the process an interrupt when it is given a text, and lets that arrive.
type interrupter struct {
	strings.Builder
	at   string
	once sync.Once
}

func (i *interrupter) Write(text []byte) (int, error) {
	if strings.Contains(string(text), i.at) {
		i.once.Do(func() {
			syscall.Kill(os.Getpid(), syscall.SIGINT)
			time.Sleep(100 * time.Millisecond)
		})
	}
	return i.Builder.Write(text)
}

func TestInterruptedTune(t *testing.T) {
	inFolder(t, tunable)
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	tuneUntil := func(text string) (int, string) {
		out := &interrupter{at: text}
		status := tuneWith("-o p", out)
		return status, out.String()
	}
	if status, said := tuneUntil("running the original"); status != exitBadInput {
		t.Errorf("with nothing measured, the status is %d:\n%s", status, said)
	}
	expectFiles(t, tunable)
	if status, said := tuneUntil("trial 1"); status != exitDone || !strings.Contains(said, "best choices so far") {
		t.Errorf("the status is %d:\n%s", status, said)
	}
	if plan, _ := planAt(t, "p"); plan.Before == 0 || plan.After != 0 {
		t.Errorf("the plan does not tell what was measured:\n%s", plan)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("%s is left behind", left[0].Name())
	}
}

func TestAnInterruptDoesNotSaveAPlanThatFailed(t *testing.T) {
	before := files{defaultPlan: "old", "a.c": `#include <stdio.h>
int main(void) {
#pragma omp parallel
  puts("hello");
  return 0;
}
`}
	inFolder(t, before)
	out := &interrupter{at: "FAILED"}
	status := run(strings.Fields("tune -O0 --threads=2 --budget=1ms a.c"), console{out: out, err: out})
	if status != exitBadInput || !strings.Contains(out.String(), "FAILED") {
		t.Errorf("the status is %d:\n%s", status, out)
	}
	expectFiles(t, before)
}

func TestAnInterruptMayReachTheProgramFirst(t *testing.T) {
	inFolder(t, files{"a.c": `#include <signal.h>
#include <unistd.h>
int main(void) {
  int tuner = getppid();
  signal(SIGINT, SIG_DFL);
  if (fork())
    raise(SIGINT);
  close(1);
  close(2);
  usleep(50000);
  return kill(tuner, SIGINT);
}
`})
	if _, _, stderr := invoke("tune -O0 a.c"); !strings.Contains(stderr, "interrupted before anything") {
		t.Errorf("it says:\n%s", stderr)
	}
}

func TestAnInterruptStopsTheWholeCompiler(t *testing.T) {
	// The driver starts a pass, which would leave a file if it went on.
	const driver = `case "$*" in *object.o*) ;; *) exec cc "$@" ;; esac
touch "$TMPDIR/scrap"; (kill -INT $PPID; sleep 5; touch late); true`
	before := files{"a.c": "int main(void) { return 0; }\n", "driver": driver}
	inFolder(t, before)
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	var out strings.Builder
	if status := run([]string{"tune", "--cc=sh driver", "a.c"}, console{out: &out, err: &out}); status != exitBadInput {
		t.Errorf("the status is %d:\n%s", status, &out)
	}
	expectFiles(t, before)
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("%s is left behind", left[0].Name())
	}
}
