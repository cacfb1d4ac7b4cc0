/* Row pointers in triangular nests, whose check may read only the entries that the nest reads. */
#define MAX(a, b) ((a) >= (b) ? (a) : (b))
struct square { int n; double **row; };

void eliminate(struct square *a)
{
    /* expect: conditional by inspect, pack */
    for (int k = 0; k < a->n; k++)
        for (int i = k + 1; i < a->n; i++) {
            double f = a->row[i][k] /= a->row[k][k];
            for (int j = k + 1; j < a->n; j++)
                a->row[i][j] -= f * a->row[k][j];
        }
}

/* The indexes are inside a macro, and the loop over i counts down. */
void fold(int n, double t[][40])
{
    for (int i = n - 1; i >= 0; i--)
        for (int j = i + 1; j < n; j++)
            for (int k = i + 1; k < j; k++)
                t[i][j] = MAX(t[i][j], t[i][k] + t[k + 1][j]);
}
/* --- driver --- */
#include <stdio.h>
#include <stdlib.h>
struct square { int n; double **row; };
void eliminate(struct square *), fold(int, double[][40]);

int main(void)
{
    static double data[40][40];
    int sizes[] = {0, 1, 2, 9, 37};
    for (int s = 0; s < 5; s++)
        for (int way = 0; way < 4; way++) {
            int n = sizes[s];
            struct square a = {n, n > 1 ? malloc(n * sizeof *a.row) : NULL};
            for (int i = 0; i < 40; i++)
                for (int j = 0; j < 40; j++)
                    data[i][j] = (i * 7 + j * j) % 11 - 5 + (i == j) * 300;
            for (int i = 0; i < n && a.row; i++)
                a.row[i] = data[i];
            if (way == 1 && n > 2)
                a.row[n - 1] = data[n - 2] + 1;
            if (way == 2 && n > 2)
                a.row[0] = data[1] - 1;
            if (way == 3)
                fold(n, data);
            else
                eliminate(&a);
            double sum = 0;
            for (int i = 0; i < 40 * 40; i++)
                sum += data[i / 40][i % 40] * (i % 97 + 1);
            printf("%d %d %.17g\n", n, way, sum);
            free(a.row);
        }
    return 0;
}
