/* Sums into an array, through pointers that data place in it. In either, the pointer is taken from one of two arrays,
   and in peeks the loop also reads what it has summed: neither has a reduction. */
struct force { double x, y; };
#define TYPES_DECLARED

void walks(int n, const int *restrict cell, double *restrict grid)
{
    double *p;
/* expect: conditional by rebase */
    for (int i = 0; i < n; i++) {
        p = grid + cell[i * 7 % n];
        for (int k = 0; k < 1 + cell[i] % 6; k++)
            *p++ += k + i % 3;
    }
}

void members(int n, const int *restrict first, struct force *restrict all)
{
    for (int b = 0; b < n; b++) {
        struct force *own = &all[first[b * 7 % n]];
        for (int k = 0; k < 4; k++, own++) {
            own[1].x += b;
            own->y -= k;
        }
    }
}

void chained(int n, const int *restrict cell, double *restrict grid)
{
/* expect: conditional by rebase */
    for (int i = 0; i < n; i++) {
        double *row = grid + 10 * (cell[i * 7 % n] / 10);
        double *at = row + cell[i] % 10;
        for (int k = 0; k < 5; k++, at += 2)
            *at += 0.5 * k;
    }
}

void either(int n, const int *restrict cell, double *grid, double *other)
{
    double *p;
    for (int i = 0; i < n; i++) {
        p = grid + cell[i];
        if (i % 3 == 0)
            p = other + cell[i];
        p[0] += i;
    }
}

void peeks(int n, const int *restrict cell, double *restrict grid)
{
/* expect: exactly serial */
    for (int i = 0; i < n; i++) {
        double *p = grid + cell[i];
        p[0] += p[1] / 2 + 1;
    }
}
/* --- driver --- */
#include <stdio.h>
#ifndef TYPES_DECLARED
struct force { double x, y; };
#endif
void walks(int, const int *, double *), chained(int, const int *, double *), peeks(int, const int *, double *);
void members(int, const int *, struct force *), either(int, const int *, double *, double *);
int main(void)
{
    static double grid[220], other[220];
    static struct force all[220];
    static int cell[3000];
    for (int i = 0; i < 3000; i++)
        cell[i] = i * i % 199;
    for (int n = 0; n <= 3000; n += 1 + 2998 * n) {
        double sum = 0;
        walks(n, cell, grid);
        members(n, cell, all);
        chained(n, cell, grid);
        either(n, cell, grid, other);
        peeks(n / 30, cell, other);
        for (int q = 0; q < 220; q++)
            sum += (q + 1) * (grid[q] + 3 * other[q] + all[q].x - 2 * all[q].y);
        printf("%.12g\n", sum);
    }
    return 0;
}
