# Under -ffpe-trap nothing is computed that could trap where the original does not.
cat > s.f <<'E'
      INTEGER FUNCTION LOW(N, X)
      REAL X(N)
      DO 10 I = 1, N
         IF (SQRT(X(I)) .LT. 1) GO TO 20
   10 CONTINUE
   20 LOW = I
      END
      FUNCTION PROD(N, X)
      REAL X(N)
      PROD = 1
      I = 1
      DO WHILE (I .LE. N)
         PROD = PROD*X(I)
         I = I + 1
      END DO
      END
      SUBROUTINE DIVIDE(N, X, D)
      REAL X(N)
      DO 10 I = 1, N
   10 IF (D .NE. 0) X(I) = X(I)*(1/D)
      END
E
unseen main.f -ffpe-trap=invalid,zero,overflow <<'E'
      REAL X(40000)
      X = (/(15000 - I, I = 1, 40000)/)
      PRINT *, LOW(40000, X)
      X(1::2) = 1024
      X(2::2) = 1/1024.
      CALL DIVIDE(40000, X, 0.)
      PRINT *, NINT(PROD(40000, X))
      END
E
survives '15000 1' --min-work=0 gfortran -ffpe-trap=invalid,zero,overflow s.f main.o
