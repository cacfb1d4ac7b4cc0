/* j has reached m when the second loop is met, but that loop sets it again.
   So it does read w, and w is no scratch of the first. */
void smooth(int m, int n, int ld, double *restrict out, const double *restrict in)
{
    double w[900];
    int j;
    unsigned k;
    for (j = 2; j < m; j++)
        for (k = 1; k != n; k++)
            w[j * ld + k] = 2 * in[j + k];
    for (j = 3; j < m; j++)
        for (k = 1; k < n; k++)
            out[j] += w[j * ld + k] - 3 * w[(j - 1) * ld + k];
}
/* --- driver --- */
#include <stdio.h>
void smooth(int m, int n, int ld, double *restrict out, const double *restrict in);
int main(void)
{
    static double in[100], out[100];
    double sum = 0;
    for (int q = 0; q < 100; q++)
        in[q] = q % 7 + 1;
    smooth(30, 20, 30, out, in);
    for (int q = 0; q < 100; q++)
        sum += (q + 1) * out[q];
    printf("%g\n", sum);
    return 0;
}
