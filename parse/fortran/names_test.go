package fortran

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

// library holds modules of other files, in free form with "|" for the ends of lines.
var library = map[string]string{
	"kinds": "module kinds|integer, parameter :: wp = selected_real_kind(12), n = 3|end",
	"state": "module state|use kinds, only: rk => wp, n|private|real(rk), allocatable, public :: heat(:)|" +
		"real, public :: u(n)|integer hidden|public rk|end",
	"reals": "module reals|interface twice|module procedure one, many|end interface|contains|" +
		"real function one(x)|end function|function many(x)|real x(:), many(size(x))|" +
		"continue|not Fortran at all|end function|end",
	"whole": "module whole|interface twice|module procedure count|end interface|contains|" +
		"pure integer function count(i, by)|integer, intent(in) :: i|integer, optional, intent(in) :: by|end function|end",
	"shapes": "module shapes|type, abstract :: shape|real, private :: size|contains|procedure(measure), deferred :: area|" +
		"procedure, non_overridable :: grow|procedure, pass(s) :: scaled|generic :: operator(*) => scaled|end type|" +
		"type, extends(shape) :: disc|real radius|contains|procedure :: area => disc_area|procedure, nopass :: sides|end type|" +
		"abstract interface|pure real function measure(s)|import|class(shape), intent(in) :: s|end|end interface|contains|" +
		"pure real function disc_area(s)|class(disc), intent(in) :: s|end function|" +
		"subroutine grow(s, by)|class(shape) s|end subroutine|integer function sides()|end function|" +
		"real function scaled(by, s)|class(shape), intent(in) :: s|intent(in) by|end function|end",
	"grids": "module grids|private|real blend|" +
		"interface|module subroutine coarsen(fine)|real fine(0:)|end|end interface|end",
	"grids@transfers": "submodule (grids) transfers|real contrast|end",
	"open":            "module open|use away|real x|end",
	"shut":            "module shut|use away|private|end",
	"tables":          "module tables|integer, parameter :: run(2) = [1, 2]|type row|real x(size(run))|end type|end",
	"broken":          "module broken|real x(|end",
	"hen":             "module hen|use egg|real feathers|end",
	"egg":             "module egg|use hen|real shell|end",
}

var librarySources = sync.OnceValue(func() map[string]*ir.Source {
	sources := map[string]*ir.Source{}
	for name, text := range library {
		sources[name] = freeSource(name+".f90", text)
	}
	return sources
})

func freeSource(path, compact string) *ir.Source {
	return &ir.Source{Path: path, Text: []byte(strings.ReplaceAll(compact, "|", "\n") + "\n")}
}

func findInLibrary(name string) (*ir.Source, Options) {
	return librarySources()[name], Options{FreeForm: true, FindModule: findInLibrary}
}

// readUser reads a file that lacks its last END.
func readUser(t *testing.T, compact string) *ir.File {
	t.Helper()
	file, err := Read(freeSource("t.f90", compact+"|end"), Options{FreeForm: true, FindModule: findInLibrary})
	if err != nil {
		t.Fatalf("%s\n%v", compact, err)
	}
	return file
}

const numbers = "module m|type num|real v|end type|" +
	"interface operator(+)|module procedure plus|end interface|interface assignment(=)|module procedure set|end interface|" +
	"interface abs|module procedure size_of|end interface|interface num|module procedure of_text|end interface|contains|" +
	"elemental type(num) function plus(a, b)|type(num), intent(in) :: a, b|end function|" +
	"subroutine set(a, i)|type(num), intent(out) :: a|intent(in) i|end subroutine|" +
	"real function size_of(a)|type(num) a|end function|type(num) function of_text(c)|character(*) c|end function|end|use m|"

