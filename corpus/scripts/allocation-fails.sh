# Where the memory that a fast path wants cannot be had, the original loop runs.
cat > s.c <<'E'
int bins[4000000], pool[4000000];
void tally(int n, const int *restrict key)
{
    for (int i = 0; i < n; i++)
        bins[key[i]]++;
}
void flip(int n, int m, int *restrict r)
{
    for (int j = 0; j < n; j++) {
        for (int i = 0; i < m; i++)
            pool[i] = i + j;
        r[j] = pool[m - 1 - j];
    }
}
E
cat > s.f <<'E'
      SUBROUTINE COUNTS(N, KEY, M, BINS)
      INTEGER KEY(N), BINS(0:M-1)
      DO 10 I = 1, N
   10 BINS(KEY(I)) = BINS(KEY(I)) + 1
      END
E
unseen main.c <<'E'
#include <stdio.h>
#include <stdlib.h>
void tally(int, const int *), flip(int, int, int *), counts_(int *, int *, int *, int *);
extern int bins[];
static int key[8000000], r[4];
int main(int argc, char **argv)
{
    int n = 8000000, m = 4000000;
    for (int i = 0; i < n; i++)
        key[i] = i % m;
    /* Start the threads, and then leave less memory than one copy takes. */
    tally(1000, key);
    flip(4, 10, r);
    void *spare = malloc(4 << 20);
    while (argc > 1 && malloc(1 << 20))
        ;
    free(spare);
    tally(n, key);
    counts_(&n, key, &m, bins);
    flip(4, m, r);
    printf("%d %d %d\n", bins[0], bins[m - 1], r[3]);
}
E
restructure --min-work=0 s.c -o c.c && restructure --min-work=0 s.f -o f.f || exit 2
holds c.c 'alloc *\('
holds f.f ALLOCATE
gfortran -O1 -fopenmp c.c f.f main.o -o p || fail "the output does not compile"
prints '5 4 3999999' ./p
# With one arena, no thread has address space set aside for it.
export MALLOC_ARENA_MAX=1
ulimit -v 300000
prints '5 4 3999999' ./p starved
