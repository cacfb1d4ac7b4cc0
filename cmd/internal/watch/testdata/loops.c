#include <stdlib.h>
#include <string.h>
#define N 50
#define EACH(i, n) for (i = 0; i < (n); i++)
static unsigned seed = 1;
static double draw(void)
{
    seed = seed * 69069 + 1;
    return seed;
}
void flow(int n, const int *k, double *a)
{
    register int i;
    for (i = 0; i < n; i++) {
        double t = a[k[i]];
        a[i] = t + 1;
    }
}
double none(int n, const int *k, const int *m, double *a)
{
    double s = 0;
    for (int i = 0; i < n; i++) {
        double pair[2] = {a[k[i]], 1};
        a[m[i]] = pair[i & 1];
        s += pair[0];
    }
    return s;
}
static void shuffle(int n, const int *k, double *x, double *y)
{
    for (int i = 0; i < n; i++)
        y[k[i]] = x[i];
    for (int i = 0; i < n; i++)
        x[i] = y[i];
}
void scratch(int n, const int *k, double c[N][N], double *w)
{
    for (int j = 0; j < n; j++)
        shuffle(n, k, c[j], w);
}
void callee(int n, double *a)
{
    int i;
    EACH(i, n) a[i] = draw();
}
int exits(int n, const int *k, char *a)
{
    int i = 0;
    while (i < n) {
        a[k[i]] = 1;
        if (i == 30)
            goto out;
        if (i + n == 45)
            return a[k[i]];
        i++;
    }
out:
    return a[k[0]];
}
void heap(int n, const int *k, double c[N][N])
{
    for (int j = 0; j < n; j++) {
        double *w = malloc(n * sizeof *w);
        shuffle(n, k, c[k[j]], w);
        free(w);
    }
}
void copied(int n, double c[N][N])
{
    int j = 1;
    do
        memcpy(c[j], c[j - 1], 24);
    while (++j < n);
}
void unseen(int n, double *a)
{
    for (int i = 0; i < n; i++)
        a[i] = rand();
}
static void twice(double *x) { *x *= 2; }
void indirect(int n, double *a, void (*f)(double *))
{
    for (int i = 0; i < n; i++)
        f(&a[i]);
}
void local(int n, const int *k, double *a)
{
    double last[4] = {0};
    for (int i = 0; i < n; i++) {
        a[i] = last[k[i] % 4];
        last[i % 4] = i;
    }
}
int main(void)
{
    static double a[N], c[N][N];
    static int k[N], same[N];
    static char flags[N];
    for (int i = 0; i < N; i++)
        k[i] = N - 1 - i, same[i] = i == 8 ? 3 : i;
    flow(N, same, a);
    none(N, k, k, a);
    scratch(N, k, c, malloc(N * sizeof(double)));
    callee(N, a);
    exits(N, k, flags);
    exits(N - 20, k, flags);
    heap(N, k, c);
    copied(N, c);
    unseen(N, a);
    indirect(N, a, twice);
    local(N, k, a);
    return 0;
}
