C     Each reduction gets harmless values, and values on which another
C     order would change more than the rounding.
      FUNCTION QUOT(N, X)
      REAL X(N)
      QUOT = 1
      I = 0
   10 I = I + 1
      QUOT = QUOT/X(I)
      IF (I .LT. N) GO TO 10
      END
      FUNCTION TOTAL(N, X)
      REAL X(N)
      TOTAL = 0
      I = 1
C     expect: parallel by threads
      DO WHILE (I .LE. N)
         TOTAL = TOTAL - X(I)
         I = I + 1
      END DO
      END
      FUNCTION PEAK(N, X)
      REAL X(N)
      PEAK = X(1)
      DO 10 I = 2, N
         IF (X(I) .LE. PEAK) GO TO 10
         PEAK = X(I)
   10 CONTINUE
      END
      INTEGER FUNCTION NODD(N, X)
      REAL X(N)
      NODD = 0
      T = 0
      DO 10 I = 1, N
         T = T + X(I)
         NODD = NODD + MOD(INT(T), 2)
   10 CONTINUE
      END
      SUBROUTINE ACCUM(N, X)
      REAL X(N)
      DO 10 I = 2, N
   10 X(I) = X(I-1) + X(I)
      END
C     --- driver ---
      PROGRAM MAIN
      PARAMETER (N = 8000)
      REAL X(N)
      X = 1
      X(N) = 4
      PRINT *, QUOT(N, X), TOTAL(N, X), PEAK(N, X), NODD(N, X)
      X(1::2) = 1024
      X(2::2) = 1/1024.
      PRINT *, QUOT(N, X)
      X(1::2) = 100001
      X(2::2) = -100001.125
      PRINT *, TOTAL(N, X)
      X(1::2) = 3E38
      X(2::2) = -3E38
      PRINT *, TOTAL(N, X)
      X(:N/2) = 1E36
      X(N/2+1:) = -1E36
      PRINT *, TOTAL(N, X) .LT. -HUGE(X)
      Z = 0
      X(N-5) = Z/Z
      PRINT *, PEAK(N, X), ISNAN(PEAK(N-5, X))
      X = 0.1
      PRINT *, NODD(N, X)
      X(2::2) = 0
      CALL ACCUM(N, X)
      PRINT *, COUNT(X(2:) .LT. X(:N-1))
      END
