/* Routines that fill and print the arrays of generated programs. support.f explains each. */
#include <stdio.h>

int atoi(const char *);

void fill8(double *a, int n, int seed)
{
    for (int i = 0; i < n; i++) {
        unsigned x = (seed + i) * 2654435761u;
        x = (x ^ x >> 15) * 2246822519u;
        a[i] = (int)(x >> 16) % 19 - 9;
    }
}

void keys(int *k, int n, int m)
{
    for (int i = 0; i < n; i++)
        k[i] = (7 * i + i / 7) % m;
}

void put8(double *a, int first, int last, int step, double v)
{
    for (int i = first; i <= last; i += step)
        a[i] = v;
}

void put4(float *a, int first, int last, int step, double v)
{
    for (int i = first; i <= last; i += step)
        a[i] = v;
}

double byzero(int k)
{
    double zero = 0;
    return k / zero;
}

void show8(const double *a, int n)
{
    long long sum = 0;
    for (int i = 0; i < n; i++) {
        union { double real; long long bits; } v = {a[i]};
        long long bits = a[i] == 0 ? 0 : a[i] != a[i] ? 1 : v.bits;
        sum = (sum * 48271 + bits % 2147483647) % 2147483647;
    }
    printf("reals %lld\n", sum);
}

void showi(const int *a, int n)
{
    long long sum = 0;
    for (int i = 0; i < n; i++)
        sum = (sum * 48271 + a[i]) % 2147483647;
    printf("integers %lld\n", sum);
}

void near(double v, double bound)
{
    printf("near %.17g %.17g\n", v, bound);
}

void falls(const double *a, int n)
{
    int count = 0;
    for (int i = 1; i < n; i++)
        count += a[i] < a[i - 1];
    printf("falls %d\n", count);
}

void part(int k)
{
    printf("part %d\n", k);
    fflush(stdout);
}

void done(void)
{
    puts("done");
    fflush(stdout);
}

