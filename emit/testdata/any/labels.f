      PROGRAM LABELS
      INTEGER A(4,4), S
      S = 0
      IF (S .EQ. 0) GO TO 5
      S = 1000
C     The DO is jumped to, and three loops end on one assignment.
    5 DO 9 K = 1, 2
         DO 9 J = 1, 4
            IF (J .EQ. 9) S = 9
            DO 9 I = 1, 4
               IF (I .EQ. 2) GO TO 9
               IF (I - 3) 8, 9, 8
    8          S = S + I
    9 A(I,J) = I*J + K + S
C     A loop of jumps, whose head is jumped to from outside.
      N = 0
      IF (S .GT. 0) GO TO 20
      N = 2
   20 N = N + 1
         GO TO (21, 22), N
         S = S + 100
   21    S = S + 10
   22 IF (N .LT. 4) GO TO 20
      ROWS: DO I = 1, 4
         DO J = 1, 4
            IF (J .EQ. 1) CYCLE
            IF (I .EQ. 2) CYCLE ROWS
            IF (I .EQ. 4) EXIT ROWS
            SELECT CASE (J)
            CASE (2, 5:)
               S = S + 1
            CASE DEFAULT
               IF (I .EQ. 3) EXIT
               S = 2*S
            END SELECT
         END DO
      END DO ROWS
      DO WHILE (N .GT. 0)
         N = N - 1
         IF (N .EQ. 1) THEN
            GO TO 30
         ELSE IF (N .EQ. 2) THEN
            S = -S
         ELSE
            S = S - (-N)
         END IF
      END DO
   30 PRINT *, S, N, A
      END
