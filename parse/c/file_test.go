package c

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

// variable finds the last variable with a name.
func variable(t *testing.T, file *ir.File, name string) *ir.Var {
	t.Helper()
	vars := slices.Clone(file.Globals)
	for _, r := range file.Routines {
		vars = append(vars, r.Vars...)
	}
	for _, v := range slices.Backward(vars) {
		if v.Name == name {
			return v
		}
	}
	t.Fatalf("no variable %s", name)
	return nil
}

func TestTypes(t *testing.T) {
	for _, c := range []struct{ text, want, spelling string }{
		{"static const unsigned long int z;", "const u64", "unsigned long int"},
		{"#define REAL double\n#define DECLARE(T, name) T name[2]\nDECLARE(REAL, z);", "[1]f64", "REAL"},
		{"typedef float real; volatile real z;", "volatile f32", "real"},
		{"typedef const float fixed; fixed z;", "const f32", "float"},
		{"const char *volatile *restrict z;", "restrict *volatile *const i8", ""},
		{"int (*z[3])(void);", "[2]*func i32", ""},
		{"void f(int n, double z[restrict n][n + 1]) {}", "restrict *[((n+1)-1)]f64", ""},
		{"void f(z) short z[]; {}", "*i16", ""},
		{"#define N 4\nint z[N + 1];", "[(($N+1)-1)]i32", "int"},
		{"extern int z[]; int z[3];", "[2]i32", "int"},
		{"enum e { A } z;", "u32", "enum e"},
		{"typedef struct { int a; } pair; const pair z;", "const pair", "pair"},
		{"#include <stdbool.h>\nbool z;", "bool", "bool"},
	} {
		z := variable(t, read(t, c.text, Options{}), "z").Type
		if got := showType(z); got != c.want || z.Element().Spelling != c.spelling {
			t.Errorf("%s: got %s spelled %q, want %s spelled %q", c.text, got, z.Element().Spelling, c.want, c.spelling)
		}
	}
}

