/* In each loop, what cannot be proved comes before something that can. */

double sum_then_maximum(int n, const double *a)
{
    double s = 0;
    /* expect: exactly serial */
    for (int i = 0; i < n; i++) {
        for (int j = n; j >= 1; j--)
            s++;
        s = a[i] >= s ? a[i] : s;
    }
    return s;
}

void three_tables(int steps, int m, int n, double **out, double **first, double **last)
{
    for (int step = 0; step < steps; step++) {
        for (int j = 1; j < m; j++) {
            double *to = out[j], *from = last[j];
            for (int k = 1; k < n; k += 2)
                to[k] = first[1][k] - from[k + 1];
        }
        double **next = last;
        first = out;
        out = next;
    }
}

/* The copies of f are right only if k >= 0. */
void scan_and_strided_sums(int n, int m, int k, const int *restrict x, int *restrict c, int *restrict f)
{
    int s = 0;
    for (int i = 0; i < n; i++) {
        s += x[i];
        c[i] = s;
        for (int j = 0; j < m; j++)
            f[k * j] += x[i] + j;
    }
}

int best_and_shifted_sums(int n, int m, int k, const int *restrict x, int *restrict f)
{
    int top = -1, at = -1;
    for (int i = 0; i < n; i++) {
        if (x[i] > top) {
            top = x[i];
            at = i;
        }
        for (int j = 0; j < m; j++)
            f[k + j] += x[i] + j;
    }
    return at;
}

/* --- driver --- */
#include <stdio.h>

double sum_then_maximum(int n, const double *a);
void three_tables(int steps, int m, int n, double **out, double **first, double **last);
void scan_and_strided_sums(int n, int m, int k, const int *restrict x, int *restrict c, int *restrict f);
int best_and_shifted_sums(int n, int m, int k, const int *restrict x, int *restrict f);

int main(void)
{
    static double a[1000], x[40][12], y[40][12];
    double *xs[40], *ys[40];
    for (int i = 0; i < 1000; i++)
        a[i] = i * 37 % 101;
    for (int j = 0; j < 40; j++) {
        xs[j] = x[j];
        ys[j] = y[j];
        for (int k = 0; k < 12; k++) {
            x[j][k] = j + k;
            y[j][k] = j * k + 1;
        }
    }
    three_tables(2, 40, 10, xs, xs, ys);
    printf("%g %g %g\n", sum_then_maximum(1000, a), x[2][3], x[39][9]);

    static int terms[1000], totals[1000], f[41];
    for (int i = 0; i < 1000; i++)
        terms[i] = i * 37 % 101;
    for (int k = -2; k <= 2; k += 4) {
        scan_and_strided_sums(1000, 10, k, terms, totals, f + 20);
        int at = best_and_shifted_sums(1000, 10, k, terms, f + 20);
        printf("%d %d %d %d %d\n", at, totals[999], f[2], f[19], f[22]);
    }
}
