/* Two columns of one matrix, which only their subscripts keep apart. */
void kernel_(const int *n, double *alpha, double *restrict x, double *restrict y, double *restrict z, int *map)
{
    double (*a)[4] = (double (*)[4])y;
    int length = *n, to = map[0], from = map[1] & 3;
    for (int i = 0; i < length; i++)
        a[i][to] = 2 * a[i][from] + 1;
}
