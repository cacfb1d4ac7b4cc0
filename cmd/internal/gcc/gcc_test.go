package gcc

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse"
)

func parseLine(line string) Args { return Parse(strings.Fields(line)) }

func TestValuesAreNotOperands(t *testing.T) {
	const line = "-o a.c -MF b.c -isystem c.c -Xlinker d.c --param e.c --output f.c -Ig.c -x c real -x none - real.c"
	args := parseLine(line)
	if got := args.Values(""); !slices.Equal(got, []string{"real", "-", "real.c"}) {
		t.Errorf("the operands are %q", got)
	}
	if got := strings.Join(args.Words(), " "); got != line || args.Value("-o") != "f.c" {
		t.Errorf("spelled again: %s; output %s", got, args.Value("-o"))
	}
}

func TestKindOf(t *testing.T) {
	for line, want := range map[string]Kind{
		"a.c": C, "a.C": OtherSource, "a.F": FixedForm, "a.f90": FreeForm, "a.o": LinkerInput, "a.h": Header,
		"-ffree-form a.f": FreeForm, "-ffree-form -ffixed-form a.f90": FixedForm, "-ffixed-form a.c": C,
		"-x f95 a.f": FixedForm, "-x f95 a.txt": FreeForm, "-x f77 a.txt": FixedForm, "-x c++ a.c": OtherSource,
	} {
		if args := parseLine(line); args.KindOf(args[len(args)-1]) != want {
			t.Errorf("%s: got %v, want %v", line, args.KindOf(args[len(args)-1]), want)
		}
	}
}

func TestDialect(t *testing.T) {
	for line, want := range map[string]parse.Options{
		"-Wp,-DA=2,-UB -O2 -Wall -isystem s --std=c99 a.c": {
			Macros: []parse.Macro{{Name: "A", Value: "2"}, {Name: "B", Undefine: true}}, Standard: "c99",
			Compiler: []string{"cc", "-O2", "-isystem", "s"},
		},
		"-Jm -Ii -fpreprocessed a.F":                           {IncludeDirs: []string{"i", "m"}, NoPreprocess: true, FixedForm: true},
		"-fopenmp -fno-openmp -fno-automatic -fautomatic a.f":  {FixedForm: true},
		"-fwrapv -fno-wrapv -fdefault-real-8 -x f77 -cpp a.in": {DefaultReal8: true, Preprocess: true, FixedForm: true},
		"-module-dirm -ffree-line-length-none a.f08":           {FreeForm: true, FreeLineLength: -1},
	} {
		if want.Compiler == nil {
			want.Compiler = []string{"cc"}
		}
		args := parseLine(line)
		if got, err := args.Dialect(args[len(args)-1], []string{"cc"}, parse.Options{}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", line, got, err)
		}
	}
	for _, flag := range []string{"-m32", "-freal-4-real-8", "-fpack-struct=2", "-I-", "-ffixed-line-length-x"} {
		if _, err := parseLine(flag).Dialect(Operand("a.f"), nil, parse.Options{}); err == nil || !strings.HasPrefix(err.Error(), flag) {
			t.Errorf("%s: got %v", flag, err)
		}
	}
}

func TestResponseFileKeepsEveryWord(t *testing.T) {
	words := []string{"plain", "two words", `back\slash`, `"quoted" 'twice'`, "", "line\nbreak", "\xe9"}
	if got := Split(ResponseFile(words)); !slices.Equal(got, words) {
		t.Errorf("got %q", got)
	}
}
