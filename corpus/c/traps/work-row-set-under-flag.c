/* The work row is private only if the flag is set. Otherwise each column reads what it held before. */
void spread(int n, int m, int flag, double *work, double to[restrict][n])
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < m; j++)
            if (flag > 0)
                work[j] = 1.0;
        for (int j = 0; j < m; j++)
            to[j][i] = work[j];
    }
}
/* --- driver --- */
#include <stdio.h>
void spread(int n, int m, int flag, double *work, double to[restrict][n]);
int main(void)
{
    static double to[20][20];
    for (int flag = 0; flag < 2; flag++) {
        double work[20] = {5, 6, 7, 8};
        spread(20, 20, flag, work, to);
        printf("%g %g %g\n", to[2][3], to[3][19], work[1]);
    }
    return 0;
}
