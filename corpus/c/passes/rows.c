/* Tables of row pointers of every kind, whose callers are out of sight. The driver
   runs each on separate rows, and then with rows that overlap. */
#define TYPES_DECLARED
struct volume { int nx, ny, nz; double ***u, ***w; };
struct layer { int n; double *w; };
struct cell { int hits; double p; };

void cube(int nx, int ny, int nz, double ***a, double ***b)
{
    /* expect: conditional by inspect, threads */
    for (int i = 1; i < nx - 1; i++)
        for (int j = 1; j < ny - 1; j++)
            for (int k = 0; k < nz; k++)
                a[i][j][k] = a[i][j][k] / 2 + b[i - 1][j][k] + b[i][j + 1][k];
}

void described(struct volume *s)
{
    /* expect: conditional by inspect, threads */
    for (int i = 0; i < s->nx; i++)
        for (int j = 0; j < s->ny; j++)
            for (int k = 0; k < s->nz; k++)
                s->u[i][j][k] = s->u[i][j][k] / 2 - s->w[i][j][k];
}

/* The planes of a triangle may be shorter than the box around it. */
void triangle(int n, int nz, double ***a)
{
    /* expect: exactly serial */
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            for (int k = 0; k < nz; k++)
                a[i][j][k] = a[i][j][k] / 2 + i;
}

static void halve(int n, double *y, int t)
{
    for (int j = 0; j < n; j++)
        y[j] = y[j] / 2 + t;
}

void by_call(int n, int m, double **a)
{
    /* expect: conditional by inspect, threads */
    for (int i = 0; i < n; i++)
        halve(m, a[i], i);
}

void walked(int n, int m, double **a, const double *mask)
{
    /* expect: conditional by inspect, threads */
    for (int i = 0; i < n; i++) {
        double *p = a[i];
        for (int j = 0; j < m; j++, p++)
            if (mask[j] > 0)
                *p = *p / 2 + i;
    }
}

/* A row that the mask skips may have no entry in the table. */
void masked(int n, int m, double **a, const double *mask)
{
    /* expect: exactly serial */
    for (int i = 0; i < n; i++)
        if (mask[i] > 0)
            for (int j = 0; j < m; j++)
                a[i][j] = a[i][j] / 2 + i;
}

void layers(int n, int m, struct layer *l, const double *x)
{
    /* expect: conditional by inspect, threads */
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            l[i].w[j] = l[i].w[j] / 2 + x[j];
}

void cells(int n, int m, struct cell **g)
{
    /* expect: conditional by inspect, threads */
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            g[i][j].p = g[i][j].p / 2 + g[i][j].hits++;
}

void cells_below(int n, int m, struct cell **g)
{
    /* expect: exactly serial */
    for (int i = 1; i < n; i++)
        for (int j = 0; j < m; j++)
            g[i][j].hits = (int)g[i][j].p + g[i - 1][j].hits % 7;
}
/* --- driver --- */
#include <stdio.h>
#ifndef TYPES_DECLARED
struct volume { int nx, ny, nz; double ***u, ***w; };
struct layer { int n; double *w; };
struct cell { int hits; double p; };
#endif
void cube(int, int, int, double ***, double ***), described(struct volume *), triangle(int, int, double ***);
void by_call(int, int, double **), walked(int, int, double **, const double *);
void masked(int, int, double **, const double *), layers(int, int, struct layer *, const double *);
void cells(int, int, struct cell **), cells_below(int, int, struct cell **);
enum { N = 8, M = 20, ROWS = N * N };
static double pool[2 * ROWS * M], *rows[2 * ROWS], **planes[2 * N], mask[M];
static struct cell grid[ROWS * M], *lines[ROWS];
static struct layer net[ROWS];

static void show(void)
{
    double sum = 0;
    for (int q = 0; q < 2 * ROWS * M; q++)
        sum += (q % 97 + 1) * (pool[q] + grid[q / 2].p + grid[q / 2].hits);
    printf("%.15g\n", sum);
}

int main(void)
{
    struct volume s = {N, N, M, planes, planes + N}, empty = {N, 0, M, 0, 0};
    for (int t = 0; t < 4; t++) {
        for (int q = 0; q < 2 * ROWS * M; q++)
            pool[q] = q % 13, mask[q % M] = q % M % 3;
        for (int r = 0; r < 2 * ROWS; r++) {
            rows[r] = pool + r * (t == 1 ? M - 1 : M);
            planes[r / N] = rows + r / N * N;
        }
        if (t == 2)
            rows[5 * N + 2] = rows[N + 2];
        if (t == 3)
            rows[ROWS + 5 * N + 3] = rows[N + 1], rows[ROWS + 2 * N + 3] = rows[6 * N + 2];
        for (int r = 0; r < ROWS; r++) {
            net[r].w = rows[r];
            lines[r] = grid + (rows[r] - pool);
        }
        cube(N, N, M, planes, planes + N), show();
        described(&s), described(&empty), show();
        triangle(N, M, planes), show();
        by_call(ROWS, M, rows), show();
        walked(ROWS, M, rows, mask), show();
        masked(M, M, rows, mask), show();
        layers(ROWS, M, net, t == 3 ? rows[40] : mask), show();
        cells(ROWS, M, lines), cells_below(ROWS, M, lines), show();
    }
    return 0;
}
