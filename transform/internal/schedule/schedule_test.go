package schedule_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/internal/schedule"
)

// A decision is a nest, and the loops that the scheduler puts around its statements. Each entry of
// want is the loops around one store, outermost first: "par:" has threads, "simd:" has vectors,
// and "/16" is a step. An entry may occur anywhere in the new code. With no entries, the order is kept.
type decision struct {
	name, nest string
	want       []string
	// change, if not nil, alters the default options.
	change func(*transform.Options)
}

func serial(o *transform.Options) { o.NoParallel = true }
func exact(o *transform.Options)  { o.Roundoff = 0 }

const (
	overI = "for (int i = 1; i < n - 1; i++) "
	overJ = "for (int j = 1; j < n - 1; j++) "
	overK = "for (int k = 1; k < n - 1; k++) "
	overT = "for (int t = 0; t < m; t++) "
)

func TestInterchange(t *testing.T) {
	check(t, []decision{
		{name: "the contiguous loop goes inside", nest: overJ + overI + "a[i][j] = 2 * b[i][j];",
			want: []string{"par:i simd:j"}},
		{name: "a good order stays", nest: overI + overJ + "a[i][j] = 2 * b[i][j];"},
		{name: "a recurrence down columns leaves strips to threads", nest: overJ + overI + "a[i][j] += a[i-1][j];",
			want: []string{"par:j0/jsize i simd:j"}},
		{name: "recurrences along rows are interleaved", nest: overI + overJ + "a[i][j] = a[i][j-1] / b[i][j];",
			want: []string{"par:i0/isize j i"}},
		{name: "two arrays leave room for eight rows",
			nest: overI + overJ + "odd[i][j] = odd[i][j-1] / odd2[i][j];", want: []string{"par:i0/8 j i"}},
		{name: "more arrays leave room for fewer rows",
			nest: overI + overJ + "odd[i][j] = odd[i][j-1] / odd2[i][j] + odd3[i][j];",
			want: []string{"par:i0/5 j i"}},
		{name: "rows that share a set of the cache are fewer still",
			nest: overI + overJ + "even[i][j] = even[i][j-1] / even2[i][j];", want: []string{"par:i0/4 j i"}},
		{name: "a read of the next element is no recurrence", nest: overI + overJ + "a[i][j] = a[i][j+1] / b[i][j];"},
		{name: "an array that lies across asks for wide strips",
			nest: overI + overJ + "a[i][j] = a[i][j-1] / b[j][i];",
			want: []string{"par:i0/32 j i"}},
		{name: "a dependence (1,-1) is not interchanged", nest: overJ + overI + "a[i][j] = a[i+1][j-1];"},
	})
}

func TestCostsThatKeepAnOrder(t *testing.T) {
	check(t, []decision{
		{name: "a mask that skips a loop", nest: overI + overJ + "if (c[i][j] > 0) " + overK +
			"a[i][j] += b[i][k] * d[k][j];"},
		{name: "an element that holds a temporary", nest: overI + overJ +
			"{ x[i] = a[i][j] / b[i][j]; c[i][j] = x[i] / d[i][j] + c[i][j] / y[j]; }"},
		{name: "gathers", nest: overI + overJ + "x[i * n + j] = y[at[j] + n * i] + y[j + n * at[i]];"},
		{name: "a loop that compilers unroll", nest: overI + overJ +
			"for (int k = 0; k < 9; k++) a[i][j] = a[i][j] / 2 + p[i * n + j].band[k];"},
		{name: "arrays that fit the cache", nest: "for (int j = 0; j < 12; j++) for (int i = 0; i < 12; i++) " +
			"a[i][j] = b[i][j];"},
		{name: "two products that read a matrix once", nest: overI + "{" + overJ + "x[i] += a[i][j] * b[0][j];" +
			overJ + "y[j] += a[i][j] * x[i]; }"},
	})
}

