package main

import (
	"os"
	"strings"
	"testing"
)

var twoFiles = files{
	"caller.f": "      SUBROUTINE CALLER(A)\n      REAL A(9,9)\n      DO J = 1, 9\n         CALL CLEAR(A(1,J))\n      END DO\n      END\n",
	"clear.c":  "void clear_(float *x) { x[0] = x[8] = 0; }\n",
}

func TestFilesGivenTogetherAreOneProgram(t *testing.T) {
	inFolder(t, twoFiles)
	for line, threads := range map[string]bool{"--min-work=0 --diff caller.f": false, "--min-work=0 --diff caller.f clear.c": true} {
		if status, diff, stderr := invoke(line); status != exitDone || strings.Contains(diff, "$OMP PARALLEL") != threads {
			t.Errorf("%s: status %d\n%s%s", line, status, diff, stderr)
		}
	}
}

func TestProgressBar(t *testing.T) {
	inFolder(t, twoFiles)
	var out, terminal strings.Builder
	run([]string{"--diff", "caller.f", "clear.c"}, console{out: &out, err: &terminal, progress: &terminal})
	shown := terminal.String()
	if !strings.Contains(shown, "analysing [===============               ] 1/2") || !strings.HasSuffix(shown, "\r\x1b[K") {
		t.Errorf("the terminal got %q", shown)
	}
	if _, _, stderr := invoke("--diff caller.f clear.c"); stderr != "" {
		t.Errorf("a pipe got %q", stderr)
	}
}

func TestSGIsFlagsWithoutACompiler(t *testing.T) {
	wide := "      SUBROUTINE WIDE(A)\n      REAL A(9)\n      DO J = 2, 9\n         A(J) = 1" + strings.Repeat(" ", 60) + "+ SQRT(A(J-1))\n      END DO\n      END\n"
	inFolder(t, files{"sub/wide.f": wide})
	status, stdout, stderr := invoke("--min-work=0 -pfa keep sub/wide.f -col120 -O3 -64 -TENV:X=3")
	if status != exitDone || stdout != wide || stderr != "restructure: note: ignored, with no meaning here: -64 -TENV:X=3\n" {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
	for path, want := range map[string]string{"wide.l": "DD       +-------     3        DO J = 2, 9\n", "wide.m": "# 1 \"sub/wide.f\"\n"} {
		if text, err := os.ReadFile(path); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %v\n%s", path, want, err, text)
		}
	}
}
