/* A time loop that swaps two planes held in a struct. */
struct grid { int n; double *now, *next; };
static void sweep(struct grid *g) {
    int n = g->n;
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            int at = i * n + j;
            g->next[at] = 0.25 * (g->now[at - 1] + g->now[at + 1] + g->now[at - n] + g->now[at + n]);
        }
}
void march(struct grid *g, int pairs) {
    for (int t = 0; t < 2 * pairs; t++) {
        sweep(g);
        double *old = g->now;
        g->now = g->next;
        g->next = old;
    }
}
/* --- plain --- */
struct grid { int n; double *now, *next; };
static void flat(int n, int pairs, double u[restrict n][n], double v[restrict n][n]) {
    for (int t = 0; t < pairs; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                v[i][j] = 0.25 * (u[i][j - 1] + u[i][j + 1] + u[i - 1][j] + u[i + 1][j]);
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                u[i][j] = 0.25 * (v[i][j - 1] + v[i][j + 1] + v[i - 1][j] + v[i + 1][j]);
    }
}
void march(struct grid *g, int pairs) { flat(g->n, pairs, (void *)g->now, (void *)g->next); }
/* --- driver --- 3999 x 3999 */
struct grid { int n; double *now, *next; };
void march(struct grid *, int);
void run(int n, double *a, double *b, double *c) { march(&(struct grid){n, a, b}, 40); }
