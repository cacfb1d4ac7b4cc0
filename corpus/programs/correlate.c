/* Correlates a signal with itself at many lags, one dot product each. The
   signal repeats, so its period must correlate best. */
#include <stdio.h>

#define N 100000
#define LAGS 5000
#define PERIOD 3001

double dot(int n, const double *x, const double *y)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

int main(void)
{
    static double signal[N + LAGS];
    double best = 0;
    int period = 0;
    for (int i = 0; i < N + LAGS; i++) {
        int phase = i % PERIOD;
        signal[i] = phase * phase % PERIOD / (double)PERIOD - 0.5;
    }
    for (int lag = 1; lag < LAGS; lag++) {
        double r = dot(N, signal, signal + lag);
        if (r > best) {
            best = r;
            period = lag;
        }
    }
    printf("peak %.6f\n", best);
    if (period != PERIOD)
        return 1;
    puts("the period is found");
    return 0;
}
