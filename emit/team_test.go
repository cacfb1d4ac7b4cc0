package emit

import (
	"testing"

	"github.com/restructure/restructure/emit/internal/emittest"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

func arrayOf(elem *ir.Type, upper ir.Expr) *ir.Type {
	return &ir.Type{Kind: ir.Array, Elem: elem, Dims: []ir.Dim{{Lower: number(0), Upper: upper}}}
}

// TestTeam adds up partial sums by hand, in a region with storage of its own.
func TestTeam(t *testing.T) {
	for path, name := range map[string]string{"testdata/team.f": "TOTAL", "testdata/team.c": "total"} {
		source := emittest.Contents(t, path)
		result := emittest.Read(t, path, source, parse.Options{Standard: "gnu89"})
		r := result.Routines[0]
		old, total := outermost(r.Routine.Body)[0], ir.NewRef(variable(t, r.Routine, name))
		threads, i := ir.NewTemporary("nt", ir.Int32), ir.NewTemporary("i", ir.Int32)
		sums := ir.NewTemporary("partial_sums_of_one_thread", arrayOf(ir.Float64, ir.Offset(ir.NewRef(threads), -1)))
		sums.OnHeap = true
		sum := ir.NewIndex(sums, number(0))
		loop := &ir.Loop{Index: i, Lo: number(1), Hi: number(100), Body: list(ir.NewAssign(sum, binary(ir.Add, sum, ir.NewConvert(ir.NewRef(i), ir.Float64))))}
		region := &ir.OpenMP{
			Construct: "parallel",
			Clauses:   []ir.Clause{{Name: "num_threads", Arg: ir.NewRef(threads)}, {Name: "firstprivate", Vars: []*ir.Var{threads}}},
			Body: list(&ir.Block{Locals: []*ir.Var{sums, i}, Body: list(
				ir.NewAssign(sum, number(0)),
				&ir.OpenMP{Construct: "for", Clauses: []ir.Clause{{Name: "schedule", Modifier: "static", Arg: number(4)}, {Name: "nowait"}}, Body: list(loop)},
				&ir.OpenMP{Construct: "barrier"},
				&ir.OpenMP{Construct: "critical", Body: list(ir.NewAssign(total, binary(ir.Add, total, sum)))},
			)}),
		}
		var guard ir.Expr
		for limit := range int64(9) {
			guard = ir.Join(ir.AndThen, guard, ir.NewBinary(ir.Gt, ir.NewRef(threads), number(-limit)))
		}
		serial := &ir.If{Chained: true, Cond: ir.NewBool(true), Then: list(&ir.Verbatim{Stmt: old})}
		r.Edits = []ir.Edit{{Old: old, Note: "partial sums", New: list(
			&ir.CountThreads{Var: threads},
			&ir.If{Cond: guard, Then: list(region), Else: list(serial)},
		)}}
		out := Source(result)
		expectGolden(t, out, path+".golden")
		want := printed(t, path, []byte(source))
		if got := printed(t, path, out); got != want {
			t.Errorf("%s prints %q, not %q", path, got, want)
		}
	}
}

// TestClone has the first routine call a copy of the second that takes its global as an argument.
func TestClone(t *testing.T) {
	for path, name := range map[string]string{"testdata/clone.f": "W", "testdata/clone.c": "w"} {
		source := emittest.Contents(t, path)
		result := emittest.Read(t, path, source, parse.Options{})
		caller, callee := result.Routines[0], result.Routines[1]
		global, cloneName := variable(t, callee.Routine, name), callee.Routine.Name+"_own"
		param, scratch := ir.NewTemporary("w_copy", global.Type), ir.NewTemporary("scratch", global.Type)
		callee.Clones = []*transform.Clone{{Name: cloneName, Extra: []*ir.Var{param}}}
		callee.Clones[0].Edits = rewritten(t, callee.Routine.Body, func(e ir.Expr) ir.Expr {
			if ref, ok := e.(*ir.Ref); ok && ref.Var == global {
				return ir.NewRef(param)
			}
			return nil
		})
		caller.Edits = rewritten(t, caller.Routine.Body, func(e ir.Expr) ir.Expr {
			if call, ok := e.(*ir.Call); ok && len(call.Args) == 1 {
				callee := &ir.RoutineRef{Typed: ir.Typed{T: call.Callee.Type()}, Name: cloneName}
				return &ir.Call{Typed: ir.Typed{T: call.T}, Callee: callee, Args: []ir.Expr{call.Args[0], ir.NewRef(scratch)}}
			}
			return nil
		})
		out := Source(result)
		expectGolden(t, out, path+".golden")
		if got, want := printed(t, path, out), printed(t, path, []byte(source)); got != want {
			t.Errorf("%s prints %q, not %q", path, got, want)
		}
	}
}

// rewritten returns an edit for each statement of body in which replace finds something.
func rewritten(t *testing.T, body []ir.Stmt, replace func(ir.Expr) ir.Expr) []ir.Edit {
	var edits []ir.Edit
	for _, s := range body {
		found := false
		ir.WalkExprs(list(s), func(e ir.Expr) bool { found = found || replace(e) != nil; return true })
		if found {
			changed, ok := ir.Rewrite(list(s), replace)
			if !ok {
				t.Fatalf("line %d cannot be rewritten", s.At().Span.Line())
			}
			edits = append(edits, ir.Edit{Old: s, New: changed})
		}
	}
	return edits
}
