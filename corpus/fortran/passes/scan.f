C     K packs the positive elements, and A is a total in an array. In
C     TWIN the total decides what is added to it.
      SUBROUTINE PACK(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: parallel by scan
      DO 10 I = 1, N
         IF (B(I) .GT. 0) K = K + 1
         A(I) = K
   10 CONTINUE
      END
      SUBROUTINE SUMS(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: parallel by scan
      DO 10 I = 2, N
         A(I) = A(I-1) + B(I)
   10 CONTINUE
      END
      SUBROUTINE TWIN(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: exactly serial
      DO 10 I = 1, N
         IF (B(I) .GT. MOD(K,7)) K = K + 1
         A(I) = K
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      EXTERNAL PACK, SUMS, TWIN
      CALL TRY('PACK', PACK)
      CALL TRY('SUMS', SUMS)
      CALL TRY('TWIN', TWIN)
      END
      SUBROUTINE TRY(NAME, KERNEL)
      CHARACTER*(*) NAME
      EXTERNAL KERNEL
      DOUBLE PRECISION A(2000), B(2000), SA, SB
      INTEGER NV(6), KV(2)
      DATA NV /0, 1, 2, 37, 130, 900/, KV /0, 3/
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
