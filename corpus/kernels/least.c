/* The least of some integers. */
void kernel_(const int *n, double *alpha, double *restrict x, double *restrict y, double *restrict z, int *map)
{
    int least = map[0];
    for (int i = 1; i < *n; i++)
        if (map[i] < least)
            least = map[i];
    *alpha = least;
}
