/* Products whose matrices are stored in different ways. Those that multiply alike share a routine. */

typedef double real;
struct cell { double value, spare; };

void flat(int n, int m, const real *a, const real *b, real *c, real alpha)
{
    /* expect: conditional by pack */
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            for (int k = 0; k < n; k++)
                c[i * m + j] -= alpha * a[k * n + i] * b[j * n + k];
}

void banded(int n, int m, real a[][40], real b[][40], real c[][40])
{
    /* expect: conditional by pack */
    for (int i = 0; i < n; i++)
        for (int k = i > 5 ? i - 5 : 0; k < n && k <= i + 9; k++)
            for (int j = k; j < m; j++)
                c[i][j] += a[i][k] * b[k][j];
}

void rows(int n, int m, real **a, const real **b, real **c)
{
    /* expect: conditional by pack */
    for (int i = 1; i < n; i++)
        for (int k = n - 1; k >= i; k--)
            for (int j = 2; j < m; j++)
                c[i][j] += a[k][i] * b[k][j - 1];
}

/* No stride leads to these elements, so tiles of them are copied. */
void copied(int n, int m, real a[][40], real b[][40], struct cell c[][40], const int *at)
{
    /* expect: conditional by pack */
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            if (a[i][k] > 0.02)
                for (int j = 0; j <= i && j < m; j++)
                    c[i][j].value += a[i][k] / 3 * b[at[k]][j];
}

/* The rows of b exist only where their weights are not zero. */
void weighted(int n, int m, real a[][40], real **b, real c[][40], const real *weight)
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            if (weight[k] != 0)
                for (int j = 0; j < m; j++)
                    c[i][j] = c[i][j] * 0.5 + a[i][k] * b[k][j] * n;
}

/* --- driver --- */
#include <stdio.h>

typedef double real;
struct cell { double value, spare; };
void flat(int, int, const real *, const real *, real *, real);
void banded(int, int, real[][40], real[][40], real[][40]);
void rows(int, int, real **, const real **, real **);
void copied(int, int, real[][40], real[][40], struct cell[][40], const int *);
void weighted(int, int, real[][40], real **, real[][40], const real *);

static real a[40][40], b[40][40], c[40][40], weight[40];
static struct cell cells[40][40];

int main(void)
{
    static const int sizes[][2] = {{0, 3}, {1, 1}, {9, 25}, {24, 8}, {39, 40}};
    real *ra[40], *rb[40], *rc[40];
    const real *fixed[40];
    int at[40];
    for (int s = 0; s < 5; s++)
        for (int kernel = 0; kernel < 5; kernel++) {
            int n = sizes[s][0], m = sizes[s][1];
            double sum = 0;
            for (int i = 0; i < 40; i++) {
                for (int j = 0; j < 40; j++) {
                    a[i][j] = 1.0 / (1 + (3 * i + j) % 53);
                    b[i][j] = (i + 5 * j * j) % 11 / 7.0;
                    c[i][j] = cells[i][j].value = 1 + i * j % 5 / 3.0;
                }
                weight[i] = i % 17;
                at[i] = 7 * i % 40;
                ra[i] = a[39 - i];
                rb[i] = i % 17 ? b[i] : NULL;
                rc[i] = c[i];
                fixed[i] = b[at[i]];
            }
            switch (kernel) {
            case 0: flat(n, m, a[0], b[0], c[0], 0.3); break;
            case 1: banded(n, m, a, b, c); break;
            case 2: rows(n, m, ra, fixed, rc); break;
            case 3: copied(n, m, a, b, cells, at); break;
            case 4: weighted(n, m, a, rb, c, weight); break;
            }
            for (int i = 0; i < 40; i++)
                for (int j = 0; j < 40; j++)
                    sum += (c[i][j] + cells[i][j].value) * ((i + 7 * j) % 31);
            printf("%d %d %.17g\n", s, kernel, sum);
        }
    return 0;
}
