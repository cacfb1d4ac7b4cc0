extern int mp_my_threadnum(void);

void bump_(int *x) { ++*x; }

static void scatter(int *a, int *at, int n)
{
    int i;
#pragma concurrent
    for (i = 0; i < n; i++)
        a[at[i]] += i;
}

/* Returns the number of threads that took part, if the loops are right. */
int pragmas_(void)
{
    int a[50000], at[50000], i, n = 50000, members = 0, once = 0;
#pragma parallel shared(a, at, members, once)
#pragma byvalue(n) local(i)
    {
#pragma pfor iterate(i = 0; n; 1)
        for (i = 0; i < n; i++) {
            a[i] = i;
            at[i] = n - 1 - i;
        }
#pragma synchronize
#pragma critical
        members += mp_my_threadnum() >= 0;
#pragma one processor
        once++;
    }
    scatter(a, at, n);
    return a[0] == n - 1 && a[n - 1] == n - 1 && once == 1 ? members : 0;
}
