# A guard that compares a table of ranges starts threads just when no written range overlaps another, to the element.
fixed few.f 'SUBROUTINE FEW(N, M, K, A, B, U, V)' 'REAL A(N,*), B(*), U(*), V(*)' 'DO J = 1, M' 'DO I = 1, N' \
    'A(I,J) = U(I+K) + V(J)' 'END DO' 'B(2*J) = V(J)' 'END DO' END
fixed part.f 'SUBROUTINE PART(M, N, LDA, LDB, A, B, S)' 'REAL A(LDA,*), B(LDB,*)' 'DO J = 1, N' 'DO I = 1, M' \
    'A(I,J) = S*B(I,J) + B(I+1,J)' 'END DO' 'END DO' END
cat > some.c <<'X'
void some(int n, int m, int k, float *a, float *b, const float *u, const float *v)
{
    for (int j = 0; j < m; j++) {
        float s = v[j];
        for (int i = 0; i < n; i++)
            s += u[i + k];
        a[j] = s;
        b[2 * j] = s;
    }
}
X
# So many arrays take several calls.
{
    echo "subroutine many(n, $(printf 'array%d, &\n' {0..28}) array29)" | sed 's/& array29/\&\n array29/'
    printf 'real array%d(*)\n' {0..29}
    echo 'do i = 1, n'
    for i in {0..9}; do echo "array$i(i) = array$((i + 10))(i) + array$((i + 20))(i)"; done
    printf '%s\n' 'end do' 'end'
} > many.f90
unseen main.c <<'X'
#include <stdio.h>
enum { N = 5, M = 4, K = 11, ROOM = 100 };
static float pool[40 * ROOM];
static int teams, wrong, runs[2];
void few_(), many_(), part_(), some();
void __real_GOMP_parallel() __attribute__((weak));
void __wrap_GOMP_parallel(void *body, void *data, unsigned threads, unsigned flags)
{
    teams++;
    __real_GOMP_parallel(body, data, threads, flags);
}

static int n = N, m = M, k = K;
static void call_few(float **p) { few_(&n, &m, &k, p[0], p[1], p[2], p[3]); }
static void call_some(float **p) { some(n, m, k, p[0], p[1], p[2], p[3]); }
#define TEN(i) p[i], p[i+1], p[i+2], p[i+3], p[i+4], p[i+5], p[i+6], p[i+7], p[i+8], p[i+9]
static void call_many(float **p) { many_(&n, TEN(0), TEN(10), TEN(20)); }

/* Puts the range of each array just after that of each other, and then one element earlier. */
static void try(void (*call)(float **), int count, int written, const int *from, const int *to)
{
    float *p[30];
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++)
            for (int shared = 0; shared < 2 && i != j; shared++) {
                for (int a = 0; a < count; a++)
                    p[a] = pool + (a + 1) * ROOM;
                p[j] = p[i] + to[i] - shared - from[j];
                teams = 0;
                call(p);
                int is_safe = !shared || (i >= written && j >= written);
                wrong += teams != is_safe;
                runs[is_safe]++;
            }
}

/* Slides a block of N + 1 rows past one of N. Only blocks of one matrix may interleave. */
static void slide(int lda, int ldb)
{
    float *a = pool + 10 * ROOM, s = 1;
    for (int gap = -ROOM; gap < ROOM; gap++) {
        int is_safe = gap >= lda * M || -gap >= ldb * M;
        if (!is_safe && lda == ldb)
            is_safe = (gap + 10 * lda) % lda >= N && (gap + 10 * lda) % lda + N + 1 <= lda;
        teams = 0;
        part_(&n, &m, &lda, &ldb, a, a + gap, &s);
        wrong += teams != is_safe;
    }
}

int main(void)
{
    int from[30] = {0}, to[30];
    for (int a = 0; a < 30; a++)
        to[a] = N;
    try(call_many, 30, 10, from, to);
    try(call_few, 4, 2, (int[]){0, 0, K, 0}, (int[]){N * M, 2 * M, K + N, M});
    try(call_some, 4, 2, (int[]){0, 0, K, 0}, (int[]){M, 2 * M - 1, K + N, M});
    slide(12, 12);
    slide(12, 13);
    slide(10, 10);
    printf("%d %d %d\n", wrong, runs[0], runs[1]);
}
X
restructure --min-work=0 --roundoff=0 --out-dir out few.f part.f some.c many.f90 || fail "the sources are refused"
holds out/few.f 'APART_FEW\(2, 4, 4,'
holds out/part.f 'APART2D_PART'
holds out/some.c 'ranges_apart\(2, 4,'
gfortran -fopenmp -Wall -Wextra -Werror out/* main.o -Wl,--wrap=GOMP_parallel -o rewritten || fail "no clean build"
prints '0 510 1278' ./rewritten
(cd out && restructure --min-work=0 --roundoff=0 --out-dir ../again *) || fail "the output is refused"
diff -r out again || fail "restructuring the output changes it again"

# A file that another includes may become part of a module, where it can define no external function.
sed 's/^      END$/      END SUBROUTINE/' few.f > member.f
fixed whole.f 'MODULE WHOLE' CONTAINS "INCLUDE 'member.f'" 'END MODULE' END
restructure --out-dir parts whole.f member.f || fail "the parts are refused"
holds parts/member.f 'PARALLEL DO'
(cd parts && gfortran -fopenmp whole.f) || fail "the included file does not link"
