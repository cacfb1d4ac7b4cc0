package backend

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// compiled returns the code of a routine with this body.
func compiled(t *testing.T, language ir.Language, body string, roundoff int) *Result {
	t.Helper()
	source := &ir.Source{Path: "s.c"}
	const header = "void s(int n, int j, int k, double *s, double *x, double *y, double a[][100]) {\n"
	source.Text = []byte(header + body + "\n}\n")
	if language == ir.Fortran {
		source.Path = "s.f90"
		source.Text = []byte("subroutine s1(n, k, s, x, y, a)\nreal*8 s, t, x(*), y(*), a(n,*)\n" + body + "\nend\n")
	}
	file, err := parse.Read(source, language, parse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	options := DefaultOptions()
	options.Roundoff = roundoff
	result, err := Compile([]*ir.File{file}, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// paces returns the cycles for an iteration of each pipelined loop.
func paces(result *Result) (list []float64) {
	for _, s := range result.Schedules {
		if s.Obstacle == "" {
			list = append(list, float64(s.Cycles)/float64(s.Iterations))
		}
	}
	return list
}

func TestNoLoadOverwritesAnOperandOfItsCycle(t *testing.T) {
	cycles := map[string]string{}
	for line := range strings.Lines(string(compiled(t, ir.Fortran, "y(1:n) = y(1:n) + s*x(1:n)", 2).Assembly)) {
		if strings.Contains(line, "#<swp> replication") {
			clear(cycles)
		}
		code, cycle, isScheduled := strings.Cut(line, "# [")
		if !isScheduled {
			continue
		}
		words := strings.Fields(code)
		result, sources, _ := strings.Cut(words[len(words)-1], ",")
		if words[0] == "madd.d" {
			cycles[cycle] += sources + ","
		} else if words[0] == "ldc1" && strings.Contains(cycles[cycle], result+",") {
			t.Errorf("this would stall: %s", line)
		}
	}
	if len(cycles) == 0 {
		t.Error("the loop is not pipelined")
	}
}

func TestLoopsComeNearTheirBounds(t *testing.T) {
	do := func(body string) string { return "do i = 1, n\n" + body + "\nend do" }
	loop := func(body string) string { return "for (int i = 0; i < n; i++) { " + body + " }" }
	for _, c := range []struct {
		body     string
		roundoff int
		// bound is for the fastest version of the loop, and 0 if none is to be pipelined.
		bound float64
	}{
		{do("if (abs(x(i)) > s) s = abs(x(i))"), 0, 1.5},
		{do("s = min(x(i)*y(i), s)"), 2, 1.5},
		{do("if (abs(x(i)) <= s) cycle\ns = abs(x(i))\nk = i"), 2, 1.5},
		{"m = 1\n" + do("if (x(i) < x(m)) m = i") + "\nk = m", 2, 1.25},
		{do("if (x(i) > 0) s = s + x(i)"), 2, 1.5},
		{do("if (x(i) > s) exit") + "\nk = i", 2, 1.1},
		{do("if (x(i) > 1d30) y(i) = s/x(i) + sqrt(x(i))/y(i)"), 0, 0},
		{do("if (x(i) > 1d30) y(i) = s/x(i) + sqrt(x(i))/y(i)"), 2, 1.1},
		{do("if (x(i) < 0) print *, i\ny(i) = x(i)"), 2, 2.5},
		{do("if (y(i) > 1 .and. x(i) > s) s = x(i)"), 2, 2},
		{do("if (k > 0) then\ny(i) = s/x(i)\nelse\ny(i) = x(i)\nend if"), 2, 1},
		{do("if (i == n) then\ny(i) = s/x(i)\nelse\ny(i) = x(i+1) - x(i)\nend if"), 2, 1},
		{do("y(1+i*k) = y(1+i*k) + s*x(i)"), 2, 1.5},
		{do("if (x(i) /= 0) y(i) = s/x(i) + y(i)"), 2, 10},
		{do("y(i+1) = (x(i) + y(i))/2"), 2, 4},
		{do("y(i+1) = (x(i) + y(i))/2"), 1, 8},
		{do("y(i+1) = a(i,1)*(x(i) - s*y(i))"), 3, 4},
		{"do j = 1, 7\n" + do("y(i) = y(i) + a(i,j)*x(j)") + "\nend do", 0, 7},
		{"do j = 1, 7\n" + do("y(i) = y(i) + a(i,j)*x(j)") + "\nend do", 2, 4.5},
		{do("t = 0\ndo j = 1, 10\nt = max(t, a(j,i))\nend do\ny(i) = t"), 2, 10},
		{loop("a[i][j] = 2*a[i][k] + 1;"), 2, 1},
		{loop("y[i] += *s * x[i];"), 2, 1.5},
		{loop("if (x[i] > *s) *s = x[i];"), 2, 1},
		{loop("double t = x[i]; x[i] = y[i]; y[i] = t;"), 2, 2},
		{"for (double *p = x; p < x + n; p++) *p *= 3;", 2, 1},
		{"double m = 0;" + loop("m = x[i] > m ? x[i] : m;") + "*s = m;", 2, 1},
	} {
		language := ir.Fortran
		if strings.Contains(c.body, ";") {
			language = ir.C
		}
		list := paces(compiled(t, language, c.body, c.roundoff))
		isRight := len(list) == 0 && c.bound == 0 ||
			len(list) > 0 && c.bound <= slices.Min(list) && slices.Min(list) <= 1.2*c.bound
		if !isRight {
			t.Errorf("at roundoff %d, this takes %v cycles, want about %v:\n%s", c.roundoff, list, c.bound, c.body)
		}
	}
}

func TestUpdatesOfColumnsShareTheirVector(t *testing.T) {
	const swap = "do j = k + 1, n\nt = a(1,j)\na(1,j) = a(k,j)\na(k,j) = t\n"
	const axpy = `
		end do
		end
		subroutine axpy(n, t, x, y)
		real*8 t, x(*), y(*)
		if (t == 0) return
		do i = 1, n
		y(i) = y(i) + t*x(i)
		end do`
	const inC = "for (j = 1; j < k; j++) if (s[j] != 0) for (int i = 0; i < n; i++) "
	// Four columns and the vector take 9 references.
	for body, isJammed := range map[string]bool{
		swap + "call axpy(n - k, t, a(k+1,k), a(k+1,j))" + axpy:   true,
		swap + "call axpy(n - k, t, a(k+1,j-1), a(k+1,j))" + axpy: false,
		swap + "call axpy(n - j, t, a(k+1,k), a(k+1,j))" + axpy:   false,
		inC + "y[j*n + i] += s[j]*x[i];":                          true,
		inC + "y[(int)s[j] + i] += s[j]*x[i];":                    false,
	} {
		language := ir.Fortran
		if strings.Contains(body, ";") {
			language = ir.C
		}
		if list := paces(compiled(t, language, body, 0)); slices.Contains(list, 4.5) != isJammed {
			t.Errorf("this takes %v cycles; want jammed %v:\n%s", list, isJammed, body)
		}
	}
}

func TestCallsThatGoAndCallsThatStay(t *testing.T) {
	const rest = `}
		static %s double twice(double x) { return 2*x + 1; }
		static void map(int n, double *y, double (*f)(double)) { while (n--) y[n] = f(y[n]); }
		void all(int n, double *y) { map(n, y, twice);`
	for attribute, stays := range map[string]bool{"": false, "__attribute__((noinline))": true} {
		assembly := string(compiled(t, ir.C, fmt.Sprintf(rest, attribute), 2).Assembly)
		if strings.Contains(assembly, "jalr") != stays {
			t.Errorf("with %q, want a call %v:\n%s", attribute, stays, assembly)
		}
	}
}
