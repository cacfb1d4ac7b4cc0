C     Neighbouring nests become one loop. Each chain is followed by its
C     near twin, which must keep a store or stay apart.
C
C     Cheap stages are computed where they are read.
      SUBROUTINE FLUX(N, M, A, B, C)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), C(0:41,0:41)
      DOUBLE PRECISION P(0:41,0:41), Q(0:41,0:41), T
C     expect: parallel by fuse, threads
      DO 10 J = 1, M
      DO 10 I = 1, N
   10 P(I,J) = A(I,J)*B(I,J)
      NM = N - 1
C     expect: parallel by fuse, threads
      DO 30 K = 1, M
         DO 20 L = 1, N
            T = P(L,K) + 1
            Q(L,K) = T*A(L,K)
   20    CONTINUE
   30 CONTINUE
C     expect: parallel by fuse, threads
      DO 40 J = 2, M
C     expect: parallel by fuse, simd
      DO 40 I = 1, NM
   40 C(I,J) = C(I,J) + Q(I+1,J) - Q(I,J-1)
      END
C     The next call reads a column that this one has stored.
      SUBROUTINE STALE(N, M, A, B, C)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), C(0:41,0:41)
      DOUBLE PRECISION P(0:41,0:41)
      SAVE P
      DATA P /1764*1D0/
      DO 10 J = 1, M
      DO 10 I = 1, N
   10 P(I,J) = A(I,J)*B(I,J)
      DO 20 J = 1, M
      DO 20 I = 1, N
   20 C(I,J) = C(I,J) + P(I+1,J)
      END
C     The work array is read after the chain, and an index too.
      SUBROUTINE LATER(N, M, A, B, C)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), C(0:41,0:41)
      DOUBLE PRECISION P(0:41,0:41)
C     expect: parallel by fuse
      DO 10 J = 1, M
      DO 10 I = 1, N
   10 P(I,J) = A(I,J) + B(I,J)
      DO 20 J = 1, M
      DO 20 I = 1, N
   20 C(I,J) = P(I,J)*A(I,J)
      IF (N .GT. 0 .AND. M .GT. 0) B(0,0) = P(N,M)
      DO 30 J = 1, M
      DO 30 I = 1, N
   30 A(I,J) = A(I,J) + 1
      DO 40 J = 2, M
      DO 40 I = 1, N
   40 B(I,J) = B(I,J) + A(I,J)
      B(0,1) = J
      END
C     An update in place needs a row of fluxes, with its two ends.
      SUBROUTINE ROWS(N, M, A, B, C)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), C(0:41,0:41)
      DOUBLE PRECISION F(0:N,M), R
C     expect: parallel by fuse, threads
      DO J = 1, M
         DO I = 1, N - 1
            F(I,J) = A(I+1,J) - A(I,J)*B(I,J)
         END DO
      END DO
C     expect: parallel by fuse, threads
      DO J = 1, M
         F(0,J) = 0
         F(N,J) = C(0,J)
      END DO
      R = 0.5D0*N
      DO J = 1, M
         DO I = 1, N
            A(I,J) = A(I,J) + R*(F(I,J) - F(I-1,J))
         END DO
      END DO
      END
C     In place across the rows, the old values would be gone.
      SUBROUTINE ACROSS(N, M, A, B, C)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), C(0:41,0:41)
      DOUBLE PRECISION F(0:41,0:41)
      DO J = 0, M
         DO I = 1, N
            F(I,J) = A(I,J+1) - A(I,J)*B(I,J)
         END DO
      END DO
      DO J = 1, M
         DO I = 1, N
            A(I,J) = A(I,J) + F(I,J) - F(I,J-1)
         END DO
      END DO
      END
C     A dear stage keeps three rows, and its first and last are set apart.
      SUBROUTINE BANDS(N, M, A, B, C, S)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), C(0:41,0:41), S
      DOUBLE PRECISION W(N,0:M+1)
C     expect: parallel by fuse, threads
      DO 10 J = 1, M
      DO 10 I = 1, N
   10 W(I,J) = ANINT(8*SIN(A(I,J)))
C     expect: parallel by fuse
      DO 20 I = 1, N
         W(I,0) = 3
         W(I,M+1) = W(I,M)
   20 CONTINUE
      DO 25 I = 1, N
   25 C(I,0) = 7
      S = 0
C     expect: parallel by fuse, threads
      DO 30 J = 1, M
      DO 30 I = 1, N
         C(I,J) = W(I,J-1) + 2*W(I,J) + W(I,J+1)
   30 S = S + C(I,J)*B(I,J)
      END
C     The first row is a copy of the last, which no band has.
      SUBROUTINE RING(N, M, A, B, C)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), C(0:41,0:41)
      DOUBLE PRECISION W(N,0:M)
      IF (M .LT. 1) RETURN
      DO 10 J = 1, M
      DO 10 I = 1, N
   10 W(I,J) = ANINT(8*SIN(A(I,J)))
      DO 20 I = 1, N
   20 W(I,0) = W(I,M)
      DO 30 J = 1, M
      DO 30 I = 1, N
   30 C(I,J) = W(I,J-1) + 2*W(I,J)
      END
C     Work arrays that the caller sees are stored, and one nest is strided.
      SUBROUTINE SEEN(N, M, A, B, C)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), C(0:41,0:41), W
      COMMON /WORK/ W(0:41,0:41)
C     expect: parallel by fuse
      DO 10 I = 1, N
      DO 10 J = 1, M
   10 W(I,J) = A(I,J) - 1
C     expect: parallel by fuse, threads
      DO 20 J = 1, M
      DO 20 I = 1, N
   20 B(I,J) = W(I,J)*A(I,J)
