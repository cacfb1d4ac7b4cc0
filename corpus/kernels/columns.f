C     Five columns times a vector: the outer loop is jammed whole.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      DO J = 1, 5
         DO I = 1, N
            Y(I) = Y(I) + X(I+(J-1)*N)*Z(J)
         END DO
      END DO
      END
