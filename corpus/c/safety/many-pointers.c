/* Guards with named parts, and with a table, must each notice an overlap of any two arrays. */

void few(int m, int n, long *a, long *b, const long *u, const long *v)
{
    /* expect: conditional */
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++) {
            a[j * m + i] = u[j * m + i] + v[i];
            b[j * m + i] = u[j * m + i] - v[i];
        }
}

void many(int n, long *a, long *b, long *c, long *d, long *e, const long *u, const long *v)
{
    /* expect: conditional */
    for (int i = 0; i < n; i++) {
        a[i] = u[i] + 1;
        b[i] = v[i] + 2;
        c[i] = u[i] + 3;
        d[i] = v[i] + 4;
        e[i] = u[i] + v[i];
    }
}

/* --- driver --- */
#include <stdio.h>

enum { N = 24, ARRAYS = 7 };
static long pool[ARRAYS * (N + 1)];

static void refill(void)
{
    for (int i = 0; i < ARRAYS * (N + 1); i++)
        pool[i] = i * i % 101;
}

static long checksum(void)
{
    long sum = 0;
    for (int i = 0; i < ARRAYS * (N + 1); i++)
        sum += pool[i] * (i + 1);
    return sum;
}

int main(void)
{
    for (int x = 0; x < ARRAYS; x++)
        for (int y = 0; y < ARRAYS; y++) {
            long *p[ARRAYS];
            for (int k = 0; k < ARRAYS; k++)
                p[k] = pool + k * (N + 1);
            p[y] = p[x] + 1;
            refill();
            few(4 - x % 2, N / 4 - y % 2, p[0], p[1], p[2], p[3]);
            printf("%ld ", checksum());
            refill();
            many(N, p[0], p[1], p[2], p[3], p[4], p[5], p[6]);
            printf("%ld\n", checksum());
        }
    return 0;
}
