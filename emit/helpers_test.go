package emit

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/restructure/restructure/emit/internal/emittest"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func expectGolden(t *testing.T, got []byte, path string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, got, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	emittest.Expect(t, got, emittest.Contents(t, path))
}

// printed compiles a program with OpenMP and returns what it prints. C must
// compile without a warning.
func printed(t *testing.T, path string, text []byte, flags ...string) string {
	t.Helper()
	dir, name := t.TempDir(), filepath.Base(path)
	if err := os.WriteFile(filepath.Join(dir, name), text, 0o666); err != nil {
		t.Fatal(err)
	}
	compiler := []string{"gfortran", "-std=legacy", "-w", "-fcheck=bounds"}
	if filepath.Ext(path) == ".c" {
		compiler = []string{"gcc", "-Wall", "-Wextra", "-Werror"}
	}
	emittest.Command(t, dir, nil, append(append(compiler, flags...), "-fopenmp", name, "-o", "program")...)
	return emittest.Command(t, dir, nil, "./program")
}

// outermost lists the loops of list that no other loop of it holds.
func outermost(list []ir.Stmt) []ir.Stmt {
	var loops []ir.Stmt
	ir.WalkWritten(list, func(s ir.Stmt) bool {
		if ir.IsLoop(s) && !s.At().Pinned {
			loops = append(loops, s)
		}
		return !ir.IsLoop(s)
	})
	return loops
}

func inner(loop ir.Stmt) []ir.Stmt {
	var loops []ir.Stmt
	ir.Bodies(loop, func(body []ir.Stmt) { loops = append(loops, outermost(body)...) })
	return loops
}

// recipe makes an edit of a loop, as a transformation would.
type recipe func(loop ir.Stmt) ir.Edit

func (r recipe) each(loops []ir.Stmt) []ir.Edit {
	var edits []ir.Edit
	for _, loop := range loops {
		edits = append(edits, r(loop))
	}
	return edits
}

func (r recipe) apply(result *transform.Result) []byte {
	for _, routine := range result.Routines {
		routine.Edits = r.each(outermost(routine.Routine.Body))
	}
	return Source(result)
}

func list(stmts ...ir.Stmt) []ir.Stmt { return stmts }

func number(value int64) ir.Expr { return ir.NewInt(value, ir.Int32) }

func variable(t *testing.T, r *ir.Routine, name string) *ir.Var {
	t.Helper()
	for _, v := range r.Vars {
		if v.Name == name {
			return v
		}
	}
	t.Fatalf("%s has no variable %s", r.Name, name)
	return nil
}

// versioned keeps a copy of each loop beside its text, in which the inner loops
// get the same. The flag decides which of the two runs.
func versioned(flag int64) recipe {
	return func(loop ir.Stmt) ir.Edit {
		fast := ir.NewTemporary("fast", ir.Int32)
		choice := &ir.If{
			Cond: ir.NewBinary(ir.Gt, ir.NewRef(fast), number(0)),
			Then: ir.Copy(list(loop)),
			Else: list(&ir.Verbatim{Stmt: loop, Edits: versioned(flag).each(inner(loop))}),
		}
		block := &ir.Block{Locals: []*ir.Var{fast}, Body: list(ir.NewAssign(ir.NewRef(fast), number(flag)), choice)}
		return ir.Edit{Old: loop, New: list(block), Note: "two versions"}
	}
}

// replaced puts a copy in the place of a loop.
func replaced(loop ir.Stmt) ir.Edit {
	return ir.Edit{Old: loop, New: ir.Copy(list(loop)), Note: "a copy"}
}

// respelled is like replaced, but nothing that the tree can spell is copied as text.
func respelled(loop ir.Stmt) ir.Edit {
	forget := func(n *ir.Node) {
		if n.Origin == ir.Written {
			n.Origin = ir.Rebuilt
		}
	}
	ir.Walk(list(loop), func(s ir.Stmt) bool { forget(s.At()); return true })
	ir.WalkExprs(list(loop), func(e ir.Expr) bool { forget(e.At()); return true })
	return replaced(loop)
}

// directed puts a directive on the innermost loops.
func directed(loop ir.Stmt) ir.Edit {
	kept := list(&ir.Verbatim{Stmt: loop, Edits: recipe(directed).each(inner(loop))})
	if len(inner(loop)) == 0 {
		kept = list(&ir.OpenMP{Construct: "simd", Body: kept})
	}
	return ir.Edit{Old: loop, New: kept}
}

// threaded gives a counted loop a parallel version for long trips, and its
// original text a directive on the loops inside.
func threaded(old ir.Stmt) ir.Edit {
	loop := old.(*ir.Loop)
	parallel := &ir.OpenMP{Construct: "parallel for", Body: ir.Copy(list(loop))}
	choice := &ir.If{
		Cond: ir.NewBinary(ir.Ge, loop.Hi, number(3)),
		Then: list(parallel),
		Else: list(&ir.Verbatim{Stmt: loop, Edits: recipe(directed).each(inner(loop))}),
	}
	return ir.Edit{Old: loop, New: list(choice), Note: "threads on " + loop.Index.Name}
}

// binary builds x op y without folding it.
func binary(op ir.Op, x, y ir.Expr) ir.Expr {
	return &ir.Binary{Typed: ir.Typed{T: x.Type()}, Op: op, X: x, Y: y}
}

func negative(x ir.Expr) ir.Expr { return &ir.Unary{Typed: ir.Typed{T: x.Type()}, Op: ir.Neg, X: x} }

// widened converts x to 64 bits without a word.
func widened(x ir.Expr) ir.Expr {
	return &ir.Convert{Typed: ir.Typed{T: ir.Int64}, X: x, Implicit: true}
}
