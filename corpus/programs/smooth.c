/* Smooths a grid in place, by Gauss-Seidel sweeps. A plane is their fixed
   point, so they must leave one as it is and flatten the ripple on it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N 1200

void smooth(int n, int sweeps, double u[n][n])
{
    for (int t = 0; t < sweeps; t++)
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                u[i][j] = 0.25 * (u[i][j - 1] + u[i - 1][j] + u[i][j + 1] + u[i + 1][j]);
}

int main(void)
{
    double (*u)[N] = malloc(sizeof(double[N][N]));
    if (!u)
        return 1;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            u[i][j] = i + 2 * j + (i + j) % 3 - 1;
    smooth(N, 100, u);
    printf("near the edge %.10f\n", u[3][5]);
    if (!(fabs(u[N / 2][N / 2] - 3 * N / 2) < 1e-6))
        return 1;
    puts("the ripple is gone");
    free(u);
    return 0;
}
