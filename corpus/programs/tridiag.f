C     Solves a tridiagonal system along each row of a grid, which is the
C     wrong order for Fortran's arrays, and checks the residual.
      PROGRAM TRIDIA
      PARAMETER (N = 1500)
      DOUBLE PRECISION B(N,N), X(N,N), W(N,N), WORST
      DO 10 J = 1, N
      DO 10 I = 1, N
         B(I,J) = MOD(I + 5*J, 13) + 1
   10 CONTINUE
      DO 20 K = 1, 20
         CALL SOLVE(N, 2 + 1.D0/K, B, W, X)
   20 CONTINUE
      WORST = 0
      DO 30 J = 2, N - 1
      DO 30 I = 1, N
         WORST = MAX(WORST,
     &      ABS(2.05D0*X(I,J) - X(I,J-1) - X(I,J+1) - B(I,J)))
   30 CONTINUE
      PRINT '(A,F14.8)', 'centre', X(N/2,N/2)
      IF (.NOT. WORST .LT. 1D-9) STOP 1
      PRINT '(A)', 'the residual is small'
      END

      SUBROUTINE SOLVE(N, D, B, W, X)
      DOUBLE PRECISION D, B(N,N), W(N,N), X(N,N)
      DO 30 I = 1, N
         W(I,1) = 1/D
         X(I,1) = B(I,1)/D
         DO 10 J = 2, N
            W(I,J) = 1/(D - W(I,J-1))
            X(I,J) = (B(I,J) + X(I,J-1))*W(I,J)
   10    CONTINUE
         DO 20 J = N - 1, 1, -1
            X(I,J) = X(I,J) + W(I,J)*X(I,J+1)
   20    CONTINUE
   30 CONTINUE
      END
