C     Ties go to the first maximum, or with .GE. to the last. In TWIN
C     the location so far steers the test.
      SUBROUTINE FIRST(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: parallel by select
      DO 10 I = 1, N
         IF (A(I) .GT. B(1)) THEN
            B(1) = A(I)
            K = I
         END IF
   10 CONTINUE
      END
      SUBROUTINE LAST(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
      DOUBLE PRECISION BIG
      BIG = K
C     expect: parallel by select
      DO 10 I = 1, N
         IF (A(I) .GE. BIG) THEN
            BIG = A(I)
            K = I
         END IF
   10 CONTINUE
      B(1) = BIG
      END
      SUBROUTINE TWIN(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
      DOUBLE PRECISION BIG
      BIG = K
C     expect: exactly serial
      DO 10 I = 1, N
         IF (A(I) + MOD(K,5) .GE. BIG) THEN
            BIG = A(I)
            K = I
         END IF
   10 CONTINUE
      B(1) = BIG
      END
C     --- driver ---
      PROGRAM MAIN
      EXTERNAL FIRST, LAST, TWIN
      CALL TRY('FIRST', FIRST)
      CALL TRY('LAST', LAST)
      CALL TRY('TWIN', TWIN)
      END
      SUBROUTINE TRY(NAME, KERNEL)
      CHARACTER*(*) NAME
      EXTERNAL KERNEL
      DOUBLE PRECISION A(2000), B(2000), SA, SB
      INTEGER NV(6), KV(2)
      DATA NV /0, 1, 2, 37, 130, 900/, KV /0, 99/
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