func TestTiles(t *testing.T) {
	const seidel = "a[i][j] = (a[i-1][j] + a[i][j-1] + a[i+1][j] + a[i][j+1]) / 4;"
	const jacobi = overT + "{" + overI + overJ + "b[i][j] = a[i-1][j-1] + a[i+1][j+1];" +
		overI + overJ + "a[i][j] = b[i][j]; }"
	check(t, []decision{
		{name: "time steps, with whole rows", nest: jacobi, want: []string{"wave par:ttile t i simd:j"}},
		{name: "no wavefront without threads", nest: jacobi, change: serial, want: []string{"t0/16 i0/16 t i simd:j"}},
		{name: "recurrences in every direction", nest: overT + overI + overJ + seidel,
			want: []string{"wave par:ttile t i0/16 jj i"}},
		{name: "a recurrence along rows that read the next row", want: []string{"wave par:ttile t i0/16 jj i"},
			nest: overT + overI + overJ + "a[i][j] = (a[i][j-1] + a[i+1][j] + a[i-1][j-1]) / 3;"},
		{name: "a neighbour that streams through a matrix", nest: overT + overJ +
			"{ x[j] = x[j] / y[j] + a[t][0] * b[t][0] / y[0]; a[t][j] = x[j]; }"},
		{name: "a step that reads all of the last", nest: overT + "{" + overI + "x[i] = y[n - i] + y[i];" +
			overI + "y[i] = x[i]; }"},
	})
}

func TestJam(t *testing.T) {
	check(t, []decision{
		{name: "dot products", nest: overI + overJ + "x[i] += a[i][j] * y[j];", change: exact,
			want: []string{"par:i0/8 j"}},
		{name: "dot products that may be reordered get lanes", nest: overI + overJ + "x[i] += a[i][j] * y[j];"},
		{name: "dot products whose last bits decide", want: []string{"par:i0/8 j"},
			nest: overI + "{ double s = 0;" + overJ + "s += a[i][j] * y[j]; x[i] = s > 1 ? s : 0; }"},
		{name: "dot products in a scalar", want: []string{"par:i0/8 j"}, change: exact,
			nest: overI + "{ double s = 0;" + overJ + "s += a[i][j] * y[j]; x[i] = s; }"},
		{name: "two sums share the rows", nest: overI + overJ + "{ x[i] += a[i][j] * c[0][j]; y[i] += b[i][j]; }",
			want: []string{"par:i0/4 j"}, change: exact},
		{name: "a sum of rows", nest: overI + overJ + "x[j] += a[i][j] * y[i];",
			want: []string{"par:j0/jsize i0/4 simd:j"}},
		{name: "forward substitution", nest: overI + "{ for (int j = 0; j < i; j++) x[i] -= a[i][j] * x[j];" +
			"x[i] /= a[i][i]; }", want: []string{"i0/8 j", "i0/8 i j", "i0/8 i"}},
		{name: "each row starts with the one before", change: exact,
			nest: overI + "for (int j = i - 1; j > 0; j--) x[i] -= a[i][j] * x[j];"},
		{name: "an update of the matrix alone", nest: overI + overJ + "a[i][j] += x[i] * y[j];"},
	})
}

func TestContractions(t *testing.T) {
	const product = "a[i][j] += b[i][k] * c[k][j];"
	const block = "par:j0/jsize product"
	const intervals = "for (int i = n - 1; i >= 0; i--) for (int j = i + 1; j < n; j++) " +
		"for (int k = i + 1; k < j; k++) "
	check(t, []decision{
		{name: "by dot products", nest: overI + overJ + overK + product, want: []string{block}},
		{name: "by outer products", nest: overK + overJ + overI + product, want: []string{block}},
		{name: "a factorization is cut into blocks",
			nest: overK + "for (int i = k + 1; i < n; i++) { a[i][k] /= a[k][k];" +
				"for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j]; }",
			want: []string{"k0/64 par:j0/jsize product"}},
		{name: "between the tiles of a program over intervals, through a macro",
			nest: intervals + "w[i][j] = MAX(w[i][j], w[i][k] + w[k][j]);",
			want: []string{"wave par:itile product"}},
	})
}

