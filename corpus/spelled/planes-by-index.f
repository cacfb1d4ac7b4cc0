C     Diffusion between two planes of one array, whose numbers swap.
      SUBROUTINE DIFFUS(N, NPAIRS, U)
      DOUBLE PRECISION U(N,N,2)
      IOLD = 1
      INEW = 2
      DO 20 IT = 1, 2*NPAIRS
         DO 10 J = 2, N - 1
         DO 10 I = 2, N - 1
   10    U(I,J,INEW) = 0.6D0*U(I,J,IOLD) + 0.1D0*(U(I-1,J,IOLD)
     &      + U(I+1,J,IOLD) + U(I,J-1,IOLD) + U(I,J+1,IOLD))
         IOLD = INEW
         INEW = 3 - INEW
   20 CONTINUE
      END
C     --- plain ---
      SUBROUTINE DIFFUS(N, NPAIRS, U)
      DOUBLE PRECISION U(N,N,2)
      CALL FLAT(N, NPAIRS, U(1,1,1), U(1,1,2))
      END
      SUBROUTINE FLAT(N, NPAIRS, U, V)
      DOUBLE PRECISION U(N,N), V(N,N)
      DO 30 IT = 1, NPAIRS
         DO 10 J = 2, N - 1
         DO 10 I = 2, N - 1
   10    V(I,J) = 0.6D0*U(I,J)
     &      + 0.1D0*(U(I-1,J) + U(I+1,J) + U(I,J-1) + U(I,J+1))
         DO 20 J = 2, N - 1
         DO 20 I = 2, N - 1
   20    U(I,J) = 0.6D0*V(I,J)
     &      + 0.1D0*(V(I-1,J) + V(I+1,J) + V(I,J-1) + V(I,J+1))
   30 CONTINUE
      END
C     --- driver --- 2999 x 2999 x 2
      SUBROUTINE RUN(N, A, B, C)
      DOUBLE PRECISION A(*), B(*), C(*)
      CALL DIFFUS(N, 48, A)
      END
