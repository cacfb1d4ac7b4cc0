/* The passes that cut a loop into blocks, each followed by its near twin. */
int peak(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
    double big = k;
/* expect: parallel by select */
    for (int i = 0; i < n; i++)
        if (a[i] > big) {
            big = a[i];
            k = i;
        }
    b[0] = big;
    return k;
}
int steered_peak(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
    double big = k;
/* expect: exactly serial */
    for (int i = 0; i < n; i++)
        if (a[i] + k % 5 > big) {
            big = a[i];
            k = i;
        }
    b[0] = big;
    return k;
}
int count(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
/* expect: parallel by scan */
    for (int i = 0; i < n; i++) {
        a[i] = k;
        k += b[i] > 0;
    }
    return k;
}
int steered_count(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
/* expect: exactly serial */
    for (int i = 0; i < n; i++) {
        a[i] = k;
        k += b[i] > k % 7;
    }
    return k;
}
int ahead(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
/* expect: parallel by lookahead */
    for (int i = 0; i < n; i++)
        a[i] += a[i + 2] * b[i];
    return k;
}
int both_sides(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
/* expect: exactly serial */
    for (int i = 1; i < n; i++)
        a[i] = a[i + 2] - a[i - 1] / 2 + b[i];
    return k;
}
/* --- driver --- */
#include <stdio.h>
typedef int kernel(int n, int k, double *a, double *b);
kernel peak, steered_peak, count, steered_count, ahead, both_sides;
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
    kernel *kernels[] = {peak, steered_peak, count, steered_count, ahead, both_sides};
    const int sizes[] = {0, 1, 2, 37, 130, 900}, ks[] = {0, 99};
    for (int f = 0; f < 6; f++)
        for (int s = 0; s < 6; s++)
            for (int k = 0; k < 2; k++)
                try(kernels[f], sizes[s], ks[k]);
    return 0;
}
