# GCC 12.2 miscompiles, in vectors, a chain of additions whose elements are not in order. A protected sum has none.
cat > sums.c <<'END'
double pairs(int n, const double *x, const double *y)
{
    double s = 0;
    for (int i = 0; i < n; i += 2) {
        s += x[i + 1] - y[i + 1]; /* the odd one */
        s += x[i] - y[i];         /* the even one */
    }
    return s;
}

double pairs_at_once(int n, const double *x, const double *y)
{
    double s = 0;
    for (int i = 0; i < n; i += 2)
        s = s - (x[i + 1] - y[i + 1]) - (x[i] - y[i]);
    return s;
}
END
unseen main.c <<'END'
#include <stdio.h>
double pairs(int, const double *, const double *), pairs_at_once(int, const double *, const double *);
int main(void)
{
    static double x[4001];
    for (int i = 0; i <= 4000; i++)
        x[i] = i * i % 23;
    for (int n = 2; n <= 4000; n *= 7)
        printf("%.1f %.1f\n", pairs(n, x + 1, x), pairs_at_once(n, x + 1, x));
}
END
restructure --min-work=0 sums.c > out.c && gcc -O2 -fopenmp out.c main.o -o sums || fail "the output does not compile"
holds out.c 'reduction reordered'
prints '4.0 -4.0 12.0 -12.0 13.0 -13.0 16.0 -16.0' ./sums
