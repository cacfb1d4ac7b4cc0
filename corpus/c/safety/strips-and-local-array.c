/* Each step fills an array of its own, and all rows read its first element. A strip would fill only its own part. */
#include <stddef.h>

void steps(int n, int rows, double *restrict a)
{
    for (int i = 1; i < n; i++)
        for (size_t j = 1; j < i + 1u; j++) {
            double w[75];
            for (int k = 0; k < rows; k++)
                w[k] = 1 + k;
            for (int k = 0; k < rows; k++)
                a[k] = a[k] / 2 + w[0] * j;
        }
}
/* --- driver --- */
#include <stdio.h>
void steps(int n, int rows, double *restrict a);
int main(void)
{
    static double a[75];
    double sum = 0;
    steps(3, 70, a);
    for (int k = 0; k < 75; k++)
        sum += (k + 1) * a[k];
    printf("%.15g\n", sum);
    return 0;
}
