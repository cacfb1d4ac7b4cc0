/* The value that is left over comes from the header of a loop that only some iterations run. */
#include <stddef.h>
int last(int n, size_t end, const double *a)
{
    size_t j = 99;
    for (int i = 0; i < n; i++) {
        if (a[i] > 3)
            continue;
        for (j = 6; j != end; j++) {
        }
    }
    return j;
}
/* --- driver --- */
#include <stddef.h>
#include <stdio.h>
int last(int, size_t, const double *);
int main(void)
{
    double a[20] = {4, 4, 1, [19] = 9};
    printf("%d %d\n", last(20, 11, a), last(2, 11, a));
    return 0;
}
