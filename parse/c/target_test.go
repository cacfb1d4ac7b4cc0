package c

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

// valueOf returns the initial value of a variable that is declared after some text.
func valueOf(t *testing.T, above, expression string, options Options) ir.Expr {
	t.Helper()
	text := fmt.Sprintf("%s\nlong z = %s;\n", above, expression)
	return variable(t, read(t, text, options), "z").Init[0].Value
}

type valueCase struct {
	above, expression string
	want              int64
}

func checkValues(t *testing.T, options Options, cases []valueCase) {
	t.Helper()
	for _, c := range cases {
		value := valueOf(t, c.above, c.expression, options)
		if got, known := ir.IntValue(value); !known || got != c.want {
			t.Errorf("%s\n%s is %s = %d, not %d", c.above, c.expression, showExpr(value), got, c.want)
		}
	}
}

func TestSizesOfEnums(t *testing.T) {
	const packed = " __attribute__((__packed__)) "
	checkValues(t, Options{}, []valueCase{
		{"enum e { A = -1 }" + packed + ";", "sizeof(enum e)", 1},
		{"typedef enum { A = 256 }" + packed + "e; _Static_assert(sizeof(e) == 2, \"\");", "sizeof(e)", 2},
		{"enum __attribute__((unused))" + packed + "e { A = -1, B = 128 };", "sizeof(enum e)", 2},
		{"enum [[gnu::packed]] e { A = 65536 };", "sizeof(enum e)", 4},
		{"struct s { char a; enum { A, B = 300 }" + packed + "b; char c; };", "sizeof(struct s)", 6},
		{"enum" + packed + "e { A = 300 }; enum" + packed + "f { B = 200 * sizeof(enum e) };", "sizeof(enum f[3])", 6},
		{"enum e { A = 1 }; enum f { B = A - 2, C };", "B + C", -1},
		{"enum { A = 1 }; char s[A - 2 < 0 ? 3 : 5];", "sizeof s", 3},
		// The compiler ignores the attribute in these places.
		{"typedef enum { A } e" + packed + ";", "sizeof(e)", 4},
		{packed + "enum e { A };", "sizeof(enum e)", 4},
	})
}

func TestUnicodeLiterals(t *testing.T) {
	checkValues(t, Options{}, []valueCase{
		{"", `sizeof u"abc"`, 8},
		{"", `sizeof("a" u"\U0001F600")`, 8},
		{"", `sizeof U"é😀"`, 12},
		{"", `sizeof L"é"`, 8},
		{"", `sizeof u8"é\u00e9"`, 5},
		{`unsigned short s[] = u"a" "b";`, "sizeof s", 6},
		{"", `sizeof u'a'`, 2},
		{"", `u'é'`, 233},
		{"", `u'\xffff'`, 65535},
		{"", `'\377'`, -1},
		{"", `'\1\377'`, 511},
		{"#if u'é' == 233 && '\\e' == 27\nenum { A = 1 };\n#endif", "A", 1},
	})
}

func TestAttributesOfLayout(t *testing.T) {
	checkValues(t, Options{}, []valueCase{
		{"struct s { char a; char b __attribute__((aligned)); };", "sizeof(struct s)", 32},
		{"struct [[gnu::packed, deprecated]] s { char a; int b; };", "sizeof(struct s)", 5},
		{"typedef int byte __attribute__((__mode__(__QI__)));", "sizeof(byte[3])", 3},
		{"int __attribute__((may_alias)) *p;", "sizeof *p", 4},
		{"#pragma scalar_storage_order big-endian\n#pragma scalar_storage_order default\nstruct s { int a; };",
			"sizeof(struct s)", 4},
	})
}

func TestLayoutsThatAreNotKnownHaveNoSize(t *testing.T) {
	for _, text := range []string{
		"struct __attribute__((ms_struct)) s { char a : 1; int b : 1; };",
		`struct s { int a; } __attribute__((scalar_storage_order("big-endian")));`,
		"#pragma scalar_storage_order big-endian\nstruct s { int a; };",
		"struct s { int a __attribute__((mode(QI))); };",
		"enum e { A } __attribute__((mode(HI))); struct s { struct { enum e a; }; };",
		"typedef float v __attribute__((vector_size(16))); struct s { char a; v b; };",
		"struct s { char a; int b : 3 __attribute__((aligned(8))); };",
		`struct s { char a[sizeof u"a"]; };`,
	} {
		if value := valueOf(t, text, "sizeof(struct s)", Options{}); isConstant(value) {
			t.Errorf("%s\nhas the size %s", text, showExpr(value))
		}
	}
}

func TestTheCompilerAnswersQueries(t *testing.T) {
	const feature = "#ifndef __has_feature\n#define __has_feature(x) 7\n#endif"
	const nested = "#if __has_builtin(__builtin_nothing)\n#error no\n" +
		"#elif __has_builtin(strlen)\nenum { A = 2 };\n#endif"
	both := []valueCase{
		{"", "__has_attribute(no_such_thing)", 0},
		{"#define NAME packed", "__has_attribute(NAME)", 1},
		{"", "__has_builtin(__builtin_expect)", 1},
		{nested, "A", 2},
	}
	checkValues(t, Options{Compiler: []string{"gcc"}}, append(both,
		valueCase{feature, "__has_feature(c_alignas)", 7},
		valueCase{"", "__has_c_attribute(fallthrough)", 201904}))
	checkValues(t, Options{Compiler: []string{"clang-19"}}, append(both,
		valueCase{feature, "__has_feature(c_alignas)", 1},
		valueCase{"", "__has_extension(no_such_thing)", 0},
		valueCase{"", "__is_identifier(int)", 0}))
}

