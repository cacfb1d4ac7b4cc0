package fortran

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func textOf(node interface{ At() *ir.Node }) string { return string(node.At().Span.Text()) }

func TestSpans(t *testing.T) {
	r := lastRoutine(mustRead(t, "SUBROUTINE Sub (A, N)|real (kind = 8) A(N)|5 DO 10 J = 1, N|DO 10 I = 1, N|10 A(I) = A (|^     &J) ! why|END", Options{}))
	outer := r.Body[1].(*ir.Loop)
	inner := outer.Body[0].(*ir.Loop)
	assign := inner.Body[1].(*ir.Assign)
	expect(t, "name", string(r.NameSpan.Text())+r.Symbol, "Subsub_")
	expect(t, "parameters", string(r.ParamsSpan.Text()), "(A, N)")
	expect(t, "spelling", r.Params[0].Type.Elem.Spelling, "real (kind = 8)")
	expect(t, "label", textOf(r.Body[0]), "5")
	expect(t, "value", textOf(assign.Value), "A (\n     &J)")
	expect(t, "inner loop", textOf(inner), "DO 10 I = 1, N\n10    A(I) = A (\n     &J)")
	expect(t, "outer loop's end", outer.Span.End, assign.Span.End)
	expect(t, "terminal", outer.Terminal, inner.Body[0].(*ir.LabelDef).Label)
	expect(t, "labels", fmt.Sprint(r.Labels), "map[5:true 10:true]")
}

func TestExitAndCycle(t *testing.T) {
	outer := lastRoutine(mustRead(t, "O: DO I = 1, 2|DO|CYCLE O|EXIT|END DO|END DO O|END", Options{})).Body[0].(*ir.Loop)
	inner := outer.Body[0].(*ir.While)
	expect(t, "CYCLE", inner.Body[0].(*ir.Goto).Target, outer.Next)
	expect(t, "EXIT", inner.Body[1].(*ir.Goto).Target, inner.Done)
	expect(t, "unused targets", outer.Done == nil && inner.Next == nil, true)
}

func TestMacroSpans(t *testing.T) {
	file := mustRead(t, "^#define N 10|^#define TWICE(x) (2*x)|^#ifdef A|^#elif N > 1|I = TWICE(J) + N|^#endif|END", Options{Preprocess: true})
	sum := lastRoutine(file).Body[0].(*ir.Assign).Value.(*ir.Binary)
	expect(t, "sum", textOf(sum), "TWICE(J) + N")
	expect(t, "whole call", textOf(sum.X), "TWICE(J)")
	expect(t, "whole call is written", sum.X.At().HasText() && sum.Y.At().HasText(), true)
	expect(t, "inside of a call", sum.X.(*ir.Paren).X.At().Origin, ir.Expanded)
	expect(t, "configurable", ir.IsConfigurable(sum.Y), true)
	expect(t, "test", file.Conditionals[0].Test, "!(defined(A)) && (N > 1)")
	expect(t, "group", string(file.Conditionals[0].Span.Text()), "#ifdef A\n#elif N > 1\n      I = TWICE(J) + N\n#endif")
	expect(t, "reserved", file.Reserved["TWICE"], true)
}

func TestPinnedAndGenerated(t *testing.T) {
	source := "I = 1|INCLUDE 'step.h'|DO I = 1, 2|END DO; J = 1|^C     " + ir.Marker + " threads|^C$OMP PARALLEL DO|DO I = 1, 2|J = 2|END DO|J = 3|^!GCC$ unroll 2|DO I = 1, 2|J = 4|END DO|END"
	got := ""
	ir.Walk(lastRoutine(mustRead(t, source, Options{})).Body, func(s ir.Stmt) bool {
		got += map[[2]bool]string{{}: ".", {true, false}: "P", {false, true}: "G"}[[2]bool{s.At().Pinned, s.At().Generated}]
		return true
	})
	expect(t, "marks", got, ".P..GG..P.")
}

func TestDeclarationsEnd(t *testing.T) {
	for source, line := range map[string]int{
		"SUBROUTINE S|I = 1|END": 2,
		"I = 1|END":              1,
		"IMPLICIT NONE|REAL F,|^     &X|^C note|F(X) = X|X = 1|END":     4,
		"SUBROUTINE S|INCLUDE 'size.h'|I = 1|END":                       3,
		"SUBROUTINE S|^#if 1|REAL X|^#endif|I = 1|END":                  5,
		"^#if 1|SUBROUTINE S|REAL X|I = 1|END|^#endif":                  4,
		"SUBROUTINE S|INTERFACE|SUBROUTINE T|END|END INTERFACE|I=1|END": 6,
		"SUBROUTINE S|^#if 1|REAL X|I = 1|^#endif|END":                  2,
	} {
		file := mustRead(t, source, Options{Preprocess: true})
		want := len(strings.Join(slices.Collect(strings.Lines(cards(source)))[:max(line-1, 0)], ""))
		expect(t, source, lastRoutine(file).DeclarationsEnd, want)
		expect(t, source, lastRoutine(file).CanDeclare, line > 0)
	}
}

