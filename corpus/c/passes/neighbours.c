/* Subscripts that are not affine. The driver slides one array across the other, so that a range which is one element
   short shows as a wrong sum. */
#include <stddef.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

void clamped(int m, int n, double *a, double *b)
{
/* expect: conditional by threads */
    for (int i = 0; i < m; i++)
/* expect: serial by split, simd */
        for (int j = 0; j < n; j++) {
            int c = i * n + j;
            int up = i == 0 ? c : c - n;
            a[c] = b[up] - b[j == n - 1 ? c : c + 1] + b[i * n + MAX(j - 2, 0)] / 2;
        }
}
void periodic(int m, int n, double *a, double *b)
{
/* expect: conditional by threads */
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            a[i * n + j] = b[(i + 1) % m * n + (j + n - 1) % n] - b[i * n + (j + 1) % n];
}
void negative_remainder(int m, int n, double *a, double *b)
{
/* expect: conditional by threads */
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            a[i * n + j] = b[(i - 1) % m * n + (j - 2) % n] + i;
}
void masked(int m, int n, double *a, double *b)
{
/* expect: conditional by threads */
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            a[i * n + j] = b[(i * n + j - 1) & (4 * n - 1)] + j;
}
void padded(int m, int n, double *a, double *b)
{
/* expect: conditional by threads */
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int p = -1; p <= 1; p++) {
                if (j + p < 0 || j + p > n)
                    continue;
                sum += p * b[MIN(MAX(i + p, 0), m - 1) * n + j + p];
            }
            a[i * n + j] = sum;
        }
}
void halved(int m, int n, double *a, double *b)
{
/* expect: conditional by threads */
    for (int t = 0; t < m * n; t++)
        a[t] = b[t % n * m + t / n] - b[t / 2];
}
void unsigned_rows(int m, int n, double *a, double *b)
{
    unsigned rows = m, columns = n;
/* expect: conditional by threads */
    for (unsigned i = 0; i < rows; i++)
        for (unsigned j = 0; j < columns; j++)
            a[i * columns + j] = b[i * columns + j] / 2 + i;
}
void unsigned_wraps(int m, int n, double *a, double *b)
{
    unsigned rows = m, columns = n, stride = n > 3 ? 1u << 31 : columns;
/* expect: conditional by threads */
    for (unsigned i = 0; i < rows; i++)
        for (unsigned j = 0; j < columns; j++)
            a[2 * i * stride + j] = a[2 * i * stride + j] / 2 + b[j] + i;
}
void periodic_in_place(int m, int n, double *a, double *b)
{
/* expect: exactly serial */
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            a[i * n + j] = a[(i + 1) % m * n + j] / 2 + a[(i + m - 1) % m * n + (j + 1) % n] / 2 + b[j];
}
/* --- driver --- */
#include <stdio.h>
typedef void kernel(int m, int n, double *a, double *b);
kernel clamped, periodic, negative_remainder, masked, padded, halved, unsigned_rows, unsigned_wraps, periodic_in_place;
static double try(kernel *run, int m, int n, int shift)
{
    static double pool[2400];
    double sum = 0;
    for (int i = 0; i < 2400; i++)
        pool[i] = (i * 37 + i / 7) % 19 - 6;
    run(m, n, pool + 1000 + shift, pool + 1000);
    for (int i = 0; i < 2400; i++)
        sum += pool[i] * (i % 251 + 1);
    return sum;
}
int main(void)
{
    kernel *kernels[] = {clamped, periodic, negative_remainder, masked, padded, halved, unsigned_rows, unsigned_wraps,
                         periodic_in_place};
    const int sizes[][2] = {{0, 5}, {4, 0}, {3, 1}, {4, 2}, {5, 3}, {6, 64}};
    for (int f = 0; f < 9; f++)
        for (int s = 0; s < 6; s++) {
            int m = sizes[s][0], n = sizes[s][1], all = m * n;
            const int shifts[] = {-all - n - 2, -all - n - 1, -all - 1, -all, 1 - all, 0, 4 * n - 1, all - 1, all, all + 1};
            for (int k = 0; k < 10; k++)
                printf("%.15g ", try(kernels[f], m, n, shifts[k]));
            printf("\n");
        }
    return 0;
}
