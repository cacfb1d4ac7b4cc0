package cpp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

func run(text string) (*Unit, error) {
	return Run(Input{Source: &ir.Source{Path: "in.c", Text: []byte(text)}})
}

func words(unit *Unit) string {
	var list []string
	for _, t := range unit.Tokens {
		if t.Text != "" {
			list = append(list, t.Text)
		}
	}
	return strings.Join(list, " ")
}

func TestExpansion(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"\uFEFFa/**/b // c \\\n d\ne\\ \r\nf <%1e+2%>", "a b ef { 1e+2 }"},
		{"#define a a b\n#define b a\na", "a a"},
		{"#define f(x) x(1)\nf(f) f", "f ( 1 ) f"},
		{"#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"},
		{"#define s(x) #x\n#define e(x) s(x)\n#define N 4\ns( N  + \"\\n\" ) e(N)", `"N + \"\\n\"" "4"`},
		{"#define j(a, b, c) a ## b ## c\n#define xy 1\nj(x,,y) j(,,) j(,+,=)", "1 +="},
		{"#define p(f, ...) g(f, ## __VA_ARGS__)\np(1) p(1, 2, 3)", "g ( 1 ) g ( 1 , 2 , 3 )"},
		{"#define o(...) 0 __VA_OPT__(+ __VA_ARGS__)\n#define n(rest...) rest\no() o(1) n(2, 3)", "0 0 + 1 2 , 3"},
		{"#define f(x) x\nf(\n#if 0\n1\n#else\n2\n#endif\n)", "2"},
		{"#if 0\ndon't\n#if 1\n#bad\n#endif\n#elif 1\na\n#else\nb\n#endif", "a"},
		{"__COUNTER__ __COUNTER__\n#line 40\n__LINE__ __FILE__", `0 1 40 "in.c"`},
		{"#line 7 \"in.y\"\n__LINE__ __FILE__", `7 "in.y"`},
		{"#define A 1\n#pragma push_macro(\"A\")\n#undef A\n_Pragma(\"pop_macro(\\\"A\\\")\") A", `push_macro ( "A" ) pop_macro ( "A" ) 1`},
	} {
		unit, err := run(c.text)
		if err != nil {
			t.Errorf("%s: %v", c.text, err)
		} else if got := words(unit); got != c.want {
			t.Errorf("%s\n got: %s\nwant: %s", c.text, got, c.want)
		}
	}
}

func TestTrueConditions(t *testing.T) {
	for _, condition := range []string{
		"1 + 2 * 3 == 7", "-1 > 0u", "-7 / 2 == -3", "-8 >> 1u == -4", "1 || 1 / 0", "(0 ? 1 / 0 : 2) == 2", "!unknown",
		"defined A && defined(A) && !defined B", "A >= 2 && A <= 2 && !(A < 2) && A != 3", "010 + 0x10L == 24",
		`'a' == 97 && '\0' == 0 && '\n' == 10`, "(~0 & 5 | 2 ^ 1) == 7", "!__has_include(<absent.h>)", "1 ? 1 : 0 ? 0 : 0",
	} {
		unit, err := run("#define A 2\n#if " + condition + "\nyes\n#endif")
		if err != nil || words(unit) != "yes" {
			t.Errorf("%s does not hold: %v", condition, err)
		}
	}
}

func TestConditionals(t *testing.T) {
	inner := "#ifndef C\n#endif"
	outer := "#ifdef A\n#if X\n#endif\n#elif B > 1 // note\n#else\n" + inner + "\n#endif"
	unit, err := run(outer + "\n")
	if err != nil {
		t.Fatal(err)
	}
	var got string
	for _, c := range unit.Conditionals {
		got += fmt.Sprintf("%s => %s;", c.Span.Text(), c.Test)
	}
	if want := outer + " => !defined(A) && !(B > 1);" + inner + " => !defined(C);"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func runFiles(t *testing.T, files map[string]string) (*Unit, error) {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	source := &ir.Source{Path: filepath.Join(dir, "in.c"), Text: []byte(files["in.c"])}
	return Run(Input{Source: source, IncludeDirs: []string{dir + "/user"}, SystemDirs: []string{dir + "/system"}})
}

func TestIncludes(t *testing.T) {
	unit, err := runFiles(t, map[string]string{
		"in.c":       "#define H <x.h>\n#include H\n#include \"once.h\"\n#include \"user/../once.h\"",
		"once.h":     "#pragma once\nbeside",
		"user/x.h":   "first\n#include_next <x.h>",
		"system/x.h": "second",
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := words(unit); got != "first second once beside" {
		t.Errorf("got %s", got)
	}
	_, err = runFiles(t, map[string]string{"in.c": "#include \"in.c\"\n#include \"in.c\""})
	if err == nil || !strings.Contains(err.Error(), "in.c:1:1: error: 'in.c' includes itself") {
		t.Errorf("got %v", err)
	}
}

func TestErrors(t *testing.T) {
	doubling := "#define m0\n"
	for i := range 60 {
		doubling += fmt.Sprintf("#define m%d m%d m%[2]d\n", i+1, i)
	}
	for _, c := range []struct{ text, want string }{
		{"a /* open", "1:3: error: this comment is never closed"},
		{"\n#if 1\n", "2:1: error: this #if has no #endif"},
		{"#if 0\n", "1:1: error: this #if has no #endif"},
		{"#endif", "1:1: error: #endif without #if"},
		{"#if 1\n#else\n#else\n#endif", "3:1: error: #else after #else"},
		{"#if 1 +\n#endif", "incomplete"},
		{"#if 1 / 0\n#endif", "division by zero"},
		{"#error no  way", "#error no way"},
		{"#frobnicate", "unknown directive #frobnicate"},
		{"#include <absent.h>", "cannot find the included file 'absent.h'"},
		{"#define f(a b)", "unexpected 'b' in the parameter list"},
		{"#define f(a) a\n f(1, 2)", "2:2: error: macro 'f' takes 1 arguments, not 2"},
		{"#define f(a) a\nf(1", "never closed"},
		{"#define f(a) a ## +\nf(1)", "does not give a token"},
		{doubling + "m60", "62:1: error: macros and includes expand past the limit"},
		{"#define f(a) a\n" + strings.Repeat("f(", 5000), "nesting limit"},
		{"#if " + strings.Repeat("(", 5000), "nesting limit"},
	} {
		if _, err := run(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80s\n got: %v\nwant: %s", c.text, err, c.want)
		}
	}
}
