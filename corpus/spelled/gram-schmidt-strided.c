/* Gram-Schmidt on the columns of a matrix stored by rows, with strided vector routines. */
#include <math.h>
static double vdot(int n, const double *x, int incx, const double *y, int incy) {
    double sum = 0;
    for (int i = 0; i < n; i++, x += incx, y += incy)
        sum += *x * *y;
    return sum;
}
static void vaxpy(int n, double alpha, const double *x, int incx, double *y, int incy) {
    if (n <= 0)
        return;
    for (int i = 0; i < n; i++)
        y[i * incy] += alpha * x[i * incx];
}
static void vscale(int n, double alpha, double *x, int incx) {
    for (int i = 0, ix = 0; i < n; i++, ix += incx)
        x[ix] *= alpha;
}
void orthogonalize(int n, double *q, double *r) {
    for (int k = 0; k < n; k++) {
        r[k * n + k] = sqrt(vdot(n, q + k, n, q + k, n));
        vscale(n, 1 / r[k * n + k], q + k, n);
        for (int j = k + 1; j < n; j++) {
            r[k * n + j] = vdot(n, q + k, n, q + j, n);
            vaxpy(n, -r[k * n + j], q + k, n, q + j, n);
        }
    }
}
/* --- plain --- */
#include <math.h>
static void flat(int n, double q[restrict n][n], double r[restrict n][n]) {
    for (int k = 0; k < n; k++) {
        double norm = 0;
        for (int i = 0; i < n; i++)
            norm += q[i][k] * q[i][k];
        r[k][k] = sqrt(norm);
        for (int i = 0; i < n; i++)
            q[i][k] *= 1 / r[k][k];
        for (int j = k + 1; j < n; j++) {
            r[k][j] = 0;
            for (int i = 0; i < n; i++)
                r[k][j] += q[i][k] * q[i][j];
            for (int i = 0; i < n; i++)
                q[i][j] -= r[k][j] * q[i][k];
        }
    }
}
void orthogonalize(int n, double *q, double *r) { flat(n, (void *)q, (void *)r); }
/* --- driver --- 640 x 640 */
void orthogonalize(int, double *, double *);
void run(int n, double *a, double *b, double *c) {
    for (int i = 0; i < n; i++)
        a[i * n + i] = 2 * n;
    orthogonalize(n, a, b);
}
