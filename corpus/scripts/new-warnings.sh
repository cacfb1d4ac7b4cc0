# Sources that are clean under -Wall -Werror give outputs that are.
cat > last.f <<'E'
      SUBROUTINE TURN(N, X, U)
      REAL X(N)
      DO 10 I = 1, N
         U = SIN(X(I))
         X(I) = U*U
   10 CONTINUE
      END
E
cat > packed.f <<'E'
      SUBROUTINE PACKED(N, A, P)
      REAL A(N,N), P(*)
      K = 0
      DO 20 J = 1, N
         DO 10 I = 1, J
            K = K + 1
            P(K) = A(I,J)
   10    CONTINUE
   20 CONTINUE
      END
E
cat > root.c <<'E'
#include <math.h>
void root(int n, double *restrict a, const double *restrict b)
{
    for (int i = 0; i < n; i++)
        a[i] = sqrt(b[i]);
}
E
cat > pair.c <<'E'
#include <math.h>
void pair(int n, double *a)
{
    for (int i = 0, j = 1; i < n; i++)
        a[i] = sin(a[i]) + j;
}
E
bad=
for f in last.f packed.f root.c pair.c; do
    [[ $f = *.f ]] && compiler=gfortran || compiler=clang-19
    $compiler -O2 -Wall -Werror -c $f && restructure $f > out_$f || exit 2
    $compiler -O2 -Wall -fopenmp -c out_$f 2> log
    found=$(grep -o '\[-W[a-z-]*' log | sort -u | tr -d '[' | xargs)
    [ -z "$found" ] || bad="$bad $f ($found)"
done
[ -z "$bad" ] || fail "new warnings:$bad"
