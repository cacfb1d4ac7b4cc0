# A routine with a big local array is called from a parallel loop that the program already has.
# A SAVE would make the threads share the array.
cat > main.f <<'E'
      DOUBLE PRECISION R(1000)
C$OMP PARALLEL DO
      DO J = 1, 1000
         CALL WORK(DBLE(J), R(J))
      END DO
      PRINT *, SUM(R)
      END
E
cat > work.f <<'E'
      SUBROUTINE WORK(X, R)
      DOUBLE PRECISION X, R, T(20000)
      DO I = 1, 20000
         T(I) = X + I
      END DO
      R = 0
      DO I = 1, 20000
         R = R + T(20001-I)*MOD(I, 3)
      END DO
      END
E
gfortran -O2 -fopenmp main.f work.f -o before || exit 2
restructure gfortran -O2 main.f work.f -o launched || exit 2
restructure --in-place main.f work.f && gfortran -O2 -fopenmp main.f work.f -o rewritten || exit 2
want=$(./before)
for p in rewritten launched; do
    for try in 1 2 3; do
        got=$(./$p)
        [ "$got" = "$want" ] || fail "$p program prints" $got "not" $want": threads share a local array"
    done
done
