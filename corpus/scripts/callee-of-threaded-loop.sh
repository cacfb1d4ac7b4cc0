# A routine that is only called on threads gets none of its own, also when the output is restructured again.
cat > turn.c <<'E'
#include <stdio.h>
static void reverse(int n, double *x, int inc)
{
    double w[n + 1];
    for (int i = 0; i < n; i++) w[i] = x[i * inc];
    for (int i = 0; i < n; i++) x[i * inc] = w[n - 1 - i];
}
void columns(int n, double *c)
{
    for (int i = 0; i < n; i++)
        reverse(n, c + i, n);
}
int main(int argc, char **argv)
{
    static double c[25] = {1, 2, 3};
    columns(4 + argc, c);
    printf("%g\n", c[21]);
}
E
survives 2 --min-work=0 --disable=inline gcc turn.c
[ "$(grep -c 'omp parallel' out/turn.c)" = 1 ] || fail "not just the loop over the columns has threads"