C     expect: parallel by fuse, threads
      DO 30 J = 2, M
      DO 30 I = 1, N
   30 C(I,J) = B(I,J) - B(I,J-1) + W(I,J)
      END
C     Single loops of unequal lengths share strips.
      SUBROUTINE LINE(N, A, B, C)
      DOUBLE PRECISION A(*), B(*), C(*), W(1800), V(1800)
C     expect: parallel by fuse, threads
      DO 10 I = 1, N
   10 W(I) = ANINT(8*COS(A(I)))
      V(1) = 0
      DO 20 I = 2, N
   20 V(I) = W(I) - W(I-1)
      V(N+1) = 5
C     expect: parallel by fuse, threads
      DO 30 I = 1, N
   30 C(I) = V(I+1) - V(I) + B(I)
      END
C     Planes, in a time loop, with the components of a flux side by side.
      SUBROUTINE PLANES(N, M, A, B, C)
      DOUBLE PRECISION A(12,12,12), B(12,12,12), C(12,12,12)
      DOUBLE PRECISION F(12,12,12,2)
      DO 30 IT = 1, 2
C     expect: parallel by fuse
         DO 10 K = 1, M
         DO 10 J = 1, N
         DO 10 I = 1, N
            IF (A(I,J,K) .GT. 0) THEN
               F(I,J,K,1) = A(I,J,K)
            ELSE
               F(I,J,K,1) = B(I,J,K)
            END IF
   10    F(I,J,K,2) = A(I,J,K) + IT
         DO 20 K = 2, M
         DO 20 J = 1, N - 1
         DO 20 I = 1, N
   20    C(I,J,K) = C(I,J,K) + F(I,J+1,K,1) - F(I,J,K-1,2)
         CALL BUMP(A)
   30 CONTINUE
      END
C     The fused loop gets a new order, under the guard of the whole chain.
      SUBROUTINE TURNED(N, M, A, B, C, S)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), C(0:41,0:41), S
      DOUBLE PRECISION W(0:41,0:41), T, U
      DO 10 I = 0, N
      DO 10 J = 0, M
   10 W(I,J) = A(I,J) - B(I,J)
      T = 0
C     expect: parallel by fuse
      DO 20 I = 1, N
      DO 20 J = 1, M
         K = J - 1
         U = W(I,K)
         C(I,J) = U
   20 T = T + U
      S = T
      END
C     A test in the second nest reads what is set just before it.
      SUBROUTINE STEERS(N, M, A, B, C, S)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), C(0:41,0:41), S
      DOUBLE PRECISION W(0:41,0:41), T
      LOGICAL STOPS
      STOPS = N .LT. 0
      IF (STOPS) RETURN
      DO 10 I = 1, N
      DO 10 J = 1, M
   10 W(I,J) = A(I,J) - B(I,J)
      STOPS = S .EQ. 0
      T = 0
      DO 20 I = 1, N
      DO 20 J = 1, M
         IF (STOPS) T = T + W(I,J)
   20 C(I,J) = W(I,J)
      S = T
      END
C     --- driver ---
      SUBROUTINE BUMP(A)
      DOUBLE PRECISION A(*)
      A(1) = A(1) + 1
      END
      PROGRAM MAIN
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), C(0:41,0:41), S, W
      COMMON /WORK/ W(0:41,0:41)
      INTEGER NV(6)
      DATA NV /40, 0, 1, 2, 9, 33/
      DO 30 IN = 1, 6
      DO 30 IM = 1, 6
      DO 30 K = 1, 17
         N = NV(IN)
         M = NV(IM)
         DO 10 J = 0, 41
         DO 10 I = 0, 41
            A(I,J) = MOD(I*37 + J*5 + IM, 19) - 6
            W(I,J) = I
            C(I,J) = J
   10    B(I,J) = MOD(I*11 + J*J + IN, 23) - 9
         S = 0
         IF (K .EQ. 1) CALL FLUX(N, M, A, B, C)
         IF (K .EQ. 2) CALL FLUX(N, M, A, B, A)
         IF (K .EQ. 3) CALL STALE(N, M, A, B, C)
         IF (K .EQ. 4) CALL LATER(N, M, A, B, C)
         IF (K .EQ. 5) CALL ROWS(N, M, A, B, C)
         IF (K .EQ. 6) CALL ACROSS(N, M, A, B, C)
         IF (K .EQ. 7) CALL BANDS(N, M, A, B, C, S)
         IF (K .EQ. 8) CALL BANDS(N, M, A, B, A, S)
         IF (K .EQ. 9) CALL RING(N, M, A, B, C)
         IF (K .EQ. 10) CALL SEEN(N, M, A, B, C)
         IF (K .EQ. 11) CALL SEEN(N, M, A, B, W)
         IF (K .EQ. 12) CALL LINE(N*M, A, B, C)
         IF (K .EQ. 13) CALL LINE(N*M, A, B, A(1,0))
         IF (K .EQ. 14) CALL PLANES(MIN(N, 12), MIN(M, 12), A, B, C)
         IF (K .EQ. 15) CALL TURNED(N, M, A, B, C, S)
         IF (K .EQ. 16) CALL TURNED(N, M, A, B, B, S)
         IF (K .EQ. 17) CALL STEERS(N, M, A, B, C, S)
         DO 20 J = 0, 41
         DO 20 I = 0, 41
   20    S = S + (A(I,J) + 3*B(I,J) + 5*C(I,J) + 7*W(I,J))
     &      *(MOD(I*43 + J, 251) + 1)
         PRINT *, N, M, K, S
   30 CONTINUE
      END
