package transform_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// workOn returns the bytes allocated. Unlike time, they do not depend on the machine's load.
func workOn(file *ir.File) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	decide(file, transform.DefaultOptions())
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestWorkGrowsLinearlyWithLoops(t *testing.T) {
	for name, nest := range map[string]string{
		"threads in one region": "DO J = 1, N; DO I = 1, M; T = G(I,J)*S; G(I,J) = G(I,J) + T*T; END DO; END DO",
		"sums":                  loop("S = S + A(I)*B(I)"),
		"recurrences":           loop("A(I) = A(I-1) + B(I)"),
		"wrong order":           "DO I = 1, M; DO J = 2, N; G(I,J) = G(I,J-1)*S; END DO; END DO",
	} {
		t.Run(name, func(t *testing.T) {
			allocated := func(nests int) uint64 {
				return workOn(fortran(t, strings.Repeat(nest+"; ", nests)+"CONTINUE"))
			}
			if few, many := allocated(24), allocated(240); many > 15*few {
				t.Errorf("24 nests took %d bytes, and 240 took %d", few, many)
			}
		})
	}
}

func TestWorkGrowsLinearlyWithLayersOverACallback(t *testing.T) {
	allocated := func(layers int) uint64 {
		text := "struct node { int size; struct node *left, *right; };\nvoid (*hook)(void);\n" +
			"void f0(struct node *p) { if (p->size++ > 9) hook(); }\n"
		for k := 1; k <= layers; k++ {
			text += fmt.Sprintf("void f%d(struct node *p) { if (p->size > 1) f%d(p->left); if (p->size > 2) f%[2]d(p->right); }\n", k, k-1)
		}
		text += fmt.Sprintf("void all(struct node *p, int n) { for (int i = 0; i < n; i++) f%d(p + i); }\n", layers)
		return workOn(read(t, ir.C, text))
	}
	if few, many := allocated(3), allocated(12); many > 6*few {
		t.Errorf("3 layers took %d bytes, and 12 took %d", few, many)
	}
}
