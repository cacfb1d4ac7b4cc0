C     A cluster of equal stars falls together under softened gravity,
C     by the leapfrog method. Its energy must stay what it was.
      PROGRAM NBODY
      INTEGER N, NSTEP, I, K, ISTEP, ISEED
      DOUBLE PRECISION DT
      PARAMETER (N = 3000, NSTEP = 30, DT = 1D-3)
      DOUBLE PRECISION X(N,3), V(N,3), ENERGY, FIRST, LAST
      ISEED = 1
      DO 20 K = 1, 3
         DO 10 I = 1, N
            ISEED = MOD(1103*ISEED + 4721, 1048573)
            X(I,K) = ISEED/1048573D0
            V(I,K) = 0
   10    CONTINUE
   20 CONTINUE
      FIRST = ENERGY(N, X, V)
      DO 30 ISTEP = 1, NSTEP
         CALL DRIFT(3*N, DT/2, X, V)
         CALL KICK(N, DT, X, V)
         CALL DRIFT(3*N, DT/2, X, V)
   30 CONTINUE
      LAST = ENERGY(N, X, V)
      WRITE (*,'(A,F14.10)') ' ENERGY AT START', FIRST
      WRITE (*,'(A,F14.10)') ' ENERGY AT END  ', LAST
      WRITE (*,'(A,3F14.10)') ' FIRST STAR     ', (X(1,K), K = 1, 3)
      IF (.NOT. ABS(LAST/FIRST - 1) .LT. 1D-7) STOP 1
      WRITE (*,'(A)') ' ENERGY IS CONSERVED'
      END

      SUBROUTINE DRIFT(N, DT, X, V)
      INTEGER N, I
      DOUBLE PRECISION DT, X(N), V(N)
      DO 10 I = 1, N
         X(I) = X(I) + DT*V(I)
   10 CONTINUE
      END

C     Adds to each velocity the pull of all the stars, of mass 1/N each.
      SUBROUTINE KICK(N, DT, X, V)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      PARAMETER (SOFT = 1D-2)
      DIMENSION X(N,3), V(N,3)
      DO 20 I = 1, N
         AX = 0
         AY = 0
         AZ = 0
         DO 10 J = 1, N
            DX = X(J,1) - X(I,1)
            DY = X(J,2) - X(I,2)
            DZ = X(J,3) - X(I,3)
            R2 = DX*DX + DY*DY + DZ*DZ + SOFT
            PULL = 1/(R2*SQRT(R2))
            AX = AX + PULL*DX
            AY = AY + PULL*DY
            AZ = AZ + PULL*DZ
   10    CONTINUE
         V(I,1) = V(I,1) + DT*AX/N
         V(I,2) = V(I,2) + DT*AY/N
         V(I,3) = V(I,3) + DT*AZ/N
   20 CONTINUE
      END

      DOUBLE PRECISION FUNCTION ENERGY(N, X, V)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      PARAMETER (SOFT = 1D-2)
      DIMENSION X(N,3), V(N,3)
      EKIN = 0
      EPOT = 0
      DO 20 I = 1, N
         EKIN = EKIN + (V(I,1)**2 + V(I,2)**2 + V(I,3)**2)/2
         DO 10 J = 1, I - 1
            R2 = (X(J,1) - X(I,1))**2 + (X(J,2) - X(I,2))**2
     $         + (X(J,3) - X(I,3))**2
            EPOT = EPOT - 1/SQRT(R2 + SOFT)
   10    CONTINUE
   20 CONTINUE
      ENERGY = (EKIN + EPOT/N)/N
      END
