C     The last iteration stores into the next column. The twin does not.
      SUBROUTINE OVER(M, N, A)
      INTEGER A(M,N)
      DO 10 J = 1, N - 1
      DO 10 I = 1, M
   10 A(I+1,J) = MOD(A(I,J) + J, 97)
      END
      SUBROUTINE WITHIN(M, N, A)
      INTEGER A(M,N)
C     expect: parallel by threads
      DO 10 J = 1, N - 1
      DO 10 I = 1, M - 1
   10 A(I+1,J) = MOD(A(I,J) + J, 97)
      END
C     One subscript walks the whole matrix.
      SUBROUTINE FLAT(M, N, A)
      INTEGER A(M,N)
      DO 10 I = 1, M*N - M
   10 A(I,2) = MOD(A(I,1) + A(I,2), 97)
      END
C     The work array is longer than it is declared.
      SUBROUTINE FLIP(M, N, A, W)
      INTEGER A(M,N), W(2)
      DO 20 J = 1, N
      DO 10 I = 1, M
   10 W(I) = A(I,J)
      DO 20 I = 1, M
   20 A(I,J) = W(M+1-I) + I
      END
C     --- driver ---
      PROGRAM MAIN
      INTEGER A(50,60), W(50)
      A = 3
      CALL OVER(50, 60, A)
      PRINT *, SUM(A), A(1,60)
      CALL FLAT(50, 60, A)
      PRINT *, SUM(A), A(50,60)
      CALL WITHIN(50, 60, A)
      PRINT *, SUM(A), A(50,59)
      CALL FLIP(50, 60, A, W)
      PRINT *, SUM(A), A(1,60), W(50)
      END
