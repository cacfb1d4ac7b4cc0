# Terms of alternating sign cancel in order. Lanes that each get one sign lose the digits,
# unless they are wider than the sum. A reordered sum must be about as near the exact one as the original.
cat > total.f <<'E'
      FUNCTION TOTAL(N, X)
      REAL X(N)
      TOTAL = 0
      DO I = 1, N
         TOTAL = TOTAL + X(I)
      END DO
      END
E
cat > main.f <<'E'
      PARAMETER (N = 2000000)
      REAL X(N)
      DO I = 1, N, 2
         X(I) = 1000 + MOD(I, 7)
         X(I+1) = -X(I) - 0.125
      END DO
      PRINT *, NINT(TOTAL(N, X))
      END
E
gfortran -c main.f && gfortran -O2 total.f main.o -o before &&
    restructure gfortran -O2 total.f main.o -o after || exit 2
want=$(./before) got=$(OMP_NUM_THREADS=2 ./after)
(((got - want) ** 2 <= 1)) || fail "the sum is" $got "not" $want
