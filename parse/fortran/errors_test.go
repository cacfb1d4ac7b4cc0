package fortran

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

var errorCases = []testCase{
	{"I = (1 + 2|END", "1:17: error: syntax error: this assignment lacks a closing parenthesis"},
	{"I = 1 + / 2|END", `1:15: error: syntax error: unexpected "/" in this assignment`},
	{"FROB X|END", "1:7: error: syntax error: this is not a Fortran statement"},
	{"PRINT *, 'a|END", "1:16: error: this character constant is not finished"},
	{"^program p|^end", "1:1: error: columns 1 to 5 may hold only a label; free form needs -ffree-form"},
	{"I = 1 + &|2|END", "1:15: error: a line may not end with & in fixed form"},
	{"SUBROUTINE S|I = 1", "1:7: error: the file ends before the END"},
	{"SUBROUTINE S|SUBROUTINE T|END", "2:7: error: an END is missing"},
	{"SUBROUTINE S|END FUNCTION", "2:7: error: END FUNCTION cannot close a SUBROUTINE"},
	{"DO 10 I = 1, 2|END", "1:7: error: the block that starts here is not closed: label 10 is needed before line 2"},
	{"DO I = 1, 2|IF (I > 1) THEN|END DO|END", "2:7: error: the block that starts here is not closed: END IF"},
	{"END IF|END", "1:7: error: this END IF belongs to no open block"},
	{"EXIT|END", "1:7: error: this EXIT is not inside a loop"},
	{"GO TO 5|END", "1:13: error: no statement has label 5"},
	{"5 I = 1|5 I = 2|END", "2:1: error: label 5 is already in use"},
	{"5 PRINT 5|END", "1:13: error: label 5 is not that of a FORMAT"},
	{"IMPLICIT NONE|I = 1|END", "2:7: error: I has no type"},
	{"REAL A(2)|A(1,1) = 0|END", "2:7: error: A has rank 1"},
	{"I = 1|A(I) = 0|END", "2:7: error: A cannot be assigned to"},
	{"I = 1|REAL X|END", "2:7: error: a declaration may not follow"},
	{"PARAMETER (N = N)|END", "1:18: error: the value of PARAMETER N is not constant"},
	{"F(X) = F(X)|END", "1:14: error: statement function F uses itself"},
	{"^C$OMP DO|I = 1|END", "1:7: error: a DO loop must follow"},
	{"INCLUDE 'none.h'|END", `1:7: error: cannot find the included file "none.h"`},
	{"INCLUDE 'self.h'|END", "self.h:1:7: error: circular include"},
	{"INCLUDE 'binary.h'|END", "1:7: error: cannot include binary.h: it is a binary file"},
	{"^#include \"self.inc\"", "self.inc:1:1: error: circular include"},
	{"^#if 1|END", "1:1: error: this #if has no #endif"},
	{"^#error no|END", "1:1: error: #error no"},
	{"^#define A A|I = A|END", "2:11: error: macro A expands to itself"},
}

func expectError(t *testing.T, source, want string) {
	t.Helper()
	_, err := readText(cards(source), Options{Preprocess: needsCpp(source), LineLength: -1})
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.80s\n got %v\nwant %s", source, err, want)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range errorCases {
		expectError(t, c.source, c.want)
	}
}

func TestErrorsBlameTheLastColumnOnlyForCode(t *testing.T) {
	for beyond, want := range map[string]bool{"+ 2)": true, "SUB00120": false, "": false} {
		_, err := readText(fmt.Sprintf("%-72s%s\n      END\n", "      I = (1", beyond), Options{})
		if err == nil || strings.Contains(err.Error(), "past column 72") != want {
			t.Errorf("with %q beyond it: %v", beyond, err)
		}
	}
}

// doubling repeats a format that defines item n from item n-1.
func doubling(format string) (text string) {
	for n := 1; n <= 60; n++ {
		text += fmt.Sprintf(format, n, n-1)
	}
	return text
}

func TestLimits(t *testing.T) {
	nest := func(n int, open, middle, shut string) string {
		return strings.Repeat(open, n) + middle + strings.Repeat(shut, n)
	}
	const tooDeep = "nesting exceeds the limit of 1000 levels"
	mustRead(t, "I = "+nest(ir.MaxNesting, "(", "1", ")")+"|"+nest(ir.MaxNesting, "DO|", "", "END DO|")+"END", Options{LineLength: -1})
	expectError(t, "I = "+nest(100_000, "(", "1", ")")+"|END", tooDeep)
	expectError(t, nest(ir.MaxNesting+1, "DO|", "", "END DO|")+"END", tooDeep)
	expectError(t, nest(ir.MaxNesting+1, "SUBROUTINE S|CONTAINS|", "", "END|"), tooDeep)
	expectError(t, nest(ir.MaxNesting+1, "^#if 1|", "", "^#endif|"), tooDeep)
	expectError(t, "I = "+strings.Repeat("-", 50_000)+"1|END", tooDeep)
	expectError(t, "I = 1"+strings.Repeat("+1", 200_000)+"|END", "limit of 100000 operators")
	expectError(t, doubling("^#define M%d M%d+M%[2]d|")+"I = M60|END", "macro expansion exceeds the limit")
}

func TestDoublingDefinitionsStaySmall(t *testing.T) {
	r := lastRoutine(mustRead(t, "PARAMETER (N0 = 1)|"+doubling("PARAMETER (N%d = N%d + N%[2]d - 1)|")+
		"F0(X) = X|"+doubling("F%d(X) = F%d(X) + F%[2]d(X)|")+"I = N60|X = F60(Y)|END", Options{}))
	value, _ := ir.IntValue(r.Body[0].(*ir.Assign).Value)
	expect(t, "constant", value, 1)
	expect(t, "function", dumpStmt(r.Body[1]), "(= X (opaqueexpr Y))")
}

// FuzzRead checks that any input gives a positioned error or a tree whose nodes
// have types and spans inside their source.
func FuzzRead(f *testing.F) {
	for _, cases := range [][]testCase{bodyCases, variableCases, errorCases} {
		for i, c := range cases {
			f.Add(cards(c.source+"|END"), needsCpp(c.source), i%4 == 0)
		}
	}
	f.Fuzz(func(t *testing.T, text string, preprocess, keepGoing bool) {
		file, err := readText(text, Options{Preprocess: preprocess, KeepGoing: keepGoing})
		if err != nil {
			if d, ok := errors.AsType[*ir.Diagnostic](err); !ok || !strings.Contains(d.Error(), ": error: ") {
				t.Fatalf("not a diagnostic: %v", err)
			}
			return
		}
		check := func(span ir.Span) {
			if span.Source != nil && (span.Start > span.End || span.End > len(span.Source.Text)) {
				t.Fatalf("span %d:%d is outside the source", span.Start, span.End)
			}
		}
		for _, r := range file.Routines {
			check(r.Span)
			dumpVars(r.Vars)
			ir.Walk(r.Body, func(s ir.Stmt) bool { check(s.At().Span); return true })
			ir.WalkExprs(r.Body, func(e ir.Expr) bool {
				if check(e.At().Span); e.Type() == nil {
					t.Fatalf("%s has no type", dumpExpr(e))
				}
				ir.IntValue(e)
				return true
			})
		}
	})
}
