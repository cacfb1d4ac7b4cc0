/* Neighbouring nests become one loop. Each chain is followed by its near twin, which must keep a store or stay apart. */
#include <math.h>
#include <stdlib.h>
#define AT(i, j) ((i) * m + (j))
struct grid {
    int rows, columns;
    double *in, *out;
};
static double kept[42][42], scratch[42][42];

/* Memory is allocated, declared and freed between the nests. */
void blur(int n, int m, const double *a, double *b)
{
    double *across = malloc(sizeof(double) * (n * m + 1));
/* expect: parallel by fuse, threads */
    for (int i = 0; i < n; i++)
        for (int j = 1; j < m - 1; j++)
            across[i * m + j] = a[i * m + j - 1] + 2 * a[i * m + j] + a[i * m + j + 1];
    double *down = malloc(sizeof(double) * (n * m + 1));
    const double weight = 0.25 * n; /* a constant */
/* expect: parallel by fuse, threads */
    for (int y = 1; y < n - 1; y++) {
        const double *above = across + (y - 1) * m, *below = across + (y + 1) * m;
        for (int x = 1; x < m - 1; x++)
            down[y * m + x] = above[x] + below[x];
    }
    free(across);
/* expect: conditional by fuse, threads */
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < m - 1; j++)
            b[i * m + j] = a[i * m + j] - weight * down[i * m + j];
    free(down);
}
/* The left neighbour of a row's first element is the last of the row before. */
void runs_on(int n, int m, const double *a, double *b)
{
    double *t = calloc(n * m + 1, sizeof *t);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            t[i * m + j] = rint(8 * sin(a[i * m + j]));
    for (int i = 1; i < n; i++)
        for (int j = 0; j < m; j++)
            b[i * m + j] = t[i * m + j - 1] + t[i * m + j];
    free(t);
}
/* The subscripts are macros, and the indexes are the function's. */
void by_macro(int n, int m, const double *a, double *b)
{
    int i, j;
    double *t = malloc(sizeof(double) * (n * m + 1));
    if (!t)
        return;
/* expect: parallel by fuse, threads */
    for (i = 0; i < n; i++)
        for (j = 0; j < m; j++)
            t[AT(i, j)] = a[AT(i, j)] * a[AT(i, j)];
    for (i = 1; i < n; i++)
        for (j = 1; j < m; j++)
            b[AT(i, j)] = t[AT(i - 1, j)] - t[AT(i, j - 1)];
    free(t);
}
/* Another pointer reaches the memory afterwards. */
void escapes(int n, int m, const double *a, double *b)
{
    double *t = calloc(n * m + 1, sizeof *t), *other = t;
    for (int i = 0; i < n * m; i++)
        t[i] = a[i] * a[i];
    for (int i = 1; i < n * m; i++)
        b[i] = t[i] - t[i - 1];
    b[0] = other[n * m / 2];
    free(t);
}
/* Neighbours are clamped to the edge, and the sizes are in a struct. */
void clamped(const struct grid *g)
{
    const int n = g->rows, m = g->columns;
/* expect: conditional by fuse, threads */
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            scratch[i][j] = rint(8 * cos(g->in[i * m + j]));
    for (int i = 0; i < n; i++) {
        int up = i > 0 ? i - 1 : 0;
        int down = i < n - 1 ? i + 1 : n - 1;
        for (int j = 0; j < m; j++)
            g->out[i * m + j] = scratch[up][j] + scratch[down][j];
    }
}
/* Another function uses the same scratch, and sums at the end. */
double energy(int n, int m, const double *a, double *b)
{
/* expect: parallel by fuse, threads */
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            scratch[i][j] = a[i * m + j] - b[i * m + j];
    double sum = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            sum += scratch[i][j] * scratch[i][j];
    return sum;
}
/* This static array is read by a later call of another function. */
void keeps(int n, int m, const double *a, double *b)
{
/* expect: parallel by fuse */
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            kept[i][j] = a[i * m + j] + 1;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            b[i * m + j] = kept[i][j] * a[i * m + j];
}
double peek(int i, int j) { return kept[i][j]; }
/* The second nest's own j would hide the j that the first one reads. */
void hides(int n, int m, const double *a, double *b)
{
    double t[1800];
    const int j = m;
    for (int i = 0; i < n * m; i++)
        t[i] = a[i] + j;
    for (int j = 1; j < n * m; j++)
        b[j] = t[j] * t[j - 1];
}
/* An index is read after the chain, and another goes on from one row to the next. */
void counts(int n, int m, const double *a, double *b)
{
    int k, l = 0;
    double t[1800];
    for (int i = 0; i < n; i++) {
        k = 0;
        do {
            t[i * 42 + k] = a[i];
            k++;
        } while (k < m);
    }
    for (int i = 0; i < n; i++)
        for (k = 0; k < m - 1; k++)
            b[i * 42 + k] = t[i * 42 + k + 1];
    if (n > 0)
        b[0] = k;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            b[AT(i, j)] += 1;
    for (int i = 0; i < n; i++)
        for (; l < m; l++)
            b[AT(i, l)] *= 2;
}
/* Memory from a wrapper of malloc is the function's own, unless the wrapper keeps it too. */
static double *last;
static void *checked(size_t bytes)
{
    void *memory = malloc(bytes);
    if (memory == NULL)
        abort();
    return memory;
}
static void *remembered(size_t bytes)
{
    void *memory = calloc(1, bytes);
    last = memory;
    return memory;
}
void wrapped(int n, int m, const double *a, double *b)
{
    double *s = checked(sizeof(double) * (n * m + 1)), *t = remembered(sizeof(double) * (n * m + 1));
/* expect: conditional by fuse, threads */
    for (int k = 0; k < n * m; k++)
        s[k] = a[k] * a[k];
    for (int i = 1; i < n; i++)
        for (int j = 0; j < m; j++)
            t[i * m + j] = s[i * m + j] - s[(i - 1) * m + j];
    for (int i = 1; i < n; i++)
        for (int j = 0; j < m; j++)
            b[i * m + j] += t[i * m + j];
    b[0] = last[n * m / 2];
    free(s);
    free(t);
}
/* Strips keep their order, and members of a struct their stores. */
void members(int n, int m, const double *a, double *b)
{
    static struct {
        double x, y;
    } w[1800];
/* expect: parallel by fuse */
    for (int i = 0; i < n * m; i++)
        w[i].x = a[i];
    for (int i = 0; i < n * m; i++)
        w[i].y = a[i] + 1;
    for (int i = 1; i < n * m; i++)
        b[i] = w[i].x - w[i - 1].y;
}
/* Tables of row pointers are checked once for the whole chain. */
void tables(int n, int m, double **a, double **b, double **c)
{
/* expect: conditional by fuse, threads */
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            b[i][j] = a[i][j] + 1;
    for (int i = 0; i < n; i++)
        for (int j = 1; j < m; j++)
            c[i][j] = b[i][j - 1] * a[i][j];
}
/* --- driver --- */
#include <math.h>
#include <stdio.h>
struct grid {
    int rows, columns;
    double *in, *out;
};
typedef void chain(int, int, const double *, double *);
chain blur, runs_on, by_macro, escapes, keeps, hides, counts, wrapped, members;
void clamped(const struct grid *), tables(int, int, double **, double **, double **);
double energy(int, int, const double *, double *), peek(int, int);
static double a[1800], b[1800], c[1800];

