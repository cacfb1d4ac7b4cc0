# A file that has a directive of its own needs the same care for its big arrays as any other.
cat > in.f <<'E'
      REAL A(4000000)
C$DOACROSS
      DO 10 I = 1, 4000000
   10 A(I) = MOD(I, 3)
      PRINT *, A(3999998), MAXVAL(A)
      END
E
gfortran -std=legacy in.f -o before && restructure in.f -o out.f &&
    gfortran -std=legacy -fopenmp out.f -o after || exit 2
[ "$(./after 2>&1)" = "$(./before)" ] || fail "the main program's array overflows the stack"
