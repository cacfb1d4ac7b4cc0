package emit

import (
	"strings"
	"testing"

	"github.com/restructure/restructure/emit/internal/emittest"
	"github.com/restructure/restructure/emit/internal/writer"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

func TestFortranExpressions(t *testing.T) {
	result := emittest.Read(t, "a.f", `      SUBROUTINE PLAIN(I, J, X, L)
      LOGICAL L
      I = J+1
      END
      SUBROUTINE HIDING(I, J, X, L, MAX, MIN, MIN0, MOD, ABS, INT, DBLE)
      LOGICAL L
      END
`, parse.Options{})
	for _, routine := range result.File.Routines {
		spell := writer.For(result.File).Speller(routine)
		var i, j, x, l ir.Expr
		for k, e := range []*ir.Expr{&i, &j, &x, &l} {
			*e = ir.NewRef(routine.Params[k])
		}
		cases := map[string]ir.Expr{
			"MAX0(I, J)":            ir.NewIntrinsic("max", i, j),
			"MERGE(I, J, I .LT. J)": ir.NewIntrinsic("min", i, j),
			"I - I/J*J":             binary(ir.Rem, i, j),
			"IABS(I)":               ir.NewIntrinsic("abs", i),
			"AMAX1(X, -X)":          ir.NewIntrinsic("abs", x),
			"(1_8*I)":               ir.NewConvert(i, ir.Int64),
			"REAL(I, 8)":            ir.NewConvert(i, ir.Float64),
		}
		if routine.Name == "PLAIN" {
			written := routine.Body[0].(*ir.Assign).Value
			cases = map[string]ir.Expr{
				"I*(-1)":                binary(ir.Mul, i, number(-1)),
				"I - (J+1)":             binary(ir.Sub, i, written),
				"J+1 - I":               binary(ir.Sub, written, i),
				"I/(J*2)":               binary(ir.Div, i, binary(ir.Mul, j, number(2))),
				"(I**J)**(-I)":          binary(ir.Pow, binary(ir.Pow, i, j), negative(i)),
				"-(-I)":                 negative(negative(i)),
				"MOD(I, 2) .EQ. -1":     ir.NewBinary(ir.Eq, binary(ir.Rem, i, number(2)), number(-1)),
				"(L .OR. L) .AND. L":    ir.Join(ir.AndThen, ir.Join(ir.OrElse, l, l), l),
				".NOT. (X .LT. X)":      ir.NewNot(ir.NewBinary(ir.Lt, x, x)),
				"MERGE(I, 0, .TRUE.)":   &ir.Choice{Typed: ir.Typed{T: ir.Int32}, Cond: ir.NewBool(true), Then: i, Else: number(0)},
				"DBLE(I)*1.5D0":         binary(ir.Mul, ir.NewConvert(i, ir.Float64), &ir.RealConst{Typed: ir.Typed{T: ir.Float64}, Digits: "1.5"}),
				"INT(I, 8)*J":           binary(ir.Mul, widened(i), widened(j)),
				"I*2_8":                 binary(ir.Mul, widened(i), ir.NewInt(2, ir.Int64)),
				"INT(I, 8)*2":           binary(ir.Mul, ir.NewConvert(i, ir.Int64), ir.NewInt(2, ir.Int64)),
				"MAX(INT(I, 8), 0_8)":   ir.NewIntrinsic("max", widened(i), ir.NewInt(0, ir.Int64)),
				"I .LT. 5000000000_8":   ir.NewBinary(ir.Lt, widened(i), ir.NewInt(5e9, ir.Int64)),
				"I - (-2147483647 - 1)": binary(ir.Sub, i, number(-1<<31)),
			}
		}
		for want, e := range cases {
			if got := spell(e); got != want {
				t.Errorf("%s: got %s, want %s", routine.Name, got, want)
			}
		}
	}
}

func TestRepairsForOpenMP(t *testing.T) {
	result := emittest.Read(t, "a.f", `      SUBROUTINE BIG(N)
      REAL A(3000000)
C$    N = 1
      DO 10 I = 1, N
*$       N = 2
         A(I) = 0
   10 CONTINUE
      END
`, parse.Options{})
	r := result.Routines[0]
	r.Repairs.Saved = []*ir.Var{variable(t, r.Routine, "A")}
	emittest.Expect(t, recipe(directed).apply(result), `      SUBROUTINE BIG(N)
      REAL A(3000000)
C     Kept static: OpenMP would move big local arrays to the stack.
      SAVE A
C $    N = 1
C$OMP SIMD
      DO 10 I = 1, N
* $       N = 2
         A(I) = 0
   10 CONTINUE
      END
`)
}

// TestLiteralsSurviveWrapping moves the end of the line through every byte of a
// statement that is printed from the tree.
func TestLiteralsSurviveWrapping(t *testing.T) {
	var source strings.Builder
	source.WriteString("      PROGRAM P\n")
	for n := range 66 {
		source.WriteString("      DO I = 1, 1\n      PRINT *, 1" + strings.Repeat("+1", n/3) + strings.Repeat("0", n%3) + ",\n")
		source.WriteString("     &'it''s a \"string\",  ! longer than a line can hold,  ''       x  '\n")
		source.WriteString("     &'' // 'and one that is long enough to be broken up in the middle,\n")
		source.WriteString("     &''wherever'' it starts'\n      END DO\n")
	}
	source.WriteString("      END\n")
	text := strings.ReplaceAll(source.String(), "x  '\n     &''", "x  '\n     &")
	want := printed(t, "a.f", []byte(text))
	for _, edit := range []recipe{respelled, versioned(0), versioned(1)} {
		if got := printed(t, "a.f", edit.apply(emittest.Read(t, "a.f", text, parse.Options{}))); got != want {
			t.Errorf("the output prints\n%s\nand the original\n%s", got, want)
		}
	}
}

func TestQuotePairSplitByTheLastColumn(t *testing.T) {
	line := "      PRINT *, '" + strings.Repeat("x", 55) + "'\n     &'s'\n"
	source := "      PROGRAM P\n      DO I = 1, 1\n" + line + "      END DO\n      END\n"
	out := versioned(0).apply(emittest.Read(t, "a.f", source, parse.Options{}))
	if strings.Count(string(out), line) != 2 {
		t.Errorf("the statement has moved:\n%s", out)
	}
}

func TestNoLineLimit(t *testing.T) {
	line := "A = A" + strings.Repeat(" + 1", 50) + "\n"
	source := "      PROGRAM P\n      DO I = 1, 2\n       " + line + "      END DO\n      END\n"
	result := emittest.Read(t, "a.f", source, parse.Options{LineLength: -1})
	if out := versioned(0).apply(result); strings.Count(string(out), " "+line) != 2 {
		t.Errorf("the long line is not kept whole:\n%s", out)
	}
}

func TestTemporaryNamedAfterAComponent(t *testing.T) {
	const source = `type t
  real(8), allocatable :: x(:)
end type
type(t) :: a
allocate(a%x(1000))
a%x = 1
do i = 2, 1000
  a%x(i) = a%x(i-1) + i
end do
print *, a%x(1000)
end
`
	options := transform.DefaultOptions()
	options.MinWork = 0
	out := Source(transform.Restructure(emittest.Read(t, "a.f90", source, parse.Options{}).File, options))
	if !strings.Contains(string(out), "a_x_sum") || printed(t, "a.f90", out) != printed(t, "a.f90", []byte(source)) {
		t.Errorf("want a running total in a_x_sum, and the original's result:\n%s", out)
	}
}

func TestStatements(t *testing.T) {
	result := emittest.Read(t, "a.f", "      DO 10 I = 1, 9\n   10 A = I\n      END\n", parse.Options{})
	routine := result.File.Routines[0]
	emittest.Expect(t, Statements(result.File, routine, threaded(routine.Body[0]).New), `      IF (9 .GE. 3) THEN
C$OMP PARALLEL DO
         DO I = 1, 9
            A = I
         END DO
      ELSE
      DO 10 I = 1, 9
   10 A = I
      END IF
`)
}

// expectRefusal checks that the writer stops at an edit that it cannot write. Dropping it would make the report lie.
func expectRefusal(t *testing.T, write func()) {
	t.Helper()
	defer func() {
		if recover() == nil {
			t.Error("the edit was written, or dropped in silence")
		}
	}()
	write()
}

func TestNowhereToDeclare(t *testing.T) {
	source := "      DO 10 I = 1, 9\n   10 A = I\n      END\n"
	result := emittest.Read(t, "a.f", source, parse.Options{})
	result.Routines[0].Routine.CanDeclare = false
	expectRefusal(t, func() { versioned(1).apply(result) })
}

func TestEndOfDoIsNotReplaced(t *testing.T) {
	source := "      DO 10 I = 1, 9\n   10 A = I\n      END\n"
	result := emittest.Read(t, "a.f", source, parse.Options{})
	body := result.File.Routines[0].Body[0].(*ir.Loop).Body
	result.Routines = []*transform.RoutineResult{{Routine: result.File.Routines[0], Edits: []ir.Edit{replaced(body[len(body)-1])}}}
	expectRefusal(t, func() { Source(result) })
}
