C     Running totals from the end, to which only some iterations add. In
C     RESETS an iteration may start the total again, and in HALVES the
C     second store reads the element before, which no total holds.
      SUBROUTINE C1(N, X, Y)
      DOUBLE PRECISION X(N), Y(N), S
      S = 0
C     expect: parallel by scan
      DO 10 I = N, 1, -1
         IF (X(I) .GT. 0) S = S + EXP(X(I))
         Y(I) = S
   10 CONTINUE
      END
      SUBROUTINE C2(N, X, Y)
      DOUBLE PRECISION X(N), Y(N), S
      S = 0
C     expect: parallel by scan
      DO 10 I = N, 1, -1
         IF (X(I) .LE. 0) GO TO 10
         S = S + EXP(X(I))
         Y(I) = S
   10 CONTINUE
      END
      SUBROUTINE C3(N, X, Y)
      DOUBLE PRECISION X(N), Y(N+1)
C     expect: parallel by scan
      DO 10 I = N, 1, -1
         Y(I) = Y(I+1)
         IF (X(I) .GT. 0) Y(I) = Y(I) + EXP(X(I))
   10 CONTINUE
      END
      SUBROUTINE C4(N, X, Y)
      DOUBLE PRECISION X(N), Y(N+1)
C     expect: parallel by scan
      DO 10 I = N, 1, -1
         IF (X(I) .GT. 0) THEN
            Y(I) = Y(I+1) + EXP(X(I))
         ELSE
            Y(I) = Y(I+1)
         END IF
   10 CONTINUE
      END
      SUBROUTINE C5(N, X, Y)
      DOUBLE PRECISION X(N), Y(N), S
      S = 0
C     expect: parallel by scan
      DO 10 II = 1, N
         I = N + 1 - II
         IF (X(I) .LE. 0) GO TO 5
         S = S + EXP(X(I))
    5    Y(I) = S
   10 CONTINUE
      END
      SUBROUTINE RESETS(N, X, Y)
      DOUBLE PRECISION X(N), Y(N+1)
C     expect: exactly partial
      DO 10 I = N, 1, -1
         Y(I) = 0
         IF (X(I) .GT. 0) Y(I) = Y(I+1) + X(I)
   10 CONTINUE
      END
      SUBROUTINE HALVES(N, X, Y)
      DOUBLE PRECISION X(N), Y(N+1)
C     expect: exactly serial
      DO 10 I = N, 1, -1
         Y(I) = Y(I+1) + X(I)
         IF (X(I) .GT. 0) Y(I) = Y(I) - Y(I+1)/2
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION X(3000), Y(3001), S
      INTEGER NV(4)
      DATA NV /0, 1, 77, 3000/
      DO 30 IN = 1, 4
      DO 30 KIND = 1, 7
         N = NV(IN)
         DO 10 I = 1, 3001
            X(MIN(I,3000)) = MOD(I*I*7 + I, 13)/4D0 - 1
   10    Y(I) = I
         IF (KIND .EQ. 1) CALL C1(N, X, Y)
         IF (KIND .EQ. 2) CALL C2(N, X, Y)
         IF (KIND .EQ. 3) CALL C3(N, X, Y)
         IF (KIND .EQ. 4) CALL C4(N, X, Y)
         IF (KIND .EQ. 5) CALL C5(N, X, Y)
         IF (KIND .EQ. 6) CALL RESETS(N, X, Y)
         IF (KIND .EQ. 7) CALL HALVES(N, X, Y)
         S = 0
         DO 20 I = 1, 3001
   20    S = S + Y(I)*(MOD(I, 7) + 1)
   30 PRINT *, N, KIND, S
      END
