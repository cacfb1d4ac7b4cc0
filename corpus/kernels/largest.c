/* A maximum by the library's function. */
#include <math.h>

void kernel_(const int *n, double *alpha, double *restrict x, double *restrict y, double *restrict z, int *map)
{
    double most = 0;
    for (int i = 0; i < *n; i++)
        most = fmax(most, fabs(y[i]));
    *alpha = most;
}
