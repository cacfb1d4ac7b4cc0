C     The dummy is declared shorter than the array that is passed.
C     Copies of the declared size alone would lose the last counts.
      SUBROUTINE TALLY(N, KEY, KOUNT)
      INTEGER KEY(N), KOUNT(10)
      DO 10 I = 1, N
         KOUNT(KEY(I)) = KOUNT(KEY(I)) + 1
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      INTEGER KEY(6000), KOUNT(12)
      KOUNT = 0
      DO 10 I = 1, 6000
         KEY(I) = MOD(I, 12) + 1
   10 CONTINUE
      CALL TALLY(6000, KEY, KOUNT)
      PRINT *, KOUNT
      END
