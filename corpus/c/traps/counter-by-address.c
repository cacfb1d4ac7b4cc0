/* A helper steps a counter by address, and the last row may run as written. */
static void append(double x, int *at, double *to)
{
    to[*at] = x;
    (*at)++;
}
void pack(int lda, int n, int m, double from[][lda], double *to)
{
    double x;
    int at;
    at = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            x = from[j][i];
            append(x, &at, to);
        }
}
/* --- driver --- */
#include <stdio.h>
void pack(int lda, int n, int m, double from[][lda], double *to);
int main(void)
{
    static double from[20][20], to[400];
    for (int i = 0; i < 400; i++)
        from[i / 20][i % 20] = i;
    pack(20, 20, 20, from, to);
    printf("%g %g\n", to[1], to[399]);
    return 0;
}
