/* A matrix product on arrays of row pointers. */
void product(int n, double **a, double **b, double **c) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
}
/* --- plain --- */
static void flat(int n, double a[restrict n][n], double b[restrict n][n], double c[restrict n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
}
void product(int n, double **a, double **b, double **c) { flat(n, (void *)a[0], (void *)b[0], (void *)c[0]); }
/* --- driver --- 1100 x 1100 */
void product(int, double **, double **, double **);
void run(int n, double *a, double *b, double *c) {
    double *ra[n], *rb[n], *rc[n];
    for (int i = 0; i < n; i++) {
        ra[i] = a + i * n;
        rb[i] = b + i * n;
        rc[i] = c + i * n;
    }
    product(n, ra, rb, rc);
}
