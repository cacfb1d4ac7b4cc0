package isel_test

import (
	"strings"
	"testing"

	"github.com/restructure/restructure/backend/internal/backtest"
	"github.com/restructure/restructure/backend/internal/isel"
	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/parse/ir"
)

// spelled lists the instructions that are no copies or returns, with any relocation. One in a loop has a star.
func spelled(f *mir.Func) string {
	var words []string
	for _, b := range f.Blocks {
		for _, in := range b.Insts {
			if in.IsMove() || in.Src[0] == mir.ReturnAddress {
				continue
			}
			word := strings.TrimSuffix(in.Op.Name+":"+in.Relocation, ":")
			if b.Loop != nil {
				word += "*"
			}
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func TestWorkMovesAheadOfABranchOnReals(t *testing.T) {
	m := backtest.Optimized(t, ir.C, `void f(double *p, double x, double y) {
  do if (x < *p && y < *p) *p = x / y; while (*++p);
}`, 2)
	f := isel.Func(m.Funcs[0], isel.NewLinker(m, 8, false))
	isel.Speculate(f)
	if got, want := spelled(f), "c.lt.d* c.lt.d* bc1t* bc1t* "; !strings.Contains(got, want) {
		t.Errorf("got %s, want %s in it", got, want)
	}
}

func TestInstructions(t *testing.T) {
	cases := []struct{ name, code, want string }{
		{"word", "int word(int a) { return a + 5; }", "addiu"},
		{"wide", "long wide(long a) { return a + 70000; }", "lui ori daddu"},
		{"complement", "int complement(int a) { return ~a; }", "nor"},
		{"quotient", "int quotient(int a, int b) { return a / b; }", "teq div mflo"},
		{"unsignedLoad", "long unsignedLoad(unsigned *p) { return *p; }", "lwu"},
		{"indexed", "double indexed(double *p, long i) { return p[i]; }", "dsll ldxc1"},
		{"distance", "long distance(double *p, double *q) { return p - q; }", "dsubu dsra"},
		{"least", "double least(double x, double y) { return x < y ? x : y; }", "c.lt.d movt.d"},
		{"sign", "void sign(int a, int *p) { if (a < 0) *p = 0; }", "bltz sw"},
		{"near", "int small; int near(void) { return small; }", "lw:gp_rel"},
		{"far", "int big[9]; int far(void) { return big[1]; }", "ld:got_disp lw"},
		{"outside", "void other(void); void outside(void) { other(); }", "ld:call16 jalr"},
		{"often", "void often(int *p) { do *p++ = 7; while (*p); }", "daddiu daddiu* sw* lw* bne*"},
		{"seldom", "void seldom(int *p) { do if (__builtin_expect(*p < 0, 0)) *p = 7; while (*++p); }",
			"lw* bltz* daddiu* sw* daddiu* lw* bne*"},
	}
	var text strings.Builder
	for _, c := range cases {
		text.WriteString(c.code + "\n")
	}
	m := backtest.Optimized(t, ir.C, text.String(), 2)
	linker := isel.NewLinker(m, 8, false)
	for _, c := range cases {
		if got := spelled(isel.Func(backtest.Func(t, m, c.name), linker)); got != c.want {
			t.Errorf("%s\nbecomes %s, want %s", c.code, got, c.want)
		}
	}
}
