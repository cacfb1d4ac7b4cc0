/* Macros that are defined after a helper must not capture the names in its inlined copy. */
#include <math.h>
struct params { double rate, other; };
static void column(int n, double *x, const struct params *p)
{
    for (int i = 1; i < n; i++)
        x[i * n] += fabs(x[(i - 1) * n]) * p->rate;
}
#define rate other
#define fabs(x) (-(x))
void columns(int n, int m, double *c)
{
    struct params p = {0.5, m};
    for (int j = 0; j < n; j++)
        column(n, c + j, &p);
}
/* --- driver --- */
#include <stdio.h>
void columns(int, int, double *);
int main(void)
{
    static double c[400];
    for (int i = 0; i < 400; i++)
        c[i] = i % 5 - 2;
    columns(20, 1, c);
    printf("%g\n", c[43]);
    return 0;
}
