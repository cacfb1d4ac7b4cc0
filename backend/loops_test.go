package backend

import (
	"strings"
	"testing"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// paces returns the cycles for an iteration of each pipelined loop in a routine.
func paces(t *testing.T, language ir.Language, body string, roundoff int) (list []float64) {
	t.Helper()
	source := &ir.Source{Path: "s.c"}
	source.Text = []byte("void s(int n, int j, int k, double *s, double *x, double *y, double a[][100]) {\n" + body + "\n}\n")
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
	for _, s := range result.Schedules {
		if s.Obstacle == "" {
			list = append(list, float64(s.Cycles)/float64(s.Iterations))
		}
	}
	return list
}

func TestLoopsComeNearTheirBounds(t *testing.T) {
	do := func(body string) string { return "do i = 1, n\n" + body + "\nend do" }
	loop := func(body string) string { return "for (int i = 0; i < n; i++) { " + body + " }" }
	for _, c := range []struct {
		body     string
		roundoff int
		// bound is 0 for a loop that is to keep its branches.
		bound float64
	}{
		{do("if (abs(x(i)) > s) s = abs(x(i))"), 0, 1.5},
		{do("s = min(x(i)*y(i), s)"), 2, 1.5},
		{do("if (abs(x(i)) <= s) cycle\ns = abs(x(i))\nk = i"), 2, 1.5},
		{"m = 1\n" + do("if (x(i) < x(m)) m = i") + "\nk = m", 2, 1.25},
		{do("if (x(i) > 0) s = s + x(i)"), 2, 1.5},
		{do("if (x(i) > s) exit") + "\nk = i", 2, 1.1},
		{do("if (x(i) > 1d30) y(i) = s/x(i) + sqrt(x(i))/y(i)"), 2, 0},
		{do("if (x(i) /= 0) y(i) = s/x(i) + y(i)"), 2, 10},
		{do("y(i+1) = (x(i) + y(i))/2"), 2, 4},
		{do("y(i+1) = (x(i) + y(i))/2"), 1, 8},
		{do("y(i+1) = a(i,1)*(x(i) - s*y(i))"), 3, 4},
		{"do j = 1, 7\n" + do("y(i) = y(i) + a(i,j)*x(j)") + "\nend do", 0, 7},
		{"do j = 1, 7\n" + do("y(i) = y(i) + a(i,j)*x(j)") + "\nend do", 2, 4.5},
		{do("t = 0\ndo j = 1, 10\nt = max(t, a(j,i))\nend do\ny(i) = t"), 2, 10},
		{loop("a[i][j] = 2*a[i][k] + 1;"), 2, 1},
		{loop("y[i] += *s * x[i];"), 2, 1.5},
		{"double m = 0;" + loop("m = x[i] > m ? x[i] : m;") + "*s = m;", 2, 1},
	} {
		language := ir.Fortran
		if strings.Contains(c.body, ";") {
			language = ir.C
		}
		list := paces(t, language, c.body, c.roundoff)
		isRight := len(list) == 0 && c.bound == 0 || len(list) == 1 && c.bound <= list[0] && list[0] <= 1.2*c.bound
		if !isRight {
			t.Errorf("at roundoff %d, this takes %v cycles, want about %v:\n%s", c.roundoff, list, c.bound, c.body)
		}
	}
}
