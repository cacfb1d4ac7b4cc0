C     A search that leaves early.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      DO 10 I = 1, N
         IF (X(I) .LT. ALPHA) GO TO 20
   10 CONTINUE
   20 ALPHA = I
      END
