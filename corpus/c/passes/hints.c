/* Each pragma frees a loop. Beside it, a twin has none, or has one that
   contradicts what can be proved. */
double weight(int i);
double ticket(int i);
void bump(double *x);
#pragma no side effects(weight)

void concurrent(int n, const int *at, double *a)
{
    int i;
#pragma concurrent
    /* expect: parallel by threads */
    for (i = 0; i < n; i++)
        a[at[i]] = a[at[i] + n] + 1;
    /* expect: exactly serial */
    for (i = 0; i < n; i++)
        a[at[i]] = a[at[i] + 1] + 1;
#pragma concurrent
    /* expect: exactly serial */
    for (i = 1; i < n; i++)
        a[i] = (int)(3 * a[i - 1] + a[i]) % 17;
}

void distinct(int n, const int *at, double *a, double *b)
{
#pragma distinct(*a, *b)
    int i;
    /* expect: parallel by threads */
    for (i = 0; i < n; i++)
        a[i] += b[at[i]];
#pragma permutation(at)
    /* expect: parallel by threads */
    for (i = 0; i < n; i++)
        b[at[i]] = 2 * b[at[i]] + 1;
}

void calls(int n, double *a)
{
    int i;
    /* expect: parallel by threads */
    for (i = 0; i < n; i++)
        a[i] += weight(i);
    /* expect: exactly serial */
    for (i = 0; i < n; i++)
        a[i] = a[i] * ticket(i);
#pragma concurrent call
    /* expect: parallel by threads */
    for (i = 0; i < n; i++)
        bump(&a[i]);
}

/* --- driver --- */
#include <stdio.h>

void concurrent(int n, const int *at, double *a);
void distinct(int n, const int *at, double *a, double *b);
void calls(int n, double *a);

double weight(int i) { return i % 5; }
double ticket(int i) { static int next; return (next++ + i) % 3; }
void bump(double *x) { *x += 1; }

int main(void)
{
    static const int sizes[] = {0, 1, 37, 900};
    static double a[2000], b[2000];
    static int at[900];
    int i, k;
    for (k = 0; k < 4; k++) {
        int n = sizes[k];
        double sum = 0;
        for (i = 0; i < 2000; i++) {
            if (i < n)
                at[i] = n - 1 - i;
            a[i] = i * 37 % 19;
            b[i] = i * 11 % 23;
        }
        concurrent(n, at, a);
        distinct(n, at, a, b);
        calls(n, a);
        for (i = 0; i < 2000; i++)
            sum += (a[i] + 3 * b[i]) * (i % 251 + 1);
        printf("%d %.1f\n", n, sum);
    }
    return 0;
}
