# Under "ulimit -s unlimited" a worker has 2 MB. Each loop needs more for an iteration, unless m is small.
cat > s.c <<'E'
static int fold(int m, int j)
{
    int t[m];
    for (int i = 0; i < m; i++)
        t[i] = j;
    return t[m / 2];
}
static int relay(int m, int j) { return fold(2 * m, j); }
static int depth(int n) { return n ? depth(n - 1) + 1 : 0; }
void frames(int m, int *restrict r)
{
    for (int j = 0; j < 8; j++)
        r[j] = relay(m, j);
    for (int j = 0; j < 8; j++) {
        int length = 2 * m - j, t[length];
        for (int i = 0; i < length; i++)
            t[i] = j;
        r[j] += t[r[j]];
    }
    for (int j = 0; j < 8; j++)
        r[j] += depth(m / 2 + j) - m / 2;
}
E
unseen main.c <<'E'
#include <stdio.h>
void frames(int, int *);
int main(void)
{
    int r[8];
    frames(400000, r);
    printf("%d\n", r[7]);
    frames(40, r);
    printf("%d\n", r[6]);
}
E
ulimit -s unlimited || exit 2
survives '21 18' --min-work=0 gcc s.c main.o
holds out/s.c 'omp parallel'

# A pure function may write no argument, so a clone cannot be lent its big local.
fixed pure.f 'MODULE TABLES' CONTAINS 'PURE REAL FUNCTION F(X)' 'REAL, INTENT(IN) :: X' 'REAL W(20000)' \
    'DO J = 1, 20000' 'W(J) = X*J' 'END DO' 'F = W(INT(X))' 'END FUNCTION' 'END MODULE' \
    'USE TABLES' 'REAL A(600)' 'DO I = 1, 600' 'A(I) = F(1.0*I)' 'END DO' 'PRINT *, INT(A(77))' END
restructure pure.f > pure-out.f && gfortran -fopenmp pure-out.f -o pure || fail "the output does not compile"
prints 5929 ./pure
