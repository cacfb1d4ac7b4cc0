C     An update that stops at a sentinel.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      DO I = 1, N
         IF (X(I) .LT. 0) RETURN
         Y(I) = Y(I) + ALPHA*X(I)
      END DO
      END
