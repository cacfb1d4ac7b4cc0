C     Copies whose length follows from their use, and their near twins.
C     The ends of W are set before the loop, and only read in it.
      SUBROUTINE ENDS(N, M, A, W)
      DOUBLE PRECISION A(N,M), W(1)
C     expect: conditional by privatize
      DO 30 J = 1, M
         DO 10 I = 2, N - 1
   10    W(I) = A(I,J)
         DO 20 I = 2, N - 1
   20    A(I,J) = W(I-1) - W(I+1)
   30 CONTINUE
C     expect: exactly serial
      DO 60 J = 1, M
         DO 40 I = 2, N - 1
   40    W(I) = A(I,J)
         DO 50 I = 2, N - 1
   50    A(I,J) = W(I-1) - W(I+1)
         W(N) = A(2,J)
   60 CONTINUE
      END
C     The ends of the edges are data, and nothing tells the length of F.
      SUBROUTINE EDGES(NE, NODE, X, F)
      DOUBLE PRECISION X(*), F(2,*), D
      INTEGER NODE(2,NE)
C     expect: parallel by privatize
      DO 10 L = 1, NE
         I = NODE(1,L)
         J = NODE(2,L)
         D = X(I) - X(J)
         F(1,I) = F(1,I) + D - X(I)
         F(2,J) = F(2,J) - D*D + 1
   10 CONTINUE
      END
C     A flag says that all passed the test. In the twins Q changes in
C     between, the tests differ, or the flag covers too few.
      SUBROUTINE FLAGS(N, X, CUT, E)
      DOUBLE PRECISION X(4,N), CUT, E(N), Q(4), R(4), S(4), T(4), U(4)
      LOGICAL ALL
      DATA S, T, U /12*1D0/
C     expect: parallel by threads
      DO 20 I = 1, N
         ALL = .TRUE.
         DO 10 K = 1, 4
            IF (X(K,I) .LE. CUT) THEN
               R(K) = X(K,I) + 1
            ELSE
               ALL = .FALSE.
            END IF
   10    CONTINUE
         IF (ALL) E(I) = R(1) - R(4)
   20 CONTINUE
C     expect: exactly serial
      DO 50 I = 1, N
         MISS = 0
         DO 30 K = 1, 4
            Q(K) = X(K,I)
   30    IF (Q(K) .GT. CUT) MISS = MISS + 1
         Q(2) = Q(2) + 5
         DO 40 K = 1, 4
   40    IF (.NOT. Q(K) .GT. CUT) S(K) = Q(K)
         IF (MISS .EQ. 0) E(I) = E(I) + S(2)
   50 CONTINUE
C     expect: exactly partial
      DO 80 I = 1, N
         MISS = 0
         DO 60 K = 1, 4
   60    IF (X(K,I) .GT. CUT) MISS = MISS + 1
         DO 70 K = 1, 4
   70    IF (X(K,I) .LT. CUT) T(K) = X(K,I)
         IF (MISS .EQ. 0) E(I) = E(I) + T(2)
   80 CONTINUE
C     expect: exactly partial
      DO 110 I = 1, N
         MISS = 0
         DO 90 K = 1, 3
   90    IF (X(K,I) .GT. CUT) MISS = MISS + 1
         DO 100 K = 1, 4
  100    IF (.NOT. X(K,I) .GT. CUT) U(K) = X(K,I)
         IF (MISS .EQ. 0) E(I) = E(I) + U(4)
  110 CONTINUE
      END
C     The pieces of a pool, which one call lets overlap.
      SUBROUTINE POOL(N, M, L, P)
      DOUBLE PRECISION P(*)
      CALL PIECES(N, M, P(1), P(L+1), P(2*L+1), P(3*L+1), P(4*L+1))
      END
      SUBROUTINE PIECES(N, M, U, V, W, C, A)
      DOUBLE PRECISION U(*), V(*), W(*), C(*), A(N,M)
C     expect: conditional by privatize
      DO 20 J = 1, M
         DO 10 I = 1, N
            U(I) = A(I,J) + C(I)
            V(I) = A(I,J) - C(I)
   10    CONTINUE
         CALL BLEND(N, U, V, W)
         A(1,J) = W(N) + U(N) - V(1) + W(1)
   20 CONTINUE
      END
      SUBROUTINE BLEND(N, U, V, W)
      DOUBLE PRECISION U(*), V(*), W(*)
      W(1) = U(1)
      DO 10 I = 2, N
   10 W(I) = U(I) - V(I-1)
      END
C     --- driver ---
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
      PROGRAM MAIN
      DOUBLE PRECISION A(8000), W(30), E(2000)
      INTEGER NODE(2,3000)
      CALL FILL(A, 8000, 1)
      CALL FILL(W, 30, 2)
      CALL FILL(E, 2000, 3)
      CALL ENDS(30, 200, A, W)
      CALL ENDS(2, 200, A, W)
      CALL SHOW('ENDS', A, 8000)
      CALL SHOW('W', W, 30)
      DO 10 L = 1, 3000
         NODE(1,L) = MOD(7*L, 1000) + 1
         NODE(2,L) = MOD(L*L, 997) + 1
   10 CONTINUE
      CALL EDGES(3000, NODE, A, E)
      CALL SHOW('EDGES', E, 2000)
      CALL FILL(A, 8000, 4)
      CALL FLAGS(2000, A, 6D0, E)
      CALL SHOW('FLAGS', E, 2000)
      CALL POOL(30, 200, 30, A)
      CALL POOL(30, 200, 29, A)
      CALL SHOW('POOL', A, 8000)
      END
