C     Forward substitution, whose result stays in a register.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      DO I = 2, N + 1
         Y(I) = Z(I)*(X(I) - ALPHA*Y(I-1))/8
      END DO
      END
