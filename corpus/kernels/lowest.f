C     The place of the least element, whose value no variable holds.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      M = 1
      DO I = 2, N
         IF (Y(I) .LT. Y(M)) M = I
      END DO
      ALPHA = M
      END
