/* Names that mean something only inside the body, or that a rewrite leaves unused. */
#include <stdio.h>
void measured(int n, double *restrict a, double *restrict c, const double *restrict b)
{
    for (int i = 0; i < n; i++) {
        double t = b[i];
        a[i] = t + sizeof t;
        c[i + 1] = t - c[i];
    }
    for (int i = 0; i < n; i++) {
        typedef float narrow;
        narrow t = b[i] * .1;
        a[i] += t;
        c[i + 1] = t - c[i];
    }
}
void declared(int n, double *a)
{
    for (int i = 0; i < n; i++) {
        enum { SHIFT = 30 };
        extern int offset;
        a[i + SHIFT] = a[i + offset] + 1;
    }
    for (int i = 0; i < n; i++) {
        extern int total;
        total += i;
    }
}
void left_unused(int n, int verbose, double *restrict a, const double *restrict b)
{
    /* expect: parallel by lookahead */
    for (int i = 0; i < n; i++) {
        int next = i + 1;
        a[i] = a[next] + 2;
    }
    /* expect: conditional by unswitch */
    for (int i = 0; i < n; i++) {
        double shown = b[i];
        if (verbose)
            printf("%g\n", shown);
        a[i] += 1;
    }
}
void odd_headers(double *a)
{
    int i;
    /* expect: parallel */
    for ((i) = 0; i < 100; i++)
        a[i] += 1;
    for (i = 0; i < (int)(25 * sizeof i); i++)
        a[i] += 2;
}
/* p is based on the restrict pointer, so both may reach the same elements. */
double *restrict shared;
void based(int n, double *p)
{
    for (int i = 0; i < n; i++)
        p[i + 1] = shared[i] + 1;
}
/* What is reached through p passes between iterations, but p itself does not. */
double *latest;
void pointed(double *a)
{
    for (int i = 0; i < 5; i++) {
        double **p = &latest;
        *p = a + i;
    }
    *latest += 1;
}
int offset = 2, total;
/* --- driver --- */
#include <stdio.h>
void measured(int, double *, double *, const double *), declared(int, double *), left_unused(int, int, double *, const double *);
void odd_headers(double *), pointed(double *), based(int, double *);
extern int total;
extern double *restrict shared;
static double a[9000], b[9000], c[9000];
int main(void)
{
    double s = 0;
    for (int i = 0; i < 9000; i++)
        b[i] = i * 37 % 101;
    measured(300, a, c, b);
    declared(20, a);
    declared(200, a);
    odd_headers(a);
    pointed(a);
    based(100, shared = c);
    left_unused(3, 1, a, b);
    left_unused(8000, 0, a, b);
    for (int i = 0; i < 9000; i++)
        s += (a[i] + c[i]) * (i % 251 + 1);
    printf("%.17g %d\n", s, total);
    return 0;
}
