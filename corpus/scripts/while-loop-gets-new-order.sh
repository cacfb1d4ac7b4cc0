# A nest whose outer loop is a DO WHILE needs its start pinned, and is still inlined and packed.
# The second call passes one array twice.
cat > s.f <<'E'
      SUBROUTINE MULT(N, A, B, C, IFIRST)
      DOUBLE PRECISION A(N,N), B(N,N), C(N,N), DOT
      I = IFIRST
      DO WHILE (I .LE. N)
         DO 10 J = 1, N
   10    C(I,J) = DOT(N, A(I,1), B(1,J))
         I = I + 1
      END DO
      END
      DOUBLE PRECISION FUNCTION DOT(N, X, Y)
      DOUBLE PRECISION X(N,*), Y(*)
      DOT = 0
      DO 10 K = 1, N
   10 DOT = DOT + X(1,K)*Y(K)
      END
E
cat > main.f <<'E'
      DOUBLE PRECISION A(90,90), B(90,90), C(90,90)
      A = 1
      B = 2
      C = 0
      I = 3
      CALL MULT(90, A, B, C, I)
      PRINT *, NINT(C(2,5)), NINT(C(3,5)), NINT(C(90,90))
      B = 0
      B(1,:) = 2
      I = 1
      CALL MULT(90, A, B, A, I)
      PRINT *, NINT(A(7,1)), NINT(A(7,2))
      END
E
gfortran -w -c main.f
survives '0 180 180 2 4' gfortran s.f main.o
holds out/s.f 'DOT inlined, packed product'
