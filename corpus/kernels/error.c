/* The greatest difference, by a conditional expression. */
#include <math.h>

void kernel_(const int *n, double *alpha, double *restrict x, double *restrict y, double *restrict z, int *map)
{
    double most = 0;
    for (int i = 0; i < *n; i++) {
        double d = fabs(x[i] - y[i]);
        most = d > most ? d : most;
    }
    *alpha = most;
}
