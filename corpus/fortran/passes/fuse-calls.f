C     The stages of a chain are routines.
      SUBROUTINE FLUX(N, M, LD, U, F, H)
      DOUBLE PRECISION U(LD,*), F(N,M), H, T
      T = 2*H
      DO 10 J = 1, M
      DO 10 I = 1, N
   10 F(I,J) = T*U(I,J)**2
      END
      SUBROUTINE DIFF(N, M, LD, F, R)
      DOUBLE PRECISION F(N,M), R(LD,*)
      DO 10 J = 2, M
      DO 10 I = 1, N
   10 R(I,J) = R(I,J) + F(I,J) - F(I,J-1)
      RETURN
      END
      SUBROUTINE STEP(N, M, LD, U, R)
      DOUBLE PRECISION U(LD,*), R(LD,*), F(N,M), G(N,M)
      CALL FLUX(N, M, LD, U, F, 1.5D0)
C     expect: parallel by fuse, threads
      DO 10 J = 1, M
      DO 10 I = 1, N
   10 G(I,J) = F(I,J) + U(I,J)
      CALL DIFF(N, M, LD, G, R)
      END
C     The work array is a pool, and a later call reads it again.
      SUBROUTINE AGAIN(N, M, LD, U, R)
      DOUBLE PRECISION U(LD,*), R(LD,*), W(1700)
      CALL FLUX(N, M, LD, U, W, 1.5D0)
      CALL DIFF(N, M, LD, W, R)
      IF (N .GT. 1) CALL DIFF(N, M, LD, W, U)
      END
      SUBROUTINE POOL(N, M, LD, U, R)
      DOUBLE PRECISION U(LD,*), R(LD,*), W(1700)
      CALL FLUX(N, M, LD, U, W, 1.5D0)
      CALL DIFF(N, M, LD, W, R)
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION A(42,42), B(42,42), S
      INTEGER NV(5)
      DATA NV /40, 0, 1, 2, 9/
      DO 30 IN = 1, 5
      DO 30 IM = 1, 5
      DO 30 K = 1, 4
         DO 10 J = 1, 42
         DO 10 I = 1, 42
            A(I,J) = MOD(I*37 + J*5 + IM, 19) - 6
   10    B(I,J) = MOD(I*11 + J*J + IN, 23) - 9
         IF (K .EQ. 1) CALL STEP(NV(IN), NV(IM), 42, A, B)
         IF (K .EQ. 2) CALL STEP(NV(IN), NV(IM), 42, A, A)
         IF (K .EQ. 3) CALL AGAIN(NV(IN), NV(IM), 42, A, B)
         IF (K .EQ. 4) CALL POOL(NV(IN), NV(IM), 42, A, B)
         S = 0
         DO 20 J = 1, 42
         DO 20 I = 1, 42
   20    S = S + (A(I,J) + 3*B(I,J))*(MOD(I*43 + J, 251) + 1)
         PRINT *, IN, IM, K, S
   30 CONTINUE
      END
