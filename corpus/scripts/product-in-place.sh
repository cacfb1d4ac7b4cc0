# A visible call passes the result of a product as an operand too. Its rows are independent, but it cannot be packed.
cat > s.f <<'E'
      SUBROUTINE MULT(N, M, C, A, B)
      DOUBLE PRECISION C(74,*), A(74,*), B(74,*)
      DO 10 I = 1, N
         DO 10 J = M, 1, -1
            DO 10 K = 1, M
               C(I,K) = C(I,K) + A(I,J)*B(K,J)
   10 CONTINUE
      END
      DOUBLE PRECISION X(74,2), Y(74,2), B(74,2)
      X = 1
      Y = 1
      B = 1
      CALL MULT(69, 2, X, X, B)
      PRINT *, NINT(X(7,:))
      CALL MULT(69, 2, Y, X, B)
      PRINT *, NINT(Y(7,:))
      END
E
survives '4 6 11 11' --min-work=0 gfortran s.f
holds out/s.f 'packed product'
