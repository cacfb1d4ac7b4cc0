C     Stores to places that may repeat, and so keep their order.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      DO I = 1, N
         Z(MAP(I)) = ALPHA*X(I)
      END DO
      END
