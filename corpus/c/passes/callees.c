/* What callees and the C library write. Each twin differs in one point that forbids threads. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { double re, im; } pair;
typedef struct { pair at[2]; int tag; } segment;
typedef struct node { double x; struct node *left, *right; } node;

int why_not(const char *name)
{
    FILE *f = fopen(name, "r");
    if (!f)
        return errno;
    fclose(f);
    return 0;
}

static void bracket(double x, double *low, double *high) { *low = x - 1; *high = 2 * x; }
static void bracket_some(double x, double *low, double *high) { *low = x - 1; if (x > 3) *high = 2 * x; }

void by_address(int n, double *restrict a, const double *restrict b)
{
    double low, high = 0, whole;
    /* expect: parallel */
    for (int i = 0; i < n; i++) {
        bracket(b[i], &low, &high);
        a[i] = high * high - low + modf(b[i] / 4, &whole);
        a[i] += whole + sqrt(b[i]);
    }
    /* expect: exactly serial */
    for (int i = 0; i < n; i++) {
        bracket_some(b[i], &low, &high);
        a[i] += high - low;
    }
}

static void fill(int n, double x, double *y) { for (int k = 0; k < n; k++) y[k] = x + k; }
static void fill_down(size_t n, double x, double *y) { for (size_t k = 0; k < n; k++) y[n - 1 - k] = x + k; }
static void fill_odd(int n, double x, double *y) { for (int k = 1; k < n; k += 2) y[k] = x + k; }
static void fill_until(int n, double x, double *y) { for (int k = 0; k < n; k++) { if (k > x) break; y[k] = x + k; } }
static void set_ends(int n, double *y) { y[0] = 1; y[n - 1] = 2; }

void buffers(int n, double *restrict a, const double *restrict b)
{
    double w[8] = {0};
    /* expect: parallel */
    for (int i = 0; i < n; i++) {
        fill(4, b[i], w);
        fill_down(4, b[i], &w[4]);
        a[i] = w[i % 8];
    }
    /* expect: parallel */
    for (int i = 0; i < n; i++) {
        set_ends(8, w);
        for (int k = 1; k < 7; k++)
            w[k] = w[k - 1] + b[i];
        for (int k = 0; k < 8; k++)
            a[i] += k * w[k];
    }
    /* expect: exactly serial */
    for (int i = 0; i < n; i++) {
        fill_odd(8, b[i], w);
        w[2] += w[3];
        a[i] += w[2];
    }
    /* expect: exactly serial */
    for (int i = 0; i < n; i++) {
        fill_until(8, b[i], w);
        a[i] += w[5];
    }
}

void library(int n, double *restrict a, const double *restrict b)
{
    double w[8] = {0};
    pair z;
    /* expect: parallel */
    for (int i = 0; i < n; i++) {
        memset(w, 0, sizeof w);
        memset(&z, 0, sizeof z);
        w[i % 8] += b[i];
        z.re += w[3];
        a[i] = z.re + z.im + w[4];
    }
    /* expect: parallel */
    for (int i = 0; i < n / 4; i++) {
        memcpy(w, b + 4 * i, 4 * sizeof *w);
        memmove(w + 1, w, 4 * sizeof *w);
        memcpy(&a[4 * i], w + 1, 3 * sizeof *w);
    }
    /* expect: exactly serial */
    for (int i = 0; i < n; i++) {
        memset(w, 0, 7 * sizeof *w);
        w[i % 8] += b[i];
        a[i] += w[7];
    }
    /* expect: exactly serial */
    for (int i = 0; i < n / 4 - 1; i++)
        memmove(a + 4 * i + 4, a + 4 * i + 1, 4 * sizeof *a);
}

static double length(segment s) { return s.at[1].re - s.at[0].im + s.tag; }
static pair turned(pair z) { return (pair){-z.im, z.re}; }

void structs(int n, double *restrict a, const double *restrict b)
{
    segment s = {0};
    pair z;
    /* expect: parallel */
    for (int i = 0; i < n; i++) {
        z.re = b[i];
        z.im = i;
        s.at[0] = z;
        s.at[1] = turned(z);
        s.tag = i % 3;
        a[i] = length(s);
    }
    /* expect: exactly serial */
    for (int i = 0; i < n; i++) {
        z.re = b[i];
        s.at[0] = s.at[1] = turned(z);
        z.im = length(s) / 8;
        a[i] += z.im;
    }
}

