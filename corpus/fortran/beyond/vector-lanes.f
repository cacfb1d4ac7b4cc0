C     Loops that carry a dependence, yet have room for vectors: as they
C     stand, or once cut up. The sizes reach the vector path that the
C     default flags put between the plain loop and threads.
      SUBROUTINE LANES(N, A, B, C, D, S)
      DOUBLE PRECISION A(*), B(*), C(*), D(*), S, T
C     expect: exactly serial by simd
      DO 10 I = 1, N
         A(I+4) = B(I) - A(I)
   10 CONTINUE
C     expect: exactly serial
      DO 20 I = 1, N
         B(I+3) = C(I) - B(I)
   20 CONTINUE
C     expect: parallel by lookahead
      DO 30 I = 1, N
         C(I) = C(I+1) - D(I)
   30 CONTINUE
C     expect: parallel by distribute
      DO 40 I = 2, N
         T = A(I) + B(I)
         A(I) = T + C(I-1)
         T = C(I) - D(I)
         C(I) = T
   40 CONTINUE
C     expect: parallel by distribute
      DO 50 I = 1, N
         IF (A(I) .LT. 0) THEN
            IF (B(I) .LT. 0) A(I) = A(I) - C(I)
            B(I+1) = C(I) + D(I)
         END IF
   50 CONTINUE
      K = N + 1
C     expect: parallel by wraparound
      DO 60 I = 1, N
         D(I) = B(I) + B(K)
         K = I
   60 CONTINUE
C     expect: parallel
      DO 70 I = 1, N
         S = S + A(2*I)*D(I)
   70 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION A(2000), B(2000), C(2000), D(2000), S
      INTEGER NV(6)
      DATA NV /0, 1, 2, 47, 53, 900/
      DO 90 IC = 1, 6
         CALL FILL(A, 2000, IC)
         CALL FILL(B, 2000, IC+10)
         CALL FILL(C, 2000, IC+20)
         CALL FILL(D, 2000, IC+30)
         S = 1
         CALL LANES(NV(IC), A, B, C, D, S)
         PRINT *, S
         CALL SHOW('A', A, 2000)
         CALL SHOW('B', B, 2000)
         CALL SHOW('C', C, 2000)
         CALL SHOW('D', D, 2000)
   90 CONTINUE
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
