# An inner loop's index keeps its value if the outer loop never runs, also when their sum is reordered.
cat > s.f <<'E'
      SUBROUTINE TOTAL(N, M, LASTI, LASTJ, S, A)
      DOUBLE PRECISION S, A(*)
      J = LASTJ
      DO 10 I = 1, N
        DO 10 J = 1, M, 3
          S = S + (A(J + 1) + I)
   10 CONTINUE
      LASTI = I
      LASTJ = J
      END
E
fixed main.f 'DOUBLE PRECISION S, A(20)' 'A = 1' 'S = 0' 'J = 77' 'CALL TOTAL(0, 9, I, J, S, A)' 'PRINT *, I, J' \
    'CALL TOTAL(4, 9, I, J, S, A)' 'PRINT *, I, J, NINT(S)' END
gfortran -w -c main.f
survives '1 77 5 10 42' --min-work=0 --machine=tiny gfortran s.f main.o
holds out/s.f 'moved outwards'
