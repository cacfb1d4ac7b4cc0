C     Two branches that become conditional moves.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      DO I = 1, N
         Z(I) = X(I) - Y(I)
         IF (Z(I) .GT. ALPHA) Z(I) = ALPHA
         IF (Z(I) .LT. 0) Z(I) = 0
      END DO
      END
