package fortran

import (
	"fmt"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse/fortran/internal/include"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// readFree reads free form in which "|" ends a line.
func readFree(compact string, options Options) (*ir.File, error) {
	options.FreeForm, options.Preprocess = true, strings.Contains(compact, "#")
	return readText(strings.ReplaceAll(compact, "|", "\n"), options)
}

// Each source lacks its last END, and want is the body of its last routine.
var freeCases = []testCase{
	{"call f|c = 1.|d = 2.", "(eval (call f_)) (= c 1.) (= d 2.)"},
	{"i = 1 + & ! why|| ! more|  2", "(= i (+ 1 2))"},
	{"ca&|  &ll f(1.e&|&+2)", "(eval (call f_ 1.e+2))"},
	{"print *, 'a!; & b &|! skipped|  & c', \"d&|  e\"", "(print unit fmt 'a!; & b  c' 'de')"},
	{"i = 1;; 10 j = 2; &|k = 3; go to 10", "(= i 1) (cycle {@10: (= j 2) (= k 3) (goto @10)})"},
	{"do 10 i = 1, 2|10 &|continue", "(loop i 1 2 {@10: (continue)})"},
	{"\xef\xbb\xbfi =\t1 + &\r|\t&2\r", "(= i (+ 1 2))"},
	{"i = 1 ! " + strings.Repeat("x", 200), "(= i 1)"},
	{"  include 'step.h' ! one", "(= X (~r4 1))"},
	{"write (*, *) 2h!&, 1_'a'", "(write unit fmt '!&' 'a')"},

	// Blanks tell these from keywords.
	{"parameters = 1.", "(= parameters 1.)"},
	{"real functions(:)|allocatable functions|i = 1", "(= i 1)"},
	{"database: block|end block database", "(block)"},
	{"wherever: if (i > 0) then|else wherever|i = 1|end if wherever", "(if (> i 0) {(= i 1)})"},

	// Directives.
	{" !$omp parallel do & ! why| ! more| !$OMP& private(t) &| !$omp shared(x)|do i = 1, 2|end do| !$ j = 1 + &| !$& 2",
		"(parallel for private,t shared,x {(loop i 1 2)}) (= j (+ 1 2))"},
	{"i = 1 &|!$ + 2 &|+ 3|!$ompx y|!$acc kernels", "(= i (+ 1 3))"},
	{"  !$doacross local(i), &|  !$& share(x)|do i = 1, 2|end do", "(parallel for {(loop i 1 2)})"},
	{"!$omp single|block|end block|i = 1", "(single {(block)}) (= i 1)"},
	{"!$omp single|block|end block|i = 1|!$omp end single", "(single {(block) (= i 1)})"},
	{"!$omp atomic capture|j = i|i = 1|!$omp end atomic", "(atomic capture {(= j i) (= i 1)})"},
	{"!$omp do schedule(monotonic, simd: dynamic, 2)|do i = 1, 2|!$omp cancel do if (i > 1)|end do",
		"(for schedule:monotonic,simd:dynamic 2 {(loop i 1 2 {(cancel do if (> i 1))})})"},

	// The preprocessor.
	{"i = 1 + &|#ifdef A|2|#else|3|#endif", "(= i (+ 1 3))"},
	{"#define SAME(x) x|#define K j|SAME(K)_2 = 1|SAME(i)SAME(k) = 2", "(= j_2 1) (= ik 2)"},
	{"#define A|#define HAS defined(A)|#pragma push_macro(\"A\")|#undef A|#if HAS|i = 1|#endif|" +
		"#pragma pop_macro(\"A\")|#if HAS|i = 2|#endif", "(= i 2)"},
}

func TestFreeForm(t *testing.T) {
	for _, c := range freeCases {
		file, err := readFree(c.source+"|end", Options{})
		if err != nil {
			t.Errorf("%s\n%v", c.source, err)
		} else if got := dumpList(lastRoutine(file).Body); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestFreeFormErrors(t *testing.T) {
	for _, c := range []testCase{
		{"i = 1|end &", "2:5: error: this & asks for another line"},
		{"i = 1" + strings.Repeat(" ", 126) + "+2|end", "1:133: error: this line goes past column 132"},
		{"i = 1 & + 2|end", `1:7: error: syntax error: unexpected "&"`},
		{"print *, 'a|end", "1:10: error: this character constant is not finished"},
		{"123456 continue|end", "1:1: error: a label may have at most five digits"},
		{"0 continue|end", "1:1: error: a label may not be zero"},
		{"!$omp parallel &|i = 1|end", "2:1: error: the directive above ends with &"},
		{"i = &|!$omp barrier|1|end", "2:1: error: a directive may not stand between"},
		{"type t|i = 1|end", "2:1: error: a derived type may hold only components"},
	} {
		if _, err := readFree(c.source, Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\n got %v\nwant %s", c.source, err, c.want)
		}
	}
}

func TestFreeFormComments(t *testing.T) {
	file, err := readFree("real a(9)|  !*$* assert do (serial)|do i = 1, 9|end do|  ! "+ir.Marker+" threads|"+
		"i = 1| !GCC$ ivdep|j = 1|  !$ k = 1|end", Options{FreeLineLength: -1})
	if err != nil {
		t.Fatal(err)
	}
	r := lastRoutine(file)
	expect(t, "form", file.FreeForm && file.LineLength == 0, true)
	expect(t, "hint", r.Hints[0].Scope, r.Body[0].At().Span)
	expect(t, "marker", r.Body[1].At().Generated, true)
	expect(t, "hint to the compiler", r.Body[2].At().Pinned, true)
	expect(t, "dormant line", string(file.DormantLines[0].Text()), "$")
}

func TestSkimming(t *testing.T) {
	source := &ir.Source{Text: []byte(strings.ReplaceAll("module m|contains|subroutine a|type t|contains|end type|"+
		"interface|subroutine b|end|end interface|endless = 1|contains|subroutine c|end|end|"+
		"subroutine d|not Fortran|end|end", "|", "\n"))}
	r := &reader{options: Options{FreeForm: true}, file: &ir.File{Source: source}, finder: &include.Finder{Main: source}}
	r.setForm()
	procedures := (&splitter{statements: r.readStatements(), lazy: true}).unit(syntax.BetweenUnits).contained
	expect(t, "procedures", len(procedures), 2)
	expect(t, "lines", len(procedures[0].skimmed), 12)
}

func TestKeepGoingInModule(t *testing.T) {
	file, err := readFree("module m|interface g|module procedure sqrt|end interface|contains|"+
		"function sqrt(x)|sqrt = (x|end function|"+
		"subroutine good(x)|x = sqrt(x) + g(x)|end|"+
		"subroutine unclosed|do|end|end module|"+
		"submodule (m) s|integer (|contains|module procedure p|end procedure|end|"+
		"use m|call good(y)|end", Options{KeepGoing: true})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range file.Routines {
		got = append(got, fmt.Sprint(r.Name, " ", r.Unreadable))
	}
	expect(t, "routines", strings.Join(got, ", "), "sqrt true, good false, unclosed true, s true, MAIN false")
	expect(t, "warnings", len(file.Warnings), 3)
	expect(t, "symbol", file.Routines[0].Symbol, "__m_MOD_sqrt")
	expect(t, "the name still hides the intrinsic", strings.Contains(dumpList(file.Routines[1].Body), "sqrt:r4"), false)
}
