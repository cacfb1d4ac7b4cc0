C     A sum of squares, which needs partial sums.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      DO I = 1, N
         ALPHA = ALPHA + (X(I) - Y(I))**2
      END DO
      END
