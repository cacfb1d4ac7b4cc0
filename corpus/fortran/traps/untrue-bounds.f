C     The last iteration runs apart, for the sake of W, and by then the
C     loop has changed its own bound.
      SUBROUTINE SHRINK(N, W, A)
      DOUBLE PRECISION W(*), A(*)
      K = N
C     expect: parallel
      DO 20 I = 1, K
         DO 10 J = 1, 3
            W(J) = A(I) + J
   10    CONTINUE
         A(I) = W(1)*W(3)
         K = K - 1
   20 CONTINUE
      A(N+1) = K
      END
C     The distance between the bounds does not fit in the index.
      SUBROUTINE NARROW(A)
      DOUBLE PRECISION A(-100:100)
      INTEGER*1 I
C     expect: exactly serial
      DO 10 I = -100, 100
         A(I) = I
   10 CONTINUE
      END
C     A last dimension of 1, by name, is any length.
      SUBROUTINE TALLY(N, A)
      PARAMETER (L = 1)
      DOUBLE PRECISION A(L)
      DO 10 I = 1, N
         A(MOD(I*I,50)+1) = A(MOD(I*I,50)+1) + 1
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION A(3000), W(3)
      CALL FILL(A, 3000, 1)
      CALL SHRINK(2900, W, A)
      CALL NARROW(A)
      CALL TALLY(300, A)
      CALL SHOW('A', A, 3000)
      CALL SHOW('W', W, 3)
      END
      SUBROUTINE FILL(A, N, KEY)
      DOUBLE PRECISION A(N)
      L = 97*KEY
      DO 10 I = 1, N
         L = MOD(L*1103+4721,65521)
         A(I) = MOD(L,19) - 9
   10 CONTINUE
      END
      SUBROUTINE SHOW(TAG, A, N)
      CHARACTER*(*) TAG
      DOUBLE PRECISION A(N), S
      S = 0
      DO 10 I = 1, N
         S = S + A(I)*(MOD(I,251)+1)
   10 CONTINUE
      PRINT *, TAG, S
      END
