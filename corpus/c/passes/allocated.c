/* With main in sight, so is every allocation. Each function that this frees
   has a twin whose blocks are shared. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 60 };
struct atom { double x, force; };
struct system { int n, *partner; struct atom *atoms; double **bins; };

static void *get(int n, int size) { return calloc(n, size); }

static double *vector(int lo, int hi)
{
    double *v = get(hi + 1, sizeof *v);
    for (int i = lo; i <= hi; i++)
        v[i] = i % 7;
    return v;
}

void ragged(double **a)
{
    /* expect: parallel by threads */
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= a[i][0]; j++)
            a[i][j + 1] = a[i][j + 1] / 2 + i;
}

void ragged_shared(double **a)
{
    /* expect: exactly serial */
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= a[i][0]; j++)
            a[i][j + 1] = a[i][j + 1] / 2 + i;
}

void pairs(struct system *s)
{
    /* expect: parallel by rebase, privatize */
    for (int i = 0; i < s->n; i++) {
        struct atom *a = &s->atoms[i], *b = s->atoms + s->partner[i];
        double f = a->x - b->x;
        a->force += f;
        b->force -= f;
    }
}

void pairs_moving(struct system *s)
{
    /* expect: exactly serial */
    for (int i = 0; i < s->n; i++) {
        int k = s->partner[i];
        struct atom *b = &s->atoms[k++];
        b->force += s->atoms[k % N].force / 2;
    }
}

/* The rows of bins overlap, which does no harm to a sum. */
void tally(struct system *s)
{
    /* expect: parallel by privatize */
    for (int i = 0; i < s->n; i++)
        for (int j = 0; j < 4; j++)
            s->bins[s->partner[i]][j] += i + j;
}

static int neighbours(int i, int *near)
{
    int count = 0;
    for (int x = 0; x < 3; x++)
        for (int y = 0; y < 3; y++)
            for (int z = 0; z < 2; z++)
                near[count++] = (i + x * y + z) % N;
    return count;
}

static int *kept;
static void keep(int *near) { kept = near; }

void borrowed(struct system *s, double *sum)
{
    int near[18];
    /* expect: parallel by privatize */
    for (int i = 0; i < N; i++) {
        if (s->partner[i] % 3 == 0)
            continue;
        int count = neighbours(i, near);
        for (int j = 0; j < count; j++)
            sum[i] += near[j];
    }
}

int borrowed_and_kept(struct system *s, double *sum)
{
    int near[18];
    keep(near);
    /* expect: exactly serial */
    for (int i = 0; i < N; i++) {
        if (s->partner[i] % 3 == 0)
            continue;
        int count = neighbours(i, near);
        for (int j = 0; j < count; j++)
            sum[i] += near[j];
    }
    return kept[5];
}

int main(void)
{
    static struct system s = {.n = N};
    static double *own[N], *shared[N], *sum, *store;
    s.partner = get(N, sizeof *s.partner);
    s.atoms = get(N, sizeof *s.atoms);
    s.bins = get(N, sizeof *s.bins);
    sum = vector(0, N), store = vector(0, 2 * N);
    for (int i = 0; i < N; i++) {
        own[i] = vector(1, 9);
        shared[i] = i % 9 ? shared[i - 1] : vector(1, 9);
        own[i][0] = shared[i][0] = i % 8;
        s.partner[i] = i * i % N;
        s.atoms[i].x = i % 11;
        s.bins[i] = store + i;
    }
    double *row = own[3];
    own[3] = own[40];
    own[40] = row;
    ragged(own), ragged_shared(shared), pairs(&s), pairs_moving(&s), tally(&s), borrowed(&s, sum);
    printf("%d\n", borrowed_and_kept(&s, sum));
    for (int i = 0; i < N; i++)
        printf("%g %g %g %g %g\n", own[i][2], shared[i][2], s.atoms[i].force, store[i], sum[i]);
    return 0;
}
/* --- driver --- */
typedef int nothing_here;
