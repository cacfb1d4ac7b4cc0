/* With main in sight, so are all callers and readers. Each function that this
   frees has a twin with one more of them. */
#include <stdio.h>

static double a[40][40], b[1600];
double unread[40], peeked[40];

void apart(int n, double *x, const double *y)
{
    int i;
    /* expect: parallel by threads */
    for (i = 0; i < n; i++)
        x[i] = (int)(3 * y[i] + x[i]) % 101;
}

void overlapping(int n, double *x, const double *y)
{
    int i;
    /* expect: exactly conditional */
    for (i = 0; i < n; i++)
        x[i] = (int)(3 * y[i] + x[i]) % 101;
}

void scratch(int n)
{
    int i, j;
    /* expect: parallel by privatize */
    for (j = 0; j < n; j++) {
        for (i = 0; i < n - j; i++)
            unread[i] = a[j][i] + 1;
        for (i = 0; i < n - j; i++)
            a[j][i] = unread[n - j - 1 - i];
    }
}

void kept(int n)
{
    int i, j;
    /* expect: exactly serial */
    for (j = 0; j < n; j++) {
        for (i = 0; i < n - j; i++)
            peeked[i] = a[j][i] + 1;
        for (i = 0; i < n - j; i++)
            a[j][i] = peeked[n - j - 1 - i];
    }
}

int main(void)
{
    int i, j;
    double sum = 0;
    /* expect: parallel by region */
    for (j = 0; j < 40; j++)
        for (i = 0; i < 40; i++)
            a[j][i] = (i * 37 + j * 5) % 19;
    /* expect: parallel by region */
    for (i = 0; i < 1600; i++)
        b[i] = a[39 - i / 40][i % 40] + i % 7;
    apart(40, b, a[3]);
    overlapping(40, b, a[4]);
    overlapping(900, b + 1, b);
    scratch(40);
    kept(40);
    for (i = 0; i < 1600; i++)
        sum += (a[i / 40][i % 40] + 3 * b[i]) * (i % 251 + 1);
    printf("%.1f %.1f\n", sum, peeked[7]);
    return 0;
}

/* --- driver --- */
extern double peeked[];