func TestRoutineFacts(t *testing.T) {
	file := mustRead(t, "PURE RECURSIVE SUBROUTINE S(MAX)|REAL ABS|X = ABS(X)|END|EXTERNAL S|CALL T(S)|END", Options{})
	s, main := file.Routines[0], file.Routines[1]
	expect(t, "flags", [4]bool{s.Pure, s.Recursive, s.Escapes, main.Escapes}, [4]bool{true, true, true, false})
	expect(t, "hidden", fmt.Sprint(s.Hidden), "map[max:true]")
	expect(t, "names", fmt.Sprint(s.Names), "map[ABS:true MAX:true S:true X:true]")
	expect(t, "reserved", fmt.Sprint(file.Reserved), "map[S:true T:true]")
	expect(t, "kind", main.Kind, ir.MainProgram)

	const host = "SUBROUTINE S|CONTAINS|SUBROUTINE T|INTEGER MAX|INDEX = MIN(MAX, 1)|END SUBROUTINE|END"
	file = mustRead(t, host, Options{})
	expect(t, "hidden by a contained routine", fmt.Sprint(file.Routines[0].Hidden), "map[index:true]")

	main = lastRoutine(mustRead(t, "USE ISO_FORTRAN_ENV|END", Options{}))
	expect(t, "a built-in name", main.Scope.NameOf(ir.CompilerOptionsSymbol), "COMPILER_OPTIONS")
}

func TestStaticLocals(t *testing.T) {
	source := "FUNCTION F(N)|REAL A(N), B(2), C|COMMON D|SAVE C|F = A(1) + B(1) + C + D + E|END"
	expect(t, "saved", dumpVars(lastRoutine(mustRead(t, source, Options{StaticLocals: true})).SavedByFlag), "B r4[1] static; E r4 static")
	expect(t, "recursive", len(lastRoutine(mustRead(t, "RECURSIVE "+source, Options{StaticLocals: true})).SavedByFlag), 0)
}

func TestDormantLines(t *testing.T) {
	file := mustRead(t, "^C$    I = 1|^C$ Id: t.f|^*$ 10 J = 1|^C$|^!$   & + 1|^c$\tK = 1|^C$PARAMETERS|END", Options{})
	var lines []int
	for _, span := range file.DormantLines {
		lines = append(lines, span.Line())
		expect(t, "span", string(span.Text()), "$")
	}
	expect(t, "lines", fmt.Sprint(lines), "[1 3 5 6]")
	expect(t, "warnings", len(file.Warnings), 1)
	expect(t, "statements", len(lastRoutine(file).Body), 0)
}

func TestKeepGoing(t *testing.T) {
	file := mustRead(t, "SUBROUTINE A|I = (|CONTAINS|SUBROUTINE B|END SUBROUTINE|END|SUBROUTINE C|I = 1|END", Options{KeepGoing: true})
	expect(t, "routines", len(file.Routines), 2)
	expect(t, "first", fmt.Sprint(file.Routines[0].Symbol, file.Routines[0].Unreadable), "a_true")
	expect(t, "second", dumpList(file.Routines[1].Body), "(= I 1)")
	expect(t, "warning", file.Warnings[0].Span.Line(), 2)
}

func TestCommonIsShared(t *testing.T) {
	file := mustRead(t, "SUBROUTINE A|COMMON /B/ X|END|COMMON /b/ I, J|END", Options{})
	expect(t, "storage", file.Routines[0].Vars[0].Storage, file.Routines[1].Vars[1].Storage)
	expect(t, "members", len(file.Routines[0].Vars[0].Storage.Vars), 3)
}

func TestLayoutAgreesWithGfortran(t *testing.T) {
	const declarations = "CHARACTER C*3, S*5, T(2)*2|INTEGER*2 H(3), G|REAL*8 D, W(2)|COMPLEX Z|COMPLEX*16 Y|LOGICAL*1 L|" +
		"REAL A(2,0:2), E(4)|COMMON /B/ C, H, L, D, S, Z, G, Y, I, R, A|EQUIVALENCE (A(2,1), E(2)), (S(2:), T), (R, W)|"
	source, want := declarations, ""
	for _, v := range lastRoutine(mustRead(t, declarations+"END", Options{})).Vars {
		source += fmt.Sprintf("PRINT '(A,1X,I0,1X,I0)', '%s', LOC(%[1]s)-LOC(C), SIZEOF(%[1]s)|", v.Name)
		want += fmt.Sprintf("%s %d %d\n", v.Name, v.Offset, v.Type.Size)
	}
	program := filepath.Join(t.TempDir(), "layout")
	if err := os.WriteFile(program+".f", []byte(cards(source+"END")), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("gfortran", "-w", "-std=legacy", program+".f", "-o", program).CombinedOutput(); err != nil {
		t.Fatalf("gfortran: %v\n%s", err, out)
	}
	got, err := exec.Command(program).Output()
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "offsets and sizes", string(got), want)
}
