int printf(const char *, ...);
double w[2], square(int n);

/* The caller comes first. */
int main(void)
{
    double x;
    x = square(3);
    printf("%g\n", x);
    return 0;
}

extern double square(int n)
{
    double product;
    w[0] = n; /* both alike */
    w[1] = n;
    product = w[0] * w[1];
    return product;
}
