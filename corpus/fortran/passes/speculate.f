C     Work space whose use depends on data is checked as the loop runs.
C     TURN keeps scratch and a table in one array, as FFTPACK does.
      SUBROUTINE TURN(N, X, SAVE)
      DOUBLE PRECISION X(*), SAVE(*)
      IF (N .GT. 1) CALL PASSES(N, X, SAVE, SAVE(N+1), SAVE(2*N+1))
      END
      SUBROUTINE PASSES(N, X, Y, WT, PLAN)
      DOUBLE PRECISION X(*), Y(*), WT(*), PLAN(*)
      NPASS = PLAN(1)
      IW = 1
      DO 10 IP = 1, NPASS
         NR = PLAN(IP+1)
         CALL MIX(NR, N/NR, X, Y, WT(IW))
         IW = IW + NR
         DO 10 I = 1, N
   10 X(I) = Y(I)
      END
      SUBROUTINE MIX(NR, NC, P, Q, WT)
      DOUBLE PRECISION P(NR,NC), Q(NC,NR), WT(*)
      DO 10 J = 1, NC
      DO 10 I = 1, NR
   10 Q(J,I) = P(I,J) + WT(I)*P(1,J)
      END
C     The columns are changed in place, and K steps through them.
      SUBROUTINE INPLAC(N, M, A, SAVE, K)
      DOUBLE PRECISION A(*), SAVE(*)
      K = 1
C     expect: conditional by speculate, clone
      DO 10 J = 1, M
         CALL TURN(N, A(K), SAVE)
         K = K + N
   10 CONTINUE
      END
C     The matrix is a part of a bigger one, and its last column is short.
      SUBROUTINE SUBMAT(N, M, A, LDA, SAVE)
      DOUBLE PRECISION A(LDA,*), SAVE(*)
C     expect: conditional by speculate
      DO 10 J = 1, M
   10 CALL TURN(N, A(1,J), SAVE)
      END
C     What an iteration leaves in SAVE(N) reaches the next one just if a
C     factor does not divide N. The check then fails, and all is undone.
      SUBROUTINE LEAKS(N, M, A, LINE, SAVE, K)
      DOUBLE PRECISION A(N,M), LINE(*), SAVE(*)
      K = 0
C     expect: conditional by speculate
      DO 30 J = M, 1, -1
         DO 10 I = 1, N
   10    LINE(I) = A(I,J)
         CALL TURN(N, LINE, SAVE)
         SAVE(N) = SAVE(N) + LINE(1)
         K = K + 2
         DO 20 I = 1, N
   20    A(I,J) = LINE(I) + K
   30 CONTINUE
      END
C     U is read before it is written, so a check would always fail.
      SUBROUTINE STATE(N, M, U, SAVE, OUT)
      DOUBLE PRECISION U(*), SAVE(*), OUT(M)
C     expect: exactly serial
      DO 10 J = 1, M
         CALL TURN(N, U, SAVE)
         OUT(J) = U(1)
   10 CONTINUE
      END
C     A wrong guess of LINE could pick an element that does not exist.
      SUBROUTINE PICKS(N, M, A, LINE, SAVE, T)
      DOUBLE PRECISION A(N,M), LINE(*), SAVE(*), T(0:*)
C     expect: exactly serial
      DO 30 J = 1, M
         DO 10 I = 1, N
   10    LINE(I) = A(I,J)
         CALL TURN(N, LINE, SAVE)
         A(1,J) = T(INT(MOD(ABS(LINE(N)), 7D0)))
   30 CONTINUE
      END
C     The loop itself stores into the table.
      SUBROUTINE REPLAN(N, M, A, SAVE)
      DOUBLE PRECISION A(N,M), SAVE(*)
C     expect: exactly serial
      DO 10 J = 1, M
         CALL TURN(N, A(1,J), SAVE)
         SAVE(2*N+2) = 2 + MOD(J,2)
   10 CONTINUE
      END
C     The callee reaches back into the column before.
      SUBROUTINE BACK(N, M, A, SAVE)
      DOUBLE PRECISION A(N,M), SAVE(*)
C     expect: exactly serial
      DO 10 J = 2, M
   10 CALL LEAN(N, A(1,J), SAVE)
      END
      SUBROUTINE LEAN(N, X, SAVE)
      DOUBLE PRECISION X(*), SAVE(*)
      CALL TURN(N, X, SAVE)
      DO 10 I = 1, N
   10 X(I) = MOD(X(I) + X(I-1), 7D0)
      END
C     An assertion takes the place of the check, but not of a plain flow.
      SUBROUTINE VOUCH(N, M, A, SAVE, W)
      DOUBLE PRECISION A(N,M), SAVE(*), W(*)
C*$* ASSERT PRIVATE (SAVE(2*N+4), W(N))
C     expect: parallel by privatize
      DO 30 J = 1, M
         DO 10 I = 1, N
   10    W(I) = A(I,J)
         CALL TURN(N, W, SAVE)
         IF (W(1) .GT. 0) A(1,J) = W(2)
   30 CONTINUE
C*$* ASSERT PRIVATE (W(N))
C     expect: exactly serial
      DO 50 J = 1, M
         DO 40 I = 1, N
   40    W(I) = MOD(3*W(I) + A(I,J), 17D0)
         A(1,J) = W(1) + W(N)
   50 CONTINUE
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
      DOUBLE PRECISION A(6200), T(31), S(66), OUT(3)
      DO 10 N = 30, 31
         CALL FILL(S, 66, 2)
         CALL FILL(T, 31, 3)
         S(2*N+1) = 3
         S(2*N+2) = 2
         S(2*N+3) = 3
         S(2*N+4) = 5
         CALL FILL(A, 6200, 1)
         CALL INPLAC(N, 200, A, S, K)
         CALL SHOW('INPLAC', A, 6200)
         CALL SHOW('SAVE', S, 66)
         PRINT *, K
         CALL SUBMAT(N, 100, A(30), 62, S)
         CALL SHOW('SUBMAT', A, 6200)
         CALL FILL(A, 6200, 4)
         CALL LEAKS(N, 200, A, T, S, K)
         CALL SHOW('LEAKS', A, 6200)
         CALL SHOW('LINE', T, N)
         CALL SHOW('SAVE', S, 66)
         PRINT *, K
         CALL STATE(N, 3, T, S, OUT)
         CALL SHOW('STATE', OUT, 3)
         CALL FILL(A, 6200, 5)
         CALL PICKS(N, 20, A, T, S, A(6000))
         CALL SHOW('PICKS', A, 6200)
         IF (N .EQ. 30) CALL VOUCH(N, 200, A, S, T)
         CALL SHOW('VOUCH', A, 6200)
         CALL BACK(N, 100, A, S)
         CALL SHOW('BACK', A, 6200)
         CALL REPLAN(N, 20, A, S)
         CALL SHOW('REPLAN', A, 6200)
   10 CONTINUE
      END
