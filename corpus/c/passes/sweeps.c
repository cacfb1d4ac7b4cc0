/* Sweeps through a matrix whose rows are jammed, and programs over intervals, with twins that must keep their order. */
#define W 150
#define LEAST(x, y) ((x) < (y) ? (x) : (y))
#define KERNEL(name) void name(int n, int m, double a[restrict W][W], double *restrict x, double *restrict y)

KERNEL(dots)
{
    /* expect: parallel by jam */
    for (int i = 0; i < n; i++) {
        double sum = 1;
        for (int j = m - 1; j >= 0; j--)
            sum = sum / 2 + a[i][j] * x[j];
        y[i] = sum;
    }
}

KERNEL(two_sums)
{
    /* expect: parallel by jam */
    for (int i = 0; i < n; i++) {
        double sum = 1;
        for (int j = 0; j < m; j++) {
            sum = sum / 2 + a[i][j] * x[j];
            y[i] -= a[i][j] * sum;
        }
    }
}

/* The second sum of a row is the first of the next. */
KERNEL(two_sums_twin)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            y[i] = y[i] / 2 + a[i][j] * x[j];
            y[i + 1] = y[i + 1] / 4 - a[i][j];
        }
}

KERNEL(rows_added)
{
    /* expect: serial by jam */
    for (int i = n; i >= 1; i--)
        for (int j = 0; j < m; j++)
            y[j] = y[j] / 2 + a[i][j] * (x[i] / 3 + i);
}

KERNEL(flat_triangle)
{
    const double *flat = &a[0][0];
    /* expect: parallel by jam */
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < m; j++)
            y[i] = y[i] / 2 + flat[i * W + j] * x[j];
}

KERNEL(forward)
{
    /* expect: serial by jam */
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++)
            x[i] = x[i] / 2 - a[i][j] * x[j] / 64;
        x[i] /= 3 + a[i][i];
    }
}

KERNEL(backward_by_columns)
{
    /* expect: serial by jam */
    for (int j = n - 1; j >= 0; j--) {
        x[j] /= 3 + a[j][j];
        for (int i = 0; i < j; i++)
            x[i] = x[i] / 2 - x[j] * a[j][i] / 64;
    }
}

/* Each row needs the one before it first. */
KERNEL(forward_twin)
{
    /* expect: exactly serial */
    for (int i = 0; i < n; i++)
        for (int j = i - 1; j >= 0; j--)
            x[i] = x[i] / 2 - a[i][j] * x[j] / 64;
}

/* A later row comes to an element in an earlier column. */
KERNEL(convolution_twin)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            y[i + j] = y[i + j] / 2 + a[i][j] * x[j];
}

static int cost[W][W];

static void fill(double a[W][W])
{
    for (int i = 0; i < W; i++)
        for (int j = 0; j < W; j++)
            cost[i][j] = 1 + 100 * a[i][j] + (j - i) * (j - i);
}

KERNEL(intervals)
{
    fill(a);
    /* expect: serial by pack */
    for (int i = n - 1; i >= 0; i--)
        for (int j = i + 1; j < n; j++)
            for (int k = i; k < j - 1; k++)
                cost[i][j] = LEAST(cost[i][j], cost[i][k + 1] + cost[k + 1][j]);
    for (int i = 0; i < n; i++)
        y[i] = cost[i][n - 1] + cost[0][i];
}

/* The terms do not commute. */
KERNEL(intervals_twin)
{
    fill(a);
    for (int i = n - 1; i >= 0; i--)
        for (int j = i + 1; j < n; j++)
            for (int k = i; k < j - 1; k++)
                cost[i][j] = LEAST(cost[i][j] + 1, cost[i][k + 1] + cost[k + 1][j]);
    for (int i = 0; i < n; i++)
        y[i] = cost[i][n - 1] + cost[0][i];
}
/* --- driver --- */
#include <stdio.h>
#define W 150
typedef void kernel(int, int, double[W][W], double *, double *);
kernel dots, rows_added, flat_triangle, forward, backward_by_columns, forward_twin, convolution_twin, intervals,
    intervals_twin, two_sums, two_sums_twin;

int main(void)
{
    static double a[W][W], x[W], y[2 * W];
    kernel *kernels[] = {dots, rows_added, flat_triangle, forward, backward_by_columns, forward_twin,
                         convolution_twin, intervals, intervals_twin, two_sums, two_sums_twin};
    int sizes[][2] = {{0, 2}, {1, 0}, {3, 1}, {8, 40}, {17, 3}, {64, 66}, {149, 141}};
    for (int k = 0; k < 11; k++)
        for (int s = 0; s < 7; s++) {
            for (int i = 0; i < W; i++) {
                x[i] = i % 7 / 3.0;
                y[i] = y[W + i] = i % 5;
                for (int j = 0; j < W; j++)
                    a[i][j] = (i * j + 3 * j) % 19 / 7.0;
            }
            kernels[k](sizes[s][0], sizes[s][1], a, x, y);
            double sum = 0;
            for (int i = 0; i < W; i++)
                sum += (x[i] + 2 * y[i] + 3 * y[W + i]) * (1 + i % 31);
            printf("%d %d %.17g\n", k, s, sum);
        }
    return 0;
}
