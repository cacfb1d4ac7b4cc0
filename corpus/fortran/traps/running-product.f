C     The product stays zero, but that of a block of factors overflows.
      SUBROUTINE GROW(N, A, B)
      DOUBLE PRECISION A(N), B(N)
C     expect: exactly serial
      DO 10 I = 2, N
         A(I) = A(I-1)*B(I)
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION A(2000), B(2000)
      DO 10 I = 1, 2000
         B(I) = 1D30
   10 CONTINUE
      A(1) = 0
      CALL GROW(2000, A, B)
      PRINT *, A(2), A(1000), A(2000)
      END
