C     A filter of twelve taps, whose inner loop is written out.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*), T
      DO I = 1, N
         T = 0
         DO K = 1, 12
            T = T + Z(K)*X(I+K)
         END DO
         Y(I) = T
      END DO
      END
