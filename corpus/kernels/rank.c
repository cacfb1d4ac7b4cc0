/* An update of rank one to six rows. */
void kernel_(const int *n, double *alpha, double *restrict x, double *restrict y, double *restrict z, int *map)
{
    int length = *n;
    for (int j = 0; j < 6; j++)
        for (int i = 0; i < length; i++)
            y[j * length + i] += z[j] * x[i];
}
