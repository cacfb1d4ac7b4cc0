package sgi

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

func translateLine(line string) (string, *Flags, error) {
	rest, f, err := Translate(strings.Fields(line), func(words []string) int { return len(gcc.Next(words).Words) })
	return strings.Join(rest, " "), f, err
}

func TestWhatIsLeftForTheCompiler(t *testing.T) {
	for line, want := range map[string]string{
		"-pfa keep list -pca list -apokeep a.f":   "list a.f",
		"-o -mp -I -64 -static -u main -C a.f":    "-o -mp -I -64 -static -u main -C a.f",
		"-static -u a.f -C -pfa":                  "a.f",
		"-mp -static -u main":                     "-static -u main",
		"-Ofast=ip27 -o32 -G 0 -LNO:x -DEBUG -Wl": "-O3 -DEBUG -Wl",
		"a.o -lscs -lmp -non_shared b.o":          "a.o -llapack -lblas -static b.o",
	} {
		if got, _, err := translateLine(line); got != want || err != nil {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
}

func TestRoundoff(t *testing.T) {
	for line, want := range map[string]int{
		"": 2, "-O2": 2, "-mp": 2, "-pfa": 0, "-pca -O2": 0, "-O3 -pfa": 2, "-O3 -O1 -pfa": 0, "-pfa -O3 -WK,-r=0": 0,
		"-OPT:round=3:IEEE_ar=3": 3, "-pfa,-ROUNDOFF=1": 1, "-WK,-r=3,-r=1": 1, "-OPT:roundoff=1 -WK,-r=3": 3,
	} {
		_, f, _ := translateLine(line)
		sgis, own := transform.DefaultOptions(), transform.Options{Roundoff: 1}
		f.Decide(&sgis, false, false)
		f.Decide(&own, true, false)
		if sgis.Roundoff != want || own.Roundoff != 1 {
			t.Errorf("%s: got %d, want %d; beside --roundoff=1, %d", line, sgis.Roundoff, want, own.Roundoff)
		}
	}
}

func TestOptionsArrive(t *testing.T) {
	_, f, _ := translateLine(`-pfa -WK,-mc=9,-as=abl,-dr=AKC -OPT:alias=restrict:cray_ivdep -mp_schedtype=gss -chunk=4
		-Xlocaldata a_ -Wl,-Xlocaldata,b_ -r8 -signed`)
	directives := parse.SGIOptions{
		Schedule: "GSS", Chunk: 4, LocalData: []string{"a_", "b_"}, Ignored: "pv", CrayIvdep: true, Restrict: true, BoundsViolations: true,
	}
	var deciding transform.Options
	if f.Decide(&deciding, false, false); !reflect.DeepEqual(f.Directives, directives) || deciding.MinWork != 9 || !deciding.AssumeAliasing {
		t.Errorf("got %+v and %+v", f.Directives, deciding)
	}
	if c, fortran := f.Equivalents(ir.C), f.Equivalents(ir.Fortran); !slices.Equal(c, []string{"-fsigned-char"}) || !slices.Contains(fortran, "-fdefault-double-8") {
		t.Errorf("got %q and %q", c, fortran)
	}
}

func TestBadValues(t *testing.T) {
	for _, line := range []string{"-WK,-r=4", "-OPT:roundoff=x", "-chunk=0", "-mp_schedtype=fair", "-G", "-Xlocaldata"} {
		if _, _, err := translateLine(line); err == nil || !strings.HasPrefix(err.Error(), line+": ") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestTheManualNamesEveryTranslation(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/builds.md")
	if err != nil {
		t.Fatal(err)
	}
	flags := slices.Clone(unmet)
	for flag := range equivalents {
		flags = append(flags, flag)
	}
	for flag := range replacements {
		flags = append(flags, flag)
	}
	for _, flag := range flags {
		if !strings.Contains(string(manual), "`"+flag+"`") {
			t.Errorf("docs/builds.md lacks %s", flag)
		}
	}
}
