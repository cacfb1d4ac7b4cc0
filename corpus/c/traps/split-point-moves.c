/* The two stores cross half way to the first value of k. The loop changes k,
   so k cannot mark that point once a piece of the loop has run. */
void fold(int n, int k, double *restrict a, double *restrict b)
{
    double last = 2;
    for (int i = 0; i < n; i++) {
        a[k--] = b[i + 1];
        a[i] = last;
        last = b[i];
        b[i] = 1;
    }
}
/* --- driver --- */
#include <stdio.h>
void fold(int n, int k, double *restrict a, double *restrict b);
int main(void)
{
    static const int sizes[] = {0, 1, 16, 300}, starts[] = {3, 40, 299};
    static double a[1000], b[1000];
    for (int t = 0; t < 12; t++) {
        double sum = 0;
        for (int q = 0; q < 1000; q++) a[q] = 0, b[q] = q % 23 + 1;
        fold(sizes[t / 3], starts[t % 3], a + 400, b);
        for (int q = 0; q < 1000; q++) sum += a[q] * (q + 1);
        printf("%.15g\n", sum);
    }
    return 0;
}