int main(void)
{
    static const int sizes[] = {40, 0, 1, 2, 3, 9, 33};
    chain *chains[] = {blur, runs_on, by_macro, escapes, keeps, hides, counts, wrapped, members};
    for (int test = 0; test < 7 * 7 * 12 * 2; test++) {
        int n = sizes[test % 7], m = sizes[test / 7 % 7], k = test / 49 % 12;
        double *out = test < 7 * 7 * 12 ? b : a + 1, sum = 0, *rows[3][40];
        struct grid g = {n, m, a, out};
        for (int i = 0; i < 1800; i++) {
            a[i] = (i * 37 + n) % 19 - 6;
            b[i] = c[i] = (i * 11 + m) % 23 - 9;
        }
        for (int i = 0; i < 40; i++) {
            rows[0][i] = a + i * 41;
            rows[1][i] = c + i * 41;
            rows[2][i] = out + i * 41 + 41;
        }
        if (k < 9)
            chains[k](n, m, a, out);
        else if (k == 9)
            clamped(&g);
        else if (k == 10)
            sum = energy(n, m, a, out);
        else
            tables(n, m > 3 ? 3 : m, rows[0], rows[1], rows[2]);
        for (int i = 0; i < 1800; i++)
            sum += fmod(a[i] + 3 * b[i] + 5 * c[i], 1024) * (i % 251 + 1);
        printf("%d %d %d %.15g %g\n", n, m, k, sum, peek(n / 2, m / 2));
    }
    return 0;
}
