package emit

import (
	"strings"
	"testing"

	"github.com/restructure/restructure/emit/internal/emittest"
	"github.com/restructure/restructure/parse"
)

// Line markers must not change what any program does, wherever its edits fall.
func TestNumberedProgramsRunTheSame(t *testing.T) {
	programs(t, "any", func(t *testing.T, path, want string) {
		result := emittest.Read(t, path, emittest.Contents(t, path), parse.Options{})
		versioned(1).apply(result)
		if got := printed(t, path, NumberedSource(result)); got != want {
			t.Errorf("the output prints\n%s\nand the original\n%s", got, want)
		}
	})
}

func TestCompilerNamesTheOriginalLines(t *testing.T) {
	for _, c := range []struct {
		path, text string
		compiler   []string
		want       []string
	}{
		{`a "b".c`, "\ufeff" + `void f(int n, int *a) {
	int i;
	for (i = 0; i < n; i++) {
		a[i] = 1;
		a[i] = i / 0;
	}
	a[0] = n / 0; /* two
	lines */
#line 70 "grammar.y"
	for (i = 0; i < n; i++)
		a[i] = n / 0;
	a[1] = n / 0;
}
`, []string{"gcc", "-x", "c"}, []string{`a "b".c:5`, `a "b".c:5`, `a "b".c:7`, "grammar.y:71", "grammar.y:71", "grammar.y:72"}},
		{"a.f", `      SUBROUTINE F(N, K)
      INTEGER K(N)
      DO 10 I = 1, N
         K(I) = I
         K(I) = 1.5
   10 CONTINUE
      K(1) = 2.5
      END
`, []string{"gfortran", "-x", "f77", "-Wconversion"}, []string{"a.f:5", "a.f:5", "a.f:7"}},
	} {
		result := emittest.Read(t, c.path, c.text, parse.Options{})
		versioned(1).apply(result)
		out := NumberedSource(result)
		check := append(c.compiler, "-fsyntax-only", "-fdiagnostics-plain-output", "-fno-show-column", "-")
		log := emittest.Command(t, t.TempDir(), out, check...)
		var got []string
		for line := range strings.Lines(log) {
			if parts := strings.Split(line, ":"); strings.Contains(line, "arning: ") && parts[0] != "f951" {
				got = append(got, parts[0]+":"+parts[1])
			}
		}
		if strings.Join(got, " ") != strings.Join(c.want, " ") {
			t.Errorf("warnings are at %q, want %q\n%s\n%s", got, c.want, out, log)
		}
	}
}
