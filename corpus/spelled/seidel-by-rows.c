/* Gauss-Seidel on a table of row pointers, with a routine for one row. */
typedef struct { int nx, ny; double **cell; } field;
static void relax_row(int n, const double *north, double *row, const double *south) {
    for (int j = 1; j < n - 1; j++)
        row[j] = 0.25 * (row[j - 1] + row[j + 1] + north[j] + south[j]);
}
void relax(field *f, int sweeps) {
    while (sweeps-- > 0)
        for (int i = 1; i < f->ny - 1; i++)
            relax_row(f->nx, f->cell[i - 1], f->cell[i], f->cell[i + 1]);
}
/* --- plain --- */
typedef struct { int nx, ny; double **cell; } field;
static void flat(int ny, int nx, int sweeps, double u[restrict ny][nx]) {
    for (int t = 0; t < sweeps; t++)
        for (int i = 1; i < ny - 1; i++)
            for (int j = 1; j < nx - 1; j++)
                u[i][j] = 0.25 * (u[i][j - 1] + u[i][j + 1] + u[i - 1][j] + u[i + 1][j]);
}
void relax(field *f, int sweeps) { flat(f->ny, f->nx, sweeps, (void *)f->cell[0]); }
/* --- driver --- 1500 x 1500 */
typedef struct { int nx, ny; double **cell; } field;
void relax(field *, int);
void run(int n, double *a, double *b, double *c) {
    double *rows[n];
    for (int i = 0; i < n; i++)
        rows[i] = a + i * n;
    relax(&(field){n, n, rows}, 100);
}
