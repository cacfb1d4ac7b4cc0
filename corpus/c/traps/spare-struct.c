/* The spare struct of a swap has no value before the loop, and must not be read there. */
struct view { double *p; int ld; };
static double get(struct view v, int i, int j) { return v.p[i * v.ld + j]; }
void march(int n, int m, double *a, double *b)
{
    struct view x = {a, n}, y = {b, n + 1}, z;
    for (int t = 0; t < m; t++) {
        for (int i = 1; i < n; i++)
            for (int j = 1; j < n; j++)
                y.p[i * y.ld + j] = get(x, i, j - 1) - get(x, i + 1, j);
        z = x;
        x = y;
        y = z;
    }
    x.p[0] = x.ld;
}
/* --- driver --- */
#include <stdio.h>
void march(int, int, double *, double *);
int main(void) { static double a[99] = {[12] = 1}, b[99]; march(6, 3, a, b); printf("%g\n", b[8]); return 0; }
