package transform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// fortran reads statements, separated by semicolons, as the body of a subroutine.
// Other routines may follow an END.
func fortran(t testing.TB, statements string) *ir.File {
	t.Helper()
	const declarations = "SUBROUTINE TEST(N, M, K, S, P, A, B, G, IX); REAL A(N), B(N), G(M,N), W(100); INTEGER IX(N); LOGICAL P; "
	var text strings.Builder
	for statement := range strings.SplitSeq(declarations+statements+"; END", ";") {
		statement = strings.TrimSpace(statement)
		rest := strings.TrimLeft(statement, "0123456789")
		fmt.Fprintf(&text, "%-6s%s\n", strings.TrimSuffix(statement, rest), rest)
	}
	return read(t, ir.Fortran, text.String())
}

// c reads a function with the given parameters.
func c(t *testing.T, parameters, body string) *ir.File {
	t.Helper()
	return read(t, ir.C, "void test("+parameters+")\n{\n"+body+"\n}\n")
}

func read(t testing.TB, language ir.Language, text string) *ir.File {
	t.Helper()
	file, err := parse.Read(&ir.Source{Path: "in", Text: []byte(text)}, language, parse.Options{LineLength: -1})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// eager returns the options with the cost model off.
func eager() transform.Options {
	options := transform.DefaultOptions()
	options.MinWork = 0
	return options
}

// unaliased returns the default options, without overlap tests.
func unaliased() transform.Options {
	options := transform.DefaultOptions()
	options.AssumeNoAliasing = true
	return options
}

// decide returns the decisions about the first routine.
func decide(file *ir.File, options transform.Options) *transform.RoutineResult {
	return transform.Restructure(file, options).Routines[0]
}

func loop(body string) string { return "DO I = 2, N; " + body + "; END DO" }
