C     A Cholesky factorization that calls an unrolled dot product.
      SUBROUTINE CHOLES(A, LDA, N)
      DOUBLE PRECISION A(LDA,*), DOTPRD, S, T
      DO 20 J = 1, N
         S = 0
         DO 10 K = 1, J - 1
            T = A(K,J) - DOTPRD(K - 1, A(1,K), A(1,J))
            T = T/A(K,K)
            A(K,J) = T
            S = S + T*T
   10    CONTINUE
         A(J,J) = SQRT(A(J,J) - S)
   20 CONTINUE
      END
      DOUBLE PRECISION FUNCTION DOTPRD(N, X, Y)
      DOUBLE PRECISION X(*), Y(*), SUM
      SUM = 0
      M = MOD(N, 3)
      IF (M .EQ. 0) GO TO 20
      DO 10 I = 1, M
   10 SUM = SUM + X(I)*Y(I)
   20 MP1 = M + 1
      DO 30 I = MP1, N, 3
   30 SUM = SUM + X(I)*Y(I) + X(I+1)*Y(I+1) + X(I+2)*Y(I+2)
      DOTPRD = SUM
      END
C     --- plain ---
      SUBROUTINE CHOLES(A, LDA, N)
      DOUBLE PRECISION A(LDA,*)
      DO 30 J = 1, N
         DO 15 K = 1, J - 1
            DO 10 I = 1, K - 1
   10       A(K,J) = A(K,J) - A(I,K)*A(I,J)
   15    A(K,J) = A(K,J)/A(K,K)
         DO 20 K = 1, J - 1
   20    A(J,J) = A(J,J) - A(K,J)*A(K,J)
   30 A(J,J) = SQRT(A(J,J))
      END
C     --- driver --- 1700 x 1700
      SUBROUTINE RUN(N, A, B, C)
      DOUBLE PRECISION A(N,N), B(*), C(*)
      DO 10 I = 1, N
   10 A(I,I) = 2*N
      CALL CHOLES(A, N, N)
      END
