C     Calls of an ENTRY, and recursion. Each twin differs in one point.
      SUBROUTINE EACH(N, M, A, B)
      DOUBLE PRECISION A(N,M), B(N,M), DEEP
C     expect: conditional
      DO 10 J = 1, M
         CALL TIMES(N, A(1,J), B(1,J))
         CALL PLUS(B(1,J), N, A(1,J))
   10 CONTINUE
C     expect: exactly serial
      DO 20 J = 1, M
         CALL TALLY(N, A(1,J))
   20 CONTINUE
C     expect: parallel
      DO 30 J = 1, M
         B(1,J) = DEEP(MOD(J,7), A(2,J))
   30 CONTINUE
C     expect: exactly serial
      DO 40 J = 1, M
         CALL DOWN(MOD(J,5), B(2,J))
   40 CONTINUE
      END
      SUBROUTINE TIMES(N, X, Y)
      DOUBLE PRECISION X(N), Y(N), TOTAL
      SAVE TOTAL
      DATA TOTAL /0D0/
      DO 10 I = 1, N
   10 Y(I) = X(I)*Y(I)
      RETURN
      ENTRY TALLY(N, Y)
      TOTAL = TOTAL + Y(1)
      Y(2) = TOTAL
      GO TO 30
      ENTRY PLUS(X, N, Y)
      DO 20 I = 1, N
   20 Y(I) = Y(I) + X(I)
   30 Y(N) = Y(N) + 1
      END
      RECURSIVE FUNCTION DEEP(K, X) RESULT(Y)
      DOUBLE PRECISION X, Y
      Y = X
      IF (K .GT. 0) Y = DEEP(K-1, X+1) + K
      END
      RECURSIVE SUBROUTINE DOWN(K, X)
      DOUBLE PRECISION X
      COMMON /DEPTH/ NLEAF
      IF (K .GT. 0) THEN
         CALL DOWN(K-1, X)
      ELSE
         NLEAF = NLEAF + 1
         X = X + NLEAF
      END IF
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION A(6000), B(6000), S
      COMMON /DEPTH/ NLEAF
      NLEAF = 0
      DO 10 I = 1, 6000
         A(I) = MOD(7*I,19) - 9
         B(I) = MOD(5*I,13) - 6
   10 CONTINUE
      CALL EACH(30, 200, A, B)
      S = 0
      DO 20 I = 1, 6000
         S = S + (A(I) + 3*B(I))*(MOD(I,251)+1)
   20 CONTINUE
      PRINT *, S
      END
