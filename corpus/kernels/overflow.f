C     A heavy arm that hardly ever runs, and so stays a branch.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      DO I = 1, N
         IF (X(I) .GT. 1D30) THEN
            Y(I) = SQRT(X(I))/Z(I) + ALPHA/X(I)
         ELSE
            Y(I) = X(I)*Z(I)
         END IF
      END DO
      END
