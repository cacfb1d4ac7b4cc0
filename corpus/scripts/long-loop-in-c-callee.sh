# Sixteen calls are worth threads if each runs a long loop, however the callee comes by its bound.
program() { # the callee's loop, and the argument for steps
    cat > orbit.c <<E
#include <stdio.h>
int length;
static double orbit(int k, int steps)
{
    double x = k;
    $1
        x = 0.5 * x + 3;
    return x;
}
static double twice(int k, int steps) { return orbit(k, steps / 2) + 1; }
double out[16];
int main(int argc, char **argv)
{
    int n = length = 400000 * argc;
    for (int k = 0; k < 16; k++)
        out[k] = $2;
    printf("%.0f\n", out[15]);
    return 0;
}
E
}
for loop in 'for (int j = 0; j < 400000; j++)' 'for (int j = 0; j < steps; j++)' 'for (long j = steps; j > 0; j -= 2)'; do
    program "$loop" 'orbit(k, n)'
    survives 6 gcc orbit.c
    holds out/orbit.c 'omp parallel'
done
program 'for (int j = 1; steps >= j; ++j)' 'twice(k, n + 2)'
survives 7 gcc orbit.c
holds out/orbit.c 'omp parallel'
program 'for (int j = 0; j < steps; j++)' 'orbit(k, 60)'
survives 6 gcc orbit.c
lacks out/orbit.c 'omp parallel'
