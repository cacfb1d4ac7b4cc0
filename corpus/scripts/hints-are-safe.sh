# The index is a permutation, so the hint's condition holds. Following the hint keeps the sum and the last value.
cat > s.c <<'E'
long scatter(int n, const int *place, int *to)
{
    long s = 0;
    int t = 0;
    for (int i = 0; i < n; i++) {
        t = to[place[i]] + i;
        to[place[i]] = t % 5;
        s += t;
    }
    return s + t;
}
E
unseen main.c <<'E'
#include <stdio.h>
long scatter(int, const int *, int *);
static int place[9000], to[9000];
int main(void)
{
    for (int i = 0; i < 9000; i++)
        place[i] = 7 * i % 9000;
    printf("%ld\n", scatter(9000, place, to));
    printf("%d\n", to[21]);
}
E
restructure --report s.c > listing || exit 2
holds listing 'hint: if .*, put `#pragma concurrent` above line 5'
sed -i '5i #pragma concurrent' s.c
survives '40504499 3' --min-work=0 gcc s.c main.o
holds out/s.c 'omp parallel'

# Here the arrays never overlap either, but iterations share elements, so no hint may rest on that alone.
cat > fold.c <<'E'
void fold(int n, int **from, int **to)
{
    for (int i = 0; i < n; i++)
        to[i % 3][0] += to[(i + 1) % 3][0] % 5 + from[i][0];
}
E
restructure --report fold.c > listing || exit 2
lacks listing 'never overlap'
