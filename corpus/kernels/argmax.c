/* The last place of the greatest element. */
void kernel_(const int *n, double *alpha, double *restrict x, double *restrict y, double *restrict z, int *map)
{
    double best = x[0];
    int at = 0;
    for (int i = 1; i < *n; i++)
        if (x[i] >= best) {
            best = x[i];
            at = i;
        }
    *alpha = best + at;
}
