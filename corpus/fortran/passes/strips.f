C     Each column needs the one before, in the same row. In TWIN it
C     needs the row above, which may be in another strip.
      SUBROUTINE SWEEP(M, N, A)
      DOUBLE PRECISION A(M,N)
C     expect: serial by strips
      DO 10 J = 2, N
      DO 10 I = 2, M
   10 A(I,J) = A(I,J) - ABS(A(I,J-1))
      END
      SUBROUTINE SKEWED(M, N, A)
      DOUBLE PRECISION A(M,N)
      DO 10 J = 2, N
      DO 10 I = 2, M
   10 A(I,J) = A(I,J) - ABS(A(I-1,J-1))
      END
      SUBROUTINE ROWS(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
      CALL SWEEP(N/3, K, A)
      END
      SUBROUTINE TWIN(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
      CALL SKEWED(N/3, K, A)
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
      DATA NV /0, 1, 2, 37, 130, 900/, KV /1, 6/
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
