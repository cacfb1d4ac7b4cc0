/* Heavy arithmetic on records, which is gathered into lanes, and products with register tiles, which lose them.
   Each twin reads a place after a store that may reach it, or lets its lanes meet. */
#define Q 5
struct cell { double f[Q]; };
struct body { double x, v[1], mass; };
#define TYPES_DECLARED

void relax(int ny, int nx, const int *solid, const struct cell *old, struct cell *next, double omega)
{
    /* expect: conditional by threads */
    for (int j = 0; j < ny; j++) {
        /* expect: conditional by distribute, simd */
        for (int i = 0; i < nx; i++) {
            int at = j * nx + i;
            if (solid[at])
                continue;
            double rho = 0, eq[Q];
            for (int k = 0; k < Q; k++)
                rho += old[at].f[k];
            for (int k = 0; k < Q; k++)
                eq[k] = (k + i) / rho + omega / (rho + k) - rho / (3 + omega * k) / (rho + 2);
            for (int k = 0; k < Q; k++)
                next[at].f[k] = old[at].f[k] + (eq[k] - old[at].f[k]) / omega;
        }
    }
}

void push(int n, struct body *restrict all, double dt)
{
    /* expect: parallel by threads, simd */
    for (int i = 0; i < n; i++) {
        struct body *b = &all[i];
        if (b->mass > 0) {
            double pull = 1 / (1 + b->x * b->x) / b->mass - dt / (2 + b->x * b->x) / (1 + b->mass);
            b->v[0] += dt * pull / (1 + pull * pull) / (3 + b->mass) + b->v[0] / (9 + b->mass);
            b->x += dt * b->v[0] / (1 + b->v[0] * b->v[0]) / (4 + b->mass) - pull / (5 + dt) / (6 + b->mass);
        }
    }
}

void push_twin(int n, int k, struct cell *restrict all)
{
    for (int i = 0; i < n; i++) {
        if (all[i].f[0] > 2) {
            double x = all[i].f[0];
            all[i].f[k] = 1 / x / (x + 1) / (x + 2) / (x + 3) / (x + 4) / (x + 5) / (x + 6) / (x + 7) + 2;
            all[i].f[2] = all[i].f[1] / x / (x + 1) / (x + 2) / (x + 3) / (x + 4) / (x + 5) / (x + 6) + 2;
        }
    }
}

#define PRODUCT(name) void name(int n, double a[restrict][48], double b[restrict][48], double c[restrict][48])

PRODUCT(rows)
{
    /* expect: parallel by reroll, pack */
    for (int i = 0; i < n; i += 4)
        for (int j = 0; j < n; j++) {
            double sum[4];
            for (int l = 0; l < 4; l++)
                sum[l] = j;
            for (int k = 0; k < n; k++) {
                double w = b[j][k];
                for (int row = i; row < i + 4; row++)
                    sum[row - i] += a[row][k] * w;
            }
            for (int l = 0; l < 4; l++)
                c[i + l][j] = sum[l];
        }
}

PRODUCT(squares)
{
    /* expect: parallel by reroll, pack */
    for (int i = 0; i < n; i += 2)
        for (int j = 0; j < n; j += 3) {
            double tile[2][3] = {{0}};
            for (int k = 0; k < n; k++)
                for (int r = 0; r < 2; r++)
                    for (int s = 0; s < 3; s++)
                        tile[r][s] += a[i + r][k] * b[k][j + s];
            for (int r = 0; r < 2; r++)
                for (int s = 0; s < 3; s++)
                    c[i + r][j + s] += tile[r][s];
        }
}

PRODUCT(rows_twin)
{
    for (int i = 0; i < n; i += 4)
        for (int j = 0; j < n; j++) {
            double sum[4] = {0};
            for (int k = 0; k < n; k++)
                for (int l = 0; l < 4; l++)
                    sum[l] += a[i + l][k] * b[j][k];
            for (int l = 0; l < 4; l++)
                c[i + l][j] -= sum[3 - l];
        }
}

PRODUCT(first_row_twin)
{
    for (int i = 0; i < n; i += 4)
        for (int j = 0; j < n; j++) {
            double sum[4] = {0};
            for (int k = 0; k < n; k++)
                for (int l = 0; l < 4; l++)
                    sum[l] += a[i + l][k] * b[i][k];
            for (int l = 0; l < 4; l++)
                c[i + l][j] += sum[l];
        }
}
/* --- driver --- */
#include <stdio.h>
#ifndef TYPES_DECLARED
struct cell { double f[5]; };
struct body { double x, v[1], mass; };
#endif
typedef void product(int, double (*)[48], double (*)[48], double (*)[48]);
product rows, squares, rows_twin, first_row_twin;
void relax(int, int, const int *, const struct cell *, struct cell *, double);
void push(int, struct body *, double), push_twin(int, int, struct cell *);

static void show(const void *data, int count)
{
    const double *x = data;
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += x[i] * (i % 251 + 1);
    printf("%.15g\n", sum);
}

int main(void)
{
    static struct cell old[600], next[600];
    static struct body bodies[600];
    static int solid[600];
    static double a[48][48], b[48][48], c[48][48];
    product *products[] = {rows, squares, rows_twin, first_row_twin};
    for (int i = 0; i < 600; i++) {
        solid[i] = i % 7 < 2 || (i > 150 && i < 290);
        bodies[i] = (struct body){i % 13, {i % 5}, i % 4};
        for (int k = 0; k < 5; k++)
            old[i].f[k] = 1 + (i + 3 * k) % 11;
    }
    for (int i = 0; i < 48 * 48; i++)
        a[i / 48][i % 48] = i % 19 - 9, b[i / 48][i % 48] = i % 23 - 11;
    for (int n = 0; n <= 150; n += 1 + 74 * n) {
        relax(4, n, solid, old, next, 1.5);
        relax(2, n, solid, old, old, 1.25);
        push(4 * n, bodies, 0.5);
        push_twin(4 * n, 1, old);
        show(old, 3000), show(next, 3000), show(bodies, 1800);
    }
    for (int n = 0; n <= 41; n += 1 + 39 * n)
        for (int p = 0; p < 4; p++) {
            products[p](n, a, b, c);
            show(c, 48 * 48);
        }
    return 0;
}
