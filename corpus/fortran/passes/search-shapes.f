C     Searches in both directions, however their tests are spelled. In
C     SKIPS the index can step past the value that ends the loop.
      SUBROUTINE S1(N, X, T, K)
      DOUBLE PRECISION X(N), T
      K = N + 1
C     expect: conditional by search
   10 K = K - 1
      IF (K .LT. 1) GO TO 20
      IF (X(K) .LT. T) GO TO 10
   20 CONTINUE
      END
      SUBROUTINE S2(N, X, T, K)
      DOUBLE PRECISION X(N), T
C     expect: conditional by search
      DO 10 K = N, 1, -1
         IF (X(K) .GE. T) RETURN
   10 CONTINUE
      END
      SUBROUTINE S3(N, X, T, K)
      DOUBLE PRECISION X(N), T
      K = N
C     expect: conditional by search
      DO WHILE (K .GE. 1)
         IF (X(K) .GT. T) EXIT
         K = K - 1
      END DO
      END
      SUBROUTINE S4(N, X, T, L)
      DOUBLE PRECISION X(N), T
      K = N + 1
C     expect: conditional by search
   10 K = K - 1
      IF (K .EQ. 0) GO TO 20
      IF (X(K) .GE. T) GO TO 20
      GO TO 10
   20 L = K
      END
      SUBROUTINE S5(N, X, T, L)
      DOUBLE PRECISION X(N), T
      K = N + 1
C     expect: conditional by search
   10 K = K - 1
      IF (X(K) .LT. T .AND. K .GT. 1) GO TO 10
      L = K
      END
      SUBROUTINE S6(N, X, T, L)
      DOUBLE PRECISION X(N), T
      K = 0
C     expect: conditional by search
   10 K = K + 1
      IF (K .GT. N) GO TO 20
      IF (X(K) .LT. T) GO TO 10
   20 L = K
      END
      SUBROUTINE SKIPS(N, X, T, L)
      DOUBLE PRECISION X(N), T
      K = N + 1
C     expect: exactly serial
   10 K = K - 2
      IF (K .EQ. 0) GO TO 20
      IF (K .GT. 0 .AND. X(MAX(K,1)) .LT. T) GO TO 10
   20 L = K
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION X(3000), T
      INTEGER NV(4), K(7)
      DATA NV /1, 2, 77, 3000/
      DO 10 I = 1, 3000
   10 X(I) = MOD(I*I*7 + I, 2999)
      DO 20 IN = 1, 4
      DO 20 IT = 0, 4
         N = NV(IN)
         T = 3000 - 10*IT**4
         CALL S1(N, X, T, K(1))
         CALL S2(N, X, T, K(2))
         CALL S3(N, X, T, K(3))
         CALL S4(N, X, T, K(4))
         CALL S5(N, X, T, K(5))
         CALL S6(N, X, T, K(6))
         CALL SKIPS(N, X, T, K(7))
   20 PRINT *, K
      END
