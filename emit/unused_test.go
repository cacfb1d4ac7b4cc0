package emit_test

import (
	"strings"
	"testing"

	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/emit/internal/emittest"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/transform"
)

// A nest of constant size needs no guard, and so no copy of its text stays.
func TestVariablesThatAnEditDropsStayInUse(t *testing.T) {
	options := transform.DefaultOptions()
	options.Machine = "x86-64-v3"
	rewritten := func(path, text string) []byte {
		return emit.Source(transform.Restructure(emittest.Read(t, path, text, parse.Options{}).File, options))
	}
	for _, c := range []struct{ path, text, holds string }{
		{"in.c", `double a[400][400], b[400][400], c[400][400];
void f(void)
{
    double t;
    for (int i = 0; i < 400; i++)
        for (int k = 0; k < 400; k++) {
            t = a[i][k];
            for (int j = 0; j < 400; j++)
                c[i][j] += t * b[k][j];
        }
}
`, "(void)t;"},
		{"in.f90", `subroutine f(p)
  real(8) :: p(3,50000), x, s
  integer :: i, k
  do i = 1, 50000
    if (p(1,i) > 0) then
      x = p(1,i)
      s = 0
      do k = 1, 3
        s = s + (k/2)/x/(x + 1)/(x + 2)/(x + 3)/(x + k)
      end do
      p(2,i) = s
    end if
  end do
end
`, "s = s + (1)/x/(x + 1)/(x + 2)/(x + 3)/(x + 3)"},
	} {
		got := string(rewritten(c.path, c.text))
		idleUses := strings.Count(got, "(void)t;") + strings.Count(got, "if (.false.) then\n    k = 0")
		if idleUses != 1 || !strings.Contains(got, c.holds) {
			t.Errorf("want one idle use and %q in:\n%s", c.holds, got)
		}
		emittest.Expect(t, rewritten(c.path, got), got)
	}
}
