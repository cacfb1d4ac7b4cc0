package modules

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/parse"
)

func TestDefinedIn(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeffMODULE Grid ! sizes\r\nEND MODULE Grid\r\n":                "grid",
		"module a; end module a; module &\n  & b\nend":                    "a b",
		"   10 MODULEOLD\n      END":                                      "old",
		"submodule (a) b\nend\nsubmodule(a : b) c":                        "a@b a@c",
		"module procedure f\nmodule subroutine g(x)\n! module h\nuse i\n": "",
	} {
		if got := strings.Join(definedIn([]byte(text)), " "); got != want {
			t.Errorf("%q defines %q, not %q", text, got, want)
		}
	}
}

func TestChoose(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for path, text := range map[string]string{
		"src/near.f90": "module near", "lib/far.f90": "module far", "other/lost.f90": "module lost",
		"src/twin.f90": "module twin", "lib/twin.f90": "module twin", "other/twin.f90": "module twin",
		"src/omp.f90": "module omp_lib", "src/kinds.F90": "module kinds\n#ifdef WIDE\n#endif",
		"src/built.f90": "module built", "lib/built.mod": "made from another source",
	} {
		os.MkdirAll(filepath.Dir(path), 0o777)
		if err := os.WriteFile(path, []byte(text+"\nend\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	recipeOf := func(path string) (Recipe, error) {
		reading := parse.Options{IncludeDirs: []string{"lib"}}
		return Recipe{Compiler: []string{"gfortran"}, Operand: gcc.Operand(path), Reading: reading}, nil
	}
	user, _ := recipeOf("src/user.f90")
	for _, c := range []struct{ named, module, want string }{
		{"", "near", "src/near.f90"},
		{"", "far", "lib/far.f90"},
		{"", "lost", ""},
		{"other/lost.f90", "lost", "other/lost.f90"},
		{"", "twin", ""},
		{"other/twin.f90 src/twin.f90", "twin", "src/twin.f90"},
		{"lib/twin.f90 src/twin.f90", "twin", ""},
		{"", "omp_lib", ""},
		{"", "kinds", ""},
		{"src/kinds.F90", "kinds", "src/kinds.F90"},
		{"", "built", ""},
	} {
		index := &Index{Paths: strings.Fields(c.named), LooksAround: true, RecipeOf: recipeOf}
		if got := index.Choose(user, c.module); got != c.want {
			t.Errorf("given %q, %s is taken from %q, not %q", c.named, c.module, got, c.want)
		}
	}
}
