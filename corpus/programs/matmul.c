/* Multiplies two matrices, and checks the product against a vector:
   (A B) x must equal A (B x). */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N 1400

void multiply(int n, double *c, const double *a, const double *b)
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            c[i * n + j] = 0;
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

void apply(int n, double *y, const double *a, const double *x)
{
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < n; j++)
            sum += a[i * n + j] * x[j];
        y[i] = sum;
    }
}

int main(void)
{
    static double x[N], bx[N], abx[N], cx[N];
    double *a = malloc(sizeof(double[N][N]));
    double *b = malloc(sizeof(double[N][N]));
    double *c = malloc(sizeof(double[N][N]));
    if (!a || !b || !c)
        return 1;
    for (int i = 0; i < N; i++) {
        x[i] = 1.0 / (i + 1);
        for (int j = 0; j < N; j++) {
            a[i * N + j] = (i + 2 * j) % 17 / 17.0;
            b[i * N + j] = (3 * i + j) % 13 / 13.0;
        }
    }

    multiply(N, c, a, b);

    apply(N, bx, b, x);
    apply(N, abx, a, bx);
    apply(N, cx, c, x);
    double trace = 0, error = 0;
    for (int i = 0; i < N; i++) {
        trace += c[i * N + i];
        error += fabs(cx[i] / abx[i] - 1);
    }
    printf("trace %.6f\n", trace);
    if (!(error < 1e-9))
        return 1;
    puts("the product is right");
    free(a);
    free(b);
    free(c);
    return 0;
}
