# The forms that gcc takes and the parser does not keep their meaning, and the loops beside them get threads.
cat > odd.c <<'X'
#include <stddef.h>
#include <stdio.h>
typedef short half;
struct inner { char c; };
struct packed { char c; int a __attribute__((packed)), b; };
struct aligned { char c; const half a __attribute__((aligned(16))), *b, d[3] __attribute__((aligned(8))), e; };
struct last { char c; unsigned char a, b __attribute__((aligned(16))), d; };
struct tagged { char c; struct pair { int x, y; } p __attribute__((packed)), q; struct inner r, s; };
struct bits { char c; int a : 30 __attribute__((packed)), b : 3; };
#define SAME(x) __alignof__ x
int few[2] = {1, 2, 3, 4}, again[2] = {1, 2, 3, [0] = 4}, rows[2][2] = {{1, 2, 3}, {4, 5}, {6}}, one = {1, 2};
struct pair two = {1, 2, 3,};
union { int i; float f; } either = {1, 2};
char unit[sizeof(int(void)) + sizeof(half(int, char *)) + sizeof(struct pair *(void)) + sizeof(void())];
double a[1000];
_Complex double z[1000];
int main(void)
{
    int calls = 0, local[1] = {7, calls++};
    _Complex float w = 1, *p = &w;
    for (int i = 0; i < 1000; i++) {
        z[i]++, --z[i], (z[i])++;
        a[i] = i + __alignof__ a[i] + SAME(*p) * 2 + _Alignof two.x;
    }
    for (int i = 1; i < 1000; i++)
        z[i] += z[i-1]++;
    for (int i = 0; i < 999; i++)
        a[i+1] += a[i + sizeof(int(void)) - 1];
    (*p)--, w++, w = w-- * 0 + 5;
    printf("%g %g %g %d %d\n", a[999], __real__ z[998], __real__ z[999], calls, local[0]);
    printf("%d %d %d %d %d %d\n", few[1], again[0], rows[1][0], one, two.y, either.i);
    return 0;
}
X
# The reader must agree with gcc on each of these.
measures=('sizeof unit' 'sizeof(struct '{packed,aligned,last,tagged,bits}')' 'offsetof(struct packed, '{a,b}')'
    'offsetof(struct aligned, '{a,b,d,e}')' 'offsetof(struct last, '{a,b,d}')' 'offsetof(struct tagged, '{p,q,s}')'
    '__alignof__ '{'a[0]',one,'-(long)one','*unit',few,'(few)'})
for measure in "${measures[@]}"; do
    echo "printf(\"_Static_assert($measure == %d, \\\"\\\");\\n\", (int)($measure));"
done > measures.h
sed 's/^int main.*/&{\n#include "measures.h"\n}\nint other(void)/' odd.c | gcc -w -I. -x c - -o measure || fail
./measure >> odd.c
gcc -w odd.c -o reference && want=$(./reference | xargs)
survives "$want" --min-work=0 gcc odd.c
holds out/odd.c 'omp parallel'

cat > tri.c <<'X'
??=include <stdio.h>
??=define STEP(x) ??/
    ((x) ??' 1)
int a??(1000??), b[1000];
int main(void)
??<
    int i, k = 0;
    // this comment goes on ??/
    k = 1;
    for (i = 0; i < 1000; i++)
        b[i] = STEP(i);
    for (i = 0; i < 1000; i++) ??< a??(i??) = ??-i ??! 1; ??>
    printf("%d %d %s %d??/n", a[998], b[999], "??<???!", k);
    return 0;
??>
X
survives '-999 998 {?| 0' --min-work=0 gcc -trigraphs tri.c
holds out/tri.c 'omp parallel'
launches '-999 998 {?| 0' --min-work=0 gcc -std=c99 tri.c
nm launched | grep -q GOMP_parallel || fail "no threads beside trigraphs"
