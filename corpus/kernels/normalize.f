C     A square root and a division, which hold their units.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      DO I = 1, N
         Z(I) = X(I)/SQRT(X(I)**2 + Y(I)**2)
      END DO
      END
