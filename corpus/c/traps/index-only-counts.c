/* The index only counts, and the new code must not set it for nothing. */
void walk(int n, int m, const double *a, double *c)
{
    for (int j = 0; j < n; j++) {
        double *p = c + j;
        for (int i = 0; i < m; i++, p += n)
            *p += *a++;
    }
}
/* --- driver --- */
#include <stdio.h>
void walk(int, int, const double *, double *);
int main(void) { static double a[9] = {1, 2, 3}, c[99]; walk(5, 4, a, c); printf("%g\n", c[7]); return 0; }
