# A critical region may not be nested in one of the same name (OpenMP 4.5, 2.17).
# So the merge of an array reduction must not share the unnamed lock with the caller.
cat > tally.c <<'E'
double bins[20000];
void tally(int n, const int *restrict key)
{
    for (int i = 0; i < n; i++)
        bins[key[i]] += i % 7;
}
E
cat > main.c <<'E'
#include <stdio.h>
extern double bins[];
void tally(int, const int *);
static int key[4000000];
int main(void)
{
    for (int i = 0; i < 4000000; i++)
        key[i] = i % 20000;
#pragma omp parallel num_threads(2)
#pragma omp critical
    tally(4000000, key);
    printf("%g\n", bins[5]);
}
E
gcc -O2 -fopenmp tally.c main.c -o plain && ./plain > want || exit 2
restructure gcc -O2 -fopenmp tally.c main.c -o ours || exit 2
timeout 10 ./ours > got && cmp -s want got || fail "the program deadlocks in the added critical section"
