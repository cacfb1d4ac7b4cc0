# A program may replace a routine that a shared library exports, so the library's loops must go on calling it.
cat > lib.c <<'E'
void add_row(int n, const double *x, double *y)
{
    for (int j = 0; j < n; j++)
        y[j * n] += x[j * n];
}
void add_all(int n, const double *a, double *b)
{
    for (int i = 0; i < n; i++)
        add_row(n, a + i, b + i);
}
E
unseen user.c <<'E'
#include <stdio.h>
void add_all(int, const double *, double *);
void add_row(int n, const double *x, double *y) { y[0] = 7; }
static double a[250000], b[250000];
int main(void)
{
    add_all(500, a, b);
    printf("%g\n", b[3]);
}
E
restructure lib.c > plain.c && holds plain.c 'add_row inlined'
restructure -fPIC lib.c > library.c && lacks library.c inlined
restructure -fPIC -fno-semantic-interposition lib.c > bound.c && holds bound.c 'add_row inlined'

restructure gcc -O2 -shared -fPIC lib.c -o libadd.so && gcc user.o -L. -ladd -Wl,-rpath,"$PWD" -o user || exit 2
prints 7 ./user
restructure gcc -O2 -fPIC -c lib.c && restructure gcc -shared lib.o -o libadd.so || exit 2
prints 7 ./user
