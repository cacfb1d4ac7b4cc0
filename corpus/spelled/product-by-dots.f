C     A matrix product that calls a strided dot product for each element.
      SUBROUTINE PROD(N, A, B, C)
      DOUBLE PRECISION A(N,N), B(N,N), C(N,N), INNER
      DO 10 I = 1, N
      DO 10 J = 1, N
   10 C(I,J) = INNER(N, A(I,1), N, B(1,J), 1)
      END
      DOUBLE PRECISION FUNCTION INNER(N, X, KX, Y, KY)
      DOUBLE PRECISION X(*), Y(*)
      INNER = 0
      IF (N .LE. 0) RETURN
      IX = 1
      IY = 1
      DO 10 K = 1, N
         INNER = INNER + X(IX)*Y(IY)
         IX = IX + KX
         IY = IY + KY
   10 CONTINUE
      END
C     --- plain ---
      SUBROUTINE PROD(N, A, B, C)
      DOUBLE PRECISION A(N,N), B(N,N), C(N,N)
      DO 10 I = 1, N
      DO 10 J = 1, N
         C(I,J) = 0
         DO 10 K = 1, N
   10    C(I,J) = C(I,J) + A(I,K)*B(K,J)
      END
C     --- driver --- 1100 x 1100
      SUBROUTINE RUN(N, A, B, C)
      DOUBLE PRECISION A(*), B(*), C(*)
      CALL PROD(N, A, B, C)
      END
