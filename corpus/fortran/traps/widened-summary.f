C     Each layer calls the next three times under tests, which makes the
C     summaries too big to keep. What is left must allow for every access.
      SUBROUTINE KERNEL(N, A, B, C, D)
      DOUBLE PRECISION A(N), B(N), C(N), D(N+9), T
C     expect: parallel
      DO I = 1, N
         CALL S5(A(I), B(I), I)
      END DO
      T = 0
C     Only some calls assign T.
C     expect: exactly serial
      DO I = 1, N
         CALL S5(T, B(I), I)
         C(I) = T
      END DO
C     expect: exactly serial
      DO I = 1, N
         CALL V5(D(I), I)
      END DO
C     expect: exactly serial
      DO I = 1, N
         CALL G5(B(I), I)
      END DO
      END

      SUBROUTINE S0(X, Y, K)
      DOUBLE PRECISION X, Y
      IF (MOD(K, 37) .EQ. 0) X = Y + K
      END

      SUBROUTINE S1(X, Y, K)
      DOUBLE PRECISION X, Y
      IF (MOD(K/3, 3) .EQ. 0) CALL S0(X, Y, 1*K + 1)
      IF (MOD(K/4, 3) .EQ. 1) CALL S0(X, Y, 2*K + 2)
      IF (MOD(K/5, 3) .EQ. 0) CALL S0(X, Y, 3*K + 3)
      END

      SUBROUTINE S2(X, Y, K)
      DOUBLE PRECISION X, Y
      IF (MOD(K/4, 3) .EQ. 0) CALL S1(X, Y, 1*K + 2)
      IF (MOD(K/5, 3) .EQ. 1) CALL S1(X, Y, 2*K + 3)
      IF (MOD(K/6, 3) .EQ. 0) CALL S1(X, Y, 3*K + 4)
      END

      SUBROUTINE S3(X, Y, K)
      DOUBLE PRECISION X, Y
      IF (MOD(K/5, 3) .EQ. 0) CALL S2(X, Y, 1*K + 3)
      IF (MOD(K/6, 3) .EQ. 1) CALL S2(X, Y, 2*K + 4)
      IF (MOD(K/7, 3) .EQ. 0) CALL S2(X, Y, 3*K + 5)
      END

      SUBROUTINE S4(X, Y, K)
      DOUBLE PRECISION X, Y
      IF (MOD(K/6, 3) .EQ. 0) CALL S3(X, Y, 1*K + 4)
      IF (MOD(K/7, 3) .EQ. 1) CALL S3(X, Y, 2*K + 5)
      IF (MOD(K/8, 3) .EQ. 0) CALL S3(X, Y, 3*K + 6)
      END

      SUBROUTINE S5(X, Y, K)
      DOUBLE PRECISION X, Y
      IF (MOD(K/7, 3) .EQ. 0) CALL S4(X, Y, 1*K + 5)
      IF (MOD(K/8, 3) .EQ. 1) CALL S4(X, Y, 2*K + 6)
      IF (MOD(K/9, 3) .EQ. 0) CALL S4(X, Y, 3*K + 7)
      END

      SUBROUTINE V0(X, K)
      DOUBLE PRECISION X(*)
      IF (MOD(K, 7) .EQ. 0) X(1) = X(3)/2 + K
      END

      SUBROUTINE V1(X, K)
      DOUBLE PRECISION X(*)
      IF (MOD(K/3, 3) .EQ. 0) CALL V0(X, 1*K + 1)
      IF (MOD(K/4, 3) .EQ. 1) CALL V0(X, 2*K + 2)
      IF (MOD(K/5, 3) .EQ. 0) CALL V0(X, 3*K + 3)
      END

      SUBROUTINE V2(X, K)
      DOUBLE PRECISION X(*)
      IF (MOD(K/4, 3) .EQ. 0) CALL V1(X, 1*K + 2)
      IF (MOD(K/5, 3) .EQ. 1) CALL V1(X, 2*K + 3)
      IF (MOD(K/6, 3) .EQ. 0) CALL V1(X, 3*K + 4)
      END

      SUBROUTINE V3(X, K)
      DOUBLE PRECISION X(*)
      IF (MOD(K/5, 3) .EQ. 0) CALL V2(X, 1*K + 3)
      IF (MOD(K/6, 3) .EQ. 1) CALL V2(X, 2*K + 4)
      IF (MOD(K/7, 3) .EQ. 0) CALL V2(X, 3*K + 5)
      END

      SUBROUTINE V4(X, K)
      DOUBLE PRECISION X(*)
      IF (MOD(K/6, 3) .EQ. 0) CALL V3(X, 1*K + 4)
      IF (MOD(K/7, 3) .EQ. 1) CALL V3(X, 2*K + 5)
      IF (MOD(K/8, 3) .EQ. 0) CALL V3(X, 3*K + 6)
      END

      SUBROUTINE V5(X, K)
      DOUBLE PRECISION X(*)
      IF (MOD(K/7, 3) .EQ. 0) CALL V4(X, 1*K + 5)
      IF (MOD(K/8, 3) .EQ. 1) CALL V4(X, 2*K + 6)
      IF (MOD(K/9, 3) .EQ. 0) CALL V4(X, 3*K + 7)
      END

      SUBROUTINE G0(X, K)
      DOUBLE PRECISION X
      COMMON /LAST/ L
      IF (MOD(K, 5) .EQ. 0) L = K
      X = X/2 + L
      END

      SUBROUTINE G1(X, K)
      DOUBLE PRECISION X
      IF (MOD(K/3, 3) .EQ. 0) CALL G0(X, 1*K + 1)
      IF (MOD(K/4, 3) .EQ. 1) CALL G0(X, 2*K + 2)
      IF (MOD(K/5, 3) .EQ. 0) CALL G0(X, 3*K + 3)
      END

      SUBROUTINE G2(X, K)
      DOUBLE PRECISION X
      IF (MOD(K/4, 3) .EQ. 0) CALL G1(X, 1*K + 2)
      IF (MOD(K/5, 3) .EQ. 1) CALL G1(X, 2*K + 3)
      IF (MOD(K/6, 3) .EQ. 0) CALL G1(X, 3*K + 4)
      END

      SUBROUTINE G3(X, K)
      DOUBLE PRECISION X
      IF (MOD(K/5, 3) .EQ. 0) CALL G2(X, 1*K + 3)
      IF (MOD(K/6, 3) .EQ. 1) CALL G2(X, 2*K + 4)
      IF (MOD(K/7, 3) .EQ. 0) CALL G2(X, 3*K + 5)
      END

      SUBROUTINE G4(X, K)
      DOUBLE PRECISION X
      IF (MOD(K/6, 3) .EQ. 0) CALL G3(X, 1*K + 4)
      IF (MOD(K/7, 3) .EQ. 1) CALL G3(X, 2*K + 5)
      IF (MOD(K/8, 3) .EQ. 0) CALL G3(X, 3*K + 6)
      END

      SUBROUTINE G5(X, K)
      DOUBLE PRECISION X
      IF (MOD(K/7, 3) .EQ. 0) CALL G4(X, 1*K + 5)
      IF (MOD(K/8, 3) .EQ. 1) CALL G4(X, 2*K + 6)
      IF (MOD(K/9, 3) .EQ. 0) CALL G4(X, 3*K + 7)
      END
C     --- driver ---
      PROGRAM MAIN
      PARAMETER (N = 3000)
      DOUBLE PRECISION A(N), B(N), C(N), D(N+9)
      COMMON /LAST/ L
      L = 0
      A = 1
      B = [(I, I = 1, N)]
      D = [(I, I = 1, N+9)]
      CALL KERNEL(N, A, B, C, D)
      PRINT *, SUM(A), SUM(B), SUM(C), SUM(D), L
      END
