/* Each loop needs more registers than a MIPS processor has. apart's may be cut anywhere. In behind the first
   statement reads what the last wrote an iteration before, in passed the last needs t, and shared's arrays overlap. */
void apart(int n, double (*restrict c)[5], double *restrict x, double (*restrict y)[300])
{
    for (int i = 1; i < n; i++) {
        y[0][i] = c[0][0] + x[i] * (c[0][1] + x[i] * (c[0][2] + x[i] * (c[0][3] + x[i] * c[0][4])));
        y[1][i] = c[1][0] + x[i] * (c[1][1] + x[i] * (c[1][2] + x[i] * (c[1][3] + x[i] * c[1][4])));
        y[2][i] = c[2][0] + x[i] * (c[2][1] + x[i] * (c[2][2] + x[i] * (c[2][3] + x[i] * c[2][4])));
        y[3][i] = c[3][0] + x[i] * (c[3][1] + x[i] * (c[3][2] + x[i] * (c[3][3] + x[i] * c[3][4])));
        y[4][i] = c[4][0] + x[i] * (c[4][1] + x[i] * (c[4][2] + x[i] * (c[4][3] + x[i] * c[4][4])));
        y[5][i] = c[5][0] + x[i] * (c[5][1] + x[i] * (c[5][2] + x[i] * (c[5][3] + x[i] * c[5][4])));
    }
}

void behind(int n, double (*restrict c)[5], double *restrict x, double (*restrict y)[300])
{
    for (int i = 1; i < n; i++) {
        y[0][i] = c[0][0] + x[i] * (c[0][1] + x[i] * (c[0][2] + x[i] * (c[0][3] + x[i] * c[0][4]))) + y[5][i - 1];
        y[1][i] = c[1][0] + x[i] * (c[1][1] + x[i] * (c[1][2] + x[i] * (c[1][3] + x[i] * c[1][4])));
        y[2][i] = c[2][0] + x[i] * (c[2][1] + x[i] * (c[2][2] + x[i] * (c[2][3] + x[i] * c[2][4])));
        y[3][i] = c[3][0] + x[i] * (c[3][1] + x[i] * (c[3][2] + x[i] * (c[3][3] + x[i] * c[3][4])));
        y[4][i] = c[4][0] + x[i] * (c[4][1] + x[i] * (c[4][2] + x[i] * (c[4][3] + x[i] * c[4][4])));
        y[5][i] = c[5][0] + x[i] * (c[5][1] + x[i] * (c[5][2] + x[i] * (c[5][3] + x[i] * c[5][4])));
    }
}

void passed(int n, double (*restrict c)[5], double *restrict x, double (*restrict y)[300])
{
    for (int i = 1; i < n; i++) {
        double t = y[0][i];
        y[0][i] = c[0][0] + x[i] * (c[0][1] + x[i] * (c[0][2] + x[i] * (c[0][3] + x[i] * c[0][4])));
        y[1][i] = c[1][0] + x[i] * (c[1][1] + x[i] * (c[1][2] + x[i] * (c[1][3] + x[i] * c[1][4])));
        y[2][i] = c[2][0] + x[i] * (c[2][1] + x[i] * (c[2][2] + x[i] * (c[2][3] + x[i] * c[2][4])));
        y[3][i] = c[3][0] + x[i] * (c[3][1] + x[i] * (c[3][2] + x[i] * (c[3][3] + x[i] * c[3][4])));
        y[4][i] = c[4][0] + x[i] * (c[4][1] + x[i] * (c[4][2] + x[i] * (c[4][3] + x[i] * c[4][4])));
        y[5][i] = c[5][0] + x[i] * (c[5][1] + x[i] * (c[5][2] + x[i] * (c[5][3] + x[i] * c[5][4]))) + t;
    }
}

void shared(int n, double (*c)[5], double *x, double (*y)[300])
{
    for (int i = 1; i < n; i++) {
        y[0][i] = c[0][0] + x[i] * (c[0][1] + x[i] * (c[0][2] + x[i] * (c[0][3] + x[i] * c[0][4])));
        y[1][i] = c[1][0] + x[i] * (c[1][1] + x[i] * (c[1][2] + x[i] * (c[1][3] + x[i] * c[1][4])));
        y[2][i] = c[2][0] + x[i] * (c[2][1] + x[i] * (c[2][2] + x[i] * (c[2][3] + x[i] * c[2][4])));
        y[3][i] = c[3][0] + x[i] * (c[3][1] + x[i] * (c[3][2] + x[i] * (c[3][3] + x[i] * c[3][4])));
        y[4][i] = c[4][0] + x[i] * (c[4][1] + x[i] * (c[4][2] + x[i] * (c[4][3] + x[i] * c[4][4])));
        y[5][i] = c[5][0] + x[i] * (c[5][1] + x[i] * (c[5][2] + x[i] * (c[5][3] + x[i] * c[5][4])));
    }
}

/* --- driver --- */
#include <stdio.h>

typedef void kernel(int, double (*)[5], double *, double (*)[300]);
kernel apart, behind, passed, shared;

static double c[6][5], x[300], y[6][300];

static void run(kernel *f, int n, double *from)
{
    double sum = 0;
    for (int k = 0; k < 6; k++) {
        for (int j = 0; j < 5; j++)
            c[k][j] = (j - k) / 64.0;
        for (int i = 0; i < 300; i++)
            x[i] = y[k][i] = i % 7 / 8.0;
    }
    f(n, c, from, y);
    for (int k = 0; k < 6; k++)
        for (int i = 0; i < 300; i++)
            sum += (k + 1) * y[k][i];
    printf("%.10g\n", sum);
}

int main(void)
{
    run(apart, 0, x);
    run(apart, 300, x);
    run(behind, 300, x);
    run(passed, 300, x);
    run(shared, 300, (double *)y + 5 * 300 - 1);
    return 0;
}
