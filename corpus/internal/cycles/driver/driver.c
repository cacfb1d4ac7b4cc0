/* Calls KERNEL(N, ALPHA, X, Y, Z, MAP) with the N of the command line, and prints a checksum. */
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 3000 };
static double x[LENGTH], y[LENGTH], z[LENGTH], alpha = 0.75;
static int map[LENGTH];
void kernel_(int *n, double *alpha, double *x, double *y, double *z, int *map);

int main(int argc, char **argv)
{
    int n = atoi(argv[argc - 1]);
    for (int i = 0; i < LENGTH; i++) {
        x[i] = 1 + i * i % 17 / 8.0;
        y[i] = 2 - i % 9 / 4.0;
        z[i] = 0.5 + i % 3;
        map[i] = 1 + i * i * 7 % 251;
    }
    kernel_(&n, &alpha, x, y, z, map);
    double checksum = alpha;
    for (int i = 0; i < LENGTH; i++)
        checksum += (x[i] - 3 * y[i] + 5 * z[i]) * (1 + i % 11);
    printf("%.15e\n", checksum);
    return 0;
}
