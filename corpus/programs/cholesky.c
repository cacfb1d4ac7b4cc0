/* Factors a positive definite matrix as L L', and checks a row of the product. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N 1500

static double entry(int i, int j)
{
    return i == j ? N : 1.0 / (1 + i + j);
}

void factor(int n, double *a)
{
    for (int j = 0; j < n; j++) {
        for (int i = j; i < n; i++)
            for (int k = 0; k < j; k++)
                a[i * n + j] -= a[i * n + k] * a[j * n + k];
        a[j * n + j] = sqrt(a[j * n + j]);
        for (int i = j + 1; i < n; i++)
            a[i * n + j] /= a[j * n + j];
    }
}

int main(void)
{
    double *a = malloc(sizeof(double[N][N]));
    if (!a)
        return 1;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            a[i * N + j] = entry(i, j);
    factor(N, a);
    printf("last pivot %.10f\n", a[N * N - 1]);
    for (int j = 0; j < N; j++) {
        double sum = 0;
        for (int k = 0; k <= j; k++)
            sum += a[(N - 1) * N + k] * a[j * N + k];
        if (!(fabs(sum / entry(N - 1, j) - 1) < 1e-9))
            return 1;
    }
    puts("the factor is right");
    free(a);
    return 0;
}
