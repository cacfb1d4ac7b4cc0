package c

import (
	"errors"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

func TestErrors(t *testing.T) {
	inBody := func(text string) string { return "int i; void f(int a) {\n" + text + "\n}" }
	for _, c := range []struct{ text, want string }{
		{inBody("i = 1\ni = 2;"), "3:1: error: expected ';' before 'i'"},
		{inBody("i = ;"), "2:5: error: expected an expression before ';'"},
		{inBody("i = missing;"), "2:5: error: 'missing' is not declared"},
		{inBody("i = (1;"), "3:1: error: expected ')' before '}', to close the '(' on line 2"},
		{inBody("f(1, 2);"), "2:1: error: the function takes 1 arguments, not 2"},
		{inBody("const int k = 0; k = 1;"), "2:18: error: this is const"},
		{inBody("1 = 2;"), "1:8: error: this declaration or function is not valid C"},
		{inBody("break;"), "2:1: error: break statement not within"},
		{inBody("goto nowhere;"), "2:6: error: label undefined: nowhere"},
		{inBody("int k; int k;"), "2:5: error: the declarations of 'k' conflict"},
		{inBody("struct { int a; } s; i = s;"), "error: a struct cannot be converted to 'int'"},
		{inBody("i = @;"), `2:5: error: stray "@"`},
		{inBody(`i = "open;`), `2:5: error: missing the closing "`},
		{"#define BAD i +* ;\n" + inBody("  BAD"), "3:3: error: expected an expression"},
		{"void f(void) {", "1:14: error: this '{' is never closed"},
		{"int * ;", "1:7: error: did not expect ';'"},
		{"int i", "1:5: error: did not expect the end of the file"},
		{"void f(void) {} void f(void) {}", "1:22: error: 'f' is defined twice"},
		{inBody("i = " + strings.Repeat("(", 100000)), "nesting limit of 1000"},
		{inBody("i = " + strings.Repeat("!", 1000000) + "i;"), "nesting limit"},
		{inBody(strings.Repeat("if (i) ", 1001) + ";"), "nesting limit of 1000"},
		{inBody(strings.Repeat("do ", 1000000)), "nesting limit"},
	} {
		_, err := Read(&ir.Source{Path: "in.c", Text: []byte(c.text)}, Options{})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80s\n got: %v\nwant: %s", c.text, err, c.want)
		}
	}
}

func TestLongChainsAreNotNesting(t *testing.T) {
	const length = 3 * ir.MaxNesting
	body := lastBody(t, "", "i = 1"+strings.Repeat(" + n", length)+";"+strings.Repeat("if (i) ; else ", length)+";")
	if len(body) != 2 {
		t.Errorf("got %d statements, want 2", len(body))
	}
}

func FuzzRead(f *testing.F) {
	f.Add(globals + "void f(void) { for (i = 0; i < n; i++) m[i][0] += q->a ? sizeof(int *) : (float)*p; }")
	f.Add("#define A(x, ...) x ## 1 + #x __VA_ARGS__\n#if defined A && 1 / 1\nchar *s[] = {[1] = \"a\"};\n#endif")
	f.Add("void f(int n, int a[const n]) {\n#pragma omp for if(n) reduction(+:n)\nfor (;;) switch (n) { case 1: goto x; } x:; }")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := Read(&ir.Source{Path: "in.c", Text: []byte(text)}, Options{})
		if d, ok := errors.AsType[*ir.Diagnostic](err); err != nil && (!ok || d.Span.Source == nil || strings.Contains(d.Message, ".go:")) {
			t.Errorf("not a plain, positioned error: %#v", err)
		}
	})
}
