C     Old values from one and three elements ahead, in either direction.
C     TWIN also reads behind, where the values are new.
      SUBROUTINE AHEAD(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: parallel by lookahead
      DO 10 I = 1, N
         A(I) = A(I+1) - 2*A(I+3)
   10 CONTINUE
      END
      SUBROUTINE DOWN(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: parallel by lookahead
      DO 10 I = N, 1, -1
         A(I+2) = A(I) + B(I)
   10 CONTINUE
      END
      SUBROUTINE TWIN(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
C     expect: exactly serial
      DO 10 I = 2, N
         A(I) = A(I+1) - ABS(A(I-1))
   10 CONTINUE
      END
C     The sum is an argument that the loop may never store into.
      SUBROUTINE SUMS(N, K, A, S)
      DOUBLE PRECISION A(2000), S
      DO 10 I = 1, N
         IF (A(I) .GT. K) S = S + A(I)
         A(I) = A(I+1)
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      EXTERNAL AHEAD, DOWN, TWIN, SUMS
      CALL TRY('SUMS', SUMS)
      CALL TRY('AHEAD', AHEAD)
      CALL TRY('DOWN', DOWN)
      CALL TRY('TWIN', TWIN)
      END
      SUBROUTINE TRY(NAME, KERNEL)
      CHARACTER*(*) NAME
      EXTERNAL KERNEL
      DOUBLE PRECISION A(2000), B(2000), SA, SB
      INTEGER NV(6), KV(1)
      DATA NV /0, 1, 2, 37, 130, 900/, KV /0/
      DO 30 IN = 1, 6
      DO 30 IK = 1, 1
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
