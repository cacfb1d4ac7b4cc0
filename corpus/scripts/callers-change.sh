# A routine that was restructured beside one caller stays right for another, as a library's must.
cat > s.c <<'E'
#include <stdio.h>
int a[2002];
void spread(int n, int stride, int gap)
{
    for (int i = 0; i < n; i++)
        a[i * stride + gap] = a[i * stride] + 1;
}
int main(void)
{
    spread(1000, 2, 1);
    printf("%d\n", a[1999]);
}
E
survives 1 --min-work=0 gcc s.c
holds out/s.c 'omp parallel'
sed -i 's/1000, 2, 1/1999, 1, 1/' out/s.c
gcc -fopenmp out/s.c -o edited || exit 2
prints 1999 ./edited

cat > lib.c <<'E'
void next(int n, int *p, int *q)
{
    for (int i = 0; i < n; i++)
        q[i] = p[i] + 1;
}
int a[1000], b[1000];
int main(void) { next(1000, a, b); }
E
unseen user.c <<'E'
#include <stdio.h>
void next(int, int *, int *);
static int x[1001];
int main(void)
{
    next(1000, x, x + 1);
    printf("%d\n", x[1000]);
}
E
restructure --min-work=0 gcc -shared -fPIC lib.c -o libnext.so || exit 2
gcc user.o -L. -lnext -Wl,-rpath,"$PWD" -o user || exit 2
prints 1000 ./user
