C     A loop that does not run may have a step of zero. Its guard must
C     not divide by that.
      SUBROUTINE ROWS(N, INC, M, P)
      DOUBLE PRECISION P(N+2,*)
      K = 1
      L = N
      I = K
   10 IF (I .GT. L) GO TO 20
      DO 30 J = 1, M, 3
         P(I,J) = 1
   30 CONTINUE
      I = I + INC
      GO TO 10
   20 END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION P(900)
      P = 0
      CALL ROWS(-1, 0, 3, P)
      CALL ROWS(28, 2, 30, P)
      PRINT *, SUM(P)
      END
