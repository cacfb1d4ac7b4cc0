package emit

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/emit/internal/emittest"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

var comments = regexp.MustCompile(`(?m)^[Cc*] +\w.*$|! \w.*$|/\* .* \*/|// .*$`)

// check applies a recipe to a program, and holds the output to the program's
// behaviour and comments.
func check(t *testing.T, path string, edit recipe, want string) []byte {
	source := emittest.Contents(t, path)
	out := edit.apply(emittest.Read(t, path, source, parse.Options{}))
	if got := printed(t, path, out); got != want {
		t.Errorf("the output prints\n%s\nand the original\n%s\n%s", got, want, out)
	}
	words := strings.Join(strings.Fields(string(out)), " ")
	for _, comment := range comments.FindAllString(source, -1) {
		if !strings.Contains(words, strings.Join(strings.Fields(comment), " ")) {
			t.Errorf("the comment %q is lost", comment)
		}
	}
	return out
}

func programs(t *testing.T, folder string, test func(t *testing.T, path, want string)) {
	all, err := filepath.Glob("testdata/" + folder + "/*")
	paths := slices.DeleteFunc(all, func(path string) bool { return strings.Count(path, ".") > 1 })
	if err != nil || len(paths) == 0 {
		t.Fatalf("no programs in %s: %v", folder, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			test(t, path, printed(t, path, []byte(emittest.Contents(t, path))))
		})
	}
}

// The programs of testdata/any have loops of every kind, which are only copied.
func TestCopies(t *testing.T) {
	programs(t, "any", func(t *testing.T, path, want string) {
		expectGolden(t, check(t, path, versioned(0), want), path+".versioned")
		check(t, path, versioned(1), want)
		expectGolden(t, check(t, path, replaced, want), path+".replaced")
		check(t, path, respelled, want)
	})
}

// The programs of testdata/parallel have only counted loops with independent iterations.
func TestDirectives(t *testing.T) {
	programs(t, "parallel", func(t *testing.T, path, want string) {
		expectGolden(t, check(t, path, directed, want), path+".directed")
		if filepath.Ext(path) != ".c" {
			expectGolden(t, check(t, path, threaded, want), path+".threaded")
		}
	})
}

func TestOtherArmStaysRight(t *testing.T) {
	for _, path := range []string{"testdata/any/arms.F", "testdata/any/arms.c"} {
		source := emittest.Contents(t, path)
		want := printed(t, path, []byte(source), "-DOTHER")
		for _, edit := range []recipe{versioned(1), replaced} {
			out := edit.apply(emittest.Read(t, path, source, parse.Options{}))
			if got := printed(t, path, out, "-DOTHER"); got != want {
				t.Errorf("with -DOTHER, %s prints %q, not %q:\n%s", path, got, want, out)
			}
		}
	}
}

func TestLineEndsFollowTheFile(t *testing.T) {
	dos := func(text string) string { return strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\r\n") }
	for _, path := range []string{"testdata/any/labels.f", "testdata/any/text.f", "testdata/any/arms.F", "testdata/any/control.c", "testdata/any/arms.c"} {
		text := dos(emittest.Contents(t, path))
		emittest.Expect(t, versioned(0).apply(emittest.Read(t, path, text, parse.Options{})),
			dos(emittest.Contents(t, path+".versioned")))
		emittest.Expect(t, recipe(replaced).apply(emittest.Read(t, path, text, parse.Options{})),
			dos(emittest.Contents(t, path+".replaced")))
	}
}

func TestNoEditsChangeNothing(t *testing.T) {
	for _, path := range []string{"testdata/any/text.f", "testdata/any/control.c"} {
		text := emittest.Contents(t, path)
		emittest.Expect(t, Source(emittest.Read(t, path, text, parse.Options{})), text)
	}
}

func TestSecondReadingSeesEveryMarker(t *testing.T) {
	twice := recipe(func(loop ir.Stmt) ir.Edit {
		return ir.Edit{Old: loop, New: append(ir.Copy(list(loop)), ir.Copy(list(loop))...), Note: "twice"}
	})
	for _, path := range []string{"testdata/any/labels.f", "testdata/any/control.c"} {
		for _, edit := range []recipe{versioned(0), twice} {
			out := edit.apply(emittest.Read(t, path, emittest.Contents(t, path), parse.Options{}))
			for _, r := range emittest.Read(t, path, string(out), parse.Options{}).File.Routines {
				ir.WalkWritten(r.Body, func(s ir.Stmt) bool {
					if ir.IsLoop(s) && !s.At().Generated {
						t.Errorf("%s: the loop on line %d is not marked:\n%s", path, s.At().Span.Line(), out)
					}
					return !s.At().Generated
				})
			}
			if !bytes.Contains(out, []byte(ir.Marker)) {
				t.Errorf("%s has no marker", path)
			}
		}
	}
}
