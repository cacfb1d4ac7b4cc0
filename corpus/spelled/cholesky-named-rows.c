/* A Cholesky factorization that names its rows, and calls a dot product on them. */
#include <math.h>
static double dot(const double *x, const double *y, int count) {
    double sum = 0;
    while (count-- > 0)
        sum += *x++ * *y++;
    return sum;
}
void cholesky(int n, double *a) {
    for (int i = 0; i < n; i++) {
        double *row = a + i * n;
        for (int j = 0; j < i; j++) {
            const double *above = &a[j * n];
            row[j] = (row[j] - dot(row, above, j)) / above[j];
        }
        row[i] = sqrt(row[i] - dot(row, row, i));
    }
}
/* --- plain --- */
#include <math.h>
static void flat(int n, double a[restrict n][n]) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++)
                a[i][j] -= a[i][k] * a[j][k];
            a[i][j] /= a[j][j];
        }
        for (int k = 0; k < i; k++)
            a[i][i] -= a[i][k] * a[i][k];
        a[i][i] = sqrt(a[i][i]);
    }
}
void cholesky(int n, double *a) { flat(n, (void *)a); }
/* --- driver --- 1700 x 1700 */
void cholesky(int, double *);
void run(int n, double *a, double *b, double *c) {
    for (int i = 0; i < n; i++)
        a[i * n + i] = 2 * n;
    cholesky(n, a);
}
