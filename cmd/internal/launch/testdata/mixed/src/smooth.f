      SUBROUTINE SMOOTH
      INCLUDE 'grid.inc'
      DO 20 J = 1, N
         DO 10 I = 2, M
            A(I,J) = MOD(A(I,J) + A(I-1,J), 1009_8)
   10    CONTINUE
   20 CONTINUE
      END
