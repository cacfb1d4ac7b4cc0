C     Each routine is called with separate arguments, and then with
C     arguments that share storage.
      SUBROUTINE NEXT(N, X, Y)
      INTEGER X(1), Y(1)
C     expect: parallel by threads
      DO 10 I = 1, N
   10 Y(I) = MOD(X(I) + 1, 9)
      END
      SUBROUTINE PIVOT(N, X, P)
      INTEGER X(N), P
C     expect: parallel by threads
      DO 10 I = 1, N
   10 X(I) = X(I) - P
      END
      SUBROUTINE WIDEN(N, X, D)
      INTEGER X(N)
      INTEGER*8 D(N)
      DO 10 I = N, 1, -1
   10 D(I) = X(I)
      END
C     --- driver ---
      PROGRAM MAIN
      INTEGER A(2000), B(2000), W(2000)
      W = (/(I, I = 1, 2000)/)
      A = MOD(W, 7)
      CALL NEXT(2000, A, B)
      CALL NEXT(1999, A(2), A)
      PRINT *, SUM(A*W), SUM(B*W)
      CALL PIVOT(2000, B, 3)
      CALL PIVOT(2000, A, A(2000))
      PRINT *, SUM(A*W), SUM(B*W)
      CALL WIDEN(1000, A, B)
      CALL WIDEN(1000, A, A)
      PRINT *, SUM(A*W), SUM(B*W)
      END
