      PARAMETER (N = 200)
      DOUBLE PRECISION U(N,N), V(N,N)
      U = 1
      V = 1
      U(N/2,N/2) = 9
      DO IT = 1, 12000
         CALL STEP(N, U, V)
         CALL STEP(N, V, U)
         IF (U(2,2) .LT. 0) PRINT *, IT
      END DO
      PRINT *, REAL(U(N/3,N/3))
      END
      SUBROUTINE STEP(N, U, V)
      DOUBLE PRECISION U(N,N), V(N,N)
      DO J = 2, N-1
         DO I = 2, N-1
            V(I,J) = SQRT(U(I-1,J)*U(I+1,J))/2 + (U(I,J-1)+U(I,J+1))/4
         END DO
      END DO
      END
