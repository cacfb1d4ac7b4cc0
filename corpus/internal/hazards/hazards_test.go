package hazards

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
)

var languages = []generate.Language{generate.Fortran, generate.C}

func some(o Options, count int) (programs []*Program) {
	for number := range count {
		programs = append(programs, New(o, 1, number))
	}
	return programs
}

func TestSeedDecidesTheProgram(t *testing.T) {
	for _, language := range languages {
		o := Options{Language: language}
		for number := range 20 {
			text := New(o, 1, number).String()
			if text != New(o, 1, number).String() {
				t.Errorf("%s: program %d differs between runs", language, number)
			}
			if text == New(o, 2, number).String() {
				t.Errorf("%s: program %d ignores the seed", language, number)
			}
		}
	}
}

func TestOnlyALibraryHidesSources(t *testing.T) {
	for _, language := range languages {
		library := Assemble(some(Options{Language: language, Shape: Library}, 30)...)
		if !slices.Contains(library.Hidden, mainFile.name(language)) || len(library.Seen) == 0 {
			t.Errorf("%s: a library hides %v and shows %v", language, library.Hidden, library.Seen)
		}
		closed := Assemble(some(Options{Language: language, Shape: Closed}, 100)...)
		if closed.Hidden != nil || closed.HiddenThreaded != nil {
			t.Errorf("%s: a closed program hides %v and %v", language, closed.Hidden, closed.HiddenThreaded)
		}
	}
}

// printed edits, builds and runs some programs, and returns what each printed.
func printed(t *testing.T, programs []*Program, flags ...string) []string {
	t.Helper()
	dir, s := harness.Dir(t.TempDir()), Assemble(programs...)
	if err := dir.Write(s.Text); err != nil {
		t.Fatal(err)
	}
	sources := slices.Concat(s.Seen, s.Hidden, s.HiddenThreaded)
	for _, args := range [][]string{
		append([]string{"sed", "-i", "-f", SourceEdits}, sources...),
		{"sh", "-c", "sed -i -f " + IncludeEdits + " *.h"},
		harness.CompilerFor(sources[0]).With(flags...).With(sources...).With("-w", "-lm"),
	} {
		if _, err := dir.Exec(args...); err != nil {
			t.Fatal(err)
		}
	}
	var numbers strings.Builder
	for _, p := range programs {
		fmt.Fprintln(&numbers, p.Number)
	}
	out, err := dir.Run(harness.Command{Args: []string{"./a.out"}, Stdin: numbers.String()})
	each := strings.Split(out.Stdout, Done)
	if err != nil || len(each) != len(programs)+1 {
		t.Fatalf("%v: %d programs finished: %v", flags, len(each)-1, err)
	}
	return each
}

// An original that overflows an integer or reads what it never set would be no oracle.
func TestOriginalsAreValid(t *testing.T) {
	checked := []string{"-fsanitize=address,signed-integer-overflow,float-cast-overflow", "-fno-sanitize-recover=all",
		"-ftrivial-auto-var-init=pattern"}
	for _, language := range languages {
		for _, optimized := range []bool{false, true} {
			t.Run(fmt.Sprint(language, " optimized ", optimized), func(t *testing.T) {
				t.Parallel()
				programs := some(Options{Language: language, Optimized: optimized}, 80)
				flags := checked
				if optimized {
					flags = []string{"-O2"}
				}
				want, got := printed(t, programs), printed(t, programs, flags...)
				for i, p := range programs {
					if _, err := Compare(want[i], got[i], true); err != nil {
						t.Errorf("with %v it %v\n%v", flags, err, p)
					}
				}
			})
		}
	}
}

func TestEveryEditApplies(t *testing.T) {
	for _, language := range languages {
		edits := 0
		for _, p := range some(Options{Language: language, Shape: Closed}, 200) {
			for command := range strings.Lines(p.sourceEdits + p.includeEdits) {
				edits++
				before := strings.Split(command, "/")[1]
				// Once in the program, and once in the script.
				if strings.Count(strings.ToLower(p.String()), strings.ToLower(before)) < 2 {
					t.Errorf("%q finds nothing in\n%v", command, p)
				}
			}
		}
		if edits == 0 {
			t.Errorf("%s: no program is edited", language)
		}
	}
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		want, got    string
		exact, agree bool
	}{
		{"reals 12", "reals 12", false, true},
		{"reals 12", "reals 13", false, false},
		{"reals 12\n", "reals 12", false, false},
		{"reals 12", "reals 12\nreals 12", false, false},
		{"near 1.0E+000 0.5", "near 1.25 0", false, true},
		{"near 1 0.5", "near 1.25 0.5", true, false},
		{"near 1 0.5", "near 2 9", false, false},
		{"near 1 0.5", "near nan nan", false, false},
		{"near -nan -nan", "near nan nan", true, true},
		{"near NaN NaN", "near 1 1", false, false},
		{"near Infinity Infinity", "near 1 0", false, false},
		{"near inf inf", "near -inf inf", false, false},
	} {
		if _, err := Compare(c.want, c.got, c.exact); (err == nil) != c.agree {
			t.Errorf("%+v: %v", c, err)
		}
	}
	if part, _ := Compare("part 0\na\npart 1\nb\npart 2\n", "part 0\na\npart 1\nc\npart 2\n", false); part != 1 {
		t.Errorf("the difference is in part 1, not %d", part)
	}
}
