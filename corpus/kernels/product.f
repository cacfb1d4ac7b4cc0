C     A matrix product, whose outer loops are unrolled.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(N,8), Y(8,8), Z(N,8)
      DO J = 1, 8
         DO I = 1, N
            DO K = 1, 8
               Z(I,J) = Z(I,J) + X(I,K)*Y(K,J)
            END DO
         END DO
      END DO
      END
