C     A sum of some elements, into an argument.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      DO I = 1, N
         IF (Y(I) .GT. 0) ALPHA = ALPHA + X(I)*Y(I)
      END DO
      END
