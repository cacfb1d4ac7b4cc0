C     Returns the number of threads that took part, if the loops are right.
      INTEGER FUNCTION DOACRS(N)
      INTEGER SEEN(0:63), TOTAL
      DATA SEEN /64*0/
      TOTAL = 0
C$DOACROSS LOCAL(K), SHARE(SEEN), LASTLOCAL(I),
C$&  REDUCTION(TOTAL), MP_SCHEDTYPE=INTERLEAVE, CHUNK=2
      DO 10 I = 1, N
         K = 2 * I
         TOTAL = TOTAL + K
         SEEN(MP_MY_THREADNUM()) = 1
   10 CONTINUE
      DOACRS = 0
      IF (TOTAL .NE. N * (N + 1) .OR. I .NE. N + 1) RETURN
C$MP_SCHEDTYPE=GSS
C$DOACROSS IF(N .GT. 10)
      DO 20 I = 1, N
         CALL MP_SETLOCK
         TOTAL = TOTAL - 2 * I
         CALL MP_UNSETLOCK
   20 CONTINUE
      DO 30 I = 0, 63
C$       IF (TOTAL .EQ. 0) DOACRS = DOACRS + SEEN(I)
   30 CONTINUE
      END
