/* The passes that divide the range of the index, each followed by its near twin. */
int ring(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
/* expect: parallel by wraparound */
    for (int i = 0; i < n; i++) {
        a[i] = b[i] - 2 * b[k];
        k = i;
    }
    return k;
}
int stalling_ring(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
/* expect: exactly serial */
    for (int i = 0; i < n; i++) {
        a[i] = b[i] - a[k] / 2;
        if (a[i] > 0)
            k = i;
    }
    return k;
}
int mirror(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
/* expect: parallel by split */
    for (int i = 0; i < n; i++)
        a[i] = a[n - 1 - i] + b[i];
    return k;
}
int chained_mirror(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
/* expect: exactly serial */
    for (int i = 1; i < n; i++)
        a[i] = a[n - 1 - i] - a[i - 1] / 2 + b[i];
    return k;
}
static double keys[2000];
int until(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
    int i;
    for (i = 0; i < 2000; i++)
        keys[i] = i == 700 ? 50 : b[i];
/* expect: conditional by search */
    for (i = 0; i < n; i++) {
        if (keys[i] > k)
            break;
        a[i] += keys[i];
    }
    return i;
}
int until_changed(int n, int k, double a[restrict static 2000], double b[restrict static 2000])
{
    int i;
/* expect: exactly serial */
    for (i = 0; i < n; i++) {
        if (b[i] > k)
            break;
        b[i + 1] = b[i] + 1;
    }
    return a[i];
}
/* --- driver --- */
#include <stdio.h>
typedef int kernel(int n, int k, double *a, double *b);
kernel ring, stalling_ring, mirror, chained_mirror, until, until_changed;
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
    kernel *kernels[] = {ring, stalling_ring, mirror, chained_mirror, until, until_changed};
    const int sizes[] = {0, 1, 2, 37, 130, 900}, ks[] = {0, 12, 40, 99};
    for (int f = 0; f < 6; f++)
        for (int s = 0; s < 6; s++)
            for (int k = 0; k < 4; k++)
                try(kernels[f], sizes[s], ks[k]);
    return 0;
}
