C     LU factorization in LINPACK's style: each column is updated by a
C     routine with increments and an unrolled loop.
      SUBROUTINE FACTOR(A, LDA, N)
      DOUBLE PRECISION A(LDA,*), T
      DO 20 K = 1, N - 1
         DO 5 I = K + 1, N
    5    A(I,K) = A(I,K)/A(K,K)
         DO 10 J = K + 1, N
            T = -A(K,J)
            CALL ADDCOL(N - K, T, A(K+1,K), 1, A(K+1,J), 1)
   10    CONTINUE
   20 CONTINUE
      END
      SUBROUTINE ADDCOL(N, S, X, INCX, Y, INCY)
      DOUBLE PRECISION S, X(*), Y(*)
      IF (N .LE. 0) RETURN
      IF (INCX .EQ. 1 .AND. INCY .EQ. 1) GO TO 20
      IX = 1
      IY = 1
      IF (INCX .LT. 0) IX = (1 - N)*INCX + 1
      IF (INCY .LT. 0) IY = (1 - N)*INCY + 1
      DO 10 I = 1, N
         Y(IY) = Y(IY) + S*X(IX)
         IX = IX + INCX
         IY = IY + INCY
   10 CONTINUE
      RETURN
   20 M = MOD(N, 4)
      DO 30 I = 1, M
   30 Y(I) = Y(I) + S*X(I)
      IF (N .LT. 4) RETURN
      DO 40 I = M + 1, N, 4
         Y(I) = Y(I) + S*X(I)
         Y(I+1) = Y(I+1) + S*X(I+1)
         Y(I+2) = Y(I+2) + S*X(I+2)
         Y(I+3) = Y(I+3) + S*X(I+3)
   40 CONTINUE
      END
C     --- plain ---
      SUBROUTINE FACTOR(A, LDA, N)
      DOUBLE PRECISION A(LDA,*)
      DO 20 K = 1, N - 1
         DO 5 I = K + 1, N
    5    A(I,K) = A(I,K)/A(K,K)
         DO 10 J = K + 1, N
         DO 10 I = K + 1, N
   10    A(I,J) = A(I,J) - A(I,K)*A(K,J)
   20 CONTINUE
      END
C     --- driver --- 1700 x 1700
      SUBROUTINE RUN(N, A, B, C)
      DOUBLE PRECISION A(N,N), B(*), C(*)
      DO 10 I = 1, N
   10 A(I,I) = 2*N
      CALL FACTOR(A, N, N)
      END
