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

/* --- driver --- */
#include <stdio.h>

double sum_then_maximum(int n, const double *a);
void three_tables(int steps, int m, int n, double **out, double **first, double **last);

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
}
