/* Nests as C programs really spell them, each with a twin that must keep its order. */
#include <stddef.h>
#define IDX(i, j) ((i) * n + (j))

struct matrix {
    int rows, cols;
    double *data;
};

void product(const struct matrix *a, const struct matrix *b, struct matrix *c, int n)
{
    /* expect: conditional by pack */
    for (int i = 0; i < n; i++)
        for (int j = 0; j < c->cols; j++)
            for (int k = 0; k < a->cols; k++)
                c->data[i * c->cols + j] += a->data[i * a->cols + k] * b->data[k * b->cols + j];
}

void product_twin(const struct matrix *a, const struct matrix *b, struct matrix *c, int n)
{
    /* expect: exactly serial */
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < c->cols; j++)
            c->data[i * c->cols + j] += a->data[i * a->cols + j] * b->data[j];
        c->cols -= i % 2;
    }
}

void narrowed(long n, const double *a, const double *b, double *c)
{
    /* expect: conditional by pack */
    for (int i = 0; i < (int)n; i++)
        for (int j = 0; j < (int)n; j++)
            for (int k = 0; k < (int)n; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void unsigned_sizes(size_t n, const double *a, const double *b, double *c)
{
    /* expect: conditional by pack */
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            for (size_t k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void distances(int n, const double *a, const double *b, double *c)
{
    /* expect: conditional by pack */
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) {
                double d = a[IDX(i, k)] - b[IDX(j, k)];
                c[IDX(i, j)] += d * d;
            }
}

void flat_stencil(int n, double *restrict a, double *restrict b)
{
    /* expect: serial by tile */
    for (int t = 0; t < 5; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                b[IDX(i, j)] = (a[IDX(i - 1, j)] + a[IDX(i + 1, j)] + a[IDX(i, j + 1)] + a[IDX(i, j - 1)]) / 4;
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                a[IDX(i, j)] = b[IDX(i, j)];
    }
}

/* The last column reads the start of the next row. */
void flat_stencil_twin(int n, double *restrict a, double *restrict b)
{
    /* expect: exactly serial */
    for (int t = 0; t < 5; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 0; j < n; j++)
                b[IDX(i, j)] = (a[IDX(i - 1, j)] + a[IDX(i + 1, j)] + a[IDX(i, j + 1)] + a[IDX(i, j - 1)]) / 4;
        for (int i = 1; i < n - 1; i++)
            for (int j = 0; j < n; j++)
                a[IDX(i, j)] = b[IDX(i, j)];
    }
}

double by_columns(int n, double a[n][n])
{
    double sum = 0;
    /* expect: parallel by interchange */
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            sum += a[i][j];
    return sum;
}

double by_columns_twin(int n, double a[n][n])
{
    double sum = 0;
    /* expect: exactly serial */
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            sum = sum / 2 + a[i][j];
    return sum;
}

/* The nest's overlap test also frees the sum. */
void row_sums(int n, const double *a, const double *x, double *y)
{
    /* expect: conditional by threads */
    for (int i = 0; i < n; i++)
        /* expect: conditional by promote, simd */
        for (int j = 0; j < n; j++)
            y[i] += a[i * n + j] * x[j];
}

/* The sum is among its own operands, whatever the test says. */
void row_sums_twin(int n, const double *a, const double *x, double *y)
{
    for (int i = 0; i < n; i++)
        /* expect: exactly serial */
        for (int j = 0; j < n; j++)
            y[i * n + n / 2] += y[i * n + j] * a[j] * x[j];
}

/* --- driver --- */
#include <stdio.h>
#define MOST 70
struct matrix {
    int rows, cols;
    double *data;
};
typedef void by_struct(const struct matrix *, const struct matrix *, struct matrix *, int);
by_struct product, product_twin;
void narrowed(long n, const double *a, const double *b, double *c);
void unsigned_sizes(size_t n, const double *a, const double *b, double *c);
typedef void by_pointers(int n, const double *a, const double *b, double *c);
by_pointers distances, row_sums, row_sums_twin;
void flat_stencil(int n, double *a, double *b), flat_stencil_twin(int n, double *a, double *b);
double by_columns(int n, double a[n][n]), by_columns_twin(int n, double a[n][n]);
static double x[MOST * MOST], y[MOST * MOST], z[MOST * MOST];

static void show(double result)
{
    for (int i = 0; i < MOST * MOST; i++) {
        result += (x[i] + z[i]) * (i % 11 + 1);
        x[i] = i % 7 / 8.0;
        y[i] = i % 5 / 64.0;
        z[i] = i % 3;
    }
    printf("%.17g\n", result);
}

int main(void)
{
    static const int sizes[] = {1, 2, 9, 33, MOST};
    show(0);
    product(NULL, NULL, NULL, 0);
    for (int s = 0; s < 5; s++) {
        int n = sizes[s];
        struct matrix a = {n, n, x}, b = {n, n, y}, c = {n, n, z}, empty = {n, 0, NULL};
        product(NULL, NULL, &empty, n);
        product(&empty, NULL, &c, n);
        product(&a, &b, &c, n), show(0);
        product(&c, &b, &c, n), show(0);
        product_twin(&a, &b, &c, n), show(c.cols);
        narrowed(n, x, y, z), show(0);
        narrowed(n, z, y, z), show(0);
        narrowed((1L << 32) + 1, x, y, z), show(0);
        unsigned_sizes((size_t)n, x, y, z), show(0);
        distances(n, x, y, z), show(0);
        row_sums(n, x, y, z), show(0);
        row_sums(n, y, z, z), show(0);
        row_sums_twin(n, x, y, z), show(0);
        flat_stencil(n, x, z), show(0);
        flat_stencil_twin(n, x, z), show(0);
        show(by_columns(n, (void *)x));
        show(by_columns_twin(n, (void *)x));
    }
    return 0;
}
