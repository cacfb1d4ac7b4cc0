#include "weight.h"

long total_(const long *a, const int *n)
{
    long sum = 0;
    int count = *n;
    for (int i = 0; i < count; i++)
        sum += a[i] * (i % WEIGHT);
    return sum;
}
