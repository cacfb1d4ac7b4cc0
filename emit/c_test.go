package emit

import (
	"strings"
	"testing"

	"github.com/restructure/restructure/emit/internal/emittest"
	"github.com/restructure/restructure/emit/internal/writer"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

func TestCExpressions(t *testing.T) {
	result := emittest.Read(t, "a.c", `void f(int i, int j, unsigned u, double *p, double (*rows)[3]) {
  i = j /* why */ +
      1;
}`, parse.Options{})
	routine := result.File.Routines[0]
	var i, j, u, p, rows ir.Expr
	for k, e := range []*ir.Expr{&i, &j, &u, &p, &rows} {
		*e = ir.NewRef(routine.Params[k])
	}
	written := routine.Body[0].(*ir.Assign).Value
	less := ir.NewBinary(ir.Lt, i, j)
	spell := writer.For(result.File).Speller(routine)
	for want, e := range map[string]ir.Expr{
		"i * (j + 1)":               binary(ir.Mul, i, written),
		"i - (i - j)":               binary(ir.Sub, i, binary(ir.Sub, i, j)),
		"-(-i)":                     negative(negative(i)),
		"(i < j && i < j) || i < j": ir.Join(ir.OrElse, ir.Join(ir.AndThen, less, less), less),
		"(i + j) & (i << 2)":        binary(ir.BitAnd, binary(ir.Add, i, j), binary(ir.Shl, i, number(2))),
		"(i < j) == (i < j)":        ir.NewBinary(ir.Eq, less, less),
		"(i > j ? i : j) + 1":       ir.Offset(ir.NewIntrinsic("max", i, j), 1),
		"i < 0 ? -i : i":            ir.NewIntrinsic("abs", i),
		"(long)i * j":               binary(ir.Mul, widened(i), widened(j)),
		"i * 2L":                    binary(ir.Mul, widened(i), ir.NewInt(2, ir.Int64)),
		"(unsigned int)i < u":       ir.NewBinary(ir.Lt, &ir.Convert{Typed: ir.Typed{T: &ir.Type{Kind: ir.Integer, Size: 4, Unsigned: true}}, X: i, Implicit: true}, u),
		"(unsigned long)(p + i)":    ir.NewConvert(binary(ir.Add, p, i), &ir.Type{Kind: ir.Integer, Size: 8, Unsigned: true}),
		"(double (*)[3])p":          &ir.Convert{Typed: ir.Typed{T: rows.Type()}, X: p},
		"__builtin_fabs((double)i)": ir.NewIntrinsic("abs", ir.NewConvert(i, ir.Float64)),
	} {
		if got := spell(e); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCountedLoopsInC(t *testing.T) {
	result := emittest.Read(t, "a.c", "void f(int i, int n, unsigned u) {}", parse.Options{})
	routine := result.File.Routines[0]
	i, n, u := routine.Params[0], ir.NewRef(routine.Params[1]), routine.Params[2]
	for want, loop := range map[string]*ir.Loop{
		"for (i = 0; i < n; i++)":                {Index: i, Lo: number(0), Hi: ir.Offset(n, -1)},
		"for (i = 1; i <= n; i += 2)":            {Index: i, Lo: number(1), Hi: n, Step: number(2)},
		"for (i = n; i >= 0; i--)":               {Index: i, Lo: n, Hi: number(0), Step: number(-1)},
		"for (i = 9; i > n; i -= 3)":             {Index: i, Lo: number(9), Hi: ir.Offset(n, 1), Step: number(-3)},
		"for (i = 9; i >= 0; i -= n)":            {Index: i, Lo: number(9), Hi: number(0), Step: negative(n)},
		"for (i = 0; i <= (n < 9 ? n : 9); i++)": {Index: i, Lo: number(0), Hi: ir.NewIntrinsic("min", n, number(9))},
		"for (u = 0; u <= (unsigned)n; u++)":     {Index: u, Lo: number(0), Hi: n},
		"for (u = 9; u != (unsigned)-1; u--)":    {Index: u, Lo: number(9), Hi: number(0), Step: number(-1)},
	} {
		emittest.Expect(t, Statements(result.File, routine, list(loop)), want+" {\n}\n")
	}
}

func TestIndexIsDeclaredAsTheDialectAllows(t *testing.T) {
	for standard, want := range map[string]string{
		"c99": "#pragma omp simd\nfor (int k = 0; k <= 3; k++) {\n}\n",
		"c89": "{\n    int k;\n    #pragma omp simd\n    for (k = 0; k <= 3; k++) {\n    }\n}\n",
	} {
		result := emittest.Read(t, "a.c", "void f(void) {}", parse.Options{Standard: standard})
		k := ir.NewTemporary("k", ir.Int32)
		loop := &ir.OpenMP{Construct: "simd", Body: list(&ir.Loop{Index: k, Lo: number(0), Hi: number(3)})}
		block := &ir.Block{Locals: []*ir.Var{k}, Body: list(loop)}
		emittest.Expect(t, Statements(result.File, result.File.Routines[0], list(block)), want)
	}
}

// A break cannot leave the loop around an edit from inside a loop that the edit adds.
func TestJumpOutOfANewLoop(t *testing.T) {
	for path, source := range map[string]string{
		"a.c": "#include <stdio.h>\nint main(void) {\n  int i;\n  for (i = 0; i < 9; i++) {\n    if (i == 3)\n      break;\n  }\n  printf(\"%d\\n\", i);\n  return 0;\n}\n",
		"a.f": "      PROGRAM P\n      DO I = 0, 8\n         IF (I .EQ. 3) EXIT\n      END DO\n      PRINT *, I\n      END\n",
	} {
		result := emittest.Read(t, path, source, parse.Options{})
		r := result.Routines[0]
		ir.Walk(r.Routine.Body, func(s ir.Stmt) bool {
			if _, ok := s.(*ir.If); ok {
				once := &ir.Loop{Index: ir.NewTemporary("once", ir.Int32), Lo: number(1), Hi: number(1), Body: ir.Copy(list(s))}
				r.Edits = []ir.Edit{{Old: s, New: list(once), Note: "once"}}
			}
			return true
		})
		out := Source(result)
		if got := strings.TrimSpace(printed(t, path, out)); got != "3" || !strings.Contains(strings.ToLower(string(out)), "once = 1") {
			t.Errorf("this prints %s, not 3:\n%s", got, out)
		}
	}
}
