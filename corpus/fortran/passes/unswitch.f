C     The recurrence runs only under a flag. In TWIN the loop changes
C     the flag.
      SUBROUTINE FLAG(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: conditional by unswitch
      DO 10 I = 2, N
         IF (K .GT. 0) A(I) = ABS(A(I-1) - 3)
         A(I) = A(I) - 1
   10 CONTINUE
      END
      SUBROUTINE TWIN(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: exactly serial
      DO 10 I = 2, N
         IF (K .GT. 0) A(I) = ABS(A(I-1) - 3)
         A(I) = A(I) - 1
         K = A(I)
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      EXTERNAL FLAG, TWIN
      CALL TRY('FLAG', FLAG)
      CALL TRY('TWIN', TWIN)
      END
      SUBROUTINE TRY(NAME, KERNEL)
      CHARACTER*(*) NAME
      EXTERNAL KERNEL
      DOUBLE PRECISION A(2000), B(2000), SA, SB
      INTEGER NV(6), KV(2)
      DATA NV /0, 1, 2, 37, 130, 900/, KV /0, 1/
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
