# The threads' copies of a big grid stay within a cap, however many threads there are.
cat > dep.f <<'E'
      PARAMETER (M = 2000000, N = 12000000)
      INTEGER K(N)
      DOUBLE PRECISION G(M)
      G = 0
      K = 7
      CALL DEPOSIT(N, M, K, G)
      PRINT *, G(7)
      END
      SUBROUTINE DEPOSIT(N, M, K, G)
      INTEGER K(N)
      DOUBLE PRECISION G(M)
      DO I = 1, N
         G(K(I)) = G(K(I)) + 1
      END DO
      END
E
gfortran -O2 dep.f -o before && restructure gfortran -O2 dep.f -o after || exit 2
cat > peak.c <<'E'
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
int main(int argc, char **argv)
{
    struct rusage usage;
    if (system(argv[1]) || getrusage(RUSAGE_CHILDREN, &usage))
        return 1;
    printf("%ld\n", usage.ru_maxrss >> 10);
}
E
gcc peak.c -o peak || exit 2
a=$(./peak './before > want') && b=$(OMP_NUM_THREADS=64 ./peak './after > got') || fail "a program crashes"
cmp want got || fail "the counts differ"
((b <= 4*a)) || fail "at 64 threads the program needs $b MB, not $a"
