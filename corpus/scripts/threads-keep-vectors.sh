# GCC vectorizes the inner loop of the original, knowing that the blocks come from malloc. Inside a parallel
# region it no longer knows, so the output must say so, in spite of the gather.
cat > a.c <<'E'
#include <stdio.h>
#include <stdlib.h>
#define BLOCK calloc(n * n, sizeof(float))
int main(int argc, char **argv)
{
    int n = atoi(argv[1]), *left = malloc(n * sizeof *left);
    float *level = BLOCK, *slope = BLOCK, *rate = BLOCK;
    for (int c = 0; c < n; c++) {
        left[c] = c ? c - 1 : 0;
        level[c * n + c] = printf("%d ", c);
    }
    for (int r = 0; r < n; r++)
        for (int c = 0; c < n; c++) {
            slope[r * n + c] = level[r * n + left[c]] - level[r * n + c];
            rate[r * n + c] = 1 / (1 + slope[r * n + c] * slope[r * n + c]);
        }
    printf("%g %g\n", slope[argc], rate[argc]);
    return 0;
}
E
restructure --machine=x86-64-v4 a.c > b.c || fail 'the source is refused'
grep -A3 'omp parallel' b.c > region
holds region 'omp simd'
# A loop that does little but gather gains nothing from lanes.
sed -i -e 's/ - level\[r \* n + c\];/;/' -e '/rate\[r \* n + c\] =/d' -e 's/level\[r \* n + left\[c\]\]/level[left[c]]/' a.c
restructure --machine=x86-64-v4 a.c > b.c
holds b.c 'omp parallel'
lacks b.c 'omp simd'
