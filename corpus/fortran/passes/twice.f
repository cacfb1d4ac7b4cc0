C     One array is passed twice. UPDATE may work in place or on separate
C     columns; the last call makes it read what earlier iterations wrote.
      SUBROUTINE UPDATE(N, X, Y)
      DOUBLE PRECISION X(0:41,*), Y(0:41,*)
C     expect: conditional by threads
      DO 20 J = 1, N
         DO 10 I = 0, 41
            X(I,J) = MOD(3*Y(I,J) + I, 101D0)
   10    CONTINUE
   20 CONTINUE
      END
C     In place, this one reads the column before.
      SUBROUTINE SHIFT(N, X, Y)
      DOUBLE PRECISION X(0:41,*), Y(0:41,*)
C     expect: conditional by threads
      DO 20 J = 2, N
         DO 10 I = 0, 41
            X(I,J) = MOD(3*Y(I,J-1) + I, 101D0)
   10    CONTINUE
   20 CONTINUE
      END
      SUBROUTINE TWICE(N, M, A, B)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41)
      CALL UPDATE(N, A, A)
      CALL UPDATE(M/2, A(0,20), A)
      CALL SHIFT(N, A, B)
      CALL SHIFT(M, B, B)
      CALL UPDATE(N, B(0,1), B)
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
         CALL TWICE(NV(IN), NV(IM), A, B)
         S = 0
         DO 20 J = 0, 41
         DO 20 I = 0, 41
   20    S = S + (A(I,J) + 3*B(I,J))*(MOD(I*43 + J, 251) + 1)
         PRINT *, NV(IN), NV(IM), S
   30 CONTINUE
      END
