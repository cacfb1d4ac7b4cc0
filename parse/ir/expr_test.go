package ir_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// body reads C statements as those of a function.
func body(t *testing.T, statements string) []ir.Stmt {
	t.Helper()
	text := "#define SIZE 12\n#define TWICE(x) (2 * x)\nint f(int);\n" +
		"int test(int i, int j, unsigned u, double x, double y, int *a, volatile int v) {\n" + statements + "\n}\n"
	file, err := parse.Read(&ir.Source{Path: "in.c", Text: []byte(text)}, ir.C, parse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return file.Routines[0].Body
}

// expressions reads C expressions that share their variables.
func expressions(t *testing.T, texts ...string) (list []ir.Expr) {
	t.Helper()
	for _, s := range body(t, strings.Join(texts, ";\n")+";") {
		list = append(list, s.(*ir.Eval).X)
	}
	return list
}

var operators = map[ir.Op]string{
	ir.Add: "+", ir.Sub: "-", ir.Mul: "*", ir.Div: "/", ir.Not: "!", ir.AndThen: "&&",
	ir.Eq: "==", ir.Ne: "!=", ir.Lt: "<", ir.Le: "<=", ir.Gt: ">", ir.Ge: ">=",
}

// show prints an expression with each operation in parentheses.
func show(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.Ref:
		return e.Var.Name
	case *ir.IntConst:
		return fmt.Sprint(e.Value)
	case *ir.Paren:
		return show(e.X)
	case *ir.Index:
		return show(e.Base) + "[" + show(e.Subs[0]) + "]"
	case *ir.Unary:
		return operators[e.Op] + show(e.X)
	case *ir.Binary:
		return "(" + show(e.X) + operators[e.Op] + show(e.Y) + ")"
	}
	return fmt.Sprintf("%T", e)
}

func TestIntValue(t *testing.T) {
	for text, want := range map[string]string{
		"2 + 3 * 4":                  "14",
		"-7 / 2":                     "-3",
		"-7 % 2":                     "-1",
		"1 << 10":                    "1024",
		"SIZE - 1":                   "11",
		"2147483647L + 1":            "2147483648",
		"2147483647 + 1":             "none",
		"4000000000L * 4000000000L":  "none",
		"0u - 1":                     "none",
		"(char)300":                  "none",
		"1 / 0":                      "none",
		"i + 1":                      "none",
		"1.0 + 1":                    "none",
		"(2147483647 + 1) - 1000000": "none",
	} {
		got := "none"
		if value, ok := ir.IntValue(expressions(t, text)[0]); ok {
			got = fmt.Sprint(value)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestKindsOfExpression(t *testing.T) {
	for text, want := range map[string]string{
		"12":          "literal",
		"(-12)":       "literal",
		"sizeof(int)": "",
		"SIZE":        "configurable",
		"a[SIZE - i]": "configurable",
		"i + j":       "",
		"a[i++]":      "effects",
		"1 + f(i)":    "effects",
		"v + 1":       "effects",
	} {
		e := expressions(t, text)[0]
		_, literal := ir.Literal(e)
		got := map[bool]string{true: "literal"}[literal] + map[bool]string{true: "configurable"}[ir.IsConfigurable(e)] +
			map[bool]string{true: "effects"}[ir.HasEffects(e)]
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestSame(t *testing.T) {
	for _, row := range []struct {
		a, b string
		want bool
	}{
		{"a[i + 1]", "(a[(i) + 1])", true},
		{"a[i + 1]", "a[i - 1]", false},
		{"a[i + 1]", "a[j + 1]", false},
		{"(i - j) - 1", "i - (j - 1)", false},
		{"(int)x", "(long)x", false},
		{"1", "1u", false},
		{"SIZE", "12", false},
		{"f(i)", "f(i)", false},
		{"v", "v", false},
	} {
		if e := expressions(t, row.a, row.b); ir.Same(e[0], e[1]) != row.want {
			t.Errorf("%s and %s: want %v", row.a, row.b, row.want)
		}
	}
}

func TestBuildersFoldOnlyWhatIsSafe(t *testing.T) {
	plus := func(by int64) func(ir.Expr) ir.Expr { return func(e ir.Expr) ir.Expr { return ir.Offset(e, by) } }
	timesOne := func(e ir.Expr) ir.Expr { return ir.NewBinary(ir.Mul, e, ir.NewInt(1, ir.Int32)) }
	for _, row := range []struct {
		text  string
		build func(ir.Expr) ir.Expr
		want  string
	}{
		{"i - 1", plus(1), "i"},
		{"i + 2 - 5", plus(1), "(i-2)"},
		{"3", plus(4), "7"},
		{"SIZE", plus(1), "(SIZE+1)"},
		{"1 - i", plus(1), "((1-i)+1)"},
		{"i", timesOne, "i"},
		{"i < j", ir.NewNot, "(i>=j)"},
		{"x == y", ir.NewNot, "(x!=y)"},
		// Both orderings are false of a NaN.
		{"x < y", ir.NewNot, "!(x<y)"},
		// Two negations turn 5 into 1.
		{"!i", ir.NewNot, "!!i"},
		{"i < j", func(e ir.Expr) ir.Expr { return ir.Join(ir.AndThen, nil, e, nil, e) }, "((i<j)&&(i<j))"},
	} {
		if got := show(row.build(expressions(t, row.text)[0])); got != row.want {
			t.Errorf("%s: got %s, want %s", row.text, got, row.want)
		}
	}
}

func TestComparisonsNegateAndMirror(t *testing.T) {
	holds := func(op ir.Op, a, b int) bool {
		return map[ir.Op]bool{ir.Eq: a == b, ir.Ne: a != b, ir.Lt: a < b, ir.Le: a <= b, ir.Gt: a > b, ir.Ge: a >= b}[op]
	}
	for _, op := range []ir.Op{ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.Gt, ir.Ge} {
		for a := range 3 {
			if holds(op.Negated(), a, 1) == holds(op, a, 1) || holds(op.Mirrored(), 1, a) != holds(op, a, 1) {
				t.Errorf("%d %s 1 is negated or mirrored wrongly", a, operators[op])
			}
		}
	}
}

func TestRewriteExpr(t *testing.T) {
	for text, want := range map[string]string{
		"a[i] + i * 2": "(a[j]+(j*2))",
		"a[0] + 1":     "(a[0]+1)",
		"TWICE(i) + 1": "refused",
	} {
		e := expressions(t, text, "i", "j")
		before := show(e[0])
		rewritten, ok := ir.RewriteExpr(e[0], renaming(ir.VarOf(e[1]), e[2]))
		got := "refused"
		if ok {
			got = show(rewritten)
		}
		if got != want || show(e[0]) != before {
			t.Errorf("%s: got %s, want %s; the original is now %s", text, got, want, show(e[0]))
		}
		if unchanged := got == before; ok && rewritten.At().HasText() != unchanged {
			t.Errorf("%s: only an unchanged expression may keep its text", text)
		}
	}
}

func renaming(old *ir.Var, replacement ir.Expr) func(ir.Expr) ir.Expr {
	return func(e ir.Expr) ir.Expr {
		if ir.VarOf(e) == old {
			return replacement
		}
		return nil
	}
}
