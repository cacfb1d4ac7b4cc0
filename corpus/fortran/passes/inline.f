C     Nests whose work is in column routines, and twins whose routines
C     differ in one point.
      SUBROUTINE ELIMIN(N, LDA, A, B, C)
      DOUBLE PRECISION A(LDA,*), B(*), C(LDA,*)
C     expect: serial by inline, reroll, pack
      DO 20 K = 1, N - 1
         DO 10 I = K + 1, N
   10    C(I,K) = -C(I,K)/C(K,K)
         DO 20 J = K + 1, N
            CALL AXPY(N - K, C(K,J), C(K+1,K), 1, C(K+1,J), 1)
   20 CONTINUE
      END
      SUBROUTINE AXPY(N, T, X, INCX, Y, INCY)
      DOUBLE PRECISION T, X(*), Y(*)
      IF (N .LE. 0 .OR. T .EQ. 0) RETURN
      IF (INCX .EQ. 1 .AND. INCY .EQ. 1) GO TO 20
      IX = 1
      IY = 1
      DO 10 I = 1, N
         Y(IY) = Y(IY) + T*X(IX)
         IX = IX + INCX
   10 IY = IY + INCY
      RETURN
   20 M = MOD(N, 2)
      IF (M .EQ. 1) GO TO 25
      GO TO 35
   25 DO 30 I = 1, M
   30 Y(I) = Y(I) + T*X(I)
   35 DO 40 I = M + 1, N, 2
         Y(I) = Y(I) + T*X(I)
         Y(I+1) = Y(I+1) + T*X(I+1)
   40 CONTINUE
      END
C     The unrolled loop has a slip, and no loop cleans up.
      SUBROUTINE SLIPS(N, LDA, A, B, C)
      DOUBLE PRECISION A(LDA,*), B(LDA,*), C(LDA,*)
      DO 10 K = 1, N
      DO 10 J = 1, N
         CALL PAIRS(N, B(K,J), A(1,K), C(1,J))
   10 CONTINUE
      END
      SUBROUTINE PAIRS(N, T, X, Y)
      DOUBLE PRECISION T, X(*), Y(*)
      DO 10 I = 1, N, 2
         Y(I) = Y(I) + T*X(I)
         Y(I+1) = Y(I+1) + T*X(I)
   10 CONTINUE
      DO 20 I = 1, N, 2
         Y(I) = Y(I) + X(I)
         Y(I+1) = Y(I+1) + X(I+1)
   20 CONTINUE
      END
      SUBROUTINE BYCOLS(N, LDA, A, B, C)
      DOUBLE PRECISION A(LDA,*), B(LDA,*), C(LDA,*)
C     expect: conditional by inline, pack
      DO 10 J = 1, N
         CALL TIMES(N, LDA, A, B(1,J), C(1,J))
   10 CONTINUE
      END
      SUBROUTINE TIMES(N, LDA, A, X, Y)
      DOUBLE PRECISION A(LDA,*), X(N), Y(N), W(100)
      DO 10 I = 1, N
   10 W(I) = 0
      DO 20 K = 1, N
      DO 20 I = 1, N
   20 W(I) = W(I) + A(I,K)*X(K)
      DO 30 I = 1, N
   30 Y(I) = W(I)
      END
C     The work array keeps its values from call to call.
      SUBROUTINE SAVED(N, LDA, A, B, C)
      DOUBLE PRECISION A(LDA,*), B(LDA,*), C(LDA,*)
C     expect: exactly serial
      DO 10 J = 1, N
         CALL TOTALS(N, LDA, A, B(1,J), C(1,J))
   10 CONTINUE
      END
      SUBROUTINE TOTALS(N, LDA, A, X, Y)
      DOUBLE PRECISION A(LDA,*), X(N), Y(N), W(100)
      DATA W /100*0D0/
      DO 20 K = 1, N
      DO 20 I = 1, N
   20 W(I) = W(I) + A(I,K)*X(K)
      DO 30 I = 1, N
   30 Y(I) = W(I)
      END
C     The test of a column is changed by the loop that it guards.
      SUBROUTINE MASKED(N, LDA, A, B, C)
      DOUBLE PRECISION A(LDA,*), B(LDA,*), C(LDA,*)
      DO 20 K = 1, N
      DO 20 J = 1, N
         IF (C(K,J) .GT. 0) THEN
            DO 10 I = K, N
   10       C(I,J) = C(I,J) - A(I,K)*B(K,J)
         END IF
   20 CONTINUE
      END
      SUBROUTINE MARCH(N, LDA, A, B, C)
      DOUBLE PRECISION A(N,N), B(*), C(N,N)
C     expect: serial by inline, tile
      DO 10 IT = 1, N/3
         CALL RELAX(N, A, C)
         CALL MOVE(N*N, C, A)
   10 CONTINUE
      END
      SUBROUTINE RELAX(N, U, V)
      DOUBLE PRECISION U(N,N), V(*)
      DO 10 J = 2, N - 1
      DO 10 I = 2, N - 1
   10 V(LOCATE(N, I, J)) = (U(I-1,J) + U(I,J-1) + U(I,J+1))/4
      END
      FUNCTION LOCATE(N, I, J)
      LOCATE = (J - 1)*N + I
      END
      SUBROUTINE MOVE(N, X, Y)
      DOUBLE PRECISION X(N), Y(N)
      DO 10 I = 1, N
   10 Y(I) = X(I)
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION A(40,40), B(40,40), C(40,40), S
      INTEGER NV(5)
      DATA NV /0, 1, 2, 10, 37/
      DO 30 IR = 1, 6
      DO 30 IN = 1, 5
         N = NV(IN)
         DO 10 J = 1, 40
         DO 10 I = 1, 40
            A(I,J) = MOD(I*37 + J*5, 19) - 6
            B(I,J) = MOD(I*11 + J*J, 23) - 9
            C(I,J) = MOD(I*I + J*3, 7) - 3
   10    IF (I .EQ. J) C(I,J) = 200
         IF (IR .EQ. 1) CALL ELIMIN(N, 40, A, B, C)
         IF (IR .EQ. 2) CALL SLIPS(N, 40, A, B, C)
         IF (IR .EQ. 3) CALL BYCOLS(N, 40, A, B, C)
         IF (IR .EQ. 4) CALL SAVED(N, 40, A, B, C)
         IF (IR .EQ. 5) CALL MASKED(N, 40, A, B, C)
         IF (IR .EQ. 6) CALL MARCH(N, 40, A, B, C)
         S = 0
         DO 20 J = 1, 40
         DO 20 I = 1, 40
   20    S = S + (A(I,J) + 3*C(I,J))*(MOD(I*43 + J, 251) + 1)
         PRINT *, IR, N, S
   30 CONTINUE
      END
