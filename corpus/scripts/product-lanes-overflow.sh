# The running product stays near 1, but that of every second factor overflows and that of the others underflows.
cat > det.f <<'E'
      SUBROUTINE DETERM(N, D, DET)
      DOUBLE PRECISION D(N), DET
      DET = 1
      DO I = 1, N
         DET = DET*D(I)
      END DO
      END
E
cat > main.f <<'E'
      DOUBLE PRECISION D(2000), DET
      DO I = 1, 2000
         D(I) = 2D0**(20*MOD(I, 2) - 10)
      END DO
      CALL DETERM(2000, D, DET)
      PRINT *, DET
      END
E
gfortran -c main.f && gfortran -O2 det.f main.o -o before && restructure gfortran -O2 det.f main.o -o after || exit 2
want=$(./before) got=$(./after)
[ "$got" = "$want" ] || fail "the product of a diagonal is" $got "not" $want
