/* What goes with a new maximum is valid only for those that the whole loop takes. */
double pointed(int n, const double *key, double *const *item)
{
    double best = 0, value = -1;
    /* expect: parallel by select */
    for (int i = 0; i < n; i++)
        if (key[i] > best) {
            best = key[i];
            value = *item[i];
        }
    return best + value;
}
int divided(int n, const int *key)
{
    int best = 0, share = -1;
    /* expect: parallel by select */
    for (int i = 0; i < n; i++)
        if (key[i] > best) {
            best = key[i];
            share = 1000 / (key[i] - 5);
        }
    return share;
}
/* --- driver --- */
#include <stdio.h>
double pointed(int, const double *, double *const *);
int divided(int, const int *);
static double key[3000], *item[3000], seven = 7;
static int whole[3000];
int main(void)
{
    for (int i = 1; i < 3000; i++)
        key[i] = whole[i] = i == 1 ? 100 : 5;
    item[1] = &seven;
    for (int n = 0; n <= 3000; n += n < 2 ? 1 : 1499)
        printf("%g %d\n", pointed(n, key, item), divided(n, whole));
    return 0;
}
