C     K and L lag one and two iterations behind the index. In TWIN, K
C     advances only sometimes, and its element has been overwritten.
      SUBROUTINE LAGS(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
      L = 7
C     expect: parallel by wraparound
      DO 10 I = 1, N
         A(I) = B(I) + 2*B(K) + 3*B(L)
         L = K
         K = I
   10 CONTINUE
      END
      SUBROUTINE TWIN(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: exactly serial
      DO 10 I = 1, N
         A(I) = B(I) - ABS(A(K))/2
         IF (A(I) .GT. 0) K = I
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      EXTERNAL LAGS, TWIN
      CALL TRY('LAGS', LAGS)
      CALL TRY('TWIN', TWIN)
      END
      SUBROUTINE TRY(NAME, KERNEL)
      CHARACTER*(*) NAME
      EXTERNAL KERNEL
      DOUBLE PRECISION A(2000), B(2000), SA, SB
      INTEGER NV(6), KV(2)
      DATA NV /0, 1, 2, 37, 130, 900/, KV /1, 1999/
      DO 30 IN = 1, 6
      DO 30 IK = 1, 2
         N = NV(IN)
         K = KV(IK)
         DO 10 I = 1, 2000
            A(I) = MOD(I*37 + I/7, 19) - 6
   10    B(I) = MOD(I*11 + I/5, 23) - 9
         CALL KERNEL(N, K, A, B)
         SA = 0
         SB = 0
         DO 20 I = 1, 2000
            SA = SA + A(I)*(MOD(I,251) + 1)
   20    SB = SB + B(I)*(MOD(I,251) + 1)
   30 PRINT *, NAME, N, K, SA, SB
      END
