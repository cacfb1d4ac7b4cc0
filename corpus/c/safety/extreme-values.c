/* Each reduction gets harmless values, and values on which another order would change more than the rounding. */
double product(int n, const double *x)
{
    double p = 1;
    while (n--)
        p *= *x++;
    return p;
}
double sum(int n, const double *x)
{
    double s = 0;
    int i = 0;
/* expect: parallel by threads */
    while (i < n) {
        s += x[i];
        i++;
    }
    return s;
}
/* This one cannot run again, since it clears its input. */
double drain(int n, double *x)
{
    double s = 0;
    for (int i = 0; i < n; i++) {
        s += x[i];
        x[i] = 0;
    }
    return s;
}
double peak(int n, const double *x)
{
    double m = x[0];
    for (int i = 1; i < n; i++)
        m = m > x[i] ? m : x[i];
    return m;
}
int crossing(int n, const double *x, float limit)
{
    float t = 0;
    int i = 0;
    while (i < n && t < limit)
        t += x[i++];
    return i;
}
/* --- driver --- */
#include <math.h>
#include <stdio.h>
#define N 4000
double product(int, const double *), sum(int, const double *), drain(int, double *), peak(int, const double *);
int crossing(int, const double *, float);
static double x[N];
static double *alternate(double even, double odd)
{
    for (int i = 0; i < N; i++)
        x[i] = i % 2 ? odd : even;
    return x;
}
int main(void)
{
    printf("%g\n", product(N, alternate(1, -1)));
    printf("%g\n", product(N, alternate(1024, 1. / 1024)));
    printf("%g\n", sum(N, alternate(1, 2)));
    printf("%g\n", sum(N, alternate(1e308, -1e308)));
    printf("%g\n", drain(N, alternate(1, 2)));
    printf("%g\n", drain(N, alternate(1e308, -1e308)));
    printf("%g\n", peak(N, alternate(1, 2)));
    x[N - 1] = NAN;
    printf("%d\n", isnan(peak(N, x)) != 0);
    printf("%d\n", crossing(N, alternate(0.1, 0.1), 300));
}
