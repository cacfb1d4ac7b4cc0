/* The stages of a chain are routines. Each is followed by its near twin, whose work array someone else reads. */
#include <stdlib.h>
static double own[42][42], seen[42][42], passed[1800], pointed[1800];
static double *view = pointed;

static void square(int n, int m, const double *from, double *to, double scale)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            to[i * m + j] = scale * from[i * m + j] * from[i * m + j];
}
static void difference(int n, int m, const double *from, double *to)
{
    int i, j;
    for (i = 1; i < n; i++) {
        const double *row = from + i * m;
        for (j = 0; j < m; j++)
            to[i * m + j] += row[j] - row[j - m];
    }
}
void by_arguments(int n, int m, const double *a, double *b)
{
    double *w = malloc(sizeof(double) * (n * m + 1));
    square(n, m, a, w, 2.0 * n);
    difference(n, m, w, b);
    free(w);
}
void with_a_loop(int n, int m, const double *a, double *b)
{
    square(n, m, a, passed, 3);
/* expect: conditional by fuse, threads */
    for (int i = 0; i < n; i++)
        for (int j = 1; j < m; j++)
            b[i * m + j] = passed[i * m + j - 1];
}
void through_pointer(int n, int m, const double *a, double *b)
{
    square(n, m, a, pointed, 3);
    difference(n, m, pointed, b);
    b[0] = view[n * m / 2];
}

static void fill_own(int n, int m, const double *a)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            own[i][j] = a[i * m + j] + 1;
}
static void use_own(int n, int m, double *b)
{
    for (int i = 0; i < n; i++)
        for (int j = 1; j < m; j++)
            b[i * m + j] = own[i][j] * own[i][j - 1];
}
void by_static(int n, int m, const double *a, double *b)
{
    fill_own(n, m, a);
    use_own(n, m, b);
}

static void fill_seen(int n, int m, const double *a)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            seen[i][j] = a[i * m + j] + 1;
}
static void use_seen(int n, int m, double *b)
{
    for (int i = 0; i < n; i++)
        for (int j = 1; j < m; j++)
            b[i * m + j] += seen[i][j] * seen[i][j - 1];
}
void used_twice(int n, int m, const double *a, double *b)
{
    fill_seen(n, m, a);
    use_seen(n, m, b);
    if (n > 1)
        use_seen(n, m, b + 1);
}
/* --- driver --- */
#include <stdio.h>
typedef void chain(int, int, const double *, double *);
chain by_arguments, with_a_loop, through_pointer, by_static, used_twice;
static double a[1800], b[1800];

int main(void)
{
    static const int sizes[] = {40, 0, 1, 2, 9};
    chain *chains[] = {by_arguments, with_a_loop, through_pointer, by_static, used_twice};
    for (int test = 0; test < 5 * 5 * 5 * 2; test++) {
        int n = sizes[test % 5], m = sizes[test / 5 % 5];
        double sum = 0;
        for (int i = 0; i < 1800; i++) {
            a[i] = (i * 37 + n) % 19 - 6;
            b[i] = (i * 11 + m) % 23 - 9;
        }
        chains[test / 25 % 5](n, m, a, test < 125 ? b : a + 1);
        for (int i = 0; i < 1800; i++)
            sum += (a[i] + 3 * b[i]) * (i % 251 + 1);
        printf("%d %.15g\n", test, sum);
    }
    return 0;
}
