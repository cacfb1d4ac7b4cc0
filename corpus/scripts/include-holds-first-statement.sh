# An INCLUDE declares a table and then fills it, so the declarations end inside it.
# The routine must still get the SAVE that keeps a 12 MB local off the stack.
cat > weights.inc <<'X'
      DOUBLE PRECISION WT(2)
      WT(1) = 0.25D0
      WT(2) = 0.75D0
X
cat > smooth.f <<'X'
      SUBROUTINE SMOOTH(N, R)
      DOUBLE PRECISION R, U(1500000)
      INCLUDE 'weights.inc'
      DO 10 I = 1, N
   10 U(I) = I*WT(1) + WT(2)
      R = U(N/2)
      END
X
cat > main.f <<'X'
      DOUBLE PRECISION R
      CALL SMOOTH(1500000, R)
      PRINT *, R
      END
X
gfortran -std=legacy -w main.f smooth.f -o serial && ./serial > want || exit 2
restructure smooth.f -o out.f && gfortran -std=legacy -w -fopenmp main.f out.f -o threaded ||
    fail "the file is refused, or its output does not compile"
{ OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive ./threaded > got; } 2> /dev/null && cmp -s want got ||
    fail "the output crashes: its big local is not saved"
