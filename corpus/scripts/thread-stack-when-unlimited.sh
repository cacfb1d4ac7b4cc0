# Under "ulimit -s unlimited" the main thread has any stack it needs, but a new thread has 2 MB.
# A loop whose body or callee keeps more than that on the stack must not get threads unprepared.
cat > vla.c <<'E'
#include <stdio.h>
double r[64];
__attribute__((noinline)) void f(int n, int m)
{
    for (int j = 0; j < n; j++) {
        double t[m], s = 0;
        for (int i = 0; i < m; i++)
            t[i] = i % 5 + j;
        for (int i = 0; i < m; i++)
            s += t[m - 1 - i] * t[i];
        r[j] = s;
    }
}
int main(int argc, char **argv)
{
    f(64 * argc, 400000 * argc);
    printf("%g\n", r[63]);
}
E
cat > local.f <<'E'
      DOUBLE PRECISION R(64), COL
      DO J = 1, 64
         R(J) = COL(J)
      END DO
      PRINT *, R(64)
      END
      DOUBLE PRECISION FUNCTION COL(J)
      DOUBLE PRECISION T(400000)
      DO I = 1, 400000
         T(I) = I + J
      END DO
      COL = 0
      DO I = 1, 400000
         COL = COL + T(400001-I)*MOD(I, 2)
      END DO
      END
E
ulimit -s unlimited || exit 2
bad=
for build in 'gcc -O2 vla.c' 'gfortran -O2 -frecursive local.f'; do
    $build -o before && restructure $build -o after || exit 2
    [ "$(./after 2> /dev/null)" = "$(./before)" ] || bad="$bad [$build]"
done 2> /dev/null
[ -z "$bad" ] || fail "a thread's stack overflows after$bad"
