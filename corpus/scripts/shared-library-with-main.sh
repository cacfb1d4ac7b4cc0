# A file with a demonstration main is built as a shared library. Its routines have other callers than that main.
cat > slide.f <<'E'
      PROGRAM DEMO
      DOUBLE PRECISION A(1000001)
      A = 0
      CALL SLIDE(1000000, 0, A)
      PRINT *, A(1)
      END
      SUBROUTINE SLIDE(N, K, A)
      DOUBLE PRECISION A(*)
      DO I = 1, N
         A(I+K) = A(I) + 1
      END DO
      END
E
cat > user.c <<'E'
#include <stdio.h>
void slide_(int *, int *, double *);
static double a[1000001];
int main(void)
{
    int n = 1000000, k = 1;
    slide_(&n, &k, a);
    printf("%.0f\n", a[n]);
}
E
gfortran -O2 -shared -fPIC slide.f -o libslide.so && gcc user.c -L. -lslide -Wl,-rpath,"$PWD" -o user || exit 2
want=$(./user)
restructure gfortran -O2 -shared -fPIC slide.f -o libslide.so || exit 2
got=$(./user)
[ "$got" = "$want" ] ||
    fail "the library's routine gives $got, not $want: it was fitted to the demonstration's argument"
