C     A second difference, which loads each element once.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      DO I = 2, N + 1
         Y(I) = X(I-1) - 2*X(I) + X(I+1)
      END DO
      END
