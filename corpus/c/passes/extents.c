/* Copies whose length follows from their use, and their near twins. */
struct body { double at[2], force[2], heat; int hits; };
struct pair { double re, im; };
#define TYPES_DECLARED

/* Some fields are summed into, and others only read. */
void fields(int n, struct body *b)
{
/* expect: conditional by privatize */
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++) {
            for (int k = 0; k < 2; k++) {
                double d = b[i].at[k] - b[j].at[k];
                b[i].force[k] += d;
                b[j].force[k] -= d * d;
            }
            b[j].hits++;
        }
/* expect: exactly serial */
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++)
            b[j].heat += b[i].heat > 0 ? -1 : 2;
}

/* The subscripts are data, and some are negative or far beyond what a copy may hold. */
void edges(int n, const int *restrict from, const unsigned *restrict to, float *restrict f, long *restrict count)
{
/* expect: parallel by privatize */
    for (int e = 0; e < n; e++) {
        f[from[e]] += e % 5;
        f[to[e]] = f[to[e]] - e % 3 + 1;
        count[from[e] & 7] ^= e;
    }
}

/* The sums go through a pointer that leads into the array. */
void by_pointer(int n, const double *restrict x, double *restrict f)
{
    for (int i = 0; i < n; i++) {
        double *own = f + 2 * i;
        for (int j = 0; j < i; j++) {
            own[0] += x[j];
            f[2 * j + 1] -= x[i];
            f[2 * j] += 1;
        }
    }
}

static void smooth(int n, const double *in, double *out)
{
    out[0] = in[0];
    for (int i = 1; i < n; i++)
        out[i] = in[i] - out[i - 1];
}

/* Work space behind a pointer, which a callee fills. */
void rows(int m, int n, double *a, double *work)
{
/* expect: conditional */
    for (int j = 0; j < m; j++) {
        smooth(n, a + j * n, work + 2);
        for (int i = 0; i < n; i++)
            a[j * n + i] = work[n + 1 - i];
    }
}

static int is_given(const double *work) { return work != 0; }

/* The work space may be null where it is not used, and a copy would not be. */
void optional(int m, int n, int reverse, double *restrict a, double *restrict work)
{
    for (int j = 0; j < m; j++) {
        if (reverse) {
            for (int i = 0; i < n; i++)
                work[i] = a[j * n + i];
            for (int i = 0; i < n; i++)
                a[j * n + i] = work[n - 1 - i];
        }
        a[j * n] += is_given(work);
    }
}

static void shuffle(int n, const int *plan, struct pair *x, struct pair *y)
{
    for (int p = 0; p < plan[0]; p++) {
        int half = n / plan[p + 1];
        for (int i = 0; i < half; i++) {
            y[i].re = x[i].re + x[i].im;
            y[i].im = x[i].re - y[i + 1].im;
        }
        for (int i = 0; i < half; i++)
            x[i] = y[half - 1 - i];
    }
}

/* Only the run can tell whether y carries anything. It does. */
void lines(int m, struct pair (*a)[8], const int *plan)
{
    struct pair x[8], y[9] = {{0, 0}};
/* expect: conditional by speculate */
    for (int j = 0; j < m; j++) {
        for (int i = 0; i < 8; i++)
            x[i] = a[j][i];
        shuffle(8, plan, x, y);
        for (int i = 0; i < 8; i++)
            a[j][i] = x[i];
    }
}

static void scatter(int n, const int *order, const double *in, double *out)
{
    for (int i = 0; i < n; i++)
        out[order[i]] = in[i];
}

void vouched(int m, int n, const int *order, double *a, double *work)
{
#pragma private(work[n])
/* expect: conditional by privatize */
    for (int j = 0; j < m; j++) {
        scatter(n, order, a + j * n, work);
        for (int i = 0; i < n; i++)
            a[j * n + i] = work[i];
    }
}
/* --- driver --- */
#include <stdio.h>
#include <stdlib.h>
#ifndef TYPES_DECLARED
struct body { double at[2], force[2], heat; int hits; };
struct pair { double re, im; };
#endif
void fields(int n, struct body *b);
void edges(int n, const int *from, const unsigned *to, float *f, long *count);
void by_pointer(int n, const double *x, double *f);
void rows(int m, int n, double *a, double *work);
void optional(int m, int n, int reverse, double *a, double *work);
void lines(int m, struct pair (*a)[8], const int *plan);
void vouched(int m, int n, const int *order, double *a, double *work);

static void show(const char *tag, const double *a, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * (i % 251 + 1);
    printf("%s %.1f\n", tag, sum);
}

int main(void)
{
    enum { far = 5000000 };
    static struct body b[120];
    static int from[3000], order[30], plan[] = {2, 2, 1};
    static unsigned to[3000];
    static double a[6000], work[32], sums[400];
    static struct pair p[40][8];
    long count[8] = {0};
    float *f = calloc(far + 11, sizeof *f);
    for (int i = 0; i < 120; i++)
        b[i].at[0] = i % 13, b[i].at[1] = i % 7;
    fields(120, b);
    for (int i = 0; i < 120; i += 17)
        printf("%g %g %g %d\n", b[i].force[0], b[i].force[1], b[i].heat, b[i].hits);
    for (int e = 0; e < 3000; e++)
        from[e] = e * 7 % 40 - 10, to[e] = e % 11 ? (unsigned)e % 29 : far;
    edges(3000, from, to, f + 10, count);
    printf("%g %g %g %g %ld\n", f[0], f[10], f[38], f[far + 10], count[3]);
    for (int i = 0; i < 6000; i++)
        a[i] = i * 37 % 19 - 9;
    by_pointer(200, a, sums);
    show("by_pointer", sums, 400);
    rows(200, 30, a, work);
    optional(200, 30, 0, a, NULL);
    show("rows", a, 6000);
    show("work", work, 32);
    for (int i = 0; i < 30; i++)
        order[i] = i * 7 % 30;
    vouched(200, 30, order, a, work);
    show("vouched", a, 6000);
    show("work", work, 32);
    for (int i = 0; i < 320; i++)
        p[i / 8][i % 8].re = i % 5, p[i / 8][i % 8].im = i % 3;
    lines(40, p, plan);
    for (int j = 0; j < 40; j += 3)
        printf("%g %g\n", p[j][0].re, p[j][5].im);
    free(f);
    return 0;
}
