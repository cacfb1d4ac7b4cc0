# A loop between far-apart sentinels has no iterations, though the distance between them overflows.
cat > clear.f <<'E'
      SUBROUTINE CLEAR(LO, IHI, A)
      REAL A(*)
      DO I = LO, IHI
         A(I) = 0
      END DO
      END
E
cat > main.f <<'E'
      REAL A(10)
      CALL CLEAR(2000000000, -2000000000, A)
      PRINT *, 'done'
      END
E
gfortran -O2 -c main.f && gfortran -O2 clear.f main.o -o before &&
    restructure gfortran -O2 clear.f main.o -o after || exit 2
[ "$(./after 2> /dev/null)" = "$(./before)" ] 2> /dev/null || fail "DO I = 2000000000, -2000000000 runs, and crashes"
