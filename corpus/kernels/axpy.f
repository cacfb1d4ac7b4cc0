C     The loop of the BLAS's DAXPY.
      SUBROUTINE KERNEL(N, ALPHA, X, Y, Z, MAP)
      INTEGER N, MAP(N)
      DOUBLE PRECISION ALPHA, X(*), Y(*), Z(*)
      DO I = 1, N
         Y(I) = Y(I) + ALPHA*X(I)
      END DO
      END
