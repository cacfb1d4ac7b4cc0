      SUBROUTINE SHUFFL(N, IP, X, Y)
      REAL X(N), Y(*)
      INTEGER IP(N)
      DO I = 1, N
         Y(IP(I)) = X(I)
         Y(N+IP(I)) = 2
      END DO
      DO I = 1, N
         X(I) = Y(I)*Y(N+I)
      END DO
      END
      SUBROUTINE DRAW(X)
      SAVE ISEED
      DATA ISEED /1/
      K = MOD(75*ISEED, 65537)
      X = K
      ISEED =
     &   K
      END
      SUBROUTINE STAGE(N, IP, X)
      REAL X(N), BUF(100)
      INTEGER IP(N)
      SAVE BUF
      CALL SHUFFL(N, IP, X, BUF)
      END
      SUBROUTINE FORCE(F, X)
      REAL F(3), X(3)
      IF (X(1) .GT. -1) F = 0
      F(2) = F(2) + X(2)
      END
