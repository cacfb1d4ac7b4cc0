package main

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/corpus/internal/harness"
)

var program = map[string]string{
	"factor.inc": "      PARAMETER (FACTOR = 0.5)\n",
	"half.f": `      DOUBLE PRECISION FUNCTION HALF(N)
      INCLUDE 'factor.inc'
      HALF = N*FACTOR + 0D0
      END
`,
	"main.c": `#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
double half_(int *);
int main(int argc, char **argv)
{
    int n = atoi(argv[1]) * SCALE;
    printf("process %d\nhalf %.15f\n", getpid(), half_(&n));
}
`,
}

func TestChecksAnswers(t *testing.T) {
	for _, c := range []struct{ name, sed, flags, want string }{
		{"right", "", "-ignore ^process", "The answers agree"},
		{"within tolerance", "s/0D0/1D-12/", "-ignore ^process", "The answers agree"},
		{"wrong", "s/0D0/1D0/", "-ignore ^process", `wrong answer from "+ restructure, -fopenmp": printed 4.0`},
		{"line not ignored", "", "", "wrong answer"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := harness.Dir(t.TempDir())
			t.Chdir(string(dir))
			product, err := harness.StandIn(dir, c.sed, "[]")
			if err != nil {
				t.Fatal(err)
			}
			if err := dir.Write(program); err != nil {
				t.Fatal(err)
			}
			args := strings.Fields(c.flags + " -runs 2 -cflags -DSCALE=2 -with main.c half.f -- 3")
			o, err := parseArgs(append([]string{"-restructure", product[0]}, args...), t.Output())
			if err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			if err := bench(o, &out); err != nil {
				out.WriteString(err.Error())
			}
			if !strings.Contains(out.String(), c.want) {
				t.Errorf("got %q, want %q", &out, c.want)
			}
		})
	}
}

func TestBadUsage(t *testing.T) {
	for _, args := range []string{"", "-runs 0 a.f", "-ignore ( a.f", "-- a.f"} {
		if _, err := parseArgs(strings.Fields(args), io.Discard); err == nil {
			t.Errorf("accepted %q", args)
		}
	}
}

func TestPreprocessorFlags(t *testing.T) {
	got := preprocessorFlags(strings.Fields("-g -I inc -DN=3 -funroll-loops -UX"))
	if !slices.Equal(got, strings.Fields("-I inc -DN=3 -UX")) {
		t.Errorf("got %v", got)
	}
}
