/* A count of the elements above a bound. */
void kernel_(const int *n, double *alpha, double *restrict x, double *restrict y, double *restrict z, int *map)
{
    int count = 0;
    for (int i = 0; i < *n; i++)
        if (y[i] > *alpha)
            count++;
    *alpha = count;
}
