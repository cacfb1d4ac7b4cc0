# Gathers cost the same in any order, so they are no reason to walk down the rows in strips of a few columns.
cat > spread.c <<'END'
void spread(int rows, int cols, float *restrict level, const float *restrict rate,
            const float *restrict slope, const int *restrict right, const int *restrict below)
{
    int r, c, at;
    float a, b;
    for (r = 0; r < rows; r++)
        for (c = 0; c < cols; c++) {
            at = c + cols * r;
            a = rate[right[c] + cols * r];
            b = rate[c + cols * below[r]];
            level[at] = level[at] + 0.25 * (a + b + rate[at]) * slope[at];
        }
}
END
restructure --machine=x86-64-v4 spread.c > out.c || fail "spread.c is refused"
grep -A1 'pragma omp parallel' out.c > threaded
holds threaded 'for \(r = '
