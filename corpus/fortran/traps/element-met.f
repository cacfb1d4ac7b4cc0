C     An element that every iteration sets may be one that another
C     reference reaches: within a single iteration, or under a test too
C     long to write.
      SUBROUTINE ONCE(N, A, B, C)
      DOUBLE PRECISION A(*), B(*), C(*)
C     expect: conditional
      DO 10 I = 1, N
         A(1) = B(I)
         C(I) = A(N)
   10 CONTINUE
      END
      SUBROUTINE CROSS(N, M, K, I, A, D)
      DOUBLE PRECISION A(*), D(0:29,0:29)
      DO 10 J = 1, N
         D(M,M) = J
         IF (M .LT. N) D(I,J+K) = D(J-1,I+1)
         A(J+M) = A(I) + 1
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION A(9000), B(9000), C(9000), D(900)
      DO 10 N = 1, 9000, 8999
         CALL FILL(A, 9000, 1)
         CALL FILL(B, 9000, 2)
         CALL FILL(C, 9000, 3)
         CALL ONCE(N, A, B, C)
         CALL SHOW('C', C, 9000)
   10 CONTINUE
      DO 20 M = 1, 4
      DO 20 I = 1, 4
         CALL FILL(D, 900, M)
         CALL CROSS(5, M, 0, I, A, D)
         CALL SHOW('D', D, 900)
   20 CONTINUE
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
