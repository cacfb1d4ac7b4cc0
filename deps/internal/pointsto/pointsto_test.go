package pointsto_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/deps/internal/pointsto"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

const prelude = `
void *malloc(unsigned long), *realloc(void *, unsigned long), *memcpy(void *, const void *, unsigned long);
int posix_memalign(void **, unsigned long, unsigned long), printf(const char *, ...), sscanf(char *, const char *, ...);
struct pair { int n; double *in, *out; double edge[4]; double **rows; };
static double *vector(int n) { double *v = malloc(8 * n); v[0] = 0; return v; }
static void use(double *x, double *y, struct pair *s, double **t) {}
`

// analyse returns the analysis of a program, and its routine use. The main program has the new vectors a and b.
func analyse(t testing.TB, above, statements string) (*pointsto.Analysis, *ir.Routine) {
	text := prelude + above + "\nint main(void) { double *a = vector(9), *b = vector(9); " + statements + " }\n"
	file, err := parse.Read(&ir.Source{Path: "in.c", Text: []byte(text)}, ir.C, parse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(file.Routines, func(r *ir.Routine) bool { return r.Name == "use" })
	return pointsto.New(calls.Link([]*ir.File{file}, false)), file.Routines[i]
}

func pathIn(t testing.TB, r *ir.Routine, text string) pointsto.Path {
	i := slices.IndexFunc(r.Params, func(v *ir.Var) bool { return v.Name == pointsto.RootName(text) })
	path, ok := pointsto.Find(r.Params[i], text)
	if !ok || path.String() != text {
		t.Fatalf("the path %s is read as %s", text, path)
	}
	return path
}

// In each program, x is a and y is what stands for @. They are apart if that is b, and not if it is a.
func TestFollowsPointers(t *testing.T) {
	for name, c := range map[string]struct{ above, statements string }{
		"each call by itself": {"", "use(a, @, 0, 0); use(@, a, 0, 0);"},
		"offset":              {"", "use(a - 1, &@[3], 0, 0);"},
		"fields":              {"", "struct pair s = {0, a, @}; use(s.in, s.out, 0, 0);"},
		"array of structs":    {"", "struct pair *s = malloc(999); s[1].in = a; s[2].out = @; use(a, s[3].out, 0, 0);"},
		"struct copy":         {"", "struct pair s = {0, a, @}, c; c = s; use(a, c.out, 0, 0);"},
		"memcpy":              {"", "struct pair s = {0, a, @}, c; memcpy(&c, &s, sizeof s); use(a, c.out, 0, 0);"},
		"memcpy as bytes":     {"", "double *p = @; char c[9]; memcpy(c, &p, 8); memcpy(&p, c, 8); use(a, p, 0, 0);"},
		"loop over bytes": {"", `double *p = @, *q;
			for (int i = 0; i < 8; i++) ((char *)&q)[i] = ((char *)&p)[i];
			use(a, q, 0, 0);`},
		"union":              {"", "union { long n; double *p; } u, v; u.p = @; v.n = u.n; use(a, v.p, 0, 0);"},
		"integer":            {"", "long n = (long)@; use(a, (double *)(n / 8 * 8), 0, 0);"},
		"distance from null": {"", "long n = (char *)@ - (char *)0; use(a, (double *)((char *)0 + n), 0, 0);"},
		"halves": {"", `unsigned low = (long)@, high = (long)@ >> 32;
			use(a, (double *)((long)high << 32 | low), 0, 0);`},
		"realloc": {"", "double **t = malloc(8); *t = @; t = realloc(t, 80); use(a, *t, 0, 0);"},
		"cast to a first part": {"struct head { int n; double *in, *out; };",
			"struct pair s = {0, a, @}; use(a, ((struct head *)&s)->out, 0, 0);"},
		"member array": {"static void fill(double *p, int i) { p[i] = p[i + 1]; }",
			"struct pair s = {0, a, @}; fill(s.edge, 1); use(s.in, s.out, 0, 0);"},
		"back from a member": {"",
			"struct pair s = {0, 0, @}; use(a, ((struct pair *)((char *)s.edge - 24))->out, 0, 0);"},
		"result by address": {"static void set(double **to, double *p) { *to = p; }",
			"double *p, *q; set(&p, a); set(&q, @); use(p, q, 0, 0);"},
		"struct result": {"static struct pair make(double *p, double *q) { return (struct pair){0, p, q}; }",
			"use(make(a, @).in, make(a, @).out, 0, 0);"},
		"function pointer": {"static void (*table[])(double *, double *, struct pair *, double **) = {0, use};",
			"table[1](a, @, 0, 0);"},
		"recursion": {"static void down(int n, double *p, double *q) { n ? down(n - 1, p, q) : use(p, q, 0, 0); }",
			"down(5, a, @);"},
		"global":      {"double *kept; void keep(double *p) { kept = p; }", "keep(@); use(a, kept, 0, 0);"},
		"unseen call": {"double *unseen(double *);", "use(a, unseen(@), 0, 0);"},
		"printed":     {"", `char c[40]; double *p; printf("%p", @); sscanf(c, "%p", &p); use(a, p, 0, 0);`},
		"variadic": {`static double *last(int n, ...)
			{ __builtin_va_list l; __builtin_va_start(l, n); return __builtin_va_arg(l, double *); }`,
			"use(a, last(1, @), 0, 0);"},
	} {
		for other, want := range map[string]bool{"b": true, "a": false} {
			analysis, use := analyse(t, c.above, strings.ReplaceAll(c.statements, "@", other))
			if got := analysis.Holds(use, pointsto.Apart(pathIn(t, use, "x"), pathIn(t, use, "y"))); got != want {
				t.Errorf("%s, with %s: apart is %v", name, other, got)
			}
		}
	}
}

func TestPathsThroughDescriptors(t *testing.T) {
	const filled = "struct pair s = {0, a, b}; s.rows = malloc(80); s.rows[1] = b; "
	for _, c := range []struct {
		above, statements, x, y string
		apart                   bool
	}{
		{"", "use(0, 0, &s, 0);", "s->in", "s->out", true},
		{"", "use(0, 0, &s, 0);", "s->in", "s->rows[]", true},
		{"", "use(0, 0, &s, 0);", "s->out", "s->rows[]", false},
		{"", "use(0, 0, &s, 0);", "s->in", "s[?]", false},
		{"", "posix_memalign((void **)&s.in, 64, 64); use(b, 0, &s, 0);", "x", "s->in", true},
		{"void unseen(struct pair *);", "unseen(&s); use(0, 0, &s, 0);", "s->in", "s->out", false},
		// Code out of sight may call an exported routine, but only if some such code runs.
		{"void entry(struct pair *s) { use(0, 0, s, 0); }", "entry(&s);", "s->in", "s->out", true},
		{"void unseen(void); void entry(struct pair *s) { use(0, 0, s, 0); }", "entry(&s); unseen();",
			"s->in", "s->out", false},
	} {
		analysis, use := analyse(t, c.above, filled+c.statements)
		question := pointsto.Apart(pathIn(t, use, c.x), pathIn(t, use, c.y))
		if got := analysis.Holds(use, question); got != c.apart || analysis.AlwaysHolds(use, question) {
			t.Errorf("%s %s: %s apart from %s is %v, or does not rest on callers", c.above, c.statements, c.x, c.y, got)
		}
	}
}

func TestRowsOfTheirOwn(t *testing.T) {
	const helpers = `
		static double *offset(int n) { double *v = vector(n); if (!v) return 0; return v - 1; }
		static double *cached(int n) { static double *v; if (!v) v = vector(n); return v; }
		static double *stored(double **t) { double *v = vector(9); t[0] = v; return v; }`
	for statements, want := range map[string]bool{
		"t[i] = vector(9);":                                        true,
		"t[i] = offset(9); t[i] -= 2;":                             true,
		"double *v = vector(9); v[0] = 1; t[i] = v;":               true,
		"t[i] = vector(9); a = t[i]; t[i] = t[0]; t[0] = a;":       true,
		"t[i] = vector(9); a = t[i]; t[i] = t[0]; t[1] = a;":       false,
		"t[i] = vector(9); a = t[i]; t[i] = t[0]; t[0] = t[i];":    false,
		"t[i] = a + 9*i;":                                          false,
		"t[i] = i ? t[i - 1] + 9 : vector(81);":                    false,
		"t[i] = cached(9);":                                        false,
		"t[i] = stored(t);":                                        false,
		"t[i] = t[0] = vector(9);":                                 false,
		"double *v = vector(9); t[i] = v; t[0] = v;":               false,
		"if (!i) a = vector(9); t[i] = a;":                         false,
		"a = vector(9); again: t[i] = a; if (++i < 9) goto again;": false,
		"t[i] = vector(9); memcpy(t, t + 1, 8);":                   false,
	} {
		program := "double **t = malloc(80); for (int i = 0; i < 9; i++) { " + statements + " } use(0, 0, 0, t);"
		analysis, use := analyse(t, helpers, program)
		if got := analysis.Holds(use, pointsto.Unshared(pathIn(t, use, "t[]"))); got != want {
			t.Errorf("%s: unshared is %v", statements, got)
		}
	}
}

// Each level doubles the paths of calls, so most of them must share their analysis.
func TestManyPathsOfCalls(t *testing.T) {
	above := "static void f0(double *p, double *q) { use(p, q, 0, 0); }\n"
	for level := 1; level <= 60; level++ {
		above += fmt.Sprintf("static void f%d(double *p, double *q) { f%d(p, q); f%[2]d(p, q); }\n", level, level-1)
	}
	analysis, use := analyse(t, above, "f60(a, b);")
	if !analysis.Holds(use, pointsto.Apart(pathIn(t, use, "x"), pathIn(t, use, "y"))) {
		t.Error("the two vectors are not apart")
	}
}

// A set that is full lets its further blocks escape.
func TestManyBlocksInOnePointer(t *testing.T) {
	statements := "double *p = b;" + strings.Repeat(" p = vector(1);", 300) + " p = same(same(same(a)));"
	analysis, use := analyse(t, "static double *same(double *p) { return p; }", statements+" use(a, p, 0, 0);")
	if analysis.Holds(use, pointsto.Apart(pathIn(t, use, "x"), pathIn(t, use, "y"))) {
		t.Error("a block has been forgotten")
	}
}
