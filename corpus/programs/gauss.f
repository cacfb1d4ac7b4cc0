C     Solves a dense linear system by Gaussian elimination with partial
C     pivoting. The right-hand side is made from a known solution.
      PROGRAM GAUSS
      INTEGER N, I, J, ISEED
      PARAMETER (N = 1800)
      DOUBLE PRECISION A(N,N+1), WORST
      COMMON /SYSTEM/ A
      ISEED = 1
      DO 20 J = 1, N
         DO 10 I = 1, N
            ISEED = MOD(1103*ISEED + 4721, 1048573)
            A(I,J) = ISEED/1048573D0 - 0.5D0
   10    CONTINUE
         A(J,J) = A(J,J) + 30
         A(J,N+1) = 0
   20 CONTINUE
C     Unknown number J is to come out as J.
      DO 30 J = 1, N
         CALL ADDMUL(N, DBLE(J), A(1,J), A(1,N+1))
   30 CONTINUE
      CALL REDUCE(N, A)
      CALL BACKUP(N, A, A(1,N+1))
      WORST = 0
      DO 40 I = 1, N
         WORST = MAX(WORST, ABS(A(I,N+1) - I))
   40 CONTINUE
      WRITE (*,'(A,F14.8)') ' LAST PIVOT', A(N,N)
      IF (.NOT. WORST .LT. 1D-6) STOP 1
      WRITE (*,'(A)') ' THE SOLUTION IS RIGHT'
      END

C     Makes A upper triangular. Its last column is the right-hand side.
      SUBROUTINE REDUCE(N, A)
      INTEGER N, I, J, K, IPIV
      DOUBLE PRECISION A(N,N+1), BIG, T
      DO 50 K = 1, N - 1
         IPIV = K
         BIG = 0
         DO 10 I = K, N
            IF (ABS(A(I,K)) .GT. BIG) THEN
               BIG = ABS(A(I,K))
               IPIV = I
            END IF
   10    CONTINUE
         DO 20 J = K, N + 1
            T = A(IPIV,J)
            A(IPIV,J) = A(K,J)
            A(K,J) = T
   20    CONTINUE
         DO 40 J = K + 1, N + 1
            T = -A(K,J)/A(K,K)
            CALL ADDMUL(N - K, T, A(K+1,K), A(K+1,J))
   40    CONTINUE
   50 CONTINUE
      END

C     Back substitution: overwrites B with the solution.
      SUBROUTINE BACKUP(N, A, B)
      INTEGER N, K
      DOUBLE PRECISION A(N,N), B(N)
      DO 10 K = N, 1, -1
         B(K) = B(K)/A(K,K)
         CALL ADDMUL(K - 1, -B(K), A(1,K), B)
   10 CONTINUE
      END

      SUBROUTINE ADDMUL(N, T, X, Y)
      INTEGER N, I
      DOUBLE PRECISION T, X(*), Y(*)
      DO 10 I = 1, N
         Y(I) = Y(I) + T*X(I)
   10 CONTINUE
      END
