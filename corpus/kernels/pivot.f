C     The place of the greatest magnitude, by GO TO as in the BLAS.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*), T
      K = 1
      T = ABS(Y(1))
      DO 10 I = 2, N
         IF (ABS(Y(I)) .LE. T) GO TO 10
         K = I
         T = ABS(Y(I))
   10 CONTINUE
      ALPHA = T + K
      END
