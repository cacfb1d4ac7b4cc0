/* Bounds at the ends of their types, where a difference or a sum overflows. */
#include <limits.h>
#include <stdint.h>
double empty_box(int lo, int hi, double *restrict a, const double *restrict b)
{
    double t = 0;
    /* expect: parallel */
    for (int i = lo; i < hi; i++) {
        a[i] = t;
        t = b[i];
    }
    return t;
}
int long_bound(long n, double *a)
{
    int i;
    /* expect: parallel */
    for (i = 0; i < n; i++)
        a[i] = 1;
    return i;
}
void past_signed(uint64_t lo, uint64_t hi, double *a)
{
    for (uint64_t i = lo; i < hi; i++)
        a[i - lo] = i & 255;
}
int near_the_top(int n, const double *a)
{
    double m = 0;
    int at = 0;
    /* expect: parallel by select */
    for (int i = INT_MAX - n; i < INT_MAX; i++)
        if (a[INT_MAX - i] > m) {
            m = a[INT_MAX - i];
            at = i;
        }
    return at;
}
int whole_range(double *a)
{
    int k = 0;
    /* expect: exactly serial */
    for (int i = -2000000000; i < 2000000000; i += 100000000)
        a[k++] = i;
    return k;
}
int no_limit(int n)
{
    int i;
    /* expect: parallel by search */
    for (i = -5; i <= n; i++)
        if (i > 700)
            break;
    return i;
}
/* --- driver --- */
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
double empty_box(int, int, double *, const double *);
int long_bound(long, double *), near_the_top(int, const double *), whole_range(double *), no_limit(int);
void past_signed(uint64_t, uint64_t, double *);
static double a[4000], b[4000];
static void show(double result)
{
    double s = 0;
    for (int i = 0; i < 4000; i++)
        s += a[i] * (i % 251 + 1);
    printf("%.17g %.17g\n", result, s);
}
int main(void)
{
    for (int i = 0; i < 4000; i++)
        b[i] = i * 37 % 101;
    show(empty_box(INT_MAX, -100, a, b));
    show(empty_box(3, 3900, a, b));
    show(long_bound(-4294967296L + 100, a));
    show(long_bound(3000, a));
    past_signed(INT64_MAX - 63, (uint64_t)INT64_MAX + 40, a);
    show(near_the_top(130, b));
    show(whole_range(a));
    show(no_limit(INT_MAX));
    return 0;
}