func TestQueriesShareAProcess(t *testing.T) {
	wrapper := filepath.Join(t.TempDir(), "cc")
	if err := os.WriteFile(wrapper, []byte("#!/bin/sh\necho >>$0.log\nexec gcc \"$@\"\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		read(t, "#include <stdio.h>\n#include <stdlib.h>\n#include <math.h>\n", Options{Compiler: []string{wrapper}})
	}
	if log, err := os.ReadFile(wrapper + ".log"); err != nil || len(log) > 2 {
		t.Errorf("the compiler ran %d times: %v", len(log), err)
	}
}

func TestTheTargetDecidesTheLayout(t *testing.T) {
	clang := func(triple string) Options { return Options{Compiler: []string{"clang-19", "--target=" + triple}} }
	checkValues(t, clang("s390x-linux-gnu"), []valueCase{{"", "sizeof(struct { char a; long double b; })", 24}})
	checkValues(t, clang("arm64-apple-darwin"), []valueCase{{"", "sizeof(long double)", 8}})
	checkValues(t, clang("aarch64-linux-gnu"), []valueCase{
		{"struct s { char a; int : 0; };", "sizeof(struct s)", 4},
		{"", `'\377'`, 255},
		{"", `L'\xffffffff'`, 1<<32 - 1},
	})
	for _, triple := range []string{"armv7-linux-gnueabihf", "x86_64-w64-mingw32", "sparc64-linux-gnu"} {
		_, err := Read(&ir.Source{Path: "in.c", Text: []byte("int i;")}, clang(triple))
		if err == nil || !strings.Contains(err.Error(), "is not supported") {
			t.Errorf("%s: got %v", triple, err)
		}
	}
}

func TestConstantsThatAnotherBuildMayChange(t *testing.T) {
	dir := t.TempDir()
	header := "typedef float real; typedef int row[3]; extern long table[4]; enum { STEP = 2 };"
	if err := os.WriteFile(filepath.Join(dir, "own.h"), []byte(header), 0o666); err != nil {
		t.Fatal(err)
	}
	const above = `#include <own.h>
#include <stddef.h>
#define T short
#define TWO 1 + 1
#define COUNT(a) sizeof a / sizeof *a
#ifdef WIDE
typedef long word;
#else
typedef int word;
#endif
typedef real same; typedef double own; same *p; own *q; struct s { int a, b; }; enum { FIXED = 2 };`
	for expression, want := range map[string]string{
		"sizeof(real)": "$sizeof(real)", "sizeof(row)": "$sizeof(row)", "sizeof(T)": "$sizeof(T)",
		"sizeof(word)": "$sizeof(word)", "sizeof *p": "$sizeof *p", "_Alignof(same)": "$_Alignof(same)",
		"COUNT(table)": "($sizeof table/$sizeof * table)", "offsetof(struct s, b)": "$offsetof(struct s, b)",
		"STEP": "$STEP", "3 * TWO": "$(3 * TWO)",
		"sizeof(own)": "", "sizeof *q": "", "sizeof p": "", "sizeof(size_t)": "", "FIXED": "",
	} {
		value := valueOf(t, above, expression, Options{IncludeDirs: []string{dir}}).(*ir.Convert).X
		if got := showExpr(value); ir.IsConfigurable(value) != (want != "") || want != "" && got != want {
			t.Errorf("%s: got %s, want %q", expression, got, want)
		}
	}
}

func TestWatchingExceptions(t *testing.T) {
	for text, want := range map[string]bool{
		"#pragma STDC FENV_ACCESS ON": true,
		"#define STRICT _Pragma(\"STDC FENV_ACCESS ON\")\nvoid f(void) { STRICT }": true,
		"#include <fenv.h>\nint f(void) { return fetestexcept(FE_INVALID); }":      true,
		"int feenableexcept(int); void f(void) { feenableexcept(4); }":             true,
		"#pragma STDC FENV_ACCESS OFF":                                             false,
		"#include <fenv.h>\nint f(void) { return fegetround(); }":                  false,
	} {
		if got := read(t, text, Options{}).WatchesExceptions; got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestTrigraphsFollowTheDialect(t *testing.T) {
	const text = "char s[] = \"what??!\"; _Static_assert(sizeof s == SIZE, \"\");"
	read(t, text, Options{Standard: "gnu11", Macros: []Macro{{Name: "SIZE", Value: "8"}}})
	read(t, text, Options{Standard: "c11", Macros: []Macro{{Name: "SIZE", Value: "6"}}})
	read(t, text, Options{Trigraphs: true, Macros: []Macro{{Name: "SIZE", Value: "6"}}})
}

func TestSelectionsThatCCWouldGetWrong(t *testing.T) {
	isKnown := map[string]bool{"A": false, "u'a'": false, "'a'": true, "(enum e)A": true, `"a"`: true}
	for controlling, want := range isKnown {
		value := valueOf(t, "enum e { A };", "_Generic("+controlling+", int: 1, default: 2)", Options{})
		if isConstant(value) != want {
			t.Errorf("%s: got %s", controlling, showExpr(value))
		}
	}
}
