C     A flag jumps over the recurrence. In TWIN a second jump lands in
C     the part that is skipped.
      SUBROUTINE SKIP(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: conditional by unswitch
      DO 20 I = 2, N
         IF (K .EQ. 0) GO TO 10
         A(I) = ABS(A(I-1) - 3)
   10    A(I) = A(I) - 1
   20 CONTINUE
      END
      SUBROUTINE TWIN(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: exactly serial
      DO 20 I = 2, N
         IF (A(I) .GT. 4) GO TO 5
         IF (K .EQ. 0) GO TO 10
    5    A(I) = ABS(A(I-1) - 3)
   10    A(I) = A(I) - 1
   20 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      EXTERNAL SKIP, TWIN
      CALL TRY('SKIP', SKIP)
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
