/* The guard of an inlined conversion compares no int with a number beyond its range. */
static void column(int n, double *x, unsigned u)
{
    for (int i = 1; i < n; i++)
        x[i * n] += x[(i - 1) * n] + u / 2;
}
void columns(int n, int big, double *c)
{
    for (int j = 0; j < n; j++)
        column(n, c + j, -big);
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
