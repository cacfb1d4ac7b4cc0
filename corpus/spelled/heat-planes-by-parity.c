/* Heat in a plate: the step's parity chooses between two planes. */
void conduct(int n, int pairs, double *plane[2]) {
    for (int t = 0; t < 2 * pairs; t++) {
        const double *in = plane[t % 2];
        double *out = plane[(t + 1) % 2];
        for (int y = 1; y < n - 1; y++) {
            const double *mid = in + y * n, *up = mid - n, *down = mid + n;
            for (int x = 1; x < n - 1; x++)
                out[y * n + x] = 0.5 * mid[x] + 0.125 * (mid[x - 1] + mid[x + 1] + up[x] + down[x]);
        }
    }
}
/* --- plain --- */
static void flat(int n, int pairs, double u[restrict n][n], double v[restrict n][n]) {
    for (int t = 0; t < pairs; t++) {
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                v[y][x] = 0.5 * u[y][x] + 0.125 * (u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x]);
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                u[y][x] = 0.5 * v[y][x] + 0.125 * (v[y][x - 1] + v[y][x + 1] + v[y - 1][x] + v[y + 1][x]);
    }
}
void conduct(int n, int pairs, double *plane[2]) { flat(n, pairs, (void *)plane[0], (void *)plane[1]); }
/* --- driver --- 3499 x 3499 */
void conduct(int, int, double *[2]);
void run(int n, double *a, double *b, double *c) { conduct(n, 32, (double *[]){a, b}); }
