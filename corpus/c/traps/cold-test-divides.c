/* The test of a cold arm divides by a size, which is 0 where the loop never gets there. */
#include <stdio.h>
void columns(int n, int m, double *c)
{
    for (int j = 0; j < n; j++)
        for (int i = 1; i < m; i++) {
            if (100 / m > 200)
                puts("never");
            c[i * n + j] += c[(i - 1) * n + j];
        }
}
/* --- driver --- */
#include <stdio.h>
void columns(int, int, double *);
int main(void)
{
    static double c[400];
    for (int i = 0; i < 400; i++)
        c[i] = i % 5 - 2;
    columns(20, 0, c);
    printf("%g\n", c[43]);
    return 0;
}
