# Under -ffpe-trap a search must not test the iterations that the original never reaches.
cat > s.f <<'E'
      REAL X(2000000)
      X = 0
      X(1:699999) = 1
      X(700000) = -1
      CALL FIND(2000000, X)
      END
      SUBROUTINE FIND(N, X)
      REAL X(N)
      DO I = 1, N
         IF (1/X(I) .LT. 0) GO TO 10
      END DO
   10 PRINT *, I
      END
E
gfortran -O2 -ffpe-trap=invalid,zero,overflow s.f -o before &&
    restructure gfortran -O2 -ffpe-trap=invalid,zero,overflow s.f -o after || exit 2
want=$(./before) got=$(./after 2>&1)
[ "$got" = "$want" ] || fail "under -ffpe-trap:" $(grep -m1 . <<<"$got")
