C     CUBE's scratch value in COMMON is read after the loop. In TWIN the
C     callee sets it only sometimes, so it passes between iterations.
      SUBROUTINE CUBE(X)
      DOUBLE PRECISION X, T
      COMMON /WORK/ T
      T = X*X
      X = X*T
      END
      SUBROUTINE STALE(X)
      DOUBLE PRECISION X, T
      COMMON /WORK/ T
      IF (X .GT. 0) T = X*X
      X = X*T
      END
      SUBROUTINE CUBES(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
      DOUBLE PRECISION T
      COMMON /WORK/ T
      T = K
C     expect: parallel by clone
      DO 10 I = 1, N
         CALL CUBE(A(I))
   10 CONTINUE
      B(1) = T
      END
      SUBROUTINE TWIN(N, K, A, B)
      DOUBLE PRECISION A(2000), B(2000)
      DOUBLE PRECISION T
      COMMON /WORK/ T
      T = K
C     expect: exactly serial
      DO 10 I = 1, N
         CALL STALE(A(I))
   10 CONTINUE
      B(1) = T
      END
C     --- driver ---
      PROGRAM MAIN
      EXTERNAL CUBES, TWIN
      CALL TRY('CUBES', CUBES)
      CALL TRY('TWIN', TWIN)
      END
      SUBROUTINE TRY(NAME, KERNEL)
      CHARACTER*(*) NAME
      EXTERNAL KERNEL
      DOUBLE PRECISION A(2000), B(2000), SA, SB
      INTEGER NV(6), KV(1)
      DATA NV /0, 1, 2, 37, 130, 900/, KV /3/
      DO 30 IN = 1, 6
      DO 30 IK = 1, 1
         N = NV(IN)
         K = KV(IK)
         DO 10 I = 1, 2000
            A(I) = MOD(I*37 + I/7, 19) - 6
   10    B(I) = MOD(I*11 + I/5, 23) - 9
         CALL KERNEL(N, K, A, B)
         SA = 0
         SB = 0
         DO 20 I = 1, 2000
            SA = SA + A(I)*(MOD(I,251) + 1)
   20    SB = SB + B(I)*(MOD(I,251) + 1)
   30 PRINT *, NAME, N, K, SA, SB
      END
