C     The index is read after the loop. In TWIN the body moves the bound,
C     which a DO WHILE, unlike a DO, tests again.
      SUBROUTINE STEPS(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
      I = K
C     expect: parallel by counted
      DO WHILE (I .LE. N)
         A(I) = A(I) + B(I)
         I = I + 3
      END DO
      K = I
      END
      SUBROUTINE TWIN(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
      I = K
C     expect: exactly serial
      DO WHILE (I .LE. N)
         A(I) = A(I) + B(I)
         IF (B(I) .GT. 5) N = N - 1
         I = I + 3
      END DO
      K = I
      END
C     --- driver ---
      PROGRAM MAIN
      EXTERNAL STEPS, TWIN
      CALL TRY('STEPS', STEPS)
      CALL TRY('TWIN', TWIN)
      END
      SUBROUTINE TRY(NAME, KERNEL)
      CHARACTER*(*) NAME
      EXTERNAL KERNEL
      DOUBLE PRECISION A(2000), B(2000), SA, SB
      INTEGER NV(6), KV(3)
      DATA NV /0, 1, 2, 37, 130, 900/, KV /1, 2, 50/
      DO 30 IN = 1, 6
      DO 30 IK = 1, 3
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
