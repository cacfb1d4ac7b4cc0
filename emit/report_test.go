package emit

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// slide returns the decisions behind the report in docs/usage.md.
func slide(t *testing.T) *transform.Result {
	result := read(t, "in.f", `      SUBROUTINE SLIDE(N, KD, A)
      REAL A(*)

      DO 10 I = 1, N
         A(I) = A(I+
     &      KD)
   10 CONTINUE
      END
`, parse.Options{})
	r := result.Routines[0]
	loop := outermost(r.Routine.Body)[0].(*ir.Loop)
	store := loop.Body[0].(*ir.Assign)
	kd := ir.NewRef(variable(t, r.Routine, "KD"))
	safe := ir.NewBinary(ir.Eq, kd, number(0))
	r.Loops = []*transform.LoopReport{{
		Stmt: loop, Index: loop.Index, Depth: 1, Verdict: transform.Conditional, Actions: []string{"threads", "simd"},
		Condition: transform.Phrase{Format: "%s", Args: []ir.Expr{safe}},
		Guard:     ir.Join(ir.And, safe, ir.NewBinary(ir.Ge, loop.Hi, number(1000))),
		Reasons: []transform.Reason{{
			Message:  transform.Phrase{Format: "%s may read what %s writes in another iteration", Args: []ir.Expr{store.Value, store.Target}},
			Hint:     transform.Phrase{Format: "make %s a constant", Args: []ir.Expr{kd}},
			Variable: "A", Lines: []int{5}, Direction: "(<)",
		}},
	}}
	return result
}

func TestTextReportIsAsDocumented(t *testing.T) {
	report := TextReport([]*transform.Result{slide(t)})
	if !bytes.Contains([]byte(contents(t, "../docs/usage.md")), []byte("```\n"+string(report)+"```\n")) {
		t.Errorf("docs/usage.md does not show this report:\n%s", report)
	}
}

func TestReports(t *testing.T) {
	sum := read(t, "caf\xe9.c", "int f(const char *p) {\n  int s = 0;\n  while (*p != '\xe9')\n    s += *p++;\n  return s;\n}\n", parse.Options{})
	r := sum.Routines[0]
	loop := outermost(r.Routine.Body)[0].(*ir.While)
	r.Loops = []*transform.LoopReport{
		{Stmt: loop, Depth: 1},
		{
			Stmt: loop, Depth: 2, Verdict: transform.Partial, Reordered: true,
			Private: r.Routine.Params, Reduced: []*ir.Var{variable(t, r.Routine, "s")},
			Reasons: []transform.Reason{
				{Message: transform.Phrase{Format: "it ends on %s", Args: []ir.Expr{loop.Cond}}, Distance: 2},
				{Message: transform.Phrase{Format: "100%s plain"}},
			},
		},
	}
	results := []*transform.Result{slide(t), sum, read(t, "empty.f", "      END\n", parse.Options{})}
	expectGolden(t, TextReport(results), "testdata/report.txt")
	expectGolden(t, JSONReport(results), "testdata/report.json")
	if !json.Valid(JSONReport(results)) {
		t.Error("the report is not JSON")
	}
	expect(t, TextReport(results[2:]), "no loops\n")
}
