# A fact about callers that no guard tests is named in a marker, and checked when the file is restructured again.

# rechecks FILE FACT HARMLESS HARMFUL edits the output with two sed programs, of which the second breaks the fact.
rechecks() {
    restructure --in-place "$1" || fail "$1 is refused"
    holds "$1" "restructure: assumes that $2"
    sed -i "$3" "$1"
    restructure "$1" 2> said | cmp "$1" - && [ ! -s said ] || fail "a harmless edit of $1 is not accepted: $(cat said)"
    sed -i "$4" "$1"
    restructure "$1" > out 2> said
    (($? == 1)) && [ ! -s out ] || fail "$1 is accepted, though it assumes that $2"
    holds said "error: this code assumes that $2.*no longer so"
}
cat > apart.c <<'E'
double a[400001], b[400001], c[400001];
static void next(int n, double *p, double *q)
{
    for (int i = 0; i < n; i++)
        q[i] = p[i] + 1;
}
int main(void)
{
    next(400000, a, b);
    return a[400000] != 400000;
}
E
rechecks apart.c 'no call makes p, q overlap' 's/a, b);/a, c);/' 's/a, c);/a, a + 1);/'

cat > pool.f <<'E'
      COMMON /POOL/ W(500) /GRID/ A(500,500)
      CALL FLIP
      PRINT *, A(1,1)
      END
      SUBROUTINE FLIP
      COMMON /POOL/ W(500) /GRID/ A(500,500)
      DO J = 1, 500
         DO I = 1, 500
            W(I) = A(I,J) + J
         END DO
         DO I = 1, 500
            A(I,J) = W(501-I)
         END DO
      END DO
      END
E
rechecks pool.f 'nothing reads W' 's/\*, A(1,1)/*, A(2,2)/' 's/\*, A(2,2)/*, W(1)/'

fixed static.f 'DO J = 1, 8' 'CALL WORK(J)' 'END DO' END \
    'SUBROUTINE WORK(J)' 'REAL T(300000)' 'READ *, T' 'PRINT *, T(J)' END
rechecks static.f 'no threads share T' 's/1, 8/1, 9/' '1i C$OMP PARALLEL DO'

# An inlined routine may get new comments and layout, and no new meaning.
fixed sums.f 'SUBROUTINE SUMS(N, A, B)' 'REAL A(N,N), B(N,N)' 'DO I = 1, N' 'CALL ADD(N, A(I,1), B(I,1))' 'END DO' END \
    'SUBROUTINE ADD(N, X, Y)' 'REAL X(N,*), Y(N,*)' 'DO J = 1, N' 'Y(1,J) = Y(1,J) + X(1,J)' 'END DO' END
rechecks sums.f 'ADD, sum 79e98a, is not edited' 's/ + X(1,J)/+x(1,j) ! add/' 's/+x(1,j)/-x(1,j)/'

fixed total.f 'REAL W(900000)' 'READ *, N, W' 'CALL ADD(N, W, W(N+1), S)' 'PRINT *, S, W' END \
    'SUBROUTINE ADD(N, X, Y, S)' 'REAL X(N), Y(N)' 'DO I = 1, N' 'Y(I) = S*SIN(X(I))' 'X(I) = S' 'END DO' END
rechecks total.f 'no call gives S a second name' 's/1), S)/1), T)/' 's/1), T)/1), W(N+2))/'

# The second name may be one that only a callee uses.
fixed far.f 'COMMON G(900000)' 'REAL V(900000), W(900000)' 'READ *, N, G, W' 'CALL ADD(N, V, W, W)' 'PRINT *, V' END \
    'SUBROUTINE ADD(N, A, X, Y)' 'REAL A(N), X(N), Y(N)' 'DO I = 1, N' 'A(I) = SIN(GET(I)) + X(I) + Y(I)' 'END DO' END \
    'FUNCTION GET(I)' 'COMMON G(900000)' 'GET = G(I)' END
rechecks far.f 'no call gives A a second name' 's/W, W)/W, W(2))/' 's/N, V, W/N, G(2), W/'
