/* Loop tests as people write them. Each function returns the index that its loop leaves. In guarded, the first half
   of the test is what makes the second safe. */
extern double table[1000];

int negated(int n, double *a)
{
    int j;
/* expect: conditional */
    for (j = 0; !(j >= n); j++)
        a[j] += j;
    return j;
}

int unequal(int n, double *a)
{
    int j = 0;
/* expect: conditional */
    while (!(j == n)) {
        a[j] += j;
        j++;
    }
    return j;
}

int break_first(int n, double *a)
{
    int j;
/* expect: conditional */
    for (j = 0;; j++) {
        if (j >= n)
            break;
        a[j] += j;
    }
    return j;
}

int break_last(int n, double *a)
{
    int j = 0;
/* expect: conditional */
    for (;;) {
        a[j] += j;
        if (++j >= n)
            break;
    }
    return j;
}

int difference(int n, double *a)
{
    int j;
/* expect: conditional */
    for (j = 0; n - j > 1; j++)
        a[j] += j;
    return j;
}

int in_fours(int n, double *a)
{
    int j;
/* expect: conditional */
    for (j = 0; j + 4 <= n; j += 4)
        a[j + 3] += j;
    return j;
}

int two_bounds(int n, double *a)
{
    int j;
/* expect: conditional */
    for (j = 0; j < n && j < 900; j++)
        a[j] += j;
    return j;
}

int at_bottom(int n, double *a)
{
    int j = 0;
/* expect: conditional */
    do {
        a[j] += j;
    } while (++j < n);
    return j;
}

int after_step(int n, double *a)
{
    int j = n;
/* expect: conditional */
    while (j-- > 0)
        if (table[j] > 995)
            break;
    return j + a[0];
}

int before_step(int n, double *a)
{
    int j = n;
/* expect: conditional */
    while (--j >= 0 && table[j] < 990)
        continue;
    return j + a[0];
}

int to_zero(int n, double *a)
{
    int j = n;
/* expect: conditional */
    while (j--)
        if (table[j] > 995)
            break;
    return j + a[0];
}

int forwards(int n, double *a)
{
    int j;
/* expect: conditional */
    for (j = 0; j < n && table[j] < 997; j++)
        continue;
    return j + a[0];
}

int sums(int n, double *restrict a)
{
/* expect: parallel by scan */
    for (int j = n - 2; j >= 0; j--)
        a[j] = j % 3 ? a[j + 1] + j : a[j + 1];
    return n;
}

int guarded(const int *n, double *a)
{
    int j;
/* expect: exactly serial */
    for (j = 0; n && j < *n; j++)
        a[j] += j;
    return j;
}
/* --- driver --- */
#include <stdio.h>
int negated(int, double *),
    unequal(int, double *),
    break_first(int, double *),
    break_last(int, double *),
    difference(int, double *),
    in_fours(int, double *),
    two_bounds(int, double *),
    at_bottom(int, double *),
    after_step(int, double *),
    before_step(int, double *),
    to_zero(int, double *),
    forwards(int, double *),
    sums(int, double *),
    guarded(const int *, double *);
double table[1000];
int main(void)
{
    int (*const shapes[])(int, double *) = {
        negated, unequal, break_first, break_last, difference, in_fours, two_bounds, at_bottom,
        after_step, before_step, to_zero, forwards, sums,
    };
    static const int sizes[] = {0, 1, 2, 5, 333, 1000};
    static double a[1000];
    for (int i = 0; i < 1000; i++)
        table[i] = i * i * 7 % 999;
    for (int t = 0; t < 6; t++) {
        double sum = 0;
        for (int s = 0; s < 13; s++)
            printf("%d ", shapes[s](sizes[t], a));
        printf("%d ", guarded(t ? &sizes[t] : 0, a));
        for (int i = 0; i < 1000; i++)
            sum += a[i] * (i % 7 + 1);
        printf("%.15g\n", sum);
    }
    return 0;
}
