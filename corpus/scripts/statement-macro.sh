# A loop that holds a do { } while (0) macro cannot be copied, so its size test goes in an if clause.
cat > fade.c <<'E'
#include <math.h>
#define FADE(x, y) do { double t = exp(-(x)); (x) = t * (y); } while (0)
void fade(int n, double *restrict a, const double *restrict b)
{
    for (int i = 0; i < n; i++) {
        FADE(a[i], b[i]);
    }
}
void overlapping(int n, double *a, const double *b)
{
    for (int i = 0; i < n; i++) {
        FADE(a[i], b[i]);
    }
}
E
unseen main.c <<'E'
#include <stdio.h>
void fade(int, double *, const double *), overlapping(int, double *, const double *);
double a[50001], b[50001], c[50001] = {5};
int main(void)
{
    b[2] = 3, b[49999] = 4;
    fade(3, a, b);
    fade(49997, a + 3, b + 3);
    overlapping(50000, c + 1, c);
    printf("%g %g %g\n", a[2], a[49999], c[50000]);
}
E
survives '3 4 5' gcc fade.c main.o -lm
holds out/fade.c 'omp parallel for if\(n >= [0-9]+\)'
[ "$(grep -c 'omp parallel' out/fade.c)" = 1 ] || fail "the loop whose arrays may overlap has threads"