func TestTilesAreAllocatedOnceForEachThread(t *testing.T) {
	code := newOrder(t, decision{nest: overT + overI + overJ + overK + "e[t][i][j] += b[i][at[k]] * c[k][j];"})
	allocations := 0
	ir.Walk(code, func(s ir.Stmt) bool {
		if block, ok := s.(*ir.Block); ok && slices.ContainsFunc(block.Locals, isTileOnHeap) {
			allocations++
		}
		return !ir.IsLoop(s)
	})
	if allocations != 1 {
		t.Errorf("%d blocks outside all loops allocate tiles, want 1", allocations)
	}
}

func isTileOnHeap(v *ir.Var) bool { return v.OnHeap && strings.HasSuffix(v.Name, "tile") }

func check(t *testing.T, decisions []decision) {
	for _, d := range decisions {
		t.Run(d.name, func(t *testing.T) {
			got := loopsAroundStores(newOrder(t, d), "")
			isMissing := func(want string) bool { return !slices.Contains(got, want) }
			if d.want == nil && got != nil || slices.ContainsFunc(d.want, isMissing) {
				t.Errorf("the loops are %q, want %q", slices.Compact(got), d.want)
			}
		})
	}
}

// newOrder returns the scheduler's code for a nest, or nil if it keeps its order.
func newOrder(t *testing.T, d decision) []ir.Stmt {
	t.Helper()
	const source = `#define MAX(x, y) ((x) > (y) ? (x) : (y))
		struct pixel { double band[9]; };
		static double odd[1000][1000], odd2[1000][1000], odd3[1000][1000], even[1024][1024], even2[1024][1024];
		void test(int n, int m, double a[restrict n][n], double b[restrict n][n], double c[restrict n][n],
			double d[restrict n][n], double e[restrict m][n][n], int w[restrict n][n], double *restrict x,
			double *restrict y, int *restrict at, struct pixel *restrict p)
		{
			%s
		}`
	file, err := parse.Read(&ir.Source{Path: "in.c", Text: fmt.Appendf(nil, source, d.nest)}, ir.C, parse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	options := transform.DefaultOptions()
	options.Machine = "x86-64-v3"
	if d.change != nil {
		d.change(&options)
	}
	result := transform.Restructure(file, options).Routines[0]
	steps := []string{schedule.Interchange, schedule.Tile, schedule.Skew, schedule.Jam, schedule.Pack}
	for _, loop := range result.Loops {
		if slices.ContainsFunc(loop.Actions, func(action string) bool { return slices.Contains(steps, action) }) {
			return result.Edits[0].New
		}
	}
	return nil
}

// loopsAroundStores describes the loops around each product and each store, outside the original nest.
func loopsAroundStores(code []ir.Stmt, around string) (paths []string) {
	for _, s := range code {
		inner := around
		switch s := s.(type) {
		case *ir.Verbatim:
			continue
		case *ir.Assign:
			if ir.Is[*ir.Index](s.Target) && around != "" {
				paths = append(paths, strings.TrimSpace(around))
			}
		case *ir.Eval:
			paths = append(paths, around+"product")
		case *ir.OpenMP:
			if strings.HasSuffix(s.Construct, "for") {
				inner += "par:"
			} else if s.Construct == "simd" {
				inner += "simd:"
			}
		case *ir.Loop:
			inner += s.Index.Name + stepOf(s) + " "
		}
		ir.Bodies(s, func(body []ir.Stmt) { paths = append(paths, loopsAroundStores(body, inner)...) })
	}
	return paths
}

func stepOf(loop *ir.Loop) string {
	if v := ir.VarOf(loop.Step); v != nil {
		return "/" + v.Name
	}
	if step, _ := ir.LiteralStep(loop); step > 1 {
		return fmt.Sprint("/", step)
	}
	return ""
}