func TestLayout(t *testing.T) {
	for text, want := range map[string]string{
		"struct { char a; double b; } z;":                               "16: a@0 b@8",
		"struct { char a; int b : 3, : 2, c : 2; } z;":                  "4: a@0 b@1+0:3 c@1+5:2",
		"union { char a[3]; short b; } z;":                              "4: a@0 b@0",
		"struct __attribute__((packed)) { char a; int b; } z;":          "5: a@0 b@1",
		"#pragma pack(2)\nstruct { char a; int b; } z;":                 "6: a@0 b@2",
		"extern const struct later z; struct later { int a, rest[]; };": "4: a@0 rest@4",
	} {
		z := variable(t, read(t, text, Options{}), "z").Type
		got := fmt.Sprint(z.Size, ": ", join(z.Fields, " ", func(f *ir.Field) string {
			return fmt.Sprint(f.Name, "@", f.Offset, flag(f.Bits > 0, fmt.Sprint("+", f.BitOffset, ":", f.Bits)))
		}))
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestStorage(t *testing.T) {
	for text, want := range map[string]string{
		"int z;":                                                        "global",
		"static int z; extern int z;":                                   "static",
		"void f(int z) {}":                                              "automatic",
		"void f(void) { static long z = 2; }":                           "static 0=i64(2)",
		"short z[] = {1, [4 ... 6] = 2};":                               "global 0=i16(1) 8=i16(2)x3",
		"_Thread_local int z;":                                          "global threadprivate",
		"int z;\n#pragma omp threadprivate(z)":                          "global threadprivate",
		"int z[2]; int f(void) { return z[1]; }":                        "global",
		"int z[2]; int n = sizeof *z;":                                  "global",
		"int z[2][2]; int *p = z[1];":                                   "global reachable",
		"struct { int a; } z; int *p = &z.a;":                           "global reachable",
		"int *z; int *f(void) { return &z[1]; }":                        "global",
		`int z __asm__("other");`:                                       "indirect reachable",
		`int z; extern int w __attribute__((alias("z")));`:              "global reachable",
		"void f(void) { extern int z; } int z = 1;":                     "global 0=1",
		"void f(void) { static int z;\n#pragma omp threadprivate(z)\n}": "static threadprivate",
	} {
		z := variable(t, read(t, text, Options{}), "z")
		got := []string{"automatic", "static", "global", "reference", "indirect"}[z.Storage.Class] +
			flag(z.Storage.ThreadPrivate, " threadprivate") + flag(z.Reachable, " reachable") +
			join(z.Init, "", func(i ir.Initializer) string {
				return fmt.Sprint(" ", i.Offset, "=", showExpr(i.Value), flag(i.Count > 1, fmt.Sprint("x", i.Count)))
			})
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestAlignedVariables(t *testing.T) {
	for text, want := range map[string]int64{
		"_Alignas(64) char y, z[3];":                   64,
		"void f(void) { _Alignas(double) char z[8]; }": 8,
		"char z[8] __attribute__((aligned(32)));":      32,
		"_Alignas(0) short z;":                         2,
	} {
		if got := variable(t, read(t, text, Options{}), "z").Align; got != want {
			t.Errorf("%s: aligned to %d, want %d", text, got, want)
		}
	}
}

func TestRoutines(t *testing.T) {
	file := read(t, `static int called(void);
int called(void) { return 0; }
static int passed(int a, int b) { return called(); }
__attribute__((weak)) void replaceable() { int (*local)() = passed; }
old(a) { return a; }`, Options{})
	got := join(file.Routines, "\n", func(r *ir.Routine) string {
		return fmt.Sprintf("%s %s%s%s%s", r.Symbol, r.NameSpan.Text(), r.ParamsSpan.Text(), flag(r.Private, " private"), flag(r.Escapes, " escapes"))
	})
	want := "called called(void) private\npassed passed(int a, int b) private escapes\nreplaceable.weak replaceable()\nold old(a)"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if r := file.Routines[2]; !r.Names["local"] || file.Reserved["local"] || !file.Reserved["old"] || r.Span.Text()[0] != '_' {
		t.Errorf("names %v in %s", r.Names, r.Span.Text())
	}
}

func TestDeclaratorsThatOnlyGCCTakes(t *testing.T) {
	file := read(t, `void fill(int n, double x[const *]);
void fill(int n, double *const x) { x[n] = 0; }
static int minus(int c, int b) { return c - b; }
int (*choose(int a, int b))(int c, int b) { int c = a - b; return c ? minus : 0; }`, Options{})
	got := join(file.Routines, " ", func(r *ir.Routine) string {
		return r.Name + ":" + join(r.Params, ",", func(v *ir.Var) string { return v.Name })
	})
	if want := "fill:n,x minus:c,b choose:a,b"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMacroValues(t *testing.T) {
	file := read(t, "#define N 4\n#define M (N + 1)\nint f(void) { return M; }\nint g(void) { return M + N; }", Options{})
	m := variable(t, file, "M")
	if value, _ := ir.IntValue(m.Value); value != 5 || showExpr(m.Value) != "($N+1)" || !slices.Contains(file.Routines[0].Vars, m) {
		t.Errorf("M = %s", showExpr(m.Value))
	}
	file = read(t, "#define SIZE sizeof a\nint f(char a) { return SIZE; }\nint g(int a) { return SIZE; }", Options{})
	if got := showExpr(variable(t, file, "SIZE").Value); got != "4" {
		t.Errorf("the second SIZE = %s", got)
	}
}

// TestWrittenText lists the text of each node that has any, in the order of a walk.
func TestWrittenText(t *testing.T) {
	for _, c := range []treeCase{
		{"", "k = (i + /* c */ 1);", "k = (i + /* c */ 1);|k|(i + /* c */ 1)|i + /* c */ 1|i|1"},
		{"#define AT(z) v[z]", "AT( i\r\n) += n;", "AT( i\r\n) += n;|AT( i\r\n)|AT( i\r\n)|n"},
		{"#define SUM i + n", "i = SUM * 2;", "i = SUM * 2;|i|SUM * 2|2"},
		{"#define CALL INNER\n#define INNER(z) z", "return CALL(y);", "return CALL(y);|CALL(y)"},
		{"int ab;", "a\\\r\nb;", "a\\\r\nb;|a\\\r\nb"},
		{"#define TRACE(z)", "TRACE(i) ;", "TRACE(i) ;"},
		{"#define TAIL \"b\"", `"a" TAIL;`, `"a" TAIL;|"a" TAIL`},
		{"", "__attribute__((unused)) int z;", "__attribute__((unused)) int z;"},
		{"", "#pragma omp single\n{}", "#pragma omp single\n{}"},
	} {
		var texts []string
		note := func(n *ir.Node) bool {
			if n.HasText() {
				texts = append(texts, string(n.Span.Text()))
			}
			return true
		}
		body := lastBody(t, c.above, c.body)
		ir.Walk(body, func(s ir.Stmt) bool { return note(s.At()) })
		ir.WalkExprs(body, func(e ir.Expr) bool { return note(e.At()) })
		if got := strings.Join(texts, "|"); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestStandard(t *testing.T) {
	for _, c := range []struct {
		text, flag string
		want       int
	}{
		{"#include <stdlib.h>\nvoid f(void) { int i; for (i = 0;;) ; }", "", 1989},
		{"int i; // note", "", 1999},
		{"void f(void) { for (int i;;) ; }", "", 1999},
		{"void f(void) { f(); int i; }", "", 1999},
		{`_Static_assert(1, "");`, "", 2011},
		{"int i;", "gnu17", 2011},
		{"int inline;", "c89", 1989},
	} {
		if got := read(t, c.text, Options{Standard: c.flag}).Standard; got != c.want {
			t.Errorf("%s with -std=%s: got %d, want %d", c.text, c.flag, got, c.want)
		}
	}
}

func TestOptions(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"forced.h": "int forced;", "helper.h": "static void helper(void) { for (;;) ; }"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	file := read(t, "#include <helper.h>\n#ifndef GONE\nvoid f(void) { forced = TWICE(N); }\n#endif", Options{
		IncludeDirs: []string{dir}, ForcedIncludes: []string{"forced.h"},
		Macros: []Macro{{Name: "GONE"}, {Name: "GONE", Undefine: true}, {Name: "N", Value: "3"}, {Name: "TWICE(z)", Value: "2*z"}},
	})
	got := join(file.Routines, " / ", func(r *ir.Routine) string { return showStmts(r.Body) })
	if want := "pinned loop [||] {pinned nothing} / forced = (2*$N)"; got != want || file.HasOpenMP {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSystemHeaders(t *testing.T) {
	var text strings.Builder
	for _, name := range strings.Fields("assert complex ctype errno fenv float inttypes limits locale math setjmp signal stdalign " +
		"stdarg stdatomic stdbool stddef stdint stdio stdlib string tgmath threads time uchar wchar pthread unistd omp") {
		fmt.Fprintf(&text, "#include <%s.h>\n", name)
	}
	text.WriteString(`atomic_int count;
double f(double z, ...) {
	va_list rest;
	va_start(rest, z);
	assert(isdigit(va_arg(rest, int)) && !isnan(z) && z < INFINITY);
	va_end(rest);
#pragma omp barrier
	return sqrt(z) + atomic_fetch_add(&count, 1) + atomic_load(&count) + creal(I);
}`)
	for _, compiler := range [][]string{nil, {"gcc", "-O2", "-D_FORTIFY_SOURCE=2"}, {"clang-19"}, {"clang-19", "-O2", "-std=c11"}} {
		source := text.String()
		if slices.Contains(compiler, "clang-19") { // its tgmath.h overloads functions
			source = strings.Replace(source, "tgmath", "math", 1)
		}
		file := read(t, source, Options{Macros: []Macro{{Name: "_GNU_SOURCE"}}, Compiler: compiler})
		if first := file.Includes[0]; len(file.Routines) != 1 || !file.HasOpenMP || first.Name != "assert.h" || first.Quoted {
			t.Errorf("%v: got %d routines, and first the header %s", compiler, len(file.Routines), first.Name)
		}
	}
}

func TestCompilerFlagsCount(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "own.h"), []byte("#ifdef __OPTIMIZE__\nchar c;\n#endif\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	file := read(t, `#include "own.h"`, Options{Compiler: []string{"gcc", "-O2", "-funsigned-char", "-iquote", dir}})
	if got := showType(file.Globals[0].Type); got != "u8" {
		t.Errorf("char is %s", got)
	}
}
