# Under -fwrapv no proof rests on arithmetic that wraps, and ordinary loops still get threads.
cat > plain.c <<'X'
#include <stddef.h>
void scale(int n, double *restrict a) { for (int i = 0; i < n; i++) a[i] *= 2; }
void grid(int n, int m, double *restrict a)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            a[i*m+j] += i - j;
}
void named(int n, double *restrict a, const double *restrict b)
{
    int i, j, k;
    for (i = 1; i <= n - 2; i++)
        for (j = 1; j < n - 1; j += 2) {
            k = i * n + j;
            a[k] = b[k-1] + b[k+n];
        }
}
void wide(long n, double *restrict a) { for (long i = n - 1; i >= 0; i--) a[2*i+1] += 1; }
void sized(size_t n, double *restrict a) { for (size_t i = 0; i < n; i++) a[i] += 1; }
int hash(int n, int *restrict h)
{
    int s = 0;
    for (int i = 0; i < n; i++) {
        h[i] = (h[i] + i) * 1103515245 + 12345;
        s += h[i];
    }
    return s;
}
X
unseen main.c <<'X'
#include <stdio.h>
void scale(int, double *), grid(int, int, double *), named(int, double *, double *), wide(long, double *),
    sized(size_t, double *);
int hash(int, int *), h[1000];
double a[10000], b[10000], s;
int main(void)
{
    grid(100, 100, b), named(100, a, b), scale(10000, a), wide(5000, a), sized(10000, a);
    for (int i = 0; i < 10000; i++)
        s += a[i] * (i % 7);
    printf("%.0f %d\n", s, hash(1000, h));
}
X
gcc -fwrapv plain.c main.o -o reference && want=$(./reference)
for flag in -fwrapv -fno-strict-overflow; do
    survives "$want" --min-work=0 gcc -O2 $flag plain.c main.o
    [ "$(grep -c 'omp parallel' out/plain.c)" -ge 6 ] || fail "a loop has no threads: $(cat out/plain.c)"
    launches "$want" --min-work=0 gcc -O2 $flag plain.c main.o
    nm launched | grep -q GOMP_parallel || fail "no threads under $flag"
done

# Each of these would be parallel, or would run other iterations, if nothing wrapped.
cat > wraps.c <<'X'
void stride(int n, int k, long *restrict a)
{
    for (int i = 0; i < n; i++)
        a[i*k*65536] = a[i*k*65536] * 3 % 1000003 + i;
}
void stride64(long n, long k, long *restrict a)
{
    for (long i = 0; i < n; i++)
        a[i*k*65536] = a[i*k*65536] * 3 % 1000003 + i;
}
void above(int n, int m, long *restrict a)
{
    int k = m + 1;
    for (int i = 1; i < n; i++)
        a[i] = k > m ? i : a[i-1] + 2;
}
void inside(int n, int m, long *restrict a)
{
    long t = 0;
    for (int i = 0; i < n; i++) {
        if (m + i >= m)
            t = i;
        a[i] = t;
    }
}
void beyond(int n, long *restrict a) { for (int i = 0; i < n + 1; i++) a[i] = 7; }
long unequal(int from, int to)
{
    long s = 0;
    for (int i = from; i != to; i++)
        s += i & 3;
    return s;
}
long leaps(int n, int step)
{
    long s = 0;
    for (int i = 0; i < n; i += step)
        s += i & 3;
    return s;
}
void counter(int n, int k, long *restrict a)
{
    for (int i = 0; i < n; i++) {
        k += 1000000000;
        a[i] = k;
    }
}
static void touch(int i, int k, long *a) { for (int j = 0; j < 1; j++) a[i*k+j] = a[i*k+j] * 3 % 1000003 + i; }
void calls(int n, long *restrict a) { for (int i = 0; i < n; i++) touch(i * 65536, 65536, a); }
X
unseen main.c <<'X'
#include <limits.h>
#include <stdio.h>
void stride(int, int, long *), stride64(long, long, long *), above(int, int, long *), inside(int, int, long *),
    beyond(int, long *), counter(int, int, long *), calls(int, long *);
long unequal(int, int), leaps(int, int), a[100000];
void show(void)
{
    unsigned long s = 0;
    for (int i = 0; i < 100000; i++)
        s = s * 31 + a[i];
    printf("%lu ", s);
}
int main(void)
{
    stride(1000000, 65536, a), stride(2, 1, a), show();
    stride64(1000000, 1L << 48, a), show();
    above(100000, INT_MAX, a), show();
    inside(100000, INT_MAX - 10, a), show();
    beyond(INT_MAX, a), show();
    counter(100000, 5, a), show();
    calls(100000, a), show();
    printf("%ld %ld\n", unequal(INT_MAX - 1000, INT_MIN + 1000), leaps(INT_MAX - 100000000, 1000000001));
}
X
gcc -fwrapv wraps.c main.o -o reference && want=$(./reference)
survives "$want" --min-work=0 gcc -O2 -fwrapv wraps.c main.o
launches "$want" --min-work=0 gcc -O2 -fwrapv wraps.c main.o
restructure -fwrapv --report wraps.c > report && holds report 'in touch may wrap around'

# A subscript whose factor the loop loads has no bound before the loop.
cat > loaded.c <<'X'
void f(int n, const int *restrict x, double *restrict a, const double *restrict b)
{
    for (int i = 0; i < n; i++) {
        int k = x[i];
        a[i] = b[k*n];
    }
}
X
restructure --report loaded.c > report && holds report parallel
restructure -fwrapv --report loaded.c > report && holds report 'may wrap around'

fixed f.f 'PROGRAM P' 'INTEGER A(10000), N, I, J, K' 'N = 100 + IARGC()' 'DO I = 0, N-1' 'DO J = 1, N' \
    'A(I*N+J) = I*J*1103515245' 'END DO' 'END DO' 'K = HUGE(K) - IARGC()' 'DO I = 2, N*N' \
    'L = K + 1' 'IF (L .LT. K) A(I) = A(I) + A(I-1)' 'END DO' 'PRINT *, A(N*N)' 'END'
gfortran -fwrapv f.f -o reference && want=$(./reference | xargs)
survives "$want" --min-work=0 gfortran -O2 -fwrapv f.f
holds out/f.f 'omp parallel'
sed -i 's/INTEGER A(10000),/INTEGER A(10000)\n      INTEGER*8/' f.f && gfortran -fwrapv f.f -o reference
survives "$(./reference | xargs)" --min-work=0 gfortran -O2 -fwrapv f.f
holds out/f.f 'omp parallel'

for flag in -fwrapv -fno-strict-overflow; do
    restructure -S $flag plain.c 2> errors && fail "the back end takes $flag"
    holds errors "does not support $flag"
done