func TestResolution(t *testing.T) {
	for _, c := range []testCase{
		// Records.
		{"type t|real x(2), y|end type|type(t) a(9)|print *, a(i)%x(1), -a%y, int(a%x(2))",
			"(print unit fmt (index (member (index a i)) 1) (neg (member a)) (i4[1] (index (member a) 2)))"},
		{"type t|real :: x = 0, y|end type|type(t) a|a = t(y=1)", "(= a (aggregate (~r4 1)))"},
		{"type t|real, allocatable :: x(:)|end type|type(t) a, b|a = b", "(opaque a b)"},
		{"type t|type(t), pointer :: next|integer n|end type|type(t) a|a%next%next%n = 1", "(= (member (member (member a))) 1)"},
		{"complex z|z%im = 1", "(= (member z) (~r4 1))"},
		{"integer, parameter :: n = 2|type t|integer n|real x(n)|end type|type(t) a|a%x(1) = a%n",
			"(= (index (member a) 1) (~r4 (member a)))"},

		// Generic names, operators and assignment.
		{numbers + "type(num) a|a = a + a|a = 1", "(= a (call __m_MOD_plus a a)) (eval (call __m_MOD_set a 1))"},
		{numbers + "type(num) a(2), b(2)|interface assignment(=)|subroutine copy(a, b)|import|type(num) a, b|end|" +
			"end interface|a = b|a(1) = b(1)", "(opaque a b) (eval (call copy_ (index a 1) (index b 1)))"},
		{numbers + "type(num) a|x = abs(a) + abs(x)", "(= x (+ (call __m_MOD_size_of a) (abs:r4 x)))"},
		{numbers + "type(num) a|a = num('1')|a = num(1.)", "(= a (call __m_MOD_of_text '1')) (= a (aggregate 1.))"},
		{"use reals|use whole|real a(2)|print *, twice(x), twice(a), twice(by=2, i=j), twice(j)",
			"(print unit fmt (call __reals_MOD_one x) (call __reals_MOD_many a) (call __whole_MOD_count j 2) " +
				"(call __whole_MOD_count j (absent)))"},
		{"use reals|contains|subroutine s|use whole|x = twice(x)|end subroutine", "(= x (call __reals_MOD_one x))"},
		{"interface f|subroutine p(x)|real, pointer :: x|end|subroutine a(x)|real, allocatable :: x|end|end interface|" +
			"real, allocatable :: y|call f(y)", "(eval (call a_ y))"},
		{"use reals, only: twice|use away, only: twice|x = twice(x)|x = twice(i)",
			"(= x (call __reals_MOD_one x)) (opaque x (opaqueexpr i))"},
		{"interface f|subroutine s(c)|character c|end|subroutine w(c)|character(kind=4) c|end|end interface|" +
			"call f('a')|call f(4_'a')", "(eval (call s_ 'a')) (opaque (opaqueexpr))"},
		{"call system_clock(count_rate=i)", "(eval (call _gfortran_system_clock (absent) i))"},
		{"use ieee_arithmetic|print *, ieee_is_nan(1d0)", "(print unit fmt (call ieee_is_nan_8_ 1e0))"},

		// Bindings.
		{"use shapes|type(disc) d|x = d%area() + d%sides()",
			"(= x (+ (call __shapes_MOD_disc_area d) (~r4 (call __shapes_MOD_sides))))"},
		{"use shapes|class(disc), pointer :: d|x = d%area()|call d%grow(x)",
			"(= x (call (member d) d)) (eval (call __shapes_MOD_grow d x))"},
		{"use shapes|type(disc) d|x = x*d + d%scaled(x)",
			"(= x (+ (call __shapes_MOD_scaled x d) (call __shapes_MOD_scaled x d)))"},

		// Modules that are not in sight.
		{"use open|x = sqrt(x)", "(opaque x (opaqueexpr sqrt x))"},
		{"use shut|x = sqrt(x)", "(= x (sqrt:r4 x))"},
		{"use broken|real y|y = x", "(opaque y x)"},
		{"use hen|feathers = shell", "(= feathers shell)"},
		{"use mpi|real x|x = sqrt(x)|call step(x)|call mpi_barrier(x)",
			"(= x (sqrt:r4 x)) (eval (call step_ x)) (opaque mpi_barrier x)"},
		{"use away|implicit none|volatile x|x = 1", "(opaque x 1)"},
		{"use away, only: wp|real(wp) x|x = 2*x + 1._wp", "(= x (+ (* (~r8 2) x) 1.))"},
	} {
		if got := dumpList(lastRoutine(readUser(t, c.source)).Body); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func firstCall(r *ir.Routine) (call *ir.Call) {
	ir.WalkExprs(r.Body, func(e ir.Expr) bool {
		if found, ok := e.(*ir.Call); ok && call == nil {
			call = found
		}
		return true
	})
	return call
}

func TestCallForms(t *testing.T) {
	for _, c := range []testCase{
		{"use whole|print *, twice(by=1, i=2)", "pure &{Operator: Binding: Object:0 Keywords:[i by]}"},
		{"use shapes|class(shape), pointer :: s|x = s%AREA()", "pure &{Operator: Binding:AREA Object:0 Keywords:[]}"},
		{"use shapes|type(disc) d|x = d%scaled(x)", "&{Operator: Binding:scaled Object:1 Keywords:[]}"},
		{numbers + "type(num) a(2)|print *, a + a", "pure elemental &{Operator:+ Binding: Object:0 Keywords:[]}"},
		{"use reals|x = twice(x)", "<nil>"},
	} {
		call := firstCall(lastRoutine(readUser(t, c.source)))
		got := fmt.Sprintf("%+v", call.Form)
		if call.Elemental {
			got = "elemental " + got
		}
		if call.Interface.Pure {
			got = "pure " + got
		}
		if got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

// The sizes are those of gfortran's SIZEOF.
func TestLayout(t *testing.T) {
	for _, c := range []testCase{
		{"type t|character c|real(8) d|integer i|end type", "c@0 d@8 i@16 24"},
		{"type s|real(8) d|integer i|end type|type, extends(s) :: t|integer j|end type", "d@0 i@8 j@16 24"},
		{"type t|real, allocatable :: a(:,:)|real, pointer :: p|class(*), pointer :: q|end type", "a@0 p@88 q@96 120 deep"},
		{"type t|character(:), allocatable :: s|integer :: i = 1|end type", "s@0 i@8 24 deep initialized"},
		{"type s|integer i|contains|final :: drop|end type|type t|type(s) a(2)|end type", "a@0 8 runs code"},
	} {
		vars := lastRoutine(readUser(t, c.source+"|type(t) v")).Vars
		record, got := vars[len(vars)-1].Type, ""
		for _, f := range record.Fields {
			got += fmt.Sprintf("%s@%d ", f.Name, f.Offset)
		}
		got += fmt.Sprint(record.Size)
		for i, has := range []bool{record.Deep, record.Initialized, record.RunsCode} {
			if has {
				got += []string{" deep", " initialized", " runs code"}[i]
			}
		}
		if got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestSizesFromConstants(t *testing.T) {
	const constants = "use iso_fortran_env|use kinds|use tables, only: row|" +
		"type t|integer n|end type|type(t), parameter :: r = t(5)|" +
		"integer, parameter :: run(0:2) = [1, 2, 4], far(2) = [n, 1]|real x(2, 3)|"
	for declaration, want := range map[string]int64{
		"real v(size(run), run(2))":                             48,
		"real v(lbound(run, 1):sum(run), r%n, maxval(run))":     640,
		"character(size(x, 2)) v":                               3,
		"logical(logical_kinds(min(2, size(logical_kinds)))) v": 2,
		"type(row) v":    8,
		"real v(far(1))": 0, // another file may change it
	} {
		if got := varNamed(lastRoutine(readUser(t, constants+declaration)), "v").Type.Size; got != want {
			t.Errorf("%s takes %d bytes, want %d", declaration, got, want)
		}
	}
}

func varNamed(r *ir.Routine, name string) *ir.Var {
	return r.Vars[slices.IndexFunc(r.Vars, func(v *ir.Var) bool { return v.Name == name })]
}

func TestVariablesOfOtherFiles(t *testing.T) {
	file := readUser(t, "use state, warmth => heat|warmth(1) = u(1) + hidden")
	r := lastRoutine(file)
	warmth, u := varNamed(r, "warmth"), varNamed(r, "u")
	if warmth.Symbol != "__state_MOD_heat" || warmth.Storage.Symbol != warmth.Symbol || warmth.Storage.Class != ir.Global {
		t.Errorf("warmth is %s in %+v", warmth.Symbol, warmth.Storage)
	}
	if elem := warmth.Type.Elem; r.Spell(elem) != "REAL(RK)" || elem.Spelling != "" || elem.Setting == "" {
		t.Errorf("warmth is spelled %q, of %+v", r.Spell(elem), elem)
	}
	// The module does not pass on the constant that sizes U.
	upper := u.Type.Dims[0].Upper
	if value, _ := ir.IntValue(upper); value != 3 || !ir.IsConfigurable(upper) || dumpExpr(upper) != "ubound(u,1)" {
		t.Errorf("u ends at %s, which is %d", dumpExpr(upper), value)
	}
	if hidden := varNamed(r, "hidden"); hidden.Storage.Class != ir.Automatic || len(file.Globals) > 0 {
		t.Errorf("hidden is %s, and the file defines %s", dumpVar(hidden), dumpVars(file.Globals))
	}
}

func TestIndexOfAModulesConstructorIsTaken(t *testing.T) {
	r := lastRoutine(readUser(t, "module m|integer, parameter :: a(2) = [(i, i = 1, 2)]|end|use m"))
	if _, found := r.Scope.Lookup("i"); !found {
		t.Error("new code may declare i, which gfortran refuses")
	}
}

func TestUses(t *testing.T) {
	for _, c := range []testCase{
		{"use state|use iso_c_binding|use away", "[] kinds state! away!?"},
		{"module m|end|use m|use broken", "[m] broken!?"},
		{"submodule (grids:transfers) last", "[grids@last] grids grids@transfers!"},
	} {
		file := readUser(t, c.source)
		got := fmt.Sprint(file.Modules)
		for _, use := range file.Uses {
			got += " " + use.Name
			if use.Direct {
				got += "!"
			}
			if use.Source == nil {
				got += "?"
			}
		}
		if got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestSeparateProcedureTakesItsInterface(t *testing.T) {
	r := lastRoutine(readUser(t, "submodule (grids:transfers) last|contains|module procedure coarsen|"+
		"fine(0) = blend*contrast|end procedure"))
	const want = "fine r4[1] ref; blend r4 global; contrast r4 global"
	if got := dumpVars(r.Vars); got != want || r.Symbol != "__grids_MOD_coarsen" || !r.Separate {
		t.Errorf("%s has %s, want %s", r.Symbol, got, want)
	}
	if start, _ := ir.IntValue(r.Params[0].Type.Dims[0].Start); start != 0 {
		t.Errorf("fine starts at %d", start)
	}
}

func TestPrivateProcedures(t *testing.T) {
	file := readUser(t, "module m|private|public shown, either, t|interface either|module procedure listed|end interface|"+
		"type t|contains|procedure, nopass :: bound|end type|contains|subroutine shown|end subroutine|"+
		"subroutine listed|end subroutine|subroutine bound|end subroutine|subroutine helper|end subroutine")
	for _, r := range file.Routines {
		if r.Private != (r.Name == "helper") {
			t.Errorf("%s: Private = %v", r.Name, r.Private)
		}
	}
}
