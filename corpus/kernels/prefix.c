/* A sum up to the first negative element. */
void kernel_(const int *n, double *alpha, double *restrict x, double *restrict y, double *restrict z, int *map)
{
    double sum = 0;
    for (int i = 0; i < *n && x[i] >= 0; i++)
        sum += x[i];
    *alpha = sum;
}
