C     The greatest magnitude, by the intrinsic, into an argument.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      DO I = 1, N
         ALPHA = MAX(ALPHA, ABS(Y(I)))
      END DO
      END
