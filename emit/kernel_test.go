package emit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/emit/internal/emittest"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

func withProducts(t *testing.T, path, text string, flags parse.Options) string {
	t.Helper()
	options := transform.DefaultOptions()
	options.Machine, options.NoParallel, options.AssumeNoAliasing = "x86-64-v3", true, true
	return string(emit.Source(transform.Restructure(emittest.Read(t, path, text, flags).File, options)))
}

func productInC(name, element, bound, update string) string {
	return fmt.Sprintf(`void %s(int n, %[2]s *restrict a, %[2]s *restrict b, %[2]s *restrict c, %[2]s s)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < %s; j++)
            for (int k = 0; k < n; k++)
                c[i * n + j] %s;
}
`, name, element, bound, update)
}

func productInFortran(name, declarations, term string) string {
	return fmt.Sprintf(`subroutine %s(n, a, b, c)
  %s
  do j = 1, n
    do k = 1, n
      do i = 1, n
        c(i,j) = %s
      end do
    end do
  end do
end subroutine
`, name, declarations, term)
}

var productHeading = regexp.MustCompile(`(?:static void|recursive subroutine) (\w+)\(`)

func TestNestsShareAProduct(t *testing.T) {
	const plain, shaped = "real(8) :: a(n,n), b(n,n), c(n,n)", "real(8) :: a(:,:), b(:,:), c(:,:)"
	const term, inC = "c(i,j) + a(i,k)*b(k,j)", "+= a[i * n + k] * b[k * n + j]"
	first, firstInC := productInFortran("one", plain, term), productInC("one", "double", "n", inC)
	for _, c := range []struct {
		name, path, text string
		routines         []string
		holds            string
	}{
		{"transposes, signs and factors", "in.f90",
			first + productInFortran("two", plain, "c(i,j) - b(j,k)*(2*a(k,i))"),
			[]string{"one_product_rs"}, "-2d0, a(1,i0)"},
		{"a triangle", "in.c", firstInC + productInC("two", "double", "i", "-= s * a[k * n + i] * b[j * n + k]"),
			[]string{"packed_product"}, "int dji)"},
		{"a test for zero in one nest", "in.f90", strings.Replace(strings.Replace(first,
			"do i = 1, n", "if (b(k,j) /= 0) then\ndo i = 1, n", 1), "end do", "end do\nend if", 1) +
			productInFortran("two", plain, "c(i,j) + a(i,k)*b(j,k)"),
			[]string{"one_product_rs"}, "if (masked) then"},
		{"another type", "in.c", firstInC + productInC("two", "float", "n", inC),
			[]string{"packed_product", "packed_product2"}, "const float a[]"},
		{"another function", "in.f90", first + productInFortran("two", plain, "min(c(i,j), a(i,k) + b(k,j))"),
			[]string{"one_product_rs", "two_product_rs"}, "min(cb(i,0), ap(i,k,p) + bp(0,k))"},
		{"a first caller that a build may leave out", "in.c",
			"#ifndef SMALL\n" + firstInC + "#endif\n" + productInC("two", "double", "n", inC),
			[]string{"packed_product", "packed_product2"}, "#ifndef SMALL\n/* Updates"},
		{"a name that is taken", "in.c", "int packed_product;\n" + firstInC, []string{"packed_product2"}, ""},
		{"a module", "in.f90", "module m\ncontains\n" + first + productInFortran("two", plain, term) + "end module\n",
			[]string{"packed_product"}, "private :: packed_product"},
		{"a module procedure that a build may leave out", "in.F90",
			"module m\ncontains\n#ifndef SMALL\n" + first + "#endif\nend module\n",
			[]string{"packed_product"}, "  end subroutine packed_product\nend subroutine\n#endif"},
		{"a labelled END can follow no procedure", "in.f90",
			strings.Replace(productInFortran("one", shaped, term), "end subroutine", "99 end", 1),
			[]string{"one_product_rs"}, "ctile(0,0)"},
		{"a heading that starts with a macro for nothing", "in.c", "#define API\nAPI " + firstInC,
			[]string{"packed_product"}, "}\n\nAPI void one("},
		{"a heading that starts in some builds", "in.c",
			"int x;\n#ifdef _WIN32\n__declspec(dllexport)\n#endif\n#ifndef SHARED\nstatic\n#endif\n" + firstInC,
			[]string{"packed_product"}, "}\n\n#ifdef _WIN32"},
		{"a pragma of the caller", "in.c", "#pragma GCC pop_options\n#pragma acc routine seq\n" + firstInC,
			[]string{"packed_product"}, "pop_options\n/* Updates"},
		{"a caller that a macro names", "in.F90", "#define NAME one\n" + productInFortran("NAME", plain, term),
			[]string{"packed_product"}, "\ncontains\n"},
		{"a caller that #if names", "in.F90",
			"#ifdef TWO\nsubroutine two(n, a, b, c)\n#else\n" + strings.Replace(first, "\n", "\n#endif\n", 1),
			[]string{"packed_product"}, "\ncontains\n"},
		{"sections need an interface", "in.f90", productInFortran("one", shaped, term),
			[]string{"packed_product"}, "\ncontains\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := withProducts(t, c.path, c.text, parse.Options{})
			var routines []string
			for _, match := range productHeading.FindAllStringSubmatch(got, -1) {
				routines = append(routines, match[1])
			}
			if !slices.Equal(routines, c.routines) || !strings.Contains(got, c.holds) {
				t.Errorf("want the routines %v and %q in:\n%s", c.routines, c.holds, got)
			}
			emittest.Expect(t, []byte(withProducts(t, c.path, got, parse.Options{})), got)
		})
	}
}

// No variable of these routines shows that the default kinds are larger.
func TestProductsUnderWideDefaultKinds(t *testing.T) {
	const term = "c(i,j) - a(i,k)*b(k,j)"
	flags := parse.Options{DefaultReal8: true, DefaultInteger8: true}
	reals := productInFortran("one", "integer(4) :: n, i, j, k\nreal(8) :: a(n,n), b(n,n), c(n,n)", term)
	got := withProducts(t, "in.f90", reals, flags)
	for _, want := range []string{"-1.0_8", "int(n, 8)", "integer(8) :: m, n, depth"} {
		if !strings.Contains(got, want) || strings.Contains(got, "double precision") {
			t.Errorf("want %q, and kinds by their numbers, in:\n%s", want, got)
		}
	}
	integers := productInFortran("one", "integer(4) :: a(n,n), b(n,n), c(n,n)", term)
	if got := withProducts(t, "in.f90", integers, flags); productHeading.MatchString(got) {
		t.Errorf("a routine cannot declare these integers:\n%s", got)
	}
}

func TestIncludedFileGetsNoProduct(t *testing.T) {
	const update = "+= a[i * n + k] * b[k * n + j]"
	part := filepath.Join(t.TempDir(), "part.c")
	text := productInC("one", "double", "n", update)
	if err := os.WriteFile(part, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	whole := fmt.Sprintf("#include %q\n", part) + productInC("two", "float", "n", update)
	files := []*ir.File{
		emittest.Read(t, part, text, parse.Options{}).File, emittest.Read(t, "whole.c", whole, parse.Options{}).File,
	}
	results := transform.RestructureProgram(files, nil, transform.DefaultOptions(), nil)
	if len(results[0].Kernels) != 0 || len(results[1].Kernels) != 1 {
		t.Errorf("the part has %d products, and the whole %d", len(results[0].Kernels), len(results[1].Kernels))
	}
}
