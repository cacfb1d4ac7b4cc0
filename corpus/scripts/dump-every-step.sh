# --dump=NAME prints something for every name that the report lists among a loop's actions.
cat > in.f <<'E'
      SUBROUTINE COLUMN(A, N)
      REAL A(N,N)
      DO J = 2, N
         DO I = 1, N
            A(I,J) = SIN(A(I,J-1))
         END DO
      END DO
      DO J = 1, N
         DO I = 1, N
            A(I,J) = 2*A(I,J)
         END DO
      END DO
      END
      SUBROUTINE STEPS(A, B, N, K, IX)
      REAL A(*), B(*), W(9)
      INTEGER IX(*)
      DO I = 1, N
         K = K + 2
         A(K) = B(I)
      END DO
      DO I = 1, N
         DO J = 1, 9
            W(J) = B(I) + J
         END DO
         A(IX(I)) = W(1)*W(9)
      END DO
      I = 1
      DO WHILE (I .LE. N)
         A(I) = 0
         I = I + 1
      END DO
      END
E
restructure --min-work=0 --report=json in.f > report
for name in strips induction inspect privatize counted simd threads; do
    holds report "\"$name\""
    restructure --min-work=0 --dump=$name in.f 2> dump > /dev/null
    holds dump "^--- in.f: $name in"
done
restructure --min-work=0 --dump=scan in.f 2> dump > /dev/null
lacks dump .
