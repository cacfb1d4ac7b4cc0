C     Jacobi's iteration: a routine relaxes one column, and another
C     copies it back.
      SUBROUTINE JACOBI(N, NITER, U, UNEW, F)
      DOUBLE PRECISION U(N,N), UNEW(N,N), F(N,N)
      DO 30 ITER = 1, NITER
         DO 10 J = 2, N - 1
   10    CALL RELAX(N, U(1,J-1), U(1,J), U(1,J+1), F(1,J), UNEW(1,J))
         DO 20 J = 2, N - 1
   20    CALL VCOPY(N - 2, UNEW(2,J), U(2,J))
   30 CONTINUE
      END
      SUBROUTINE RELAX(N, WEST, HERE, EAST, F, OUT)
      DOUBLE PRECISION WEST(N), HERE(N), EAST(N), F(N), OUT(N)
      DO 10 I = 2, N - 1
   10 OUT(I) = 0.25D0*(HERE(I-1) + HERE(I+1) + WEST(I) + EAST(I) + F(I))
      END
      SUBROUTINE VCOPY(N, FROM, TO)
      DOUBLE PRECISION FROM(N), TO(N)
      DO 10 I = 1, N
   10 TO(I) = FROM(I)
      END
C     --- plain ---
      SUBROUTINE JACOBI(N, NITER, U, UNEW, F)
      DOUBLE PRECISION U(N,N), UNEW(N,N), F(N,N)
      DO 30 ITER = 1, NITER
         DO 10 J = 2, N - 1
         DO 10 I = 2, N - 1
   10    UNEW(I,J) = 0.25D0*(U(I-1,J) + U(I+1,J) + U(I,J-1) + U(I,J+1)
     &      + F(I,J))
         DO 20 J = 2, N - 1
         DO 20 I = 2, N - 1
   20    U(I,J) = UNEW(I,J)
   30 CONTINUE
      END
C     --- driver --- 2500 x 2500
      SUBROUTINE RUN(N, A, B, C)
      DOUBLE PRECISION A(*), B(*), C(*)
      CALL JACOBI(N, 56, A, B, C)
      END
