# No guard or closed form overflows where the original does not. The sanitizer stops the program if one does.
cat > s.c <<'E'
long residues(int lo, int hi, int step)
{
    long s = 0;
    for (int i = lo; i < hi; i += step)
        s += i % 2 == 0;
    return s;
}
long down(int hi, int lo)
{
    long s = 0;
    int i = hi;
    while (i > lo) {
        s += i & 1;
        i--;
    }
    return s;
}
int ramp(int n, int k, int step, int *restrict a)
{
    for (int i = 0; i < n; i++) {
        k += step;
        a[i] = k;
    }
    return k;
}
E
unseen main.c <<'E'
#include <limits.h>
#include <stdio.h>
long residues(int, int, int), down(int, int);
int ramp(int, int, int, int *), a[4000];
int main(void)
{
    printf("%ld %ld\n", residues(INT_MAX, -INT_MAX, 1), residues(INT_MAX - 100, INT_MAX, 1));
    printf("%ld %ld\n", residues(-2000000000, 2000000000, 1000000), residues(0, 100, 1));
    printf("%ld %ld\n", down(-2000000000, 2000000000), down(INT_MIN + 100, INT_MIN));
    printf("%d\n", ramp(4000, -2000000000, 1000000, a));
    printf("%d\n", a[2999]);
}
E
want='0 50 4000 50 0 50 2000000000 1000000000'
trapping='-fsanitize=signed-integer-overflow -fsanitize-undefined-trap-on-error'
survives "$want" --min-work=0 gcc $trapping s.c main.o
holds out/s.c 'omp parallel'
survives "$want" gcc $trapping s.c main.o
