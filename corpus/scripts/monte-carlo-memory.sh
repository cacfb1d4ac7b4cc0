# A loop that needs no arrays must not get one with an element for every iteration.
cat > mc.f <<'E'
      DOUBLE PRECISION S, X
      INTEGER*8 ISEED
      READ *, N
      ISEED = 1
      S = 0
      DO I = 1, N
         ISEED = MOD(ISEED*16807, 2147483647_8)
         X = ISEED/2147483647D0
         S = S + EXP(-X*X)*COS(X)
      END DO
      PRINT '(F10.6)', S/N
      END
E
gfortran -O2 mc.f -o before && restructure gfortran -O2 mc.f -o after || exit 2
ulimit -v 120000
want=$(echo 20000000 | ./before) || exit 2
got=$(echo 20000000 | ./after 2>&1)
[ "$got" = "$want" ] || fail "in 120 MB, where the original needs 3:" $(grep -o -m1 'Error allocating.*' <<<"$got")
