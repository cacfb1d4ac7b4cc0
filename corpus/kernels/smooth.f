C     A running mean, whose halving leaves the recurrence.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      DO I = 1, N
         Y(I+1) = (Y(I) + X(I))/2
      END DO
      END
