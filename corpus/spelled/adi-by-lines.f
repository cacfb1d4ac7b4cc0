C     Half of an ADI step: a tridiagonal solver with a stride is called
C     for each row.
      SUBROUTINE ROWS(N, X, A, B)
      DOUBLE PRECISION X(N,N), A(N,N), B(N,N)
      DO 10 I = 1, N
         CALL LINE(N, N, X(I,1), A(I,1), B(I,1))
   10 CONTINUE
      END
      SUBROUTINE LINE(N, INC, X, A, B)
      DOUBLE PRECISION X(INC,*), A(INC,*), B(INC,*), R
      DO 10 K = 2, N
         R = 0.125D0*A(1,K)/B(1,K-1)
         X(1,K) = X(1,K) - R*X(1,K-1)
         B(1,K) = B(1,K) + R*A(1,K)
   10 CONTINUE
      X(1,N) = X(1,N)/B(1,N)
      DO 20 KB = 1, N - 1
         K = N - KB
         X(1,K) = (X(1,K) - 0.125D0*A(1,K+1)*X(1,K+1))/B(1,K)
   20 CONTINUE
      END
C     --- plain ---
      SUBROUTINE ROWS(N, X, A, B)
      DOUBLE PRECISION X(N,N), A(N,N), B(N,N), R
      DO 30 I = 1, N
         DO 10 K = 2, N
            R = 0.125D0*A(I,K)/B(I,K-1)
            X(I,K) = X(I,K) - R*X(I,K-1)
            B(I,K) = B(I,K) + R*A(I,K)
   10    CONTINUE
         X(I,N) = X(I,N)/B(I,N)
         DO 20 K = N - 1, 1, -1
   20    X(I,K) = (X(I,K) - 0.125D0*A(I,K+1)*X(I,K+1))/B(I,K)
   30 CONTINUE
      END
C     --- driver --- 1500 x 1500
      SUBROUTINE RUN(N, A, B, C)
      DOUBLE PRECISION A(*), B(*), C(*)
      DO 10 K = 1, 10
   10 CALL ROWS(N, C, A, B)
      END
