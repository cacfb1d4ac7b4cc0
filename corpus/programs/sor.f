C     Relaxes Laplace's equation in place. By the maximum principle, no
C     value may leave the range of the boundary's.
      PROGRAM SOR
      PARAMETER (N = 1200, NSWEEP = 100)
      DOUBLE PRECISION U(N,N)
      DO 10 J = 1, N
      DO 10 I = 1, N
         U(I,J) = MOD(I*J, 7)/6.D0
   10 CONTINUE
      CALL RELAX(N, NSWEEP, U)
      PRINT '(A,F14.10)', 'centre', U(N/2,N/2)
      IF (.NOT. (MINVAL(U) .GE. 0 .AND. MAXVAL(U) .LE. 1)) STOP 1
      PRINT '(A)', 'the values are in range'
      END

      SUBROUTINE RELAX(N, NSWEEP, U)
      DOUBLE PRECISION U(N,N)
      DO 10 K = 1, NSWEEP
      DO 10 J = 2, N - 1
      DO 10 I = 2, N - 1
         U(I,J) = 0.25D0*(U(I-1,J) + U(I+1,J) + U(I,J-1) + U(I,J+1))
   10 CONTINUE
      END
