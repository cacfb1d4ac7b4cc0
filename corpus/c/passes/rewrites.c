/* The passes that rewrite the body, each followed by its near twin. */
int total(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
/* expect: parallel by promote */
    for (int i = 0; i < n; i++)
        a[k] += b[i];
    return k;
}
int total_of_itself(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
    for (int i = 0; i < n; i++)
        a[k] += a[i];
    return b[0];
}
int flag(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
/* expect: conditional by unswitch */
    for (int i = 1; i < n; i++) {
        a[i] += b[i];
        if (!k)
            continue;
        a[i] -= a[i - 1] / 2;
    }
    return k;
}
int changing_flag(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
/* expect: exactly partial */
    for (int i = 1; i < n; i++) {
        a[i] += b[i];
        k = k || a[i] > 22;
        if (!k)
            continue;
        a[i] -= a[i - 1] / 2;
    }
    return k;
}
int thin(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
/* expect: parallel by nodesplit */
    for (int i = 0; i < n; i++)
        a[i] = a[2 * i] + b[i];
    return k;
}
int spread(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
/* expect: exactly serial */
    for (int i = 0; i < n; i++)
        a[2 * i] = a[i] + b[i];
    return k;
}
static double scratch[2];
static void square(double *x)
{
    scratch[0] = *x + 1;
    scratch[1] = *x - 1;
    *x = scratch[0] * scratch[1];
}
int squares(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
    for (int i = 0; i < n; i++)
        square(&a[i]);
    return k + b[0] + scratch[1];
}
static void stale(double *x)
{
    scratch[*x > 0] = *x + 1;
    *x = scratch[0] * scratch[1];
}
int stale_squares(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
/* expect: exactly serial */
    for (int i = 0; i < n; i++)
        stale(&a[i]);
    return k + b[0] + scratch[1];
}
/* --- driver --- */
#include <stdio.h>
typedef int kernel(int n, int k, double *a, double *b);
kernel total, total_of_itself, flag, changing_flag, thin, spread, squares, stale_squares;
static void try(kernel *run, int n, int k)
{
    static double a[2000], b[2000];
    double sum_a = 0, sum_b = 0;
    for (int i = 0; i < 2000; i++) {
        a[i] = (i * 37 + i / 7) % 19 - 6;
        b[i] = (i * 11 + i / 5) % 23 - 9;
    }
    int result = run(n, k, a, b);
    for (int i = 0; i < 2000; i++) {
        sum_a += a[i] * (i % 251 + 1);
        sum_b += b[i] * (i % 251 + 1);
    }
    printf("%d %d %d %.15g %.15g\n", n, k, result, sum_a, sum_b);
}
int main(void)
{
    kernel *kernels[] = {total, total_of_itself, flag, changing_flag, thin, spread, squares, stale_squares};
    const int sizes[] = {0, 1, 2, 37, 130, 900}, ks[] = {0, 30};
    for (int f = 0; f < 8; f++)
        for (int s = 0; s < 6; s++)
            for (int k = 0; k < 2; k++)
                try(kernels[f], sizes[s], ks[k]);
    return 0;
}
