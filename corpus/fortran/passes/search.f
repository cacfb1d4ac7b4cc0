C     Nothing past the exit may be stored. In TWIN the stores decide
C     where the exit is.
      SUBROUTINE UNTIL(N, K, A, B)
      DOUBLE PRECISION A(2000), B(N+700)
      B(700) = 50
C     expect: conditional by search
      DO 10 I = 1, N
         IF (B(I) .GT. K) GO TO 20
         A(I) = A(I) + B(I)
   10 CONTINUE
   20 K = I
      END
      SUBROUTINE TWIN(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: exactly serial
      DO 10 I = 1, N
         IF (B(I) .GT. K) GO TO 20
         B(I+1) = ABS(B(I)) + 1
   10 CONTINUE
   20 K = I
      END
C     --- driver ---
      PROGRAM MAIN
      EXTERNAL UNTIL, TWIN
      CALL TRY('UNTIL', UNTIL)
      CALL TRY('TWIN', TWIN)
      END
      SUBROUTINE TRY(NAME, KERNEL)
      CHARACTER*(*) NAME
      EXTERNAL KERNEL
      DOUBLE PRECISION A(2000), B(2000), SA, SB
      INTEGER NV(6), KV(4)
      DATA NV /0, 1, 2, 37, 130, 900/, KV /-99, 12, 40, 99/
      DO 30 IN = 1, 6
      DO 30 IK = 1, 4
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
