/* The wave equation on three planes that rotate. */
#define AT(i, j) ((i) * n + (j))
void propagate(int n, int rounds, double *past, double *now, double *next) {
    for (int t = 0; t < 3 * rounds; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++) {
                double around = now[AT(i - 1, j)] + now[AT(i + 1, j)] + now[AT(i, j - 1)] + now[AT(i, j + 1)];
                next[AT(i, j)] = now[AT(i, j)] - past[AT(i, j)] + 0.25 * around;
            }
        double *spare = past;
        past = now;
        now = next;
        next = spare;
    }
}
/* --- plain --- */
static void flat(int n, int rounds, double u[restrict n][n], double v[restrict n][n], double w[restrict n][n]) {
    for (int t = 0; t < rounds; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                w[i][j] = v[i][j] - u[i][j] + 0.25 * (v[i - 1][j] + v[i + 1][j] + v[i][j - 1] + v[i][j + 1]);
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                u[i][j] = w[i][j] - v[i][j] + 0.25 * (w[i - 1][j] + w[i + 1][j] + w[i][j - 1] + w[i][j + 1]);
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                v[i][j] = u[i][j] - w[i][j] + 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    }
}
void propagate(int n, int rounds, double *past, double *now, double *next) {
    flat(n, rounds, (void *)past, (void *)now, (void *)next);
}
/* --- driver --- 2999 x 2999 */
void propagate(int, int, double *, double *, double *);
void run(int n, double *a, double *b, double *c) { propagate(n, 30, a, b, c); }
