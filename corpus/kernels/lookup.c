/* A search for an integer. */
void kernel_(const int *n, double *alpha, double *restrict x, double *restrict y, double *restrict z, int *map)
{
    int i;
    for (i = 0; i < *n; i++)
        if (map[i] == 1000)
            break;
    *alpha = i;
}
