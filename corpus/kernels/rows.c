/* Three rows times a vector, which they share. */
void kernel_(const int *n, double *alpha, double *restrict x, double *restrict y, double *restrict z, int *map)
{
    int length = *n;
    for (int j = 0; j < 3; j++) {
        double sum = 0;
        for (int i = 0; i < length; i++)
            sum += x[j * length + i] * z[i];
        y[j] = sum;
    }
}
