/* Nests that gain by another order, each with a twin that the same order would break. */
#define W 140
typedef double grid[W][W];

void columns(int n, int steps, grid a, double b[restrict W][W])
{
    /* expect: parallel by threads */
    for (int j = 0; j < n; j++) {
        double sum = steps;
        /* expect: serial by interchange */
        for (int i = 0; i < n; i++) {
            sum = sum / 2 + a[i][j];
            b[i][j] = sum;
        }
    }
}

void columns_twin(int n, int steps, grid a, double b[restrict W][W])
{
    /* expect: exactly serial */
    for (int j = 1; j < n; j++)
        for (int i = 0; i < n - 1; i++)
            b[i][j] = b[i + 1][j - 1] / 2 + a[i][j] * steps;
}

void jacobi(int n, int steps, grid a, double b[restrict W][W])
{
    /* expect: serial by tile */
    for (int t = 0; t < steps; t++) {
        /* there */
        for (int i = 1; i < n; i++)
            for (int j = 1; j < n; j++)
                b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j + 1]) / 3;
        /* and back */
        for (int i = 1; i < n; i++)
            for (int j = 1; j < n; j++)
                a[i][j] = (b[i - 1][j] + b[i + 1][j] + b[i][j - 1]) / 3;
    }
}

void jacobi_twin(int n, int steps, grid a, double b[restrict W][W])
{
    /* expect: exactly serial */
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n; i++)
            for (int j = 1; j < n; j++)
                b[i][j] = (a[i - 1][j] + a[n - i][j] + a[i][j + 1]) / 3;
        for (int i = 1; i < n; i++)
            for (int j = 1; j < n; j++)
                a[i][j] = (b[i - 1][j] + b[i + 1][j] + b[i][j - 1]) / 3;
    }
}

void seidel(int n, int steps, grid a, double b[restrict W][W])
{
    for (int t = 0; t < steps; t++)
        for (int i = n; i >= 1; i--)
            /* expect: serial by skew */
            for (int j = 1; j < n; j++)
                a[i][j] = (a[i + 1][j + 1] + a[i][j - 1] + a[i - 1][j] + b[0][t]) / 4;
}

void sums(int n, int steps, grid a, double b[restrict W][W])
{
    double s = steps, t = 1;
    /* expect: parallel by frack */
    for (int i = n; i >= 0; i--) {
        s += a[1][i];
        t += a[2][i];
    }
    b[0][0] = s * t;
}

void sums_twin(int n, int steps, grid a, double b[restrict W][W])
{
    double s = steps;
    /* expect: exactly serial */
    for (int i = n; i >= 0; i--)
        s += a[1][i] - s / 8;
    b[0][0] = s;
}
/* --- driver --- */
#include <stdio.h>
#define W 140
typedef void kernel(int, int, double[W][W], double[W][W]);
kernel columns, columns_twin, jacobi, jacobi_twin, seidel, sums, sums_twin;

int main(void)
{
    static double a[W][W], b[W][W];
    kernel *kernels[] = {columns, columns_twin, jacobi, jacobi_twin, seidel, sums, sums_twin};
    int sizes[][2] = {{0, 2}, {1, 0}, {2, 1}, {15, 40}, {16, 3}, {138, 9}};
    for (int k = 0; k < 7; k++)
        for (int s = 0; s < 6; s++) {
            for (int i = 0; i < W; i++)
                for (int j = 0; j < W; j++) {
                    a[i][j] = (i * j + 3 * j) % 19 / 7.0;
                    b[i][j] = (i + 5 * j) % 11 / 3.0;
                }
            kernels[k](sizes[s][0], sizes[s][1], a, b);
            double sum = 0;
            for (int i = 0; i < W; i++)
                for (int j = 0; j < W; j++)
                    sum += (a[i][j] + 2 * b[i][j]) * ((i + 7 * j) % 31);
            printf("%d %d %.17g\n", k, s, sum);
        }
    return 0;
}
