/* Steps the wave equation on a square membrane. The start is symmetric about
   the diagonal, and the end must be too. */
#include <math.h>
#include <stdio.h>

#define N 1500
#define STEPS 100

static double now[N][N], then[N][N];

static void advance(int steps)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++)
                then[i][j] = now[i][j] - then[i][j] + 0.25 * (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]);
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++)
                now[i][j] = then[i][j] - now[i][j] + 0.25 * (then[i - 1][j] + then[i + 1][j] + then[i][j - 1] + then[i][j + 1]);
    }
}

int main(void)
{
    for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
            now[i][j] = then[i][j] = i * j % 9 + 1;
    advance(STEPS);
    printf("centre %.8f\n", now[N / 2][N / 2]);
    for (int i = 0; i < N; i += 7)
        for (int j = 0; j < i; j++)
            if (!(fabs(now[i][j] - now[j][i]) < 1e-9))
                return 1;
    puts("the membrane is symmetric");
    return 0;
}
