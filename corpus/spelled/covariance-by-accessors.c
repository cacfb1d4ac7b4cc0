/* A covariance matrix, through the accessors of a small matrix library. */
#include <stddef.h>
typedef struct { size_t rows, cols; double *data; } matrix;
static inline double get(const matrix *m, size_t i, size_t j) { return m->data[i * m->cols + j]; }
static inline void set(matrix *m, size_t i, size_t j, double value) { m->data[i * m->cols + j] = value; }
void covariance(const matrix *samples, const double *mean, matrix *cov) {
    for (size_t i = 0; i < samples->cols; i++)
        for (size_t j = 0; j <= i; j++) {
            double sum = 0;
            for (size_t k = 0; k < samples->rows; k++)
                sum += (get(samples, k, i) - mean[i]) * (get(samples, k, j) - mean[j]);
            set(cov, i, j, sum);
        }
}
/* --- plain --- */
#include <stddef.h>
typedef struct { size_t rows, cols; double *data; } matrix;
static void flat(int m, int n, double x[restrict m][n], const double mean[restrict n], double cov[restrict n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            cov[i][j] = 0;
            for (int k = 0; k < m; k++)
                cov[i][j] += (x[k][i] - mean[i]) * (x[k][j] - mean[j]);
        }
}
void covariance(const matrix *samples, const double *mean, matrix *cov) {
    flat(samples->rows, samples->cols, (void *)samples->data, mean, (void *)cov->data);
}
/* --- driver --- 800 x 800 */
#include <stddef.h>
typedef struct { size_t rows, cols; double *data; } matrix;
void covariance(const matrix *, const double *, matrix *);
void run(int n, double *a, double *b, double *c) { covariance(&(matrix){n, n, a}, b, &(matrix){n, n, c}); }
