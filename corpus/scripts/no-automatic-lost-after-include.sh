# Under -fno-automatic every local is saved. The output says so with SAVE and is compiled
# without the flag, also when the declarations end inside an INCLUDE.
cat > unit.inc <<'X'
      DOUBLE PRECISION FOOT
      FOOT = 0.3048D0
X
cat > tally.f <<'X'
      SUBROUTINE TALLY(K, N, A, R)
      DOUBLE PRECISION A(N), R, TOTAL
      INCLUDE 'unit.inc'
      IF (K .EQ. 1) TOTAL = 0
      DO 10 I = 1, N
   10 A(I) = A(I) + FOOT
      TOTAL = TOTAL + K*FOOT
      R = TOTAL
      END
X
cat > main.f <<'X'
      DOUBLE PRECISION A(10), R
      DATA A /10*0D0/
      DO 10 K = 1, 3
         CALL TALLY(K, 10, A, R)
         PRINT *, R
   10 CONTINUE
      END
X
gfortran -O2 -w -fno-automatic main.f tally.f -o serial && ./serial > want || exit 2
restructure gfortran -O2 -w -fno-automatic main.f tally.f -o launched 2> /dev/null &&
    ./launched | cmp -s want - || bad=" through the launcher"
restructure -fno-automatic tally.f -o out.f && gfortran -O2 -w -fopenmp main.f out.f -o rewritten &&
    ./rewritten | cmp -s want - || bad="$bad in the rewritten source"
[ -z "$bad" ] || fail "a saved total is lost:$bad"
