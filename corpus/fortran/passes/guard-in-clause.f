C     With the cost model on, these keep one copy: a clause holds the
C     guard, or the loop as written runs the last iteration.
      SUBROUTINE SHIFT(N, K, A)
      DOUBLE PRECISION A(*), T
      IF (K .GT. 1000) GO TO 5
      A(1) = 2
C     expect: conditional by threads
    5 DO 10 I = 1, N
         T = A(I+K)
         DO 10 J = 1, 2000
            T = 0.5D0*T + 1/T
            A(I+40) = T + A(I+K)/1024
   10 CONTINUE
      END

      SUBROUTINE STEPS(N, K, A)
      DOUBLE PRECISION A(*), T
      DO 20 L = 1, 2
      A(1) = A(N) + A(1)
C     expect: conditional by threads
      DO 20 I = 2, N
         T = A(I+K)
         DO 10 J = 1, 2000
   10    T = 0.5D0*T + 1/T
   20 A(I+40) = T + A(I+K)
      END

      SUBROUTINE FLIP(M, N, A, W, S)
      DOUBLE PRECISION A(M,N), W(*), S
      DO 30 L = 1, 2
      A(1,1) = A(M,N) + S
C     expect: conditional by threads, protect
      DO 30 J = 1,
     &          N
         DO 10 I = 1, M
   10    W(I) = A(I,J)
         DO 20 I = 1, M
            A(I,J) = W(M+1-I)
   20    S = S + W(I)
   30 CONTINUE
      END
C     --- driver ---
      PROGRAM DRIVER
      DOUBLE PRECISION A(40000), W(200), S
      DO 20 K = 0, 78, 13
         DO 10 I = 1, 40000
   10    A(I) = 1 + MOD(I, 7)
         CALL SHIFT(30, K, A)
         CALL STEPS(30, K, A)
         PRINT *, A(1), A(41), A(55), A(70)
         S = 0
         CALL FLIP(200, 1 + 2*K, A, W, S)
         PRINT *, S, W(1), W(200), A(1), A(400)
   20 CONTINUE
      END
