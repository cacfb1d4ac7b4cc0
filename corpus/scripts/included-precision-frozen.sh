# The output may be compiled with another included file, which gives its variables another type.
cat > total.f <<'E'
      SUBROUTINE TOTAL(N, X, T)
      INCLUDE 'precision.h'
      DIMENSION X(N)
      T = 0
      DO I = 1, N
         T = T + X(I)
      END DO
      END
E
cat > main.f <<'E'
      INCLUDE 'precision.h'
      DIMENSION X(1000)
      X = 1 + 1D-8
      CALL TOTAL(1000, X, T)
      PRINT '(F14.8)', T
      END
E
echo '      IMPLICIT REAL (A-H,O-Z)' > precision.h
restructure total.f -o out.f || exit 2
echo '      IMPLICIT DOUBLE PRECISION (A-H,O-Z)' > precision.h
gfortran -O2 main.f total.f -o before && gfortran -O2 -fopenmp main.f out.f -o after || exit 2
want=$(./before) got=$(./after)
[ "$got" = "$want" ] || fail "in double precision the sum is" $got "not" $want
