C     The bounds are those on entry, though the body changes them. In
C     TWIN, each iteration also reads what the one before left in K.
      SUBROUTINE BOUND(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: parallel by threads
      DO 10 I = K, N
         K = 2*I
         A(I) = B(K)
   10 CONTINUE
      END
      SUBROUTINE TWIN(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: exactly serial
      DO 10 I = K, N
         K = MOD(K*K + I, 1999) + 1
         A(K) = A(K)/2 + 1
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      EXTERNAL BOUND, TWIN
      CALL TRY('BOUND', BOUND)
      CALL TRY('TWIN', TWIN)
      END
      SUBROUTINE TRY(NAME, KERNEL)
      CHARACTER*(*) NAME
      EXTERNAL KERNEL
      DOUBLE PRECISION A(2000), B(2000), SA, SB
      INTEGER NV(6), KV(2)
      DATA NV /0, 1, 2, 37, 130, 900/, KV /1, 5/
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
