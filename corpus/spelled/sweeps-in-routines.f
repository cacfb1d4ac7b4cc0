C     A time loop that calls one routine for each sweep.
      SUBROUTINE MARCH(N, NT, U, V)
      DOUBLE PRECISION U(N,N), V(N,N)
      DO 10 IT = 1, NT
         CALL SMOOTH(N, U, V)
         CALL SMOOTH(N, V, U)
   10 CONTINUE
      END
      SUBROUTINE SMOOTH(N, OLD, NEW)
      DOUBLE PRECISION OLD(N,N), NEW(N,N)
      DO 10 J = 2, N-1
      DO 10 I = 2, N-1
   10 NEW(I,J) = 0.25D0*(OLD(I-1,J)+OLD(I+1,J)+OLD(I,J-1)+OLD(I,J+1))
      END
C     --- plain ---
      SUBROUTINE MARCH(N, NT, U, V)
      DOUBLE PRECISION U(N,N), V(N,N)
      DO 30 IT = 1, NT
         DO 10 J = 2, N-1
         DO 10 I = 2, N-1
   10    V(I,J) = 0.25D0*(U(I-1,J)+U(I+1,J)+U(I,J-1)+U(I,J+1))
         DO 20 J = 2, N-1
         DO 20 I = 2, N-1
   20    U(I,J) = 0.25D0*(V(I-1,J)+V(I+1,J)+V(I,J-1)+V(I,J+1))
   30 CONTINUE
      END
C     --- driver --- 3999 x 3999
      SUBROUTINE RUN(N, A, B, C)
      DOUBLE PRECISION A(*), B(*), C(*)
      CALL MARCH(N, 40, A, B)
      END
