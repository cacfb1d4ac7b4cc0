/* New code must name each type so that it means what the source's did. */
#include <stddef.h>

double untagged(int n)
{
    struct { double x, y; struct { int k; } inner; } s[100] = {{0, 0, {0}}}, *p = s;
/* expect: conditional */
    for (int i = 0; i < n; i++) {
        p->x = i;
        p->inner.k = 2;
        p++;
    }
    return s[7].x + s[99].inner.k + (p - s);
}

double local_typedef(int n, double *restrict a)
{
    typedef double number;
    number last = 0;
    {
        typedef int number;
        number one = 1;
/* expect: parallel */
        for (int i = 0; i < n; i++) {
            if (a[i] > 0)
                last = a[i] * 0.3;
            a[i] += one;
        }
    }
    return last;
}

double hidden_typedef(int n, double *restrict a)
{
    ptrdiff_t k = 0;
    {
        int ptrdiff_t = 3;
/* expect: parallel */
        for (int i = 0; i < n; i++) {
            a[k] = ptrdiff_t;
            k += 2;
        }
    }
    return k;
}

enum step { FIRST, LAST = 90 };

void enum_index(double *restrict a)
{
/* expect: parallel */
    for (enum step e = FIRST; e < LAST; e++)
        a[e] += e;
}

void labels(int n, double *a, const double *b)
{
/* expect: conditional */
    for (int i = 0; i < n; i++) {
        __label__ skip;
        if (i % 5 == 0)
            goto skip;
        switch (i % 3) {
        case 0:
            a[i] = 1;
            __attribute__((fallthrough));
        case 1:
            a[i] += b[i];
            break;
        default:;
        }
    skip:;
    }
}

void effect_in_sizeof(int n, double *restrict a)
{
    int k = 0;
    (void)sizeof(int[++k]);
    for (int i = 1; i < n; i++)
        a[i] = a[i - k] + 1;
}

#define max 100
int macro_named_like_an_operator(const int *v)
{
    int most = 0;
    for (int i = 0; i < max; i++)
        if (v[i] > most)
            most = v[i];
    return most;
}
/* --- driver --- */
#include <stdio.h>
double untagged(int), local_typedef(int, double *), hidden_typedef(int, double *);
void enum_index(double *), labels(int, double *, const double *), effect_in_sizeof(int, double *);
int macro_named_like_an_operator(const int *);
static double a[200], b[200];
static void show(double result)
{
    double sum = 0;
    for (int i = 0; i < 200; i++) sum += a[i] * (i + 1);
    printf("%.3f %.3f\n", result, sum);
}
int main(void)
{
    int v[100];
    for (int i = 0; i < 200; i++) a[i] = i % 7 - 2, b[i] = i % 11, v[i / 2] = i * 37 % 101;
    show(untagged(100));
    show(local_typedef(100, a));
    show(hidden_typedef(100, a));
    enum_index(a);
    labels(200, a, b);
    show(0);
    effect_in_sizeof(200, a);
    show(macro_named_like_an_operator(v));
    return 0;
}
