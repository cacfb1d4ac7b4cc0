package deps_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// subject is the first counted loop of a Fortran file.
type subject struct {
	site *deps.Site
	*deps.Loop
}

// declarations open the routine that a test's statements stand in. Every name in
// the heading may be read by the caller; T, U, W, J, L and the rest are local.
const declarations = "SUBROUTINE TEST(N, M, K, S, P, A, B, G, IX); " +
	"REAL A(*), B(*), G(100,*), W(100); INTEGER IX(*); LOGICAL P; "

// analyse reads statements that are separated by semicolons. Other routines may follow an END.
func analyse(t *testing.T, statements string) subject {
	return analyseFile(t, declarations+statements, false)
}

func analyseFile(t *testing.T, statements string, assumeAliasing bool) subject {
	t.Helper()
	var text strings.Builder
	for statement := range strings.SplitSeq(statements+"; END", ";") {
		statement = strings.TrimSpace(statement)
		rest := strings.TrimLeft(statement, "0123456789")
		fmt.Fprintf(&text, "%-6s%s\n", strings.TrimSuffix(statement, rest), rest)
	}
	source := &ir.Source{Path: "in.f", Text: []byte(text.String())}
	file, err := parse.Read(source, ir.Fortran, parse.Options{LineLength: -1})
	if err != nil {
		t.Fatal(err)
	}
	var s subject
	ir.Walk(file.Routines[0].Body, func(stmt ir.Stmt) bool {
		if loop, ok := stmt.(*ir.Loop); ok && s.site == nil {
			s.site = deps.Link(file).Program(file, assumeAliasing).Scope(file.Routines[0]).Site(loop)
		}
		return s.site == nil
	})
	s.Loop = s.site.Analyze()
	return s
}

var lastValues = map[deps.LastValue]string{
	deps.Assigned: " last", deps.Rewritten: " rewritten", deps.Sporadic: " sporadic",
}

var properties = map[deps.Property]string{deps.Distinct: "distinct", deps.Ascending: "ascending"}

func wordIf(holds bool, word string) string {
	if holds {
		return word
	}
	return ""
}

// facts describes what stands between the loop and any order of its iterations.
func (s subject) facts() string {
	var facts []string
	note := func(format string, args ...any) { facts = append(facts, fmt.Sprintf(format, args...)) }
	if len(s.Obstacles) > 0 {
		return "obstacle"
	}
	for _, d := range s.Carried {
		note("carried %s", d.Var.Name)
	}
	for _, p := range s.Private {
		first, hidden := wordIf(p.CopyIn, " first"), wordIf(p.Hidden, " hidden")
		note("private %s%s%s%s", p.Var.Name, first, lastValues[p.Last], hidden)
	}
	for _, i := range s.Inductions {
		note("induction %s", i.Var.Name)
	}
	for _, r := range s.Reductions {
		note("reduction %s %s", r.Op, r.Var.Name)
	}
	for _, e := range s.Elements {
		note("element %s", e.Refs[0].At().Span.Text())
	}
	for _, c := range s.Checks {
		note("%s %s", properties[c.Property], c.Element.Base.At().Span.Text())
	}
	if s.Condition != nil {
		note("condition")
	}
	slices.Sort(facts)
	return strings.Join(facts, ", ")
}

// factsTable holds statements, and the facts about their first loop.
type factsTable []struct{ name, statements, want string }

func (table factsTable) check(t *testing.T) {
	for _, row := range table {
		t.Run(row.name, func(t *testing.T) {
			if got := analyse(t, row.statements).facts(); got != row.want {
				t.Errorf("%s\n got %q\nwant %q", row.statements, got, row.want)
			}
		})
	}
}

// evaluate computes an integer or logical expression from variables given by name.
func evaluate(e ir.Expr, values map[string]int64) int64 {
	var x []int64
	ir.Operands(e, func(operand ir.Expr) { x = append(x, evaluate(operand, values)) })
	truth := map[bool]int64{true: 1}
	switch e := e.(type) {
	case *ir.IntConst:
		return e.Value
	case *ir.Ref:
		if value, ok := values[e.Var.Name]; ok {
			return value
		}
		panic("no value for " + e.Var.Name)
	case *ir.Paren, *ir.Convert:
		return x[0]
	case *ir.Unary:
		results := map[ir.Op]int64{ir.Neg: -x[0], ir.Plus: x[0], ir.Not: 1 - x[0]}
		return results[e.Op]
	case *ir.Intrinsic:
		switch e.Name {
		case "abs":
			return max(x[0], -x[0])
		case "max":
			return slices.Max(x)
		case "min":
			return slices.Min(x)
		case "mod":
			return x[0] % x[1]
		}
	case *ir.Binary:
		a, b := x[0], x[1]
		switch e.Op {
		case ir.Div:
			return a / b
		case ir.Rem:
			return a % b
		case ir.Pow:
			power := int64(1)
			for range b {
				power *= a
			}
			return power
		}
		results := map[ir.Op]int64{
			ir.Add: a + b, ir.Sub: a - b, ir.Mul: a * b,
			ir.And: a & b, ir.AndThen: a & b, ir.Or: a | b, ir.OrElse: a | b,
			ir.Eq: truth[a == b], ir.Ne: truth[a != b],
			ir.Lt: truth[a < b], ir.Le: truth[a <= b], ir.Gt: truth[a > b], ir.Ge: truth[a >= b],
		}
		if value, ok := results[e.Op]; ok {
			return value
		}
	}
	panic(fmt.Sprintf("cannot evaluate %#v", e))
}
