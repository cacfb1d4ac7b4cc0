#define SCALE 1 + 2 + 3 + 4 + 5 + 6
      PROGRAM ARMS
      INTEGER A(4), B(4)
      DO 10 I = 1, 4
#ifdef OTHER
C        the arm that is not read
         A(I) = -I
#else
         A(I) = I
#endif
   10 CONTINUE
#ifndef OTHER
      M = 3
#else
      M = 2
#endif
      B = 0
      DO 20 J = 1, M
         B(J) = J + J + J + J + J + J + J + J + J+SCALE
   20 CONTINUE
      L = 0
      DO 30 K1 = 1, 2
         DO 30 K2 = 1, 3
#ifdef OTHER
            FAST = 0.5
            IF (K2 .EQ. 2*FAST) GO TO 30
   31       CONTINUE
#endif
            L = L + K2
   30 CONTINUE
      PRINT *, A, B, L
      END
