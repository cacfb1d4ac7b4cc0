      SUBROUTINE COLUMN(X, M, J)
      INTEGER*8 X(M)
      DO 10 I = 1, M
         X(I) = MOD(I * J, 101)
   10 CONTINUE
      END
