/* Time loops that swap or copy their planes. Each twin differs in one point that changes the answer. */
#include <string.h>

struct grid { int nx, ny; double *now, *next; };

static void sweep(int n, const double *u, double *v)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            v[i * n + j] = (u[i * n - n + j] + u[i * n + n + j] + u[i * n + j - 1] + u[i * n + j + 1]) / 4;
}

static void swap(double **a, double **b)
{
    double *t = *a;
    *a = *b;
    *b = t;
}

void swapped(int n, int steps, double *u, double *v)
{
    /* expect: serial by inline, parity, tile */
    for (int t = 0; t < steps; t++) {
        sweep(n, u, v);
        swap(&u, &v);
    }
    u[0] = 7;
}

void swapped_at_times(int n, int steps, double *u, double *v)
{
    for (int t = 0; t < steps; t++) {
        sweep(n, u, v);
        if (v[n + 1] > 0)
            swap(&u, &v);
    }
    u[0] = 7;
}

static void step(struct grid *g)
{
    for (int y = 1; y < g->ny - 1; y++)
        for (int x = 1; x < g->nx - 1; x++) {
            int k = y * g->nx + x;
            g->next[k] = (g->now[k - 1] + g->now[k + 1] + g->now[k - g->nx] + g->now[k + g->nx]) / 4;
        }
}

void march(struct grid *g, int steps)
{
    /* expect: serial by inline, parity, tile */
    while (steps--) {
        step(g);
        swap(&g->now, &g->next);
    }
    g->now[0] = steps;
}

void in_a_struct(int n, int steps, double *u, double *v) { march(&(struct grid){n, n, u, v}, steps); }

void copied_back(int n, int steps, double *u, double *v)
{
    /* expect: serial by inline, tile */
    while (--steps >= 0) {
        sweep(n, u, v);
        memcpy(u, v, (size_t)n * n * sizeof *u);
    }
    u[0] = steps;
}

void copied_in_part(int n, int steps, double *u, double *v)
{
    for (int t = 0; t < steps; t++) {
        sweep(n, u, v);
        memcpy(u, v, (size_t)n * n * 4);
    }
}

void cleared(int n, int steps, double *u, double *v)
{
    for (int t = 0; t < steps; t++) {
        memset(v, 0, n * n * sizeof(double));
        sweep(n, u, v);
        memset(u, 63, n * sizeof(double));
        sweep(n, v, u);
    }
}

struct plane { int n; double *data; };

static void sweep_plane(const struct plane *from, struct plane *to) { sweep(from->n, from->data, to->data); }

static void march_planes(struct plane a, struct plane b, int steps)
{
    /* expect: serial by inline, parity, tile */
    for (int t = 0; t < steps; t++) {
        sweep_plane(&a, &b);
        struct plane c = a;
        a = b;
        b = c;
    }
    a.data[0] = a.n;
}

/* With an odd number of steps the planes differ in size. */
void whole_planes(int n, int steps, double *u, double *v)
{
    march_planes((struct plane){n, u}, (struct plane){n - steps % 2, v}, steps);
}

void by_flag(int n, int steps, double *u, double *v)
{
    int flag = 0;
    /* expect: serial by inline, parity, tile */
    for (int t = 0; t < steps; t++) {
        sweep(n, flag ? v : u, flag ? u : v);
        flag ^= 1;
    }
    u[0] = flag;
}

#define OLDER(i, j) plane[(t + 1) % 2][(i) * n + (j)]

void by_number(int n, int steps, double *u, double *v)
{
    double *plane[2] = {v, u};
    for (int t = 0; t < steps; t++)
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                plane[t % 2][i * n + j] = (OLDER(i - 1, j) + OLDER(i + 1, j) + OLDER(i, j - 1)) / 4;
}
/* --- driver --- */
#include <stdio.h>
typedef void routine(int, int, double *, double *);
routine swapped, swapped_at_times, in_a_struct, copied_back, copied_in_part, cleared, whole_planes, by_flag, by_number;

int main(void)
{
    static double pool[2 * 1400];
    routine *all[] = {swapped, swapped_at_times, in_a_struct, copied_back, copied_in_part, cleared, whole_planes,
                      by_flag, by_number};
    int sizes[] = {0, 1, 3, 10, 37}, counts[] = {0, 1, 2, 9, 20};
    for (int r = 0; r < 9; r++)
        for (int s = 0; s < 5; s++)
            for (int c = 0; c < 5; c++) {
                for (int i = 0; i < 2 * 1400; i++)
                    pool[i] = i * 7 % 11 - 5;
                all[r](sizes[s], counts[c], pool, pool + 1400);
                double sum = 0;
                for (int i = 0; i < 2 * 1400; i++)
                    sum += pool[i] * (i % 97 + 1);
                printf("%d %d %d %.17g\n", r, sizes[s], counts[c], sum);
            }
    return 0;
}
