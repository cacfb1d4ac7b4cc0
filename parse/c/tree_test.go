package c

import (
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

func read(t *testing.T, text string, options Options) *ir.File {
	t.Helper()
	file, err := Read(&ir.Source{Path: "in.c", Text: []byte(text)}, options)
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	return file
}

// globals are in scope in every body below.
const globals = `
int i, n, v[8], *p, g(), h(double, ...); unsigned u; long k; char c; _Bool b; float x; double y, m[4][5];
struct s { int a; unsigned w : 3, full : 32; union { int one; float two; }; } s, *q;
`

// lastBody reads the statements of a function, after some lines at file scope.
func lastBody(t *testing.T, above, body string) []ir.Stmt {
	t.Helper()
	file := read(t, globals+above+"\ndouble f(void) {\n"+body+"\n}\n", Options{})
	return file.Routines[len(file.Routines)-1].Body
}

type treeCase struct{ above, body, want string }

func checkTrees(t *testing.T, cases []treeCase) {
	t.Helper()
	for _, c := range cases {
		if got := showStmts(lastBody(t, c.above, c.body)); got != c.want {
			t.Errorf("%s\n%s\n got: %s\nwant: %s", c.above, c.body, got, c.want)
		}
	}
}

func TestConversions(t *testing.T) {
	checkTrees(t, []treeCase{
		{"", "c = c + c;", "c = i8((i32(c)+i32(c)))"},
		{"", "k = i < u;", "k = i64((u32(i)<u))"},
		{"", "k = k + u;", "k = (k+i64(u))"},
		{"", "x = x * 2.0 + 1.5f;", "x = f32(((f64(x)*2.0)+f64(1.5)))"},
		{"", "i = c << k;", "i = (i32(c)<<k)"},
		{"", "b = !y && p;", "b = bool((!y&&p))"},
		{"", "i = -b;", "i = -i32(b)"},
		{"", "k = 0x80000000 + 2147483648;", "k = (i64(2147483648)+2147483648)"},
		{"", "y = 0x1.8p1f + 'a';", "y = f64((0x1.8p1+f32(97)))"},
		{"", "i = s.w - 1; u = s.full - 1;", "i = (i32(s.w)-1); u = (s.full-u32(1))"},
		{"", "y = i ? x : 1;", "y = f64((i?x:f32(1)))"},
		{"", "p = i ? p : (void *)0;", "p = (i?p:*i32((*void)0))"},
		{"", "g(x, c, v); h(i, x);", "g(f64(x), i32(c), *i32(v)); h(f64(i), f64(x))"},
		{"", "return i;", "return f64(i)"},
		{"", "k = 1 + p - v;", "k = ((p+1)-*i32(v))"},
		{"void *any;", "any = any + 1;", "any = (*void)((*i8)any+1)"},
		{"float _Complex z;", "z = y + 2.0if;", "z = c64((c128(y)+c128(@cmplx(0.0, 2.0))))"},
	})
}

func TestExpressions(t *testing.T) {
	checkTrees(t, []treeCase{
		{"", "m[i][c] = 2[p];", "m[i][i32(c)] = f64(p[2])"},
		{"", "q->two = s.one;", "(*q)..two = f32(s..one)"},
		{"", "c += y;", "c := i8((f64(c)+y))"},
		{"", "k++, --p;", "pinned k := (k+i64(1)); pinned p := (p-1)"},
		{"", "v[i++] = n = 1;", "v[old(i := (i+1))] = (n = 1)"},
		{"", "i = (n++, 2);", "i = (old(n := (n+1)),2)"},
		{"", "k = sizeof m / sizeof *m;", "k = i64((160/40))"},
		{"#include <stddef.h>", "k = offsetof(struct s, one);", "k = i64($offsetof(struct s, one))"},
		{"", "int a[n]; g(sizeof a);", "var a; g((u64)opaque())"},
		{"", "int z = n; int a[z]; g(sizeof a);", "var z = n; var a; g((u64)(u64(z)*4))"},
		{"", "int a[n++];", "opaque(old(n := (n+1))){var a}"},
		{"", `g("a\n" "b", __func__);`, `g(*i8("a\nb"), *const i8("f"))`},
		{"", "g(sizeof \"\xe9é\", sizeof L\"é\");", "g(4, 8)"},
		{"int (*fp)(int);", "(*fp)(c); fp = g;", "fp(i32(c)); fp = *func i32(g)"},
		{"void takes(double[static 3], int[*]);", "i = 'ab';", "i = 24930"},
		{"", "i = _Generic(x, float: 1, default: 2);", "i = 1"},
		{"", "i = ({ int t = n; t + 1; });", "i = ({var t = n => (t+1)})"},
		{"", "i = n ?: 2; i = g() ?: 2;", "i = (n?n:2); i = opaque(g(), g(), 2)"},
		{"", "__auto_type z = x; __typeof__(z) w = 1;", "var z = x; var w = f32(1)"},
	})
}

func TestInitializers(t *testing.T) {
	checkTrees(t, []treeCase{
		{"", "int a[2][2] = {1, 2, {3}};", "var a = {0:1 4:2 8:3}"},
		{"", "int a[] = {[2] = 1, 2, [0 ... 1] = n}; g(sizeof a);", "var a = {8:1 12:2 0:n 4:n}; g(16)"},
		{"", "struct s z = {.w = 1, 2, .two = 3};", "var z = {4b:u32(1) 8b:u32(2) 12:f32(3)}"},
		{"", "struct s z[2] = {s, 1};", "var z = {0:s 16:1}"},
		{"", "struct { int a[2], b; } z = {.a[1] = 1, 2};", "var z = {4:1 8:2}"},
		{"", `char z[] = "ab", w[][3] = {"c", {"d"}}; g(sizeof z, sizeof w);`, `var z,w = "ab", {0:"c" 3:"d"}; g(3, 6)`},
		{"", "int z = {1}; p = (int[]){4, 5};", "var z = 1; p = *i32({0:4 4:5})"},
	})
}

func TestLibraryCalls(t *testing.T) {
	checkTrees(t, []treeCase{
		{"#include <math.h>", "y = fmax(fabsf(x), sqrt(i));", "y = @max(f64(@abs(x)), @sqrt(f64(i)))"},
		{"", "i = abs(c); y = __builtin_pow(y, 2);", "i = @abs(i32(c)); y = @pow(y, f64(2))"},
		{"#include <complex.h>\ndouble complex z;", "y = cabs(conj(z));", "y = @abs(@conjg(z))"},
		{"#include <math.h>", "y = frexp(y, p) + lgamma(y);", "y = (frexp(y, p)+lgamma(y))"},
		{"#include <math.h>\n#include <errno.h>", "y = sqrt(y); errno;", "y = sqrt(y); (*__errno_location())"},
		{"#include <math.h>\n#include <fenv.h>", "y = rint(y); fegetround();", "y = rint(y); fegetround()"},
		{"double sqrt(double z) { return z; }", "y = sqrt(y);", "y = sqrt(y)"},
		{"int y1(int);", "i = y1(i);", "i = y1(i)"},
		{"", "double (*sin)(double) = 0; sin(y);", "var sin = *func f64(0); sin(y)"},
		{`int renamed(void) __asm__("other");`, "renamed();", "other()"},
	})
}

func TestStatements(t *testing.T) {
	checkTrees(t, []treeCase{
		{"", "for (i = 0, n = 1; i < n; i++) ;", "loop [i = 0; n = 1|(i<n)|i := (i+1)] {nothing}"},
		{"", "for (int j = 0;;) { if (j) break; continue; }", "loop<j> [var j = 0||] {short if j {goto}; goto} next done"},
		{"", "do { int t; } while (n);", "do loop [|n|] {block<t> {var t}}"},
		{"", "while (n) { static int t = 1; }", "loop [|n|] {block<t> {declaration}}"},
		{"", "if (i) { g(); } else if (n) g(); else { if (k) {} }", "if i {g()} else {chained short if n {g()} else {if k {}}}"},
		{"", "while (n) switch (c) { case 1: case 2 ... 4: break; default: continue; }",
			"loop [|n|] {switch i32(c) [1..1 2..4 default] {:; :; goto; :; goto}} next"},
		{"", "top: i++; if (i < n) goto top;", "cycle {top:; i := (i+1); short if (i<n) {goto top}}"},
		{"", "void *to = &&a; goto *to; a: b: to = &&b;", "var to = &&a; goto to in a,b; a:; b:; to = &&b"},
		{"", "a: int z; b:", "a:; var z; b:"},
	})
}

func TestUnmodelled(t *testing.T) {
	checkTrees(t, []treeCase{
		{"", `__asm__ volatile("" : "=r"(i) : "r"(n) : "memory");`, "opaque(i, n)"},
		{"_Atomic int count;", "count++; i = count;", "opaque(count, opaque(count, 1)); i = opaque(count)"},
		{"typedef float four __attribute__((vector_size(16))); four z;", "z = z + z; x = z[0];", "opaque(z, opaque(z, z)); x = opaque(opaque(z, 0))"},
		{"#include <setjmp.h>\njmp_buf env;", "if (setjmp(env)) ;", "pinned opaque(){pinned short if _setjmp(*struct __jmp_buf_tag(env)) {pinned nothing}}"},
		{"", "int z __attribute__((cleanup(g)));", "pinned opaque(){pinned var z}"},
		{"", "int in(void) { return n; } in();", "pinned opaque(){pinned opaque(){pinned return n}; pinned f.in()}"},
		{"", "i = ({ if (n) return 0; 1; });", "pinned opaque(){pinned i = ({short if n {return f64(0)} => 1})}"},
	})
}

func TestMacroConstants(t *testing.T) {
	checkTrees(t, []treeCase{
		{"#define N 10", "i = N + 1;", "i = ($N+1)"},
		{"#define N -1\n#define SQUARE(z) ((z) * (z))", "i = SQUARE(N + 2);", "i = (($N+2)*($N+2))"},
		{"#define BOUND n", "i = BOUND;", "i = n"},
		{"#include <limits.h>", "i = INT_MAX;", "i = INT_MAX"},
		{"#define N 10\nenum { A = 1, B = N, C };", "i = A + B + C;", "i = ((A+$B)+$C)"},
		{"#define N 10\nint a[N];", "g(sizeof a);", "g((u64)(u64($N)*4))"},
		{"#define A 1\n#define SUM A + 2", "i = SUM * 3;", "i = $(SUM * 3)"},
	})
}

func TestPinning(t *testing.T) {
	checkTrees(t, []treeCase{
		{"#define SWEEP do { while (n) ; } while (0)", "SWEEP;", "do loop [|0|] {pinned loop [|n|] {pinned nothing}}"},
		{"#define EACH(z) for (;z;)", "EACH(n) g();", "loop [|n|] {g()}"},
		{"#define TWO g(); g()", "TWO;", "pinned g(); pinned g()"},
		{"", "while (n) {\n#define Z\n}", "pinned loop [|n|] {}"},
		{"", "while (n) g(__LINE__);", "pinned loop [|n|] {g(6)}"},
		{"", "#pragma GCC ivdep\nwhile (n) while (i) ;", "pinned loop [|n|] {loop [|i|] {nothing}}"},
		{"", "#ifdef THREADS\n#pragma omp parallel for\n#endif\nwhile (n) ;", "pinned loop [|n|] {nothing}"},
		{"", "#pragma scop\nwhile (n) {\n#pragma endscop\n}", "loop [|n|] {}"},
		{"", "#if 1\nwhile (n) {\n#endif\n}", "pinned loop [|n|] {}"},
		{"", "while (n) {\n#if 1\ng();\n#endif\n}", "loop [|n|] {g()}"},
		{"#define N 4\nint a[N];", "while (*a) ;\n#undef N\nwhile (n) ;", "loop [|(**i32(a))|] {nothing}; pinned loop [|n|] {nothing}"},
	})
}

func TestOpenMP(t *testing.T) {
	checkTrees(t, []treeCase{
		{"#define MIN 9", "#pragma omp parallel for simd if(n > MIN) private(x, y), schedule(static, 4) reduction(max : k)\nfor (;;) ;",
			"omp parallel for simd if(||(n>$MIN)) private(|x,y|) schedule(static||4) reduction(max|k|) {loop [||] {nothing}}"},
		{"", "#pragma omp parallel default(none)\n{\n#pragma omp barrier\n#pragma omp critical(name)\ni++;\n}",
			"omp parallel default(none||) {omp barrier {}; omp critical critical(name||) {i := (i+1)}}"},
		{"", "#pragma omp for reduction(+ : v[0:n]) nowait\nfor (;;) ;", "omp for reduction(+|v|) nowait(||) {loop [||] {nothing}}"},
		{`#define SIMD _Pragma("omp simd")`, "SIMD for (;;) ;", "omp simd {loop [||] {nothing}}"},
		{"", "/* " + ir.Marker + " threads */\n#pragma omp for\nfor (;;) ;\ng();", "generated omp for {generated loop [||] {nothing}}; g()"},
		{"", "// " + ir.Marker + " two versions\nif (n) g();", "generated short if n {g()}"},
		{"", "#ifdef _OPENMP\ng();\n#endif", "g()"},
	})
}
