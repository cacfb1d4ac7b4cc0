/* Inner loops of size_t that are not counted: one runs down to a bound, and one has a bound that stands for no limit.
   Their iterations do run, so each outer loop adds to the same elements. */
#include <stddef.h>

void downwards(int n, double *restrict a)
{
    size_t j;
    for (int i = 0; i < n - 1; i += 2)
        for (j = n - 1; j >= i + 1u; j--)
            a[j] = a[j] / 2 + a[i];
}

static void until_zero(size_t most, double *a)
{
    for (size_t j = 0; j < most; j++) {
        if (a[j] == 0)
            break;
        a[j] = a[j] / 2 + 1;
    }
}

void unlimited(int n, double *restrict a)
{
/* expect: exactly serial */
    for (int i = 0; i < n; i++)
        until_zero(-1, a + i % 3);
}
/* --- driver --- */
#include <stdio.h>
void downwards(int n, double *restrict a), unlimited(int n, double *restrict a);
int main(void)
{
    static double a[301];
    double sum = 0;
    for (int q = 0; q < 300; q++)
        a[q] = 1 + q % 7;
    unlimited(9, a);
    downwards(30, a);
    for (int q = 0; q < 300; q++)
        sum += (q + 1) * a[q];
    printf("%.12g\n", sum);
    return 0;
}