static void *checked(size_t bytes)
{
    void *p = malloc(bytes);
    if (p == NULL) {
        perror("malloc");
        exit(1);
    }
    return p;
}
static double spread(int m, double x)
{
    double *w = calloc(m, sizeof *w), last;
    fill(m, x, w);
    last = w[m - 1];
    free(w);
    return last;
}

void heap(int n, int m, double *restrict a, const double *restrict b)
{
    double *w, *kept = calloc(m, sizeof *kept);
    /* expect: parallel */
    for (int i = 0; i < n; i++) {
        w = checked(m * sizeof *w);
        fill(m, b[i], w);
        a[i] = w[i % m] + spread(m, w[1]);
        free(w);
    }
    /* expect: exactly serial */
    for (int i = 0; i < n; i++) {
        w = malloc(m * sizeof *w);
        fill(m, b[i], w);
        a[i] += kept[1];
        free(kept);
        kept = w;
    }
    free(kept);
}

static int visits;
static int is_odd(int k);
static int is_even(int k) { return k == 0 || is_odd(k - 1); }
static int is_odd(int k) { return k != 0 && is_even(k - 1); }
static void add_tree(const node *t, int depth, double *sum)
{
    *sum += depth * t->x;
    if (depth >= 20)
        return;
    if (t->left)
        add_tree(t->left, depth + 1, sum);
    if (t->right)
        add_tree(t->right, depth + 1, sum);
}
static void halves(int k, double *count)
{
    double inner = 0;
    if (k > 1)
        halves(k / 2, &inner);
    *count = inner + 1;
}
static int tally_odd(int k);
static int tally_even(int k) { return k == 0 ? visits : tally_odd(k - 1); }
static int tally_odd(int k) { return k == 0 ? ++visits : tally_even(k - 1); }
static void shift(int k, double *p, double *q) { if (k > 0) shift(k - 1, q, p); else *p = *q + 1; }

void recursion(int n, const node *tree, float *restrict f, double *restrict a)
{
    double count, carried = 0;
    /* expect: parallel */
    for (int i = 0; i < n; i++) {
        double sum = is_even(i % 9);
        add_tree(tree, 0, &sum);
        f[i] = sum;
    }
    /* expect: parallel */
    for (int i = 0; i < n; i++) {
        halves(i, &count);
        f[i] += count;
    }
    /* expect: exactly serial */
    for (int i = 0; i < n; i++)
        f[i] += tally_even(i % 5);
    /* expect: exactly serial */
    for (int i = 0; i < n; i++)
        shift(i % 4, &a[i], &carried);
}
/* --- driver --- */
#include <stdio.h>
struct node;
int why_not(const char *name);
void by_address(int n, double *restrict a, const double *restrict b);
void buffers(int n, double *restrict a, const double *restrict b);
void library(int n, double *restrict a, const double *restrict b);
void structs(int n, double *restrict a, const double *restrict b);
void heap(int n, int m, double *restrict a, const double *restrict b);
void recursion(int n, const struct node *tree, float *restrict f, double *restrict a);
enum { N = 1000 };
static double a[N], b[N];
static float f[N];
static void show(void)
{
    double sum = 0;
    for (int q = 0; q < N; q++)
        sum += (q % 97 + 1) * (a[q] + f[q]);
    printf("%.12g\n", sum);
}
int main(void)
{
    struct { double x; void *left, *right; } t[] = {{1, &t[1], &t[2]}, {2, 0, 0}, {3, &t[3], 0}, {4, 0, 0}};
    for (int q = 0; q < N; q++)
        b[q] = q * 7 % 11;
    for (int n = 0; n <= N; n = 10 * n + 9) {
        by_address(n, a, b), show();
        buffers(n, a, b), show();
        library(n, a, b), show();
        structs(n, a, b), show();
        heap(n, 5, a, b), show();
        recursion(n, (void *)t, f, a), show();
    }
    printf("%d\n", why_not("no such file") != 0);
    return 0;
}
