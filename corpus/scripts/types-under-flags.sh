# -fno-strict-aliasing takes away the proofs by type, and -fshort-enums changes sizes.
cat > pun.c <<'X'
void shift(int n, float *to, const int *from) { for (int i = 0; i < n; i++) to[i] = from[i] % 1000 + 1; }
void counted(const int *n, float *a) { for (int i = 0; i < *n; i++) a[i] = 0; }
struct box { long n; double *v; };
void boxed(struct box *b) { for (long i = 0; i < b->n; i++) b->v[i] = 0; }
X
unseen main.c -fno-strict-aliasing <<'X'
#include <stdio.h>
struct box { long n; double *v; };
void shift(int, void *, void *), counted(void *, void *), boxed(void *);
int a[100001], b[100000];
long c[1000];
int main(void)
{
    shift(100000, a + 1, a);
    b[10] = 100000, b[99999] = 1, counted(b + 10, b);
    c[10] = 1000, c[11] = (long)c, c[999] = 2, boxed(c + 10);
    printf("%d %d %ld\n", a[100000], b[99999], c[999]);
}
X
gcc pun.c main.o -o reference && want=$(./reference)
survives "$want" --min-work=0 gcc -O2 -fno-strict-aliasing pun.c main.o
holds out/pun.c 'omp parallel'
launches "$want" --min-work=0 gcc -O2 -fno-strict-aliasing pun.c main.o
nm launched | grep -q GOMP_parallel || fail "no threads under -fno-strict-aliasing"

cat > enums.c <<'X'
#include <stdio.h>
enum small { A, B };
typedef enum { LOW = -1, HIGH = 200 } middle;
enum big { FAR = 70000 };
struct s { enum small a; middle b; enum big c; };
_Static_assert(sizeof(struct s) == 8, "");
enum small e[100001];
middle m[100001];
int main(void)
{
    for (int i = 0; i < 100000; i++)
        m[i] = i;
    for (int i = 0; i < 100000; i++) /* a recurrence only if the enum has one byte */
        e[i + 1] = e[i + sizeof(enum small) / 2] + 1;
    for (int i = 0; i < 100000; i++) { /* and this one too */
        enum small k = i;
        m[k] = m[k] * 3 + i;
    }
    printf("%d %d %d %d\n", e[100000], m[99999], m[5], (int)sizeof(struct s));
}
X
gcc -fshort-enums enums.c -o reference && want=$(./reference)
survives "$want" --min-work=0 gcc -O2 -fshort-enums enums.c
holds out/enums.c 'omp parallel'
launches "$want" --min-work=0 gcc -O2 -fshort-enums enums.c
nm launched | grep -q GOMP_parallel || fail "no threads under -fshort-enums"

fixed enum.f 'ENUM, BIND(C)' 'ENUMERATOR A' 'END ENUM' 'PRINT *, KIND(A)' 'END'
launches 1 gfortran -fshort-enums enum.f 2> errors
holds errors untouched
