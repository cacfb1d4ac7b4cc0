/* Tiles of the expanded work array start below its first element that is
   used, so a thread's buffer must be longer than the range of j. */
static void ends(int n, double x, double *v)
{
    v[0] = x;
    for (int k = n - 2; k < n; k++)
        v[k] = k * x;
}

void nest(int n, double w[restrict 9], double *restrict a, double p[restrict][n + 2], double q[restrict][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i + 1; j++) {
            ends(6, p[i][j], &w[0]);
            for (int k = 1; k < 4; k++)
                w[k] = w[k - 1] + a[j];
            q[j][i] += w[3] - w[0];
        }
}
/* --- driver --- */
#include <stdio.h>
void nest(int n, double w[restrict 9], double *restrict a, double p[restrict][n + 2], double q[restrict][n]);
int main(void)
{
    static double w[9], a[40], p[40 * 42], q[40 * 40];
    for (int n = 9; n <= 40; n++) {
        double sum = 0;
        for (int k = 0; k < 40 * 42; k++)
            p[k] = a[k % 40] = k % 7;
        nest(n, w, a, (void *)p, (void *)q);
        for (int k = 0; k < 40 * 40; k++)
            sum += q[k] * (k % 11 + 1);
        printf("%g %g\n", sum, w[5]);
    }
    return 0;
}
