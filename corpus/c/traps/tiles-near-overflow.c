/* A skewed index or the end of a tile would overflow where these loops do not. */
void sweep(int lo, int hi, int steps, double u[restrict 64][64])
{
    for (int t = 0; t < steps; t++)
        for (int i = lo; i < hi; i++)
            for (int j = lo; j < hi; j++)
                u[i - lo + 1][j - lo + 1] = (u[i - lo][j - lo + 1] + u[i - lo + 1][j - lo] + u[i - lo + 2][j - lo + 2]) / 3;
}
void product(int lo, int hi, double c[restrict 64][64], double a[restrict 64][64])
{
    for (int i = lo; i < hi; i++)
        for (int j = lo; j < hi; j++)
            for (int k = lo; k < hi; k++)
                c[i - lo][j - lo] += a[i - lo][k - lo] * a[k - lo][j - lo];
}
/* --- driver --- */
#include <limits.h>
#include <stdio.h>
void sweep(int, int, int, double[64][64]), product(int, int, double[64][64], double[64][64]);
int main(void)
{
    static double a[64][64], c[64][64];
    int starts[] = {3, -20, INT_MAX - 41, INT_MAX / 2 - 20, INT_MIN + 1};
    for (int s = 0; s < 5; s++) {
        double sum = 0;
        for (int i = 0; i < 64 * 64; i++)
            a[i / 64][i % 64] = i * 7 % 13;
        sweep(starts[s], starts[s] + 41, 9, a);
        product(starts[s], starts[s] + 41, c, a);
        for (int i = 0; i < 64 * 64; i++)
            sum += c[i / 64][i % 64] * (i % 29);
        printf("%.17g\n", sum);
    }
    return 0;
}
