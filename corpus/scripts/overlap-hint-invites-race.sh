# `total` and `sample` never overlap, so the condition of the overlap hint is true. Following the hint must
# not put the tallies into total[group[i]] on threads unprotected; or else the hint must not be given.
cat > a.c <<'END'
void tally(int n, int dim, const int *group, double **sample, double **total)
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < dim; k++)
            total[group[i]][k] += sample[i][k];
}
END
restructure --report a.c > listing || exit 2
grep -q 'if they never overlap, put `#pragma concurrent` above line 3' listing || exit 0
sed '3i #pragma concurrent' a.c > b.c
restructure --report b.c > listing || exit 2
if grep -q ':4: *parallel loop over i.*threads' listing && ! grep -q 'reduced: total' listing; then
    echo "the hint 'if they never overlap' leads to a race on total"
    exit 1
fi
