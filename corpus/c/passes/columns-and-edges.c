/* The MIPS back end puts off the updates of columns, cuts loops near their ends and tests arrays before a loop.
   Each routine here has something that must not be passed on the way. */
#define UPDATE for (int i = 0; i < n; i++) a[j*lda + i] += t[j] * x[i]

void stored_after(int n, int m, int lda, double *a, double *x, double *t)
{
    for (int j = 0; j < m; j++) {
        if (t[j] != 0)
            UPDATE;
        a[j*lda + 1] *= 2;
    }
}

double read_after(int n, int m, int lda, double *a, double *x, double *t)
{
    double sum = 0;
    for (int j = 0; j < m; j++) {
        UPDATE;
        sum += a[j*lda + 2];
    }
    return sum;
}

void repeated(int n, int m, int lda, double *a, double *x, double *t, int times)
{
    for (int j = 0; j < m; j++) {
        int k = 0;
        if (t[j] > 1)
            goto count;
    again:
        UPDATE;
    count:
        if (++k < times)
            goto again;
    }
}

/* The second loop's count comes from the first, and both are copied. */
void counted_by_another(long n, int halves, double *a, double *x, double *t)
{
    long i = 0, k = 0, last;
    do {
        if (halves)
            a[k] = x[k] / 2;
        else
            a[k] += 1;
        last = k;
    } while (++k < n);
    do {
        if (i != last)
            t[i] += a[i] / 4;
        else
            t[i] = 9;
    } while (++i != last);
}

/* Until the loop has stored to it, *k is no subscript. */
void late_subscript(int n, int *p, int *k, int *starts, int *q)
{
    for (int i = 0; i < n; i++) {
        p[i] = 1;
        q[starts[*k] + i] += i;
    }
}

/* Threads could each sum into a copy of a, but one thread's iterations depend on each other. */
void pair_sums(int n, int m, double *restrict a)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            a[i] = a[i] + 1.0;
            a[j + 1] = a[j + 1] - 0.5;
        }
}

/* --- driver --- */
#include <stdio.h>

void stored_after(int, int, int, double *, double *, double *);
double read_after(int, int, int, double *, double *, double *);
void repeated(int, int, int, double *, double *, double *, int);
void counted_by_another(long, int, double *, double *, double *);
void late_subscript(int, int *, int *, int *, int *);
void pair_sums(int, int, double *);

static double a[240], x[48], t[48];

static void show(void)
{
    double sum = 0;
    for (int i = 0; i < 240; i++)
        sum += i * (a[i] + t[i % 48]);
    printf("%.2f\n", sum);
}

int main(void)
{
    static int p[30] = {2000000000}, q[40], starts[] = {3, 4};
    for (int i = 0; i < 48; i++)
        x[i] = i, t[i] = i % 3;
    stored_after(20, 9, 24, a, x, t);
    show();
    printf("%.2f\n", read_after(20, 9, 24, a, x, t));
    repeated(20, 9, 24, a, x, t, 4);
    show();
    for (int halves = 0; halves < 2; halves++) {
        counted_by_another(40 + halves, halves, a, x, t);
        show();
    }
    late_subscript(30, p, p, starts, q);
    printf("%d\n", q[7]);
    pair_sums(3, 67, a);
    show();
    return 0;
}
