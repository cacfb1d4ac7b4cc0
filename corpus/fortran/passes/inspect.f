C     Rows that start in ascending order, unless K moves one back over
C     its neighbours. In TWIN the loop changes the starts as it goes.
      SUBROUTINE ROWS(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
      INTEGER IA(1000)
      DO 5 I = 1, N + 1
    5 IA(I) = I + I/2
      IF (N .GT. 20) IA(20) = IA(20) - K
C     expect: conditional by inspect
      DO 10 I = 1, N
      DO 10 J = IA(I), IA(I+1) - 1
   10 A(J) = 2*A(J) + B(I)
      END
      SUBROUTINE TWIN(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
      INTEGER IA(1000)
      DO 5 I = 1, N + 1
    5 IA(I) = I + I/2
C     expect: exactly serial
      DO 20 I = 1, N
         DO 10 J = IA(I), IA(I+1) - 1
   10    A(J) = 2*A(J) + B(I)
         IF (A(IA(I)) .GT. K) IA(I+1) = I
   20 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      EXTERNAL ROWS, TWIN
      CALL TRY('ROWS', ROWS)
      CALL TRY('TWIN', TWIN)
      END
      SUBROUTINE TRY(NAME, KERNEL)
      CHARACTER*(*) NAME
      EXTERNAL KERNEL
      DOUBLE PRECISION A(2000), B(2000), SA, SB
      INTEGER NV(6), KV(2)
      DATA NV /0, 1, 2, 37, 130, 900/, KV /0, 9/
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
