/* Closed forms that must wrap around, or not overflow, as the steps do. */
#include <stdint.h>
void masks(uint64_t *wide, int *narrow)
{
    uint64_t bit = 1;
    int negative = -1;
    for (int i = 0; i < 66; i++) {
        wide[i] = bit;
        bit <<= 1;
    }
    /* expect: parallel by induction */
    for (int i = 0; i < 31; i++) {
        narrow[i] = negative;
        negative *= 2;
    }
    narrow[31] = negative;
}
void weyl(int n, uint64_t s, uint64_t gamma, uint64_t *out)
{
    /* expect: parallel by induction */
    for (int i = 0; i < n; i++) {
        s += gamma;
        out[i] = s ^ s >> 31;
    }
}
void squares(long first, uint64_t *out)
{
    long sum = 0;
    for (long i = first; i < first + 100; i++) {
        sum += i * i;
        out[i - first] = sum;
    }
}
void huge_steps(long step, double *out)
{
    __int128 k = 0;
    for (int i = 0; i < 40; i++) {
        out[i] = k;
        k += step;
    }
}
/* mips refuses: cannot compile a value that is a 128-bit integer */
/* --- driver --- */
#include <stdint.h>
#include <stdio.h>
void masks(uint64_t *, int *), weyl(int, uint64_t, uint64_t, uint64_t *), squares(long, uint64_t *), huge_steps(long, double *);
static uint64_t wide[5000];
static void show(void)
{
    uint64_t s = 0;
    for (int i = 0; i < 5000; i++)
        s = s * 31 + wide[i];
    printf("%lx\n", s);
}
int main(void)
{
    int narrow[32];
    double reals[40];
    masks(wide, narrow);
    show();
    weyl(5000, 7, 0x9e3779b97f4a7c15, wide);
    show();
    squares(250000000, wide);
    show();
    huge_steps(INT64_MAX, reals);
    printf("%d %d %.17g\n", narrow[30], narrow[31], reals[39]);
    return 0;
}
