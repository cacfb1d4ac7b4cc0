# A threaded loop that fails ends as the original does: with the message and the status of its first bad iteration.
cat > s.c <<'C'
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
static int k[4000];
static double a[4000], b[100];
static void die(const char *format, ...)
{
    va_list ap;
    va_start(ap, format);
    vprintf(format, ap);
    va_end(ap);
    exit(3);
}
static double fetch(int j, int i)
{
    if (j == 103) {
        printf("no entry for %d\n", i);
        exit(7);
    }
    return b[j];
}
void gather(int n)
{
    for (int i = 0; i < n; i++) {
        int j = k[i];
        assert(j >= 0);
        if (j > 1000) {
            printf("too big at %d\n", i);
            exit(2);
        } else if (j == 101)
            die("bad at %d\n", i);
        if (j == 102)
            goto fail;
        a[i] = fetch(j, i) + i;
    }
    return;
fail:
    puts("failed");
    exit(4);
}
int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2)
        k[atoi(argv[i])] = atoi(argv[i + 1]);
    gather(4000);
    printf("%g\n", a[3999]);
}
C
fixed s.f 'PROGRAM MAIN' 'INTEGER K(4000)' 'REAL A(4000)' 'K = 1' 'READ *, I, K(I), J, K(J)' 'DO I = 1, 4000' \
    'IF (K(I) .EQ. 0) STOP 5' 'IF (K(I) .GT. 9) CALL FATAL(I)' 'A(I) = PART(K(I))' 'END DO' 'PRINT *, A(7)' END \
    'FUNCTION PART(K)' 'IF (K .LT. 0) CALL FATAL(K)' 'PART = 1.0/K' END \
    'SUBROUTINE FATAL(I)' 'PRINT *, I' 'CALL EXIT(6)' END

# alike INPUT... compares what both programs say, but for their names, and how they end.
alike() {
    for program in original launched; do
        { timeout 20 "./$program" "$@" <<< "$*"; echo "status $?"; } 2>&1 | sed "s/^$program: //; /Aborted/d" > "$program.txt"
    done
    diff original.txt launched.txt || fail "they end differently for $* at $OMP_NUM_THREADS threads"
}

gcc s.c -o original && restructure --min-work=0 gcc s.c -o launched || fail "s.c does not compile"
restructure --min-work=0 s.c > out.c
holds out.c 'parallel for ordered'
holds out.c 'fetch_own'
for OMP_NUM_THREADS in 1 2 7; do
    alike
    alike 1999 2000 2000 101 3999 -1
    alike 1998 101 2001 102
    alike 1999 -1 2000 2000
    alike 3999 102
    alike 1999 103 2000 103 2001 101
done

gfortran s.f -o original && restructure --min-work=0 gfortran s.f -o launched || fail "s.f does not compile"
restructure --min-work=0 s.f > out.f
holds out.f 'PARALLEL DO ORDERED'
for OMP_NUM_THREADS in 1 2 7; do
    alike 1 1 2 2
    alike 2000 10 2001 0
    alike 2000 0 2001 10
    alike 2000 -3 2001 -4
done

# What runs at exit may look at the array.
sed 's/^int main.*/static void last(void) { printf("%g\\n", a[3999]); }\n&/; s/^    gather(4000);/    atexit(last);\n&/' s.c > handler.c
restructure --min-work=0 handler.c > out.c
lacks out.c 'ordered'
