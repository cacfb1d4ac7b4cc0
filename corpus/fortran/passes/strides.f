C     Strides, counters and lengths that only the run knows. The driver
C     tries values on both sides of each test.
      SUBROUTINE LINES(N, M, INC, JUMP, LEN, X, W)
      DOUBLE PRECISION X(-2000:*), W(*)
      INTEGER LEN(N)
C     expect: conditional by threads
      DO 20 L = 1, N
         DO 10 I = 1, M
            K = (L-1)*JUMP + (I-1)*INC
            X(K) = X(K)/2 + L + I
   10    CONTINUE
   20 CONTINUE
      END
      SUBROUTINE BLOCKS(N, M, INC, JUMP, LEN, X, W)
      DOUBLE PRECISION X(*), W(*)
      INTEGER LEN(N)
C     expect: conditional by inspect
      DO 20 L = 1, N
         DO 10 I = 1, LEN(L) + INC
            K = LEN(L)/8 + 6*L + I
            X(K) = X(K)/2 + L
   10    CONTINUE
   20 CONTINUE
      END
      SUBROUTINE QUADS(N, M, INC, JUMP, LEN, X, W)
      DOUBLE PRECISION X(*), W(*)
      INTEGER LEN(N)
      NX = 0
C     expect: parallel by induction
      DO 10 I = 1, N
         DO 10 J = 1, I
            DO 10 K = 1, I
               LMAX = K
               IF (K .EQ. I) LMAX = J
               DO 10 L = 1, LMAX
                  NX = NX + 1
                  X(NX) = X(NX) + I + 2*J + 3*K + 4*L
   10 CONTINUE
      W(1) = NX
      END
      SUBROUTINE RAGGED(N, M, INC, JUMP, LEN, X, W)
      DOUBLE PRECISION X(*), W(*)
      INTEGER LEN(N)
      K = 0
C     expect: conditional by induction, inspect
      DO 20 L = 1, N
         DO 10 I = 1, LEN(L) - 1
            K = K + 1
            X(K) = X(K)/2 + L
   10    CONTINUE
   20 CONTINUE
      W(1) = K
      END
      SUBROUTINE STEERS(N, M, INC, JUMP, LEN, X, W)
      DOUBLE PRECISION X(*), W(*)
      INTEGER LEN(N)
      K = 0
C     expect: exactly serial
      DO 20 L = 1, N
         DO 10 I = 1, LEN(L) - MOD(K, 3)
            K = K + 1
            X(K) = X(K)/2 + L
   10    CONTINUE
   20 CONTINUE
      END
      SUBROUTINE SHRINK(N, M, INC, JUMP, LEN, X, W)
      DOUBLE PRECISION X(N,*), W(*)
      INTEGER LEN(N)
C     expect: parallel by privatize
      DO 30 L = 1, N
         DO 10 I = L, N
            W(I) = X(I,L) + L
   10    CONTINUE
         DO 20 I = L, N
            X(I,L) = W(I) - W(N+L-I)/2
   20    CONTINUE
   30 CONTINUE
      END
      SUBROUTINE KEEPS(N, M, INC, JUMP, LEN, X, W)
      DOUBLE PRECISION X(N,*), W(*)
      INTEGER LEN(N)
C     expect: exactly serial
      DO 30 L = 2, N
         DO 10 I = L, N
            W(I) = X(I,L) + W(I-1)/2
   10    CONTINUE
   30 CONTINUE
      END
      SUBROUTINE PIVOT(N, M, INC, JUMP, LEN, X, W)
      DOUBLE PRECISION X(*), W(*)
      INTEGER LEN(N)
C     A test that two variables agree would seldom pass.
C     expect: exactly serial
      DO 10 L = 1, N
         IF (INC .NE. JUMP) X(L+1) = X(L)/2 + W(L)
         W(L+1) = X(L+1) + 1
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      EXTERNAL LINES, BLOCKS, QUADS, RAGGED, STEERS, SHRINK, KEEPS
      EXTERNAL PIVOT
      CALL TRY(LINES)
      CALL TRY(BLOCKS)
      CALL TRY(QUADS)
      CALL TRY(RAGGED)
      CALL TRY(STEERS)
      CALL TRY(SHRINK)
      CALL TRY(KEEPS)
      CALL TRY(PIVOT)
      END
      SUBROUTINE TRY(RUN)
      DOUBLE PRECISION X(4000), W(20), S
      INTEGER LEN(20), INCS(10), JUMPS(10)
      EXTERNAL RUN
      DATA INCS  / 1,  1,  2, 2, 9, 8, 0, -1, -1, 1/
      DATA JUMPS / 4,  3,  7, 6, 1, 1, 1,  4,  3, 0/
      DO 30 N = 0, 9, 3
         DO 30 K = 1, 10
            DO 10 I = 1, 4000
               X(I) = MOD(37*I + I/7, 19) - 6
               W(MOD(I,20)+1) = MOD(I, 7)
               LEN(MOD(I,20)+1) = MOD(I*K, 7)
   10       CONTINUE
            CALL RUN(N, 4, INCS(K), JUMPS(K), LEN, X, W)
            S = 0
            DO 20 I = 1, 4000
               S = S + (X(I) + W(MOD(I,20)+1))*(MOD(I,251) + 1)
   20       CONTINUE
            PRINT *, N, K, S
   30 CONTINUE
      END
