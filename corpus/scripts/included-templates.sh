# The launcher gives threads to the loops of included files, and nothing else about the build shows it.
regions() { nm "$1" | grep -c '_omp_fn'; }
names() { tr -d '\\' < "$1" | tr ' ' '\n' | sed '/^$/d' | sort -u; }

mkdir -p src/parts inc
cat > src/parts/body.c <<'X'
#include "step.h"
void NAME(int n, TYPE *restrict a)
{
    int idle;
    for (int i = LAG; i < n; i++)
        a[i] = a[i - LAG] + STEP;
    printf("%s:%d ", __FILE__, __LINE__);
}
X
echo '#define STEP 2' > src/parts/step.h
echo '#define STEP 3' > src/step.h
cat > src/parts/both.h <<'X'
#ifndef BOTH
#define BOTH
#define TYPE double
#define NAME apart
#define LAG 0
#include "body.c"
#undef TYPE
#undef NAME
#undef LAG
#endif
X
printf '%s\n' '#pragma once' 'static const int spare = 1;' \
    'static void fill(int n, float *a) { for (int i = 0; i < n; i++) a[i] = i; }' | head -c -1 > inc/once.h
echo 'for (int j = 0; j < 1000; j++) d[j] += k;' > src/loop.inc
cat > src/main.c <<'X'
#include <stdio.h>
#include "parts/both.h" /* a comment
   of two lines */
#include "parts/both.h"
#include <once.h>
#include "once.h"
#define TYPE float
#define NAME chained
#define LAG 1
#define BODY "parts/body.c"
#include BODY
double d[1000];
float f[1000];
int main(void)
{
    int spare_too;
    fill(1000, f), apart(1000, d), chained(1000, f);
    for (int k = 0; k < 3; k++) {
#include "loop.inc"
    }
    printf("%g %g %s:%d\n", d[999], f[999], __FILE__, __LINE__);
}
X
for flags in '-Wall -Wunused-const-variable=1' '-Wall -pedantic -Wno-unused-const-variable'; do
    gcc $flags -Iinc/ -MMD -MP -c src/main.c 2> want.log && gcc main.o -o original && mv main.d want.d || fail
    restructure --min-work=0 gcc $flags -Iinc/ -MMD -MP -c src/main.c 2> got.log || fail "$(cat got.log)"
    [ "$(regions main.o)" -ge 3 ] || fail "$(regions main.o) loops have threads under $flags"
    diff <(grep warning want.log) <(grep warning got.log) || fail "the warnings differ under $flags"
    diff <(names want.d) <(names main.d) || fail "the dependencies differ"
    gcc -fopenmp main.o -o launched && OMP_NUM_THREADS=7 prints "$(./original)" ./launched
done
restructure --min-work=0 -Iinc src/main.c | diff src/main.c - || fail "the plain command pastes"

# A file that is included once, from a header too, stays where it is.
echo '#include "once.h"' > inc/user.h
printf '%s\n' '#include "once.h"' '#include "user.h"' 'float a[9];' 'int main(void) { fill(9, a); }' > twice.c
launches '' --min-work=0 gcc -Iinc twice.c 2> errors
lacks errors .

fixed routine.inc 'SUBROUTINE TWICE(N, A)' "INCLUDE 'kinds.inc'" 'DIMENSION A(N)' 'DO 10 I = 1, N' 'A(I) = 2 * A(I)'
echo '   10 CONTINUE' >> routine.inc && echo '      END' >> routine.inc
fixed kinds.inc 'IMPLICIT INTEGER (A-Z)'
fixed loop.inc 'DO I = 1, 1000' 'A(I) = A(I) + I * K' 'END DO'
fixed chain.inc 'DO I = 2, 1000' 'A(I) = A(I) + MOD(A(I-1), 7)' 'END DO'
fixed main.f "INCLUDE 'routine.inc'" 'PROGRAM P' 'INTEGER A(1000)' 'A = 0' 'K = 1' "include 'loop.inc' ! first" \
    'DO K = 1, 2' 'PRINT *, K' "INCLUDE 'loop.inc'" 'END DO' "INCLUDE 'chain.inc'" 'CALL TWICE(1000, A)' \
    'J = 1.5' 'PRINT *, A(1000)' 'END'
sed "s/^ *include '\(.*\)'.*/#include \"\1\"/I" main.f > hash.F
cp main.f same.F
for source in main.f hash.F same.F; do
    gfortran -Wconversion $source -o original 2> want.log || fail
    restructure --min-work=0 gfortran -Wconversion $source -o launched 2> got.log || fail "$(cat got.log)"
    [ "$(regions launched)" -ge 3 ] || fail "$(regions launched) loops of $source have threads"
    diff <(grep '^[a-z.F]*:[0-9]' want.log) <(grep '^[a-z.F]*:[0-9]' got.log) || fail "the warnings differ"
    OMP_NUM_THREADS=7 prints "$(./original | xargs)" ./launched
done
restructure --min-work=0 gfortran -MD -c same.F && holds same.d loop.inc && holds same.d kinds.inc

# INCLUDE hides its text from macros.
fixed hidden.F 'INTEGER A(1000)' 'A = 0' 'k = 1' "INCLUDE 'loop.inc'" 'PRINT *, A(1000)' 'END'
launches 1000 --min-work=0 gfortran -DK=5 hidden.F

# A template is a part of the routine that another object relies on.
printf '%s\n' 'double f(double x) {' '#include "f.inc"' 'return x; }' > f.c
echo 'for (int j = 0; j < 3; j++) x += j;' > f.inc
printf '%s\n' '#include <stdio.h>' 'double f(double), a[1000];' \
    'int main(void) { for (int i = 0; i < 1000; i++) a[i] = f(i); printf("%g", a[999]); }' > g.c
build() { restructure --min-work=0 '--context=[fg].c' gcc "$@" 2> errors || fail "$(cat errors)"; }
build -c f.c && build -pedantic -c g.c && build f.o g.o -o whole && lacks errors stale && prints 1002 ./whole
echo 'static double s; for (int j = 0; j < 1; j++) x = s += x;' > f.inc
build -c f.c && build f.o g.o -o whole && holds errors stale && prints 499500 ./whole
