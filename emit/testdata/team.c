int printf(const char *, ...);

int main(void)
{
    int i;
    double total = 0;
    for (i = 1; i <= 100; i++)
    {
        total += i;
    }
    printf("%g\n", total);
    return 0;
}
