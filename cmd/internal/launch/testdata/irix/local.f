C     Each thread counts in its own /WORK/, which the link line asks for.
C     Returns the number of threads that took part.
      INTEGER FUNCTION LOCAL(N)
      COMMON /WORK/ KOUNT, KSCALE
      KOUNT = 0
      KSCALE = 1
C$COPYIN /WORK/
      LOCAL = 0
C$DOACROSS REDUCTION(LOCAL)
      DO 10 I = 1, N
         LOCAL = LOCAL + NEWCOM()
   10 CONTINUE
      END
