/* Nests whose work is in helpers and structs. Each twin differs in one point that forbids the new order. */
#include <assert.h>
#include <stddef.h>
#include <stdlib.h>

typedef struct { size_t rows, cols, stride; double *data; } matrix;
typedef struct { double *first; int length, step; } vector;
int visits;

static double get(const matrix *m, size_t i, size_t j)
{
    assert(i < m->rows && j < m->cols);
    return m->data[i * m->stride + j];
}
static double *at(matrix *m, size_t i, size_t j) { return &m->data[i * m->stride + j]; }
static size_t rows(const matrix *m) { return m->rows; }
static size_t cols(const matrix *m) { return m->cols; }
static size_t counted_cols(const matrix *m) { visits++; return m->cols; }

void checked_accessors(matrix *a, matrix *b, matrix *c)
{
    /* expect: serial by inline, pack */
    for (size_t i = 0; i < c->rows; i++)
        for (size_t j = 0; j < c->cols; j++) {
            double s = 0;
            for (size_t k = 0; k < a->cols; k++)
                s += get(a, i, k) * get(b, k, j);
            *at(c, i, j) = s;
        }
}

void bounds_by_calls(matrix *a, matrix *b, matrix *c)
{
    /* expect: serial by inline, pack */
    for (size_t i = 0; i < rows(c); i++)
        for (size_t j = 0; j < cols(c); j++)
            for (size_t k = 0; k < cols(a); k++)
                *at(c, i, j) += *at(a, i, k) * *at(b, k, j);
}

void bounds_by_calls_twin(matrix *a, matrix *b, matrix *c)
{
    (void)b;
    /* expect: exactly serial */
    for (size_t j = 0; j < counted_cols(c); j++)
        for (size_t i = 0; i < rows(c); i++)
            *at(c, i, j) += *at(a, i, j);
    /* expect: exactly serial */
    for (size_t j = 0; j < cols(c); j++) {
        *at(c, 0, j) += 1;
        c->cols -= j % 2;
    }
}

static vector row(const matrix *m, int i)
{
    vector v = {m->data + i * m->stride, m->cols, 1};
    return v;
}
static vector column(const matrix *m, int j) { return (vector){.step = m->stride, .first = m->data + j}; }
static double dot(vector x, vector y)
{
    double s = 0;
    for (int i = 0; i < x.length; i++)
        s += x.first[i * x.step] * y.first[i * y.step];
    return s;
}

void views(matrix *a, matrix *b, matrix *c)
{
    int n = c->rows;
    /* expect: serial by inline, pack */
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            *at(c, i, j) = dot(row(a, i), column(b, j));
}

/* The members change places, which a copy of one after the other would get wrong. */
void views_exchanged(matrix *a, matrix *b, matrix *c)
{
    int n = c->rows;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            vector x = {a->data + i * n, 1, n};
            x = (vector){x.first, x.step, x.length};
            *at(c, i, j) = dot(x, column(b, j));
        }
}

static double element(matrix m, int i, int j) { return m.data[i * m.stride + j]; }

static void product_of_copies(matrix a, matrix b, matrix c)
{
    /* expect: serial by inline, pack */
    for (int i = 0; i < (int)c.rows; i++)
        for (int j = 0; j < (int)c.cols; j++)
            for (int k = 0; k < (int)a.cols; k++)
                c.data[i * c.stride + j] += element(a, i, k) * element(b, k, j);
}

void by_value(matrix *a, matrix *b, matrix *c) { product_of_copies(*a, *b, *c); }

static void dot_into(int n, const double *x, const double *y, int step, double *result)
{
    int k;
    for (*result = 0, k = 0; k < n; k++)
        *result += x[k] * y[k * step];
}

void result_by_address(matrix *a, matrix *b, matrix *c)
{
    int n = c->rows;
    /* expect: serial by inline, pack */
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum;
            dot_into(n, at(a, i, 0), at(b, 0, j), b->stride, &sum);
            *at(c, i, j) = sum;
        }
}

static double flagged(_Bool on, double x) { return on * x; }
static signed char narrow(int k) { return 50 * k; }

void conversions(matrix *a, matrix *b, matrix *c)
{
    int n = c->rows;
    /* expect: serial by inline */
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                *at(c, i, j) += flagged(k, *at(a, i, k)) * (narrow(k) * *at(b, k, j));
}
/* --- driver --- */
#include <stdio.h>
#include <stddef.h>
typedef struct { size_t rows, cols, stride; double *data; } matrix;
typedef void routine(matrix *, matrix *, matrix *);
routine checked_accessors, bounds_by_calls, bounds_by_calls_twin, views, views_exchanged, by_value, conversions;
routine result_by_address;
extern int visits;

int main(void)
{
    static double pool[3 * 40 * 40];
    routine *all[] = {checked_accessors, bounds_by_calls, bounds_by_calls_twin, views, views_exchanged, by_value,
                      conversions, result_by_address};
    size_t sizes[] = {0, 1, 2, 9, 37};
    for (int r = 0; r < 8; r++)
        for (int s = 0; s < 5; s++)
            for (int overlaps = 0; overlaps < 2; overlaps++) {
                size_t n = sizes[s];
                for (int i = 0; i < 3 * 40 * 40; i++)
                    pool[i] = i * 7 % 11 - 5;
                matrix a = {n, n, 40, pool}, b = {n, n, 39, pool + 1600}, c = {n, n, 38, pool + 3200};
                if (overlaps && n < 9)
                    c.data = pool + 1;
                all[r](&a, &b, &c);
                double sum = 0;
                for (int i = 0; i < 3 * 40 * 40; i++)
                    sum += pool[i] * (i % 97 + 1);
                printf("%d %zu %.17g %d\n", r, n, sum, visits);
            }
    return 0;
}
