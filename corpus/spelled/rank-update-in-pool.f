C     A symmetric rank-k update of matrices that lie in one pool, at
C     offsets kept in COMMON, with running counters for subscripts.
      SUBROUTINE UPDATE(W)
      DOUBLE PRECISION W(*), SUM
      COMMON /LAYOUT/ N, NK, LA, LC
      DO 30 J = 1, N
         IJ = LC + (J - 1)*N + J - 1
         DO 20 I = J, N
            IK = LA + I - 1
            JK = LA + J - 1
            SUM = 0
            DO 10 K = 1, NK
               SUM = SUM + W(IK)*W(JK)
               IK = IK + N
               JK = JK + N
   10       CONTINUE
            W(IJ) = W(IJ) + SUM
            IJ = IJ + 1
   20    CONTINUE
   30 CONTINUE
      END
C     --- plain ---
      SUBROUTINE UPDATE(W)
      DOUBLE PRECISION W(*)
      COMMON /LAYOUT/ N, NK, LA, LC
      CALL FLAT(N, NK, W(LA), W(LC))
      END
      SUBROUTINE FLAT(N, NK, A, C)
      DOUBLE PRECISION A(N,NK), C(N,N)
      DO 10 J = 1, N
      DO 10 I = J, N
      DO 10 K = 1, NK
   10 C(I,J) = C(I,J) + A(I,K)*A(J,K)
      END
C     --- driver --- 800 x 800 x 2
      SUBROUTINE RUN(M, A, B, C)
      DOUBLE PRECISION A(*), B(*), C(*)
      COMMON /LAYOUT/ N, NK, LA, LC
      N = M
      NK = M
      LA = 1
      LC = 1 + M*M
      CALL UPDATE(A)
      END
