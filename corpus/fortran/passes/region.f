C     Adjacent loops share a region. A barrier stays where a loop reads what
C     another thread wrote, even with a loop between the two.
      SUBROUTINE STEPS(N, M, A, B)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41)
C     expect: parallel by region
      DO 10 J = 1, N, 2
         A(1,J) = A(1,J) + M
   10 CONTINUE
C     expect: parallel by region
      DO 20 J = 1, N, 2
         A(2,J) = 2*A(1,J)
   20 CONTINUE
C     expect: parallel by region
      DO 30 J = 1, M
         B(1,J) = B(1,J) + 1
   30 CONTINUE
C     expect: parallel by region
      DO 40 J = 1, N
         A(3,J) = A(2,J+1) + A(2,J-1)
   40 CONTINUE
      END
C     The second loop needs the finished sum, and the third the shared I.
      SUBROUTINE SUMS(N, M, A, B)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), S
      S = 0
      I = M
C     expect: parallel by region
      DO 10 J = 1, N
         S = S + ABS(A(1,J))
   10 CONTINUE
C     expect: parallel by region
      DO 20 J = 1, N, 2
         B(2,J) = B(2,J) + S
   20 CONTINUE
      DO 30 J = 1, N
         B(I,J) = B(I,J) + 1
   30 CONTINUE
      DO 50 J = 1, N
         DO 40 I = 1, M
            A(I,J) = A(I,J) + 1
   40    CONTINUE
   50 CONTINUE
      END
C     A sum into a dummy argument is kept aside, also in the inner directive.
      SUBROUTINE ASIDE(N, M, A, S)
      DOUBLE PRECISION A(0:41,0:41), S
C     expect: parallel by threads
      DO 20 J = 1, N
C     expect: parallel by simd
         DO 10 I = 1, M
            S = S + A(I,J)
   10    CONTINUE
   20 CONTINUE
      END
C     Scalars between the loops come first, unless a loop needs the old value.
      SUBROUTINE AMONG(N, M, A, B)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), H, T
      H = 2
C     expect: parallel by region
      DO 10 J = 1, N
         A(5,J) = A(5,J) + H
   10 CONTINUE
   15 CONTINUE
      T = H + 1
      K = M/2
   17 FORMAT (I5)
C     expect: parallel by region
      DO 20 J = 1, K
         B(5,J) = A(5,41-J)*T
   20 CONTINUE
      H = 5
      DO 30 J = 1, N, 2
         A(6,J) = B(5,J) + H
   30 CONTINUE
      T = A(6,1)
      DO 40 J = 1, M, 2
         B(6,J) = T
   40 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), S
      INTEGER NV(5)
      DATA NV /0, 1, 2, 9, 40/
      DO 30 IN = 1, 5
      DO 30 IM = 1, 5
         DO 10 J = 0, 41
         DO 10 I = 0, 41
            A(I,J) = MOD(I*37 + J*5, 19) - 6
   10    B(I,J) = MOD(I*11 + J*J, 23) - 9
         CALL STEPS(NV(IN), NV(IM), A, B)
         CALL SUMS(NV(IN), NV(IM), A, B)
         CALL AMONG(NV(IN), NV(IM), A, B)
         S = 0
         CALL ASIDE(NV(IN), NV(IM), A, S)
         DO 20 J = 0, 41
         DO 20 I = 0, 41
   20    S = S + (A(I,J) + 3*B(I,J))*(MOD(I*43 + J, 251) + 1)
         PRINT *, NV(IN), NV(IM), S
   30 CONTINUE
      END
