C     flags: -fcray-pointer
C     P(1) is another element in every iteration.
      SUBROUTINE WALK(N, B)
      DOUBLE PRECISION B(*), P(200)
      POINTER (IP, P)
C     expect: exactly serial
      DO 10 I = 1, N
         IP = LOC(B(I))
         P(1) = I
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION B(100)
      CALL FILL(B, 100, 1)
      CALL WALK(90, B)
      CALL SHOW('B', B, 100)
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
