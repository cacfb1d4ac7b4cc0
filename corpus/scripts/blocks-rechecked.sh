# What the program's allocations keep apart is named in a comment, and checked again in a later run.
cat > field.c <<'C'
#include <stdio.h>
#include <stdlib.h>
struct field { int n, *at; double *in, *out, **rows; };
static void *get(int n) { return calloc(n, 8); }
void gather(struct field *f)
{
    for (int i = 0; i < f->n; i++)
        f->out[i] = f->in[f->at[i]] + i;
}
void ragged(struct field *f)
{
    for (int i = 0; i < f->n; i++)
        for (int j = 0; j <= f->at[i]; j++)
            f->rows[i][j] += i;
}
int main(void)
{
    struct field f = {50};
    f.at = get(50), f.in = get(50), f.rows = get(50);
    f.out = get(50);
    for (int i = 0; i < 50; i++)
        f.rows[i] = get(1);
    gather(&f);
    ragged(&f);
    printf("%g %g\n", f.out[7], f.rows[9][0]);
}
C
survives '7 9' --min-work=0 gcc field.c
holds out/field.c 'no call makes f->in, f->out overlap'
holds out/field.c 'every f->rows\[\] is a block of its own'

# refused EDIT WORDS: after the edit, restructuring again must fail and name the assumption.
refused() {
    sed "$1" out/field.c > edited.c
    ! restructure edited.c > again.c 2> error.txt || fail "'$1' goes unnoticed"
    holds error.txt "$2"
}
refused 's/f.out = get(50)/f.out = f.in/' 'f->in, f->out overlap, which is no longer so'
refused 's/gather(&f);/f.rows[1] = f.rows[0], gather(\&f);/' 'block of its own, which is no longer so'

# Across files, the link sees where the blocks come from.
sed -n '3p;5,9p' field.c > gather.c
sed '5,9c void gather(struct field *);' field.c > main.c
restructure --min-work=0 gcc -c gather.c && restructure --no-parallel gcc -c main.c || fail "the launcher fails"
serial gather.o
launches '7 9' gcc gather.o main.o
threaded launched
