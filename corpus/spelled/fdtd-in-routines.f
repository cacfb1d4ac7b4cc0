C     Maxwell's equations, with one routine for each field and the
C     sizes in COMMON.
      SUBROUTINE FDTD(NSTEPS, EX, EY, HZ)
      DOUBLE PRECISION EX(*), EY(*), HZ(*)
      DO 10 IT = 1, NSTEPS
         CALL EFIELD(EX, EY, HZ)
         CALL HFIELD(EX, EY, HZ)
   10 CONTINUE
      END
      SUBROUTINE EFIELD(EX, EY, HZ)
      COMMON /MESH/ NX, NY
      DOUBLE PRECISION EX(NX,NY), EY(NX,NY), HZ(NX,NY)
      DO 10 J = 2, NY
      DO 10 I = 1, NX
   10 EX(I,J) = EX(I,J) - 0.5D0*(HZ(I,J) - HZ(I,J-1))
      DO 20 J = 1, NY
      DO 20 I = 2, NX
   20 EY(I,J) = EY(I,J) - 0.5D0*(HZ(I,J) - HZ(I-1,J))
      END
      SUBROUTINE HFIELD(EX, EY, HZ)
      COMMON /MESH/ NX, NY
      DOUBLE PRECISION EX(NX,NY), EY(NX,NY), HZ(NX,NY), CURL
      DO 10 J = 1, NY - 1
      DO 10 I = 1, NX - 1
         CURL = EX(I,J+1) - EX(I,J) + EY(I+1,J) - EY(I,J)
         HZ(I,J) = HZ(I,J) - 0.7D0*CURL
   10 CONTINUE
      END
C     --- plain ---
      SUBROUTINE FDTD(NSTEPS, EX, EY, HZ)
      COMMON /MESH/ NX, NY
      DOUBLE PRECISION EX(NX,NY), EY(NX,NY), HZ(NX,NY)
      DO 40 IT = 1, NSTEPS
         DO 10 J = 2, NY
         DO 10 I = 1, NX
   10    EX(I,J) = EX(I,J) - 0.5D0*(HZ(I,J) - HZ(I,J-1))
         DO 20 J = 1, NY
         DO 20 I = 2, NX
   20    EY(I,J) = EY(I,J) - 0.5D0*(HZ(I,J) - HZ(I-1,J))
         DO 30 J = 1, NY - 1
         DO 30 I = 1, NX - 1
   30    HZ(I,J) = HZ(I,J)
     &      - 0.7D0*(EX(I,J+1) - EX(I,J) + EY(I+1,J) - EY(I,J))
   40 CONTINUE
      END
C     --- driver --- 2500 x 2500
      SUBROUTINE RUN(N, A, B, C)
      DOUBLE PRECISION A(*), B(*), C(*)
      COMMON /MESH/ NX, NY
      NX = N
      NY = N
      CALL FDTD(40, A, B, C)
      END
