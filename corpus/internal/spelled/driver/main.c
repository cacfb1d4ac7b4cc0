/* usage: PROGRAM SIDE COUNT

   Fills three arrays of COUNT elements, and calls a case's run(SIDE, a, b, c).
   Prints a checksum of the arrays, and the seconds that the call took. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef FORTRAN
void run_(int *, double *, double *, double *);
static void run(int side, double *a, double *b, double *c) { run_(&side, a, b, c); }
#else
void run(int, double *, double *, double *);
#endif

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

int main(int argc, char **argv)
{
    long count = atol(argv[2]);
    double *a = malloc(count * sizeof *a), *b = malloc(count * sizeof *b), *c = malloc(count * sizeof *c);
    for (long i = 0; i < count; i++) {
        a[i] = i % 7 * 0.25;
        b[i] = i % 11 * 0.125 + 1;
        c[i] = i % 13 * 0.5;
    }
    double start = now();
    run(atoi(argv[1]), a, b, c);
    double seconds = now() - start;
    double checksum = 0;
    for (long i = 0; i < count; i++)
        checksum += (a[i] + b[i] + c[i]) * (i % 17 + 1);
    printf("%.15e %f\n", checksum, seconds);
    return 0;
}
