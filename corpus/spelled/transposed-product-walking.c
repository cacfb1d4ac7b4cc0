/* A transposed matrix times a vector, with pointers that walk down a column and along the vector. */
#include <stddef.h>
void add_transposed_product(size_t rows, size_t cols, const double *a, const double *x, double *y) {
    for (size_t j = 0; j != cols; ++j) {
        const double *down = a + j;
        double sum = *y;
        for (const double *p = x, *end = x + rows; p != end; down += cols)
            sum += *down * *p++;
        *y++ = sum;
    }
}
/* --- plain --- */
#include <stddef.h>
static void flat(int rows, int cols, double a[restrict rows][cols], const double *restrict x, double *restrict y) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            y[j] += a[i][j] * x[i];
}
void add_transposed_product(size_t rows, size_t cols, const double *a, const double *x, double *y) {
    flat(rows, cols, (void *)a, x, y);
}
/* --- driver --- 2000 x 2000 */
#include <stddef.h>
void add_transposed_product(size_t, size_t, const double *, const double *, double *);
void run(int n, double *a, double *b, double *c) {
    for (int k = 0; k < 25; k++)
        add_transposed_product(n, n, a, b, c);
}
