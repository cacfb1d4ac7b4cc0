C     A minimum and a maximum together.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*), HI, LO
      HI = Y(1)
      LO = Y(1)
      DO I = 2, N
         IF (Y(I) .GT. HI) HI = Y(I)
         IF (Y(I) .LT. LO) LO = Y(I)
      END DO
      ALPHA = HI - 2*LO
      END
