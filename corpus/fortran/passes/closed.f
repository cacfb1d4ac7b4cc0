C     flags: -std=legacy
C     With the main program in sight, so are all readers and callers. Each
C     routine that this frees has a twin with one more reader or caller.
C     Where scratch has a reader, it gets the values of the serial loop.
      PROGRAM MAIN
      DOUBLE PRECISION A(40,40), W(40), V(40), FIRST, U(40), S
      COMMON /DEAD/ W /LIVE/ V /BLOCK/ FIRST, U
      DO 10 J = 1, 40
         V(J) = 0
         U(J) = 0
      DO 10 I = 1, 40
   10 A(I,J) = MOD(I*37 + J*5, 19) - 6
      FIRST = 1
      DO 20 N = 10, 20, 5
         CALL UNREAD(40, A)
         CALL READ(40, A)
         CALL PEEK(A)
         CALL OVER(40, A)
         CALL DUMP(FIRST, 41, A)
         CALL AGREED(N, N, A)
         CALL AGREED(2*N, 2*N, A)
         CALL DIFFER(N, N, A)
         CALL DIFFER(N, 1, A)
   20 CONTINUE
      S = 0
      DO 30 J = 1, 40
      DO 30 I = 1, 40
   30 S = S + A(I,J)*(MOD(I*43 + J, 251) + 1)
      PRINT *, S
      END
      SUBROUTINE UNREAD(N, A)
      DOUBLE PRECISION A(40,40), W(40)
      COMMON /DEAD/ W
C     expect: parallel by privatize
      DO 30 J = 1, N
         DO 10 I = 1, N + 1 - J
   10    W(I) = A(I,J) + 1
         DO 20 I = 1, N + 1 - J
   20    A(I,J) = W(N+2-J-I)
   30 CONTINUE
      END
      SUBROUTINE READ(N, A)
      DOUBLE PRECISION A(40,40), V(40)
      COMMON /LIVE/ V
C     expect: parallel
      DO 30 J = 1, N
         DO 10 I = 1, N + 1 - J
   10    V(I) = A(I,J) + 1
         DO 20 I = 1, N + 1 - J
   20    A(I,J) = V(N+2-J-I)
   30 CONTINUE
      END
      SUBROUTINE PEEK(A)
      DOUBLE PRECISION A(40,40), V(40)
      COMMON /LIVE/ V
      A(1,1) = A(1,1) + V(7)
      END
C     DUMP reads U through the member before it.
      SUBROUTINE OVER(N, A)
      DOUBLE PRECISION A(40,40), FIRST, U(40)
      COMMON /BLOCK/ FIRST, U
C     expect: parallel
      DO 30 J = 1, N
         DO 10 I = 1, N + 1 - J
   10    U(I) = A(I,J) + 1
         DO 20 I = 1, N + 1 - J
   20    A(I,J) = U(N+2-J-I)
   30 CONTINUE
      END
      SUBROUTINE DUMP(X, N, A)
      DOUBLE PRECISION A(40,40), X(*)
      A(2,2) = A(2,2) + X(N-9)
      END
      SUBROUTINE AGREED(N, K, A)
      DOUBLE PRECISION A(*)
C     expect: parallel by threads
      DO 10 I = 1, N
   10 A(I+K) = MOD(3*A(I) + 1, 101D0)
      END
      SUBROUTINE DIFFER(N, K, A)
      DOUBLE PRECISION A(*)
C     expect: exactly conditional
      DO 10 I = 1, N
   10 A(I+K) = MOD(3*A(I) + 1, 101D0)
      END
C     --- driver ---
