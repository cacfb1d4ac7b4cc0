# A short routine that its callers' loops give one row at a time stays short, so that the compiler still inlines it.
# The same routine gets threads if it is given whole vectors.
helper() {
    cat > dot.c <<E
static double dot(int n, const double *x, int incx, const double *y)
{
    double s = 0;
    for (int i = 0; i < n; i++)
        s += x[i * incx] * y[i];
    return s;
}
void sweep(int n, int m, double *a, double *b)
{
    for (int i = 0; i < n; i++)
        b[i % 3] = dot(m, $1, 1, b);
}
E
    restructure dot.c > out.c || fail "the source is refused"
}
helper 'a + i * m'
cmp dot.c out.c || fail "the helper has grown"
helper a
holds out.c 'omp parallel'
